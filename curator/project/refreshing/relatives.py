"""Finding the studies that overlap a changed one, and those whose verdicts it can change."""

from __future__ import annotations

from collections import Counter
from itertools import filterfalse

from curator.project.reviewing import Reviewer
from curator.qualify.overlap.comparing import compare
from curator.qualify.overlap.same_patients import FEWEST_PAIRS
from curator.qualify.overlap.shared_patients import holding
from curator.qualify.overlap.traits import Clues
from curator.store import studies
from curator.store.derived import overlaps, pending

_COMMON_CLUE = 8  # a weak clue that more studies than this have says nothing


def find_overlaps(reviewer: Reviewer, accession: str, clues: Clues, before: set[str]) -> set[str]:
    """Compare a study with those that have clues in common with it. Gives its relatives."""
    db, traits = reviewer.db, reviewer.traits
    study, common, alike = studies.id_of(db, accession), set[int](), set[str]()
    for weak in (clues.weak, *filter(None, clues.recounted)):
        holders = overlaps.holders(db, weak)
        common |= {c for c, n in Counter(clue for clue, _ in holders).items() if n > _COMMON_CLUE}
        shared = Counter(other for clue, other in holders if clue not in common and other != study)
        alike |= studies.named(db, [other for other, n in shared.items() if n >= FEWEST_PAIRS])
    # A changed study seeks its own, when its turn comes.
    later = pending.depths(db, sorted(alike)) if alike else {}
    candidates = before | {other for other in alike if later.get(other) != pending.VALUES}
    sure = {other for _, other in overlaps.holders(db, clues.sought)}
    candidates |= studies.named(db, sure - {study})
    overlaps.add_clues(db, study, [*filterfalse(common.__contains__, clues.weak), *clues.left])
    if not candidates:
        return set()
    compared = (compare(traits(accession), traits(other)) for other in sorted(candidates))
    overlaps.replace(db, accession, [each for found in compared for each in found])
    return overlaps.relatives(db, accession)


def affected_by(reviewer: Reviewer, relatives: set[str]) -> set[str]:
    """These studies, and all to which a chain of shared patients or of curated studies leads."""
    reached = list(relatives | overlaps.cohorts_near(reviewer.db, relatives))
    for accession in reached:
        if holding(study := reviewer.alone(accession)) or study.decisions:
            near = overlaps.relatives(reviewer.db, accession)
            reached += (near | overlaps.cohorts_near(reviewer.db, near)).difference(reached)
    return set(reached)
