"""Holding a study back while it seems to share patients, nobody knows which, with another."""

from msgspec import structs

from curator.model.cohort import Judged
from curator.model.overlap import overlap_name
from curator.model.review import Review
from curator.qualify.overlap.borrowed_values import RelativesOf
from curator.qualify.overlap.duplicates import duplicate_of
from curator.qualify.overlap.precedence import precedence
from curator.qualify.overlap.unpaired import rivals_of

_ADVICE = (
    "Run `curator overlaps --confirm {0} {1}` to count only one of the studies (--keep chooses "
    "it), or --dismiss if the papers show other patients. To keep both without counting anyone "
    "twice, `curator fetch` both: their expression tells which patients are shared."
)


def held_back(cohorts: list[Judged], own: Review, relatives_of: RelativesOf) -> list[Judged]:
    """The cohorts, of unknown size if a qualified study with a better right may have patients.

    `own` is their study as judged alone. A cohort that was finished before an upgrade stands.
    """
    for other, overlap, _ in rivals_of(own, relatives_of, "suggested").values():
        if not other.qualified_cohorts:
            continue
        is_first = other.kept.cohorts or precedence(other) < precedence(own)
        if is_first and not duplicate_of(other, relatives_of):
            doubt = f"about {overlap.shared:,} of the study's patients may be in {other.accession}"
            named = [name for name in (overlap.a, overlap.b) if name != own.accession]
            advice, awaited = _ADVICE.format(overlap.a, overlap.b), overlap_name(*named)
            cohorts = [
                c if c.id in own.kept.cohorts else _in_doubt(c, doubt, advice, awaited)
                for c in cohorts
            ]
    return cohorts


def _in_doubt(cohort: Judged, doubt: str, advice: str, awaited: str) -> Judged:
    verdicts = [
        structs.replace(v, result="unknown", evidence=f"{v.evidence}; {doubt}", advice=advice)
        if v.criterion == "patients" and v.result == "pass"
        else v
        for v in cohort.verdicts
    ]
    return structs.replace(cohort, verdicts=verdicts, awaiting=[*cohort.awaiting, awaited])
