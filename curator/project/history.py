"""Writing to the decision log, and taking steps back."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from msgspec import structs

from curator.model.decision import Action, Decision, Manner, Target, heads
from curator.model.errors import CuratorError, NotFoundError
from curator.model.review import Review
from curator.model.suggestion import Evidence
from curator.project.reviewing import Reviewing
from curator.store import decisions
from curator.store.records import now

Seen = str | Review
"""An accession, or the review that the curator was looking at.

Given a review, a decision rests on what was seen: it is stale if the archive's values have
changed meanwhile, and in conflict with what a colleague has decided meanwhile.
"""


@dataclass(frozen=True)
class Ruling:
    """A decision that is yet to be signed."""

    target: Target
    action: Action | None
    reason: str = ""
    manner: Manner = "set"
    evidence: list[Evidence] = field(default_factory=list)


def new_id() -> str:
    return os.urandom(12).hex()


class History(Reviewing):
    def history(self, accession: str | None = None) -> list[Decision]:
        """Every decision, or those on one study, oldest first."""
        if accession is None:
            return decisions.everything(self.db)
        return decisions.of_study(self.db, accession.strip().upper())

    def undo(self, accession: str | None = None) -> list[Decision]:
        """Take back your latest step, or your latest on one study. Gives what was taken back."""
        undone = set()
        with self.writing():
            for whole in self._steps(accession):
                if whole[0].undoes:
                    undone |= {(d.undoes, d.target) for d in whole}
                elif step := [d for d in whole if (d.step, d.target) not in undone]:
                    self._revert(step, undoes=step[0].step)
                    break
            else:
                raise NotFoundError(f"{self.author} has nothing to undo")
        self._refresh_after(step)
        return step

    def redo(self, accession: str | None = None) -> list[Decision]:
        """Take back your latest undo, if you have decided nothing since. Gives what now stands."""
        redone, restored = set(), []
        with self.writing():
            for whole in self._steps(accession):
                if whole[0].redoes:
                    redone |= {(d.redoes, d.target) for d in whole}
                elif not whole[0].undoes:
                    break
                elif step := [d for d in whole if (d.step, d.target) not in redone]:
                    restored = self._revert(step, redoes=step[0].step)
                    break
        if not restored:
            raise NotFoundError(f"{self.author} has nothing to redo")
        self._refresh_after(restored)
        return restored

    def settle(self, decision_id: str) -> list[Decision]:
        """End a conflict in favour of one of its decisions, named by its id or the start of it."""
        if len(found := decisions.starting(self.db, decision_id.strip().lower())) != 1:
            raise NotFoundError(f"{len(found)} decisions have an id that starts with {decision_id}")
        (won,) = found
        reason = won.reason or f"agreed with {won.decider}"
        return self._decide([Ruling(won.target, won.action, reason, won.manner, won.evidence)])

    def withdraw(self, targets: Target | Iterable[Target], reason: str = "") -> list[Decision]:
        """Leave things undecided again, as one step."""
        named = dict.fromkeys([targets] if isinstance(targets, Target) else targets)
        for target in named:
            if not any(d.action for d in heads(self.history(target.accession)).get(target, [])):
                raise NotFoundError(
                    f"{target.accession} has no decision on {target.topic} {target.subject}"
                )
        return self._decide([Ruling(target, None, reason) for target in named])

    def _seen(self, study: Seen) -> Review:
        return study if isinstance(study, Review) else self.review(study)

    def _decide(self, rulings: Iterable[Ruling], seen: Review | None = None) -> list[Decision]:
        """Sign and save rulings as one step. They are on disk when this returns."""
        step, time, author = new_id(), now(), self.author
        known = {decision.id for decision in seen.log} if seen else None
        made: list[Decision] = []
        with self.writing():
            for accession, group in groupby(rulings, lambda ruling: ruling.target.accession):
                current = heads(decisions.of_study(self.db, accession))
                for r in group:
                    replaced = [
                        head.id
                        for head in current.get(r.target, [])
                        if known is None or head.id in known or head.author == author
                    ]
                    signed = Decision(new_id(), r.target, r.action, author, time, step, r.manner)
                    made.append(
                        structs.replace(
                            signed, reason=r.reason, evidence=r.evidence, supersedes=replaced
                        )
                    )
            decisions.append(self.db, made)
        self._refresh_after(made)
        return made

    def _refresh_after(self, made: list[Decision]) -> None:
        self.refresh_near(accession for decision in made for accession in decision.target.studies)

    def _steps(self, accession: str | None) -> Iterator[list[Decision]]:
        """This author's steps, newest first: all of each, or what it did to one study."""
        for _, group in groupby(decisions.latest_by(self.db, self.author), lambda d: d.step):
            if step := [d for d in group if not accession or accession.upper() in d.target.studies]:
                yield step[::-1]

    def _revert(
        self, step: list[Decision], *, undoes: str = "", redoes: str = ""
    ) -> list[Decision]:
        signature = {"author": self.author, "time": now(), "step": new_id()}
        made = []
        for target, own in heads(step).items():
            log = self.history(target.accession)
            current, actions = heads(log)[target], [decision.action for decision in own]
            replaced = [h.id for h in current if h.author == self.author and h.action in actions]
            if not replaced:
                raise CuratorError(
                    f"{current[0].author} has since changed {target.topic} {target.subject} of "
                    f"{target.accession}, so that step cannot be taken back"
                )
            before = [d for d in log if d.id in own[0].supersedes and d.action]
            for old in before or [Decision("", target, None, "", "", "")]:
                links = {"supersedes": replaced, "undoes": undoes, "redoes": redoes}
                credit = "" if old.decider == self.author else old.decider
                made.append(structs.replace(old, id=new_id(), credit=credit, **signature, **links))
        return decisions.append(self.db, made)
