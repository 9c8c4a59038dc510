"""Counting a study once: which of a series and its subset or mirror stands for the other.

The question is put to studies as judged alone, so the answer depends on no order of work.
"""

from collections.abc import Callable

from msgspec import structs

from curator.model.overlap import Overlap
from curator.model.review import Review
from curator.qualify.overlap.borrowed_values import Relative
from curator.qualify.overlap.precedence import has_clinical, precedence

RelativesOf = Callable[[Review], list[Relative]]


def duplicate_of(review: Review, relatives_of: RelativesOf) -> str:
    """The study that stands for this one, if any."""

    def rivals(study: Review) -> list[Relative]:
        """The studies that a curator has set against this one as a whole."""
        relatives = _in_play(study, relatives_of) if is_ruled(study) else []
        return [(overlap, rival) for overlap, rival in relatives if overlap.inside]

    def has_given_way(study: Review) -> bool:
        return any(o.keep == rival.accession and not rival.exclusion for o, rival in rivals(study))

    if review.kept.cohorts:
        return ""
    relatives = _in_play(review, relatives_of)
    settled = {other.accession for overlap, other in relatives if overlap.is_firm}
    # A study that is left out for patients whom nobody can name takes its whole and its parts
    # with it, unless a curator has ruled on that part.
    left_out = (
        rival.accession
        for tie, kin in relatives
        if tie.inside and not tie.is_unpaired
        if not (tie.keep and tie.inside == [review.accession])
        for overlap, rival in rivals(kin)
        if overlap.is_unpaired and rival.accession not in settled
        if _stands_for(rival, kin, overlap, has_given_way)
    )
    return next(left_out, "") or duplicate_among(review, relatives, has_given_way)


def is_ruled(review: Review) -> bool:
    """Whether a curator has judged one of the study's overlaps."""
    return any(target.topic == "overlap" for target in review.decisions)


def _in_play(study: Review, relatives_of: RelativesOf) -> list[Relative]:
    """A study's relatives, apart from those that share unknown patients and are left out anyway.

    Such a study is no copy, so whichever stands for it does not stand for this one too.
    """

    def winners(own: Review) -> list[Review]:
        unpaired = ((o, other) for o, other in _as_chosen(own, relatives_of) if o.is_unpaired)
        return [other for o, other in unpaired if _stands_for(other, own, o, lambda _: False)]

    def is_out(own: Review, *asking: str) -> bool:
        """Whether it gives way to a study that surely stays. In a circle, none surely does."""
        return own.accession not in asking and any(
            all(is_out(third, own.accession, *asking) for third in winners(winner))
            for winner in winners(own)
        )

    relatives = _as_chosen(study, relatives_of)
    return [(o, r) for o, r in relatives if not (o.is_unpaired and o.is_firm and is_out(r))]


def _as_chosen(study: Review, relatives_of: RelativesOf) -> list[Relative]:
    """A study's relatives. Of two that share unknown patients, one that fails is not kept."""

    def holds(overlap: Overlap, other: Review) -> bool:
        kept, rival = (study, other) if overlap.keep == study.accession else (other, study)
        return not (overlap.is_unpaired and kept.best.count("fail") and rival.best.qualified)

    relatives = relatives_of(study)
    return [(structs.replace(o, keep="") if not holds(o, r) else o, r) for o, r in relatives]


def duplicate_among(
    review: Review, relatives: list[Relative], has_given_way: Callable[[Review], bool]
) -> str:
    """The relative that stands for this study by their own overlap, if any."""
    standing = (o.accession for pair, o in relatives if _stands_for(o, review, pair, has_given_way))
    return next(standing, "") or _finished_part(review, relatives)


def _finished_part(review: Review, relatives: list[Relative]) -> str:
    """The first of the finished subsets, if together they are all of an unfinished study."""
    parts = [
        (overlap, other)
        for overlap, other in relatives
        if overlap.inside == [other.accession] and not overlap.keep
        if other.best.qualified and not other.exclusion
    ]
    held = {own for overlap, _ in parts for own, _ in overlap.pairs_from(review.accession)}
    is_covered = held and held.issuperset(review.study.samples) and not review.best.qualified
    return parts[0][1].accession if is_covered else ""


def _fails_a_criterion(excluded: Review) -> bool:
    """Whether a study is excluded for a criterion. The funnel then counts it, and not its parts."""
    ground = getattr(excluded.exclusion and excluded.exclusion.action, "ground", "")
    return any(verdict.criterion == ground for verdict in excluded.best.verdicts)


def _stands_for(
    other: Review, own: Review, overlap: Overlap, has_given_way: Callable[[Review], bool]
) -> bool:
    if not overlap.inside:
        return False
    if other.exclusion and (own.best.qualified or overlap.keep or not _fails_a_criterion(other)):
        return False
    if overlap.keep:
        return overlap.keep == other.accession
    if has_given_way(other):
        return False  # to a third study, so it cannot stand for this one
    if own.accession not in overlap.inside:
        return has_clinical(other) and not has_clinical(own) and not own.best.qualified
    if other.accession in overlap.inside and not outranks(other, own, overlap):
        return False
    if not own.best.qualified:
        return has_clinical(other) or not has_clinical(own)
    # A finished cohort gives way only to another, and only if that has its patients.
    if not other.best.qualified:
        return False
    paired = {sample for sample, _ in overlap.pairs_from(own.accession)}
    held = {s for c in other.cohorts if c.qualified for member in c.members for s in member.samples}
    if other.conflicts or not outranks(other, own, overlap):
        held = set()
    free = paired - {ours for ours, theirs in overlap.pairs_from(own.accession) if theirs in held}
    members = [member for cohort in own.cohorts if cohort.qualified for member in cohort.members]
    return not all(member.sample in paired for member in members) or not any(
        free.issuperset(member.samples) for member in members
    )


def outranks(one: Review, another: Review, overlap: Overlap) -> bool:
    def rank(review: Review) -> tuple[object, ...]:
        # Two studies that only seem to share patients are not copies, so the larger has more.
        by_size = len(overlap.inside) < 2 or overlap.kind == "clinical"
        return review.accession != overlap.keep, *precedence(review, by_size=by_size)

    return rank(one) < rank(another)
