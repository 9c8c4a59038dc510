"""Counting a patient once: which of several cohorts gets those whom they share.

Cohorts that pass on their own are admitted one by one, in order of precedence. Each keeps what it
has unless a later one would be too small without it, and it can spare that. A cohort that cannot
be admitted takes nobody. Every study of a chain works out the same answer, from studies as judged
alone, so the answer depends on no order of work.
"""

from collections import Counter
from dataclasses import dataclass, replace

from curator.model.cohort import Judged, disjoint
from curator.model.overlap import Overlap, overlap_name
from curator.model.review import Review
from curator.qualify.cohorts import Claim, cohorts_of
from curator.qualify.overlap.borrowed_values import RelativesOf
from curator.qualify.overlap.duplicates import duplicate_of
from curator.qualify.overlap.people import People, Sample
from curator.qualify.overlap.precedence import precedence
from curator.qualify.rules import Rules


@dataclass(frozen=True, eq=False)
class Contender:
    review: Review
    cohort: Judged
    members: dict[Sample, str]  # by person, the sample that stands for them
    needs: int  # the fewest patients with which it passes
    is_finished: bool

    @property
    def is_kept(self) -> bool:
        """Whether it was finished before an upgrade. It then comes first, and spares nobody."""
        return self.cohort.id in self.review.kept.cohorts


Owners = dict[Sample, Contender]  # by person


def holding(review: Review) -> list[Judged]:
    """The cohorts of a study that may take patients from another's."""
    if review.exclusion or review.conflicts:
        return []
    return disjoint(
        c for c in review.cohorts if (c.qualified if review.best.qualified else c.passes)
    )


def claims_on(own: Review, relatives_of: RelativesOf, rules: Rules) -> dict[str, Claim]:
    """The study's samples whose patients are counted in another study's cohort."""
    studies, overlaps = _chain(own, relatives_of)
    if not overlaps:
        return {}
    contest = Contest(studies, overlaps, rules)
    owners = contest.settled(contest.contenders)
    wanted = {person for c in contest.contenders if c.review is own for person in c.members}
    spare = contest.spare_for(own, owners)
    claims = {}
    for sample in own.study.samples:
        person = contest.people.person((own.accession, sample))
        if (owner := owners.get(person)) is None or owner.review is own:
            continue
        if person in wanted or person in contest.kept or precedence(owner.review) < precedence(own):
            doubt = contest.doubts.get(person)
            claims[sample] = Claim(owner.cohort.id, _awaited(doubt, own), person in spare)
    return claims


def _awaited(doubt: Overlap | None, own: Review) -> str:
    if doubt and own.accession in (doubt.a, doubt.b):
        return overlap_name(doubt.other(own.accession))
    return overlap_name(doubt.a, doubt.b) if doubt else ""


def _chain(own: Review, relatives_of: RelativesOf) -> tuple[list[Review], list[Overlap]]:
    """The study, all that are joined to it through cohorts that pass, and their overlaps."""
    studies, takes_part, overlaps = [own], {own.accession: True}, {}
    for review in studies:
        for overlap, other in relatives_of(review):
            if other.accession not in takes_part:
                takes_part[other.accession] = bool(
                    holding(other) and not duplicate_of(other, relatives_of)
                )
                studies += [other] * takes_part[other.accession]
            if takes_part[other.accession]:
                overlaps[overlap.a, overlap.b] = overlap
    return studies, [overlaps[pair] for pair in sorted(overlaps)]


