"""Counting a study once: which of a series and its subset or mirror stands for the other.

The question is put to studies as judged alone, so the answer depends on no order of work.
"""

from collections.abc import Callable

from curator.model.overlap import Overlap
from curator.model.review import Review
from curator.qualify.overlap.borrowed_values import Relative, RelativesOf
from curator.qualify.overlap.precedence import has_clinical, precedence
from curator.qualify.overlap.unpaired import left_out_for, ties


def duplicate_of(review: Review, relatives_of: RelativesOf) -> str:
    """The study that stands for this one, if any."""

    def copies(study: Review) -> list[Relative]:
        """Its wholes, parts and mirrors, apart from those that are left out for a rival.

        Asking that reads all parts of a whole, so it waits until a curator has begun on either.
        """
        return [
            (tie, kin)
            for tie, kin in ties(study, relatives_of)
            if not ((study.decisions or kin.decisions) and left_out_for(kin, relatives_of))
        ]

    def has_given_way(study: Review) -> bool:
        ruled = copies(study) if any(t.topic == "overlap" for t in study.decisions) else []
        return any(tie.keep == kin.accession and not kin.exclusion for tie, kin in ruled)

    if review.kept.cohorts:
        return ""
    rival = left_out_for(review, relatives_of)
    return rival or duplicate_among(review, copies(review), has_given_way)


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
