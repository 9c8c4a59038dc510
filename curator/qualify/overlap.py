"""Finding the studies that share samples or patients.

Each study leaves clues in an index. Only studies with clues in common are compared, so the work
grows with the number of studies and not with its square.
"""

import hashlib
import re
from collections.abc import Iterable

from msgspec import structs

from curator.model.overlap import INFERRED, Overlap, OverlapKind
from curator.model.review import Review
from curator.model.study import Role, Study
from curator.model.text import counted
from curator.qualify import likeness
from curator.qualify.likeness import Pairs, matched

_GSM = re.compile(r"GSM(\d{1,15})")


def sure_clues(study: Study) -> set[int]:
    """One of these in common is worth a comparison."""
    named = {study.accession, *(relation.accession for relation in study.about.relations)}
    named.add(study.accession.replace("E-GEOD-", "GSE"))
    return {int(number) for number in _gsms(study, "source", "relation")} | _hashes(named)


def weak_clues(review: Review) -> set[int]:
    """It takes several of these, and rare ones."""
    return _hashes([*likeness.identifier_clues(review), *likeness.fingerprints(review)])


def _hashes(texts: Iterable[str]) -> set[int]:
    hashed = (hashlib.blake2b(text.encode(), digest_size=5).digest() for text in texts)
    return {-1 - int.from_bytes(value) for value in hashed}


def _gsms(study: Study, *roles: Role) -> dict[str, list[str]]:
    """The study's samples by the GSM numbers that they go by."""
    found: dict[str, list[str]] = {}
    for cells in (study.samples, *(field.cells() for field in study.with_role(*roles))):
        for sample, cell in zip(study.samples, cells, strict=True):
            for number in _GSM.findall(cell):
                found.setdefault(number, []).append(sample)
    return found


def compare(one: Review, another: Review) -> list[Overlap]:
    """What the archives declare of two studies, and what their annotations suggest beyond that."""
    a, b = sorted((one, another), key=lambda review: review.accession)
    declared = _declared(a.study, b.study)
    if declared and declared.inside:
        return [declared]
    found = [declared] if declared else []
    paired = {sample for pair in declared.pairs for sample in pair} if declared else set()
    kind: OverlapKind
    for kind, find in (("identifiers", likeness.by_identifiers), ("clinical", likeness.by_values)):
        pairs, evidence = find(a, b) or (set(), "")
        if len(new := {pair for pair in pairs if paired.isdisjoint(pair)}) >= likeness.FEWEST_PAIRS:
            return [*found, overlap_of(a.accession, b.accession, kind, new, evidence)]
    return found


def overlap_of(
    a: str, b: str, kind: OverlapKind, pairs: Pairs, evidence: str, inside: Iterable[str] = ()
) -> Overlap:
    shared = min(len({left for left, _ in pairs}), len({right for _, right in pairs}))
    overlap = Overlap(a, b, kind, shared, evidence, sorted(pairs), list(inside))
    doubtful = kind in (*INFERRED, "stated") or not (pairs or overlap.inside)
    return structs.replace(overlap, status="suggested") if doubtful else overlap


def _declared(a: Study, b: Study) -> Overlap | None:
    names = a.accession, b.accession
    pairs = matched(_gsms(a, "source"), _gsms(b, "source"))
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
    reanalysed = matched(_gsms(a, "source", "relation"), _gsms(b, "source", "relation"))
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
