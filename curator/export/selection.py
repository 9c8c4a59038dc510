"""The selection as a whole: why an export is empty, and the counts of a PRISMA flow diagram."""

from collections import Counter
from collections.abc import Collection, Sequence

from msgspec import structs

from curator.model.manifest import StudyRow
from curator.model.restricted.gate import WITHHELD
from curator.model.text import counted, listed
from curator.store.harvests import Search

_MOST_NAMED = 10


def may_be_exported(study: StudyRow, suggested: bool) -> bool:
    """Whether a study is worth reviewing. With `suggested`, any of its cohorts may pass."""
    promising = study.step == "confirmed" or study.state in ("started", "confirmed", "stale")
    return study.state == "qualified" or (suggested and promising)


def as_listed(study: StudyRow, exported: bool, restricted: bool, ground: str) -> StudyRow:
    """A study's row in studies.csv. `ground` is the reason's code if it leaves at screening.

    A study with anything restricted keeps its reason only where that cannot quote a value.
    """
    is_plain = study.step in ("duplicates", "platform") and study.result == "fail"
    is_safe = study.step == "confirmed" or (is_plain and study.state != "excluded")
    reason = WITHHELD if restricted and not is_safe else study.reason
    return structs.replace(
        study,
        exported=exported,
        reason="" if study.result == "pass" else reason,
        excluded_for=(ground or study.step) if study.result == "fail" else "",
    )


def _why_not(study: StudyRow) -> str:
    if study.state == "conflict":
        return "curators disagree; see `curator conflicts`"
    stands_alone = study.step == "confirmed" or study.fails_later
    return study.reason if stands_alone else f"{study.step}: {study.reason}"


def why_empty(studies: Sequence[StudyRow], notes: Sequence[str]) -> str:
    """The message for an empty export: the studies nearest to qualifying, and what each lacks."""
    if not studies:
        return (
            "Nothing to export: there is no study. `curator harvest` or `curator add` brings some."
        )
    waiting = [s for s in studies if s.result == "unknown" and not s.fails_later]
    nearest = sorted(waiting, key=lambda study: (study.step != "confirmed", -study.samples))
    nearest = nearest or [study for study in studies if study.result != "pass"]
    lines = [f"  {study.accession}: {_why_not(study)}" for study in nearest[:_MOST_NAMED]]
    if len(nearest) > _MOST_NAMED:
        lines.append(f"  and {len(nearest) - _MOST_NAMED:,} more; see `curator funnel`")
    if waiting:
        lines.append("Confirm with `curator curate` or `curator accept ACCESSION COLUMN…`.")
    if ready := sum(study.step == "confirmed" for study in waiting):
        lines.append(f"--include-suggested would take {counted(ready, 'study', 'studies')} now.")
    cause = "" if notes else ": no cohort is both qualified and confirmed"
    return "\n".join([f"Nothing to export{cause}.", *notes, *lines])


def notes_on_omitted(studies: Sequence[StudyRow], *, named: bool) -> list[str]:
    """Notes on the studies that were not exported: each one if they were named, else in sum."""
    omitted = [study for study in studies if not study.exported and study.result != "pass"]
    if named:
        return [f"{study.accession} is left out: {_why_not(study)}" for study in omitted]
    disputed = [study.accession for study in omitted if study.state == "conflict"]
    waiting = [s.accession for s in omitted if s.step == "confirmed" and s.state != "conflict"]
    causes = {"while curators disagree": disputed, "until a curator confirms them": waiting}
    return [f"Left out {cause}: {listed(them)}." for cause, them in causes.items() if them]


def prisma(studies: Sequence[StudyRow], searches: Sequence[Search], cohorts: int) -> dict[str, int]:
    """PRISMA's counts. A record counts once, and an undecided one never counts as excluded."""
    hits = {hit.accession: hit.outcome for search in searches for hit in search.hits}
    stored = {study.accession for study in studies}
    absent = Counter(outcome for accession, outcome in hits.items() if accession not in stored)
    searched = Counter(_box_of(study, hits) for study in studies if study.accession in hits)
    added = Counter(_box_of(study, hits) for study in studies if study.accession not in hits)
    screened = len(hits) - searched["duplicate"] - absent["left out"]
    sought = screened - searched["screened out"]
    not_retrieved = absent.total() - absent["left out"]
    return {
        "database_results": len(hits),
        "duplicates": searched["duplicate"],
        "excluded_automatic": absent["left out"],
        "records_screened": screened,
        "records_excluded": searched["screened out"],
        "dbr_sought_reports": sought,
        "dbr_notretrieved_reports": not_retrieved,
        "dbr_assessed": sought - not_retrieved,
        "dbr_excluded": searched["excluded"],
        "other_assessed": added.total(),
        "other_excluded": added["excluded"],
        "new_studies": cohorts,
        "new_reports": searched["included"] + added["included"],
        "undecided": searched["undecided"] + added["undecided"],
        "not_exported": searched["not exported"] + added["not exported"],
    }


def _box_of(study: StudyRow, hits: Collection[str]) -> str:
    """Studies that were added by hand skip PRISMA's boxes for duplicates and screening."""
    if study.exported:
        return "included"
    if study.result != "fail":
        return "undecided" if study.result == "unknown" else "not exported"
    early = {"duplicates": "duplicate", "screening": "screened out"}
    return early.get(study.step, "excluded") if study.accession in hits else "excluded"