class Contest:
    """The cohorts of one chain of overlaps, and the people whom they want."""

    def __init__(self, studies: list[Review], overlaps: list[Overlap], rules: Rules) -> None:
        self.rules, self.people = rules, People()
        cohorts = [(r, cohort) for r in sorted(studies, key=precedence) for cohort in holding(r)]
        for review, cohort in cohorts:
            for first, *others in cohort.members.samples:
                for sample in others:
                    self.people.join((review.accession, first), (review.accession, sample))
        for overlap in overlaps:
            for left, right in overlap.pairs:
                self.people.join((overlap.a, left), (overlap.b, right))
        self.contenders = [self._contender(*each) for each in cohorts]
        shared = [(self.people.person((o.a, left)), o) for o in overlaps for left, _ in o.pairs]
        self.kept = {person: o.keep for person, o in shared if o.keep}
        self.doubts = {person: o for person, o in shared if o.status == "suggested"}
        self.whole = {person for person, o in shared if o.inside}  # a subset is never divided

    def _contender(self, review: Review, cohort: Judged) -> Contender:
        members = {self.people.person((review.accession, s)): s for s in cohort.values("sample")}
        needs = min(max(self.rules.patients.min, 1), len(members))
        if cohort.id in review.kept.cohorts:
            needs = len(members)
        return Contender(review, cohort, members, needs, cohort.qualified)

    def settled(self, contenders: list[Contender]) -> Owners:
        """Who gets each person. A curator's choice holds, unless the chosen cohort fails anyway."""
        kept = self.kept
        while True:
            owners: Owners = {p: c for c in contenders if c.is_kept for p in c.members}
            for contender in (c for c in contenders if not c.is_kept):
                owners = self._admitting(contender, owners, kept) or owners
            honoured = {person: study for person, study in kept.items() if person in owners}
            if honoured == kept:
                return owners
            kept = honoured

    def spare_for(self, own: Review, owners: Owners) -> set[Sample]:
        """Whom an unfinished study would get once finished, if that costs no cohort its place."""
        admitted = {owner.cohort.id for owner in owners.values()}
        ours = [c for c in self.contenders if c.review is own]
        if all(c.is_finished or c.cohort.id in admitted for c in ours):
            return set()
        finished = [c for c in self.contenders if c.is_finished]
        # The other unfinished cohorts stay in, since a curator may have given them patients.
        hopeful = [replace(c, is_finished=True) if c.review is own else c for c in self.contenders]
        hopeful.sort(key=lambda c: (not c.is_finished, precedence(c.review)[1:]))
        then = self.settled(hopeful)
        if not admitted.intersection(c.cohort.id for c in finished) <= {
            c.cohort.id for c in then.values()
        }:
            return set()
        return {person for person, owner in then.items() if owner.review is own}

    def _admitting(self, new: Contender, owners: Owners, kept: dict[Sample, str]) -> Owners | None:
        """The owners if the cohort can be added to them, with every one still passing."""
        accession = new.review.accession
        trial = {p: new for p in new.members if kept.get(p, accession) == accession} | owners
        fixed = self.whole | kept.keys()
        # Whole overlaps move first, as they are easier to report than parts of one.
        for donor in reversed(dict.fromkeys(owners.values())):
            block = {p: new for p in _available(new, trial, fixed) if trial[p] is donor}
            if block and not self._passes(new, trial) and self._passes(donor, trial | block):
                trial |= block
        sizes = Counter(trial.values())
        while sizes[new] < new.needs and _gain_one(new, trial, sizes, fixed, {new}):
            pass
        changed = {new, *(owner for person, owner in owners.items() if trial[person] is not owner)}
        return trial if all(self._passes(each, trial) for each in changed) else None

    def _passes(self, contender: Contender, owners: Owners) -> bool:
        lost = [s for person, s in contender.members.items() if owners.get(person) is not contender]
        if not lost or len(contender.members) - len(lost) < contender.needs:
            return not lost
        claims = dict.fromkeys(lost, Claim(""))
        judged = cohorts_of(contender.review, self.rules, claims)
        return any(cohort.passes for cohort in judged if cohort.id == contender.cohort.id)


def _available(taker: Contender, owners: Owners, fixed: set[Sample]) -> list[Sample]:
    """The people whom a cohort could get from others. Unfinished work never shrinks finished."""
    return [
        person
        for person in taker.members
        if (owner := owners.get(person, taker)) is not taker and person not in fixed
        if taker.is_finished or not owner.is_finished
    ]


def _gain_one(
    taker: Contender,
    owners: Owners,
    sizes: Counter[Contender],
    fixed: set[Sample],
    asked: set[Contender],
) -> bool:
    """Move one person to a cohort, from one that can spare them or can get another in turn."""
    for person in _available(taker, owners, fixed):
        if (donor := owners[person]) in asked:
            continue
        asked.add(donor)
        if sizes[donor] > donor.needs or _gain_one(donor, owners, sizes, fixed, asked):
            owners[person] = taker
            sizes.update({taker: 1, donor: -1})
            return True
    return False
