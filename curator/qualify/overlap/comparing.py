"""Comparing two studies: the samples that they share, and the patients."""

from collections.abc import Iterable

from msgspec import structs

from curator.model.overlap import INFERRED, Overlap, OverlapKind
from curator.model.study import Study
from curator.model.text import counted
from curator.qualify.overlap import same_patients
from curator.qualify.overlap.profiles import excess
from curator.qualify.overlap.same_patients import Pairs, matched
from curator.qualify.overlap.traits import Traits


def compare(one: Traits, another: Traits) -> list[Overlap]:
    """What the archives declare of two studies, and what their annotations suggest beyond that."""
    a, b = sorted((one, another), key=lambda traits: traits.study.accession)
    declared = _declared(a, b)
    if declared and declared.inside:
        return [declared]
    found = [declared] if declared else []
    paired = {sample for pair in declared.pairs for sample in pair} if declared else set()
    kind: OverlapKind
    for kind, find in (
        ("identifiers", same_patients.by_identifiers),
        ("clinical", same_patients.by_values),
    ):
        pairs, evidence = find(a, b) or (set(), "")
        if (
            len(new := {pair for pair in pairs if paired.isdisjoint(pair)})
            >= same_patients.FEWEST_PAIRS
        ):
            return [*found, overlap_of(a.study.accession, b.study.accession, kind, new, evidence)]
    if not found and (alike := excess(a.profiles, b.profiles)):
        names = a.study.accession, b.study.accession
        return [Overlap(*names, "clinical", alike.shared, str(alike), status="suggested")]
    return found


def overlap_of(
    a: str, b: str, kind: OverlapKind, pairs: Pairs, evidence: str, inside: Iterable[str] = ()
) -> Overlap:
    shared = min(len({left for left, _ in pairs}), len({right for _, right in pairs}))
    overlap = Overlap(a, b, kind, shared, evidence, sorted(pairs), list(inside))
    doubtful = kind in (*INFERRED, "stated") or not (pairs or overlap.inside)
    return structs.replace(overlap, status="suggested") if doubtful else overlap


def _declared(left: Traits, right: Traits) -> Overlap | None:
    a, b = left.study, right.study
    names = a.accession, b.accession
    pairs = matched(left.gsms, right.gsms)
    if a.accession.replace("E-GEOD-", "GSE") == b.accession or _says(a, "mirror_of", b):
        return overlap_of(
            *names, "mirror", pairs, f"{a.accession} is an import of {b.accession}", names
        )
    inside = [
        part.accession
        for side, (part, whole) in enumerate(((a, b), (b, a)))
        if _says(part, "subseries_of", whole)
        or _says(whole, "superseries_of", part)
        or _are_all(len({pair[side] for pair in pairs}), part)
    ]
    if inside:
        part, whole = names if inside[0] == a.accession else names[::-1]
        return overlap_of(*names, "subset", pairs, f"all of {part} is in {whole}", inside)
    reanalysed = matched(left.related_gsms, right.related_gsms)
    if pairs:
        return overlap_of(*names, "samples", reanalysed, f"{counted(len(pairs), 'GSM')} in both")
    if reanalysed or any(
        _says(one, kind, other)
        for one, other in ((a, b), (b, a))
        for kind in ("reanalysis_of", "reanalysed_by")
    ):
        return overlap_of(
            *names, "reanalysis", reanalysed, "declared a re-analysis by its submitters"
        )
    return None


def _are_all(samples: int, study: Study) -> bool:
    return samples >= max(len(study.samples), study.about.sample_count, 1)


def _says(study: Study, kind: str, other: Study) -> bool:
    return any((r.kind, r.accession) == (kind, other.accession) for r in study.about.relations)
