"""What stands between two studies, given findings, curators' rulings and third studies."""

from collections.abc import Iterable

from msgspec import structs

from curator.model.curation.decision import Decision, JudgeOverlap, Target
from curator.model.overlap import Overlap
from curator.model.review import Review
from curator.qualify.overlap.comparing import overlap_of
from curator.qualify.overlap.same_patients import matched


def as_judged(found: Iterable[Overlap], decisions: dict[Target, Decision]) -> list[Overlap]:
    """One overlap for each pair of studies, with what a curator made of it."""
    by_pair: dict[tuple[str, str], list[Overlap]] = {}
    for overlap in found:
        by_pair.setdefault((overlap.a, overlap.b), []).append(overlap)
    rulings = {}
    for target, decision in decisions.items():
        if isinstance(ruling := decision.action, JudgeOverlap):
            names = target.accession, target.subject
            rulings[names] = ruling
            if ruling.same:
                _add_confirmed(by_pair.setdefault(names, []), names, ruling, decision)
    return [_judged(by_pair[names], rulings.get(names)) for names in sorted(by_pair)]


def _add_confirmed(
    found: list[Overlap], names: tuple[str, str], ruling: JudgeOverlap, decision: Decision
) -> None:
    """Add the overlap that a curator confirmed, if the evidence no longer shows all of it."""
    if not found or not {pair for overlap in found for pair in overlap.pairs} >= set(ruling.pairs):
        evidence = decision.reason or f"confirmed by {decision.decider}"
        found.append(overlap_of(*names, "stated", set(ruling.pairs), evidence))


def _judged(found: list[Overlap], ruling: JudgeOverlap | None) -> Overlap:
    certain = [overlap for overlap in found if overlap.status == "certain"]
    whole = _joined(certain + [overlap for overlap in found if overlap.status != "certain"])
    sure = _joined(certain) if certain else None
    if sure and sure.pairs == whole.pairs:
        judged = sure
    elif ruling and ruling.same:
        judged = structs.replace(whole, status="confirmed")
    elif ruling and set(ruling.pairs) >= set(whole.pairs):  # else there is new evidence
        judged = sure or structs.replace(whole, status="dismissed")
    else:
        judged = structs.replace(whole, status="suggested")
    if not (judged.pairs or judged.inside or judged.is_estimate):
        # Nobody can say which patients are shared, so one of the two must stand for both.
        judged = structs.replace(judged, inside=[judged.a, judged.b])
    return structs.replace(judged, keep=ruling.keep) if ruling else judged


def _joined(found: list[Overlap]) -> Overlap:
    first = found[0]
    if len(found) == 1:
        return first
    pairs = {pair for overlap in found for pair in overlap.pairs}
    evidence = "; ".join(dict.fromkeys(overlap.evidence for overlap in found))
    return overlap_of(first.a, first.b, first.kind, pairs, evidence, first.inside)


def through(middle: Review, near: Overlap, far: Overlap) -> Overlap | None:
    """The patients that two studies share by way of a third, such as the series that has both."""
    patient = middle.columns.get("patient")
    labels = patient.confirmed_cells(middle.study.samples) if patient else []
    person_of = dict(zip(middle.study.samples, labels, strict=False))
    ends: dict[str, dict[str, list[str]]] = {}
    for overlap in (near, far):
        people = ends.setdefault(overlap.other(middle.accession), {})
        for own, theirs in overlap.pairs_from(middle.accession) if overlap.is_firm else ():
            people.setdefault(person_of.get(own) or own, []).append(theirs)
    a, b = sorted(ends)
    pairs = matched(ends[a], ends[b])
    return overlap_of(a, b, "linked", pairs, f"linked by {middle.accession}") if pairs else None
