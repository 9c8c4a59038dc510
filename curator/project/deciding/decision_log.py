"""Writing to the decision log, and taking steps back."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING

from msgspec import structs

from curator.model.curation.decision import Action, Decision, Manner, Target, changes_values, heads
from curator.model.curation.suggestion import Evidence
from curator.model.errors import CuratorError, NotFoundError
from curator.model.restricted.gate import Gate
from curator.model.review import Review
from curator.project.refreshing.scheduling import refresh_if_short, refresh_near
from curator.project.storage import writing
from curator.qualify.columns import matters
from curator.store.curation import decisions
from curator.store.derived import withheld
from curator.store.records import now

if TYPE_CHECKING:
    from curator.project import Project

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


def history(project: Project, accession: str | None = None) -> list[Decision]:
    """Every decision, or those on one study, oldest first."""
    if accession is None:
        return decisions.everything(project.db)
    return decisions.of_study(project.db, accession.strip().upper())


def undo(project: Project, accession: str | None = None) -> list[Decision]:
    """Take back your latest step, or your latest on one study. Gives what was taken back."""
    undone = set()
    with writing(project):
        for whole in _steps(project, accession):
            if whole[0].undoes:
                undone |= {(d.undoes, d.target) for d in whole}
            elif step := [d for d in whole if (d.step, d.target) not in undone]:
                _revert(project, step, undoes=step[0].step)
                break
        else:
            raise NotFoundError(f"{project.author} has nothing to undo")
    _refresh_after(project, step)
    return step


def redo(project: Project, accession: str | None = None) -> list[Decision]:
    """Take back your latest undo, if you have decided nothing since. Gives what now stands."""
    redone, restored = set(), []
    with writing(project):
        for whole in _steps(project, accession):
            if whole[0].redoes:
                redone |= {(d.redoes, d.target) for d in whole}
            elif not whole[0].undoes:
                break
            elif step := [d for d in whole if (d.step, d.target) not in redone]:
                restored = _revert(project, step, redoes=step[0].step)
                break
    if not restored:
        raise NotFoundError(f"{project.author} has nothing to redo")
    _refresh_after(project, restored)
    return restored


def settle(project: Project, decision_id: str) -> list[Decision]:
    """End a conflict in favour of one of its decisions, named by its id or the start of it."""
    if len(found := decisions.starting(project.db, decision_id.strip().lower())) != 1:
        raise NotFoundError(f"{len(found)} decisions have an id that starts with {decision_id}")
    (won,) = found
    if won.lock:
        raise CuratorError(f"Decision {decision_id} is locked: attach its restricted table first")
    reason = won.reason or f"agreed with {won.decider}"
    rulings = [Ruling(won.target, won.action, reason, won.manner, won.evidence)]
    for sides in matters(project.history(won.target.accession)).values():
        twins = {side.target for side in sides} - {won.target} if won in sides else set()
        rulings += [Ruling(target, None, reason) for target in sorted(twins)]
    return decide(project, rulings)


def withdraw(
    project: Project, targets: Target | Iterable[Target], reason: str = ""
) -> list[Decision]:
    """Leave things undecided again, as one step."""
    named = dict.fromkeys([targets] if isinstance(targets, Target) else targets)
    for target in named:
        if not any(d.action for d in heads(project.history(target.accession)).get(target, [])):
            raise NotFoundError(
                f"{target.accession} has no decision on {target.topic} {target.subject}"
            )
    return decide(project, [Ruling(target, None, reason) for target in named])


def review_of(project: Project, study: Seen) -> Review:
    return study if isinstance(study, Review) else project.review(study)


def decide(
    project: Project,
    rulings: Iterable[Ruling],
    seen: Review | None = None,
    *,
    known: set[str] | None = None,
) -> list[Decision]:
    """Sign and save rulings as one step. They are on disk when this returns.

    If several studies were seen, `known` has the ids of the decisions that were seen with them.
    """
    step, time, author = new_id(), now(), project.author
    known = {decision.id for decision in seen.log} if seen else known
    made: list[Decision] = []
    with writing(project):
        for accession, group in groupby(rulings, lambda ruling: ruling.target.accession):
            current = heads(decisions.of_study(project.db, accession))
            gate = gate_of(project, accession, seen)
            for r in group:
                replaced = [
                    head.id
                    for head in current.get(r.target, [])
                    if known is None or head.id in known or head.author == author
                ]
                signed = Decision(new_id(), r.target, r.action, author, time, step, r.manner)
                signed = structs.replace(
                    signed, reason=r.reason, evidence=r.evidence, supersedes=replaced
                )
                for other in r.target.studies[1:]:  # a reason may quote either study's table
                    signed = g.marked(signed) if (g := gate_of(project, other)) else signed
                made.append(gate.marked(signed) if gate else signed)
        decisions.append(project.db, made)
    _refresh_after(project, made)
    return made


def gate_of(project: Project, accession: str, seen: Review | None = None) -> Gate | None:
    """A study's gate. None if it surely has nothing restricted, which saves reviewing it."""
    if seen and seen.accession == accession:
        return Gate(seen)
    return Gate(project.review(accession)) if withheld.may_have_any(project.db, accession) else None


def _refresh_after(project: Project, made: list[Decision]) -> None:
    refresh_near(project, (accession for decision in made for accession in decision.target.studies))
    is_correction = any(each.target.topic == "column" and changes_values(each) for each in made)
    if is_correction and project.waits_for_offers:
        refresh_if_short(project)  # the studies that are offered a correction, or no longer are


def _steps(project: Project, accession: str | None) -> Iterator[list[Decision]]:
    """This author's steps, newest first: all of each, or what it did to one study."""
    for _, group in groupby(decisions.latest_by(project.db, project.author), lambda d: d.step):
        if step := [d for d in group if not accession or accession.upper() in d.target.studies]:
            yield step[::-1]


def _revert(
    project: Project, step: list[Decision], *, undoes: str = "", redoes: str = ""
) -> list[Decision]:
    signature = {"author": project.author, "time": now(), "step": new_id()}
    made = []
    for target, own in heads(step).items():
        log = project.history(target.accession)
        current, actions = heads(log)[target], [decision.action for decision in own]
        replaced = [h.id for h in current if h.author == project.author and h.action in actions]
        if not replaced:
            raise CuratorError(
                f"{current[0].author} has since changed {target.topic} {target.subject} of "
                f"{target.accession}, so that step cannot be taken back"
            )
        before = [d for d in log if d.id in own[0].supersedes and d.action]
        for old in before or [Decision("", target, None, "", "", "")]:
            links = {"supersedes": replaced, "undoes": undoes, "redoes": redoes}
            credit = "" if old.decider == project.author else old.decider
            made.append(structs.replace(old, id=new_id(), credit=credit, **signature, **links))
    return decisions.append(project.db, made)
