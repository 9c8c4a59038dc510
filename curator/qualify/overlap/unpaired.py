"""Choosing among studies that a curator says share patients, though nobody can say which.

Only one of two such rivals is counted. A study's whole and its parts may have the patients too, so
they have its rivals. The best study is admitted and its rivals are left out, then the best of the
rest, and so on. No study is thus left out for one that is left out itself.
"""

from collections.abc import Iterator
from typing import NamedTuple

from curator.model.overlap import Overlap
from curator.model.review import Review
from curator.qualify.overlap.borrowed_values import Relative, RelativesOf
from curator.qualify.overlap.precedence import precedence


class Rival(NamedTuple):
    review: Review
    overlap: Overlap  # of the two themselves, or of their kin
    is_chosen: bool  # whether a curator's choice puts this rival first


def left_out_for(own: Review, relatives_of: RelativesOf) -> str:
    """The rival that is counted in place of this study, if any."""
    waiting, rivals = [own], {own.accession: rivals_of(own, relatives_of)}
    for study in waiting:
        for name, rival in rivals[study.accession].items():
            if name not in rivals:
                waiting.append(rival.review)
                rivals[name] = rivals_of(rival.review, relatives_of)
    if len(waiting) == 1 or own.kept.cohorts:
        return ""
    by_size = any(r.overlap.kind == "clinical" for each in rivals.values() for r in each.values())
    waiting.sort(key=lambda study: (not study.kept.cohorts, precedence(study, by_size=by_size)))
    while True:
        names = {study.accession for study in waiting}
        unopposed = (
            study
            for study in waiting
            if not any(r.is_chosen for n, r in rivals[study.accession].items() if n in names)
        )
        first = next(unopposed, waiting[0]).accession
        if first == own.accession or first in rivals[own.accession]:
            return "" if first == own.accession else first
        left = (study for study in waiting if study.accession != first)
        waiting = [s for s in left if s.kept.cohorts or first not in rivals[s.accession]]


def rivals_of(
    own: Review, relatives_of: RelativesOf, status: str = "confirmed"
) -> dict[str, Rival]:
    """A study's rivals, by accession. A ruling on the two themselves outweighs those on kin."""
    # A study with which the shared patients are known is no rival.
    known = {
        o.other(own.accession) for o, _ in relatives_of(own) if o.is_firm and not o.is_unpaired
    }
    kin = (other for tie, other in ties(own, relatives_of) if not _is_cleared(own, tie))
    found = [
        Rival(rival, overlap, overlap.keep == far.accession and _may_be_kept(rival, own, overlap))
        for near in (own, *kin)
        if near.decisions and not own.exclusion
        for overlap, far in relatives_of(near)
        if overlap.is_unpaired and overlap.status == status
        for rival in (far, *(k for tie, k in ties(far, relatives_of) if not _is_cleared(k, tie)))
        if not (rival.exclusion or rival.accession in (own.accession, *known))
    ]

    def weight(rival: Rival) -> tuple[object, ...]:
        ruled = rival.overlap.a, rival.overlap.b
        named = {own.accession, rival.review.accession}.intersection(ruled)
        return len(named), bool(rival.overlap.keep), ruled

    return {rival.review.accession: rival for rival in sorted(found, key=weight)}


def ties(study: Review, relatives_of: RelativesOf) -> Iterator[Relative]:
    """A study's wholes, parts and mirrors."""
    return ((tie, kin) for tie, kin in relatives_of(study) if tie.inside and not tie.is_unpaired)


def _is_cleared(study: Review, tie: Overlap) -> bool:
    """Whether a curator has ruled on this part, so that it does not follow its whole."""
    return bool(tie.keep) and tie.inside == [study.accession]


def _may_be_kept(study: Review, rival: Review, overlap: Overlap) -> bool:
    """A choice holds unless the chosen study fails. It holds for kin once they are finished."""
    is_hopeful = not (study.best.count("fail") and rival.best.qualified)
    return study.best.qualified or (study.accession == overlap.keep and is_hopeful)
