"""Reviews of studies, computed on demand, and the rules that they are computed by."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from msgspec import structs

from curator.model.cohort import Cohort, Finished, Judged
from curator.model.curation.decision import Map
from curator.model.overlap import Overlap
from curator.model.restricted.gate import WITHHELD, Gate, without_restricted
from curator.model.review import CellChange, Review, StudyColumn
from curator.model.text import digest
from curator.project.storage import own_vocabulary, reading
from curator.project.suggesting import Suggester
from curator.qualify import judging
from curator.qualify.columns import resolve
from curator.qualify.overlap.borrowed_values import Relative
from curator.qualify.overlap.relations import as_judged, through
from curator.qualify.rules import Rules
from curator.qualify.upgrades import differences
from curator.store import settings, studies
from curator.store.curation import decisions, finished, outside, wordings
from curator.store.derived import last_seen, overlaps, withheld

if TYPE_CHECKING:
    from pathlib import Path

    from curator.model.drugs import DrugVerdict
    from curator.model.protocol import Protocol
    from curator.project import Project
    from curator.qualify.overlap.traits import Traits
    from curator.vocabulary.drugs.names import DrugNames
    from curator.vocabulary.loading import Vocabulary

# Raise this with any change to what is suggested, judged or indexed, so that every store computes
# its derived rows again. A test fails if those sources change and this does not.
RULES_VERSION = 3
_MOST_RECENT = 64


class Basis(NamedTuple):
    """Digests of all that reviews rest on, apart from studies and decisions."""

    computed_from: str  # the rules, vocabularies and variables, which can change anything
    counted_by: str  # what the protocol counts as a response, which changes that column
    judged_by: str  # the whole protocol, whose criteria change only cohorts and verdicts
    checked_with: str  # the GI50 release, which matters only where there are drugs


@dataclass
class Recent:
    """What has been worked out from one version of a study."""

    version: object
    resolved: Review
    alone: Review | None = None
    traits: Traits | None = None


@dataclass
class Memory:
    """What is kept between calls, for as long as the basis stays the same."""

    checked_drugs: dict[str, list[DrugVerdict]] = field(default_factory=dict)
    recent: dict[str, Recent] = field(default_factory=dict)  # by study; the oldest is first


def review(project: Project, accession: str) -> Review:
    """The study with its columns, cohorts, verdicts and overlaps, as they stand now."""
    with reading(project):
        return Reviewer(project).review(accession.strip().upper())


def public_review(project: Project, accession: str) -> Review:
    """A study's review with nothing of its restricted tables and texts, safe to show to others."""
    with reading(project):
        return Reviewer(project).public(accession.strip().upper())


def reviews(project: Project, accessions: Iterable[str]) -> Iterator[Review]:
    """The reviews of many studies, which is quicker than asking for each."""
    reviewer = Reviewer(project)
    for accession in accessions:
        with reading(project):
            review = reviewer.review(accession)
        yield review


def rules_of(project: Project) -> Rules:
    return rules_with(project.protocol, cache(project.check_drugs), own_vocabulary(project))


def rules_with(
    protocol: Protocol, check_drug: Callable[[str], list[DrugVerdict]], folder: Path | None
) -> Rules:
    """`folder` holds the project's own vocabulary files."""

    def vocabulary() -> Vocabulary:
        from curator.vocabulary.loading import load_vocabulary

        return load_vocabulary(folder)

    def drug_names() -> DrugNames:
        from curator.vocabulary.drugs.names import load_names

        return load_names(folder)

    return Rules(protocol, check_drug, cache(vocabulary), cache(drug_names))


def vocabulary_of(project: Project) -> Vocabulary:
    return rules_of(project).vocabulary()


def basis_of(project: Project) -> Basis:
    folder, protocol = own_vocabulary(project), project.protocol
    own = [p.read_bytes() for p in sorted(folder.rglob("*") if folder else ()) if p.is_file()]
    sources = [RULES_VERSION, own, protocol.variables], protocol.response, protocol
    return Basis._make([*map(digest, sources), settings.get(project.db, "release")])


class Reviewer:
    """Reads studies and their relatives from the store, and judges them by one set of rules."""

    def __init__(self, project: Project) -> None:
        self.db, self.basis = project.db, basis_of(project)
        self.memory = project.memory.get(self.basis, Memory())
        project.memory = {self.basis: self.memory}
        folder, protocol = own_vocabulary(project), project.protocol
        self.suggester = Suggester(folder, protocol.columns, self.basis.computed_from)
        self.rules = rules_with(protocol, partial(self._check_drug, project), folder)

    def _check_drug(self, project: Project, name: str) -> list[DrugVerdict]:
        if name not in self.memory.checked_drugs:
            self.memory.checked_drugs[name] = project.check_drugs(name)
        return self.memory.checked_drugs[name]

    def review(self, accession: str) -> Review:
        review = self._among_relatives(own := self.alone(accession))
        if own.kept != Finished():
            # Whatever brings today's rules to a study brings them to its relatives too.
            today = self._among_relatives(self._by_todays_rules(accession), self._by_todays_rules)
            changes = differences(review, today)
            review = structs.replace(review, since_upgrade=changes)
        stale = {
            c.name: self._with_changes(review, c)
            for c in review.columns.values()
            if c.stale_because
        }
        return structs.replace(review, columns=review.columns | stale)

    def _by_todays_rules(self, accession: str) -> Review:
        return judging.alone(structs.replace(self.alone(accession), kept=Finished()), self.rules)

    def _with_changes(self, review: Review, column: StudyColumn) -> StudyColumn:
        before = last_seen.values(self.db, studies.id_of(self.db, review.accession), column)
        if before is None:
            return column
        after = dict(zip(review.study.samples, column.cells, strict=True))
        changes = (CellChange(s, before.get(s, ""), after.get(s, "")) for s in after | before)
        changed = [c for c in changes if c.before != c.after and c.sample not in column.overrides]
        return structs.replace(column, changes=changed)

    def public(self, accession: str) -> Review:
        """The review that someone would get who lacks the study's restricted tables and texts."""
        gate = Gate(self.alone(accession))
        study, log = without_restricted(gate.review.study), [*map(gate.covered, gate.review.log)]
        suggest = self.suggester.of if study == gate.review.study else self.suggester.public
        resolved = resolve(study, suggest(self.db, study), log)
        review = self._among_relatives(judging.alone(resolved, self.rules))
        # An overlap may have been recognised by restricted values, of either study.
        closed = withheld.studies(self.db)
        shown = [
            structs.replace(o, evidence=WITHHELD) if closed & {o.a, o.b} else o
            for o in review.overlaps
        ]
        return structs.replace(review, overlaps=shown)

    def trial(self, accession: str, cohort: Cohort, added: dict[str, Map]) -> Judged:
        """How a cohort would be judged if it were the study's only one."""
        own = judging.with_only(self.alone(accession), cohort, added, self.rules)
        judged = next(c for c in self._among_relatives(own).cohorts if c.confirmed)
        return structs.replace(judged, cohort=structs.replace(cohort, endpoint=judged.endpoint))

    def _among_relatives(self, own: Review, alone: Callable[[str], Review] | None = None) -> Review:
        known: dict[str, list[Relative]] = {}
        alone = cache(alone) if alone else self.alone

        def relatives_of(review: Review) -> list[Relative]:
            if review.accession not in known:
                pairs = [(o, o.other(review.accession)) for o in self._overlaps(review)]
                known[review.accession] = [
                    (o, own if other == own.accession else alone(other)) for o, other in pairs
                ]
            return known[review.accession]

        return judging.among(own, relatives_of, self.rules)

    def _overlaps(self, review: Review) -> list[Overlap]:
        """A study's overlaps as curators have judged them, with the links through third studies."""
        found = overlaps.load(self.db, review.accession)
        # Only a cohort that would be exported is worth the search through third studies.
        for near in self._judged(review, found) if review.best.qualified else ():
            middle = self.alone(near.other(review.accession))
            for far in self._judged(middle, overlaps.load(self.db, middle.accession)):
                if review.accession not in (far.a, far.b) and (link := through(middle, near, far)):
                    found.append(link)
        return self._judged(review, found)

    def _judged(self, review: Review, found: list[Overlap]) -> list[Overlap]:
        judged = as_judged(found, review.decisions)
        return [o for o in judged if studies.find(self.db, o.other(review.accession))]

    def alone(self, accession: str) -> Review:
        """The study as if it had no relatives."""
        known = self._recent(accession)
        known.alone = known.alone or judging.alone(known.resolved, self.rules)
        return known.alone

    def traits(self, accession: str) -> Traits:
        """What the study is compared with others by."""
        from curator.qualify.overlap.traits import Traits

        known = self._recent(accession)
        known.traits = known.traits or Traits(known.resolved)
        return known.traits

    def _recent(self, accession: str) -> Recent:
        recent, version = self.memory.recent, self.version(accession)
        if not (known := recent.pop(accession, None)) or known.version != version:
            known = Recent(version, self._resolved(accession))
        recent[accession] = known
        if len(recent) > _MOST_RECENT:
            del recent[next(iter(recent))]
        return known

    def _resolved(self, accession: str) -> Review:
        """The study with its columns alone. No protocol changes them."""
        study, log = studies.load(self.db, accession), decisions.of_study(self.db, accession)
        review = resolve(study, self.suggester.of(self.db, study), log)
        return structs.replace(review, kept=finished.kept(self.db, accession, RULES_VERSION))

    def version(self, accession: str) -> tuple[object, object]:
        """Values that change with what `alone` reads: of the study, and of the taught wordings."""
        decided = decisions.version(self.db, accession), outside.of_study(self.db, accession)
        kept = finished.kept(self.db, accession, RULES_VERSION)
        return (studies.checksums(self.db, accession), decided, kept), wordings.version(self.db)
