"""Studies that share samples lend each other annotations, as suggestions that name the lender."""

from msgspec import structs

from curator.model.mapping import FirstFilled, Listed, Mapping
from curator.model.overlap import Overlap
from curator.model.review import Column, Review
from curator.model.suggestion import Evidence, Option, Suggestion
from curator.model.text import counted

Relative = tuple[Overlap, Review]
_SINGLY = (
    *("sample_type", "cancer", "drugs", "regimen", "setting", "other_therapy"),
    *("response", "response_label", "age_years", "sex", "stage", "grade", "er_status"),
)
# A time from one study never meets a status, or another kind of relapse, from a second.
_TOGETHER = (("os_days", "os_event"), ("rfs_days", "rfs_event", "rfs_kind"))
_DISPUTABLE = ("drugs", "response")


def with_loans(review: Review, relatives: list[Relative]) -> list[Suggestion]:
    """The study's own suggestions, amended by what its relatives say of the same samples."""
    suggestions = {c.name: c.suggestion for c in review.columns.values() if c.suggestion}
    lenders = [r for r in relatives if r[0].status in ("certain", "confirmed") and r[0].pairs]
    offers = [(name, lenders) for name in _SINGLY]
    for group in _TOGETHER:
        if not any(name in review.columns for name in group[:2]):
            able = [r for r in lenders if all(_lendable(r[1], name) for name in group[:2])]
            kinds = [set(lender.cells(group[-1])) for _, lender in able]
            alike = [
                r
                for r, kind in zip(able, kinds, strict=True)
                if len(group) == 2 or kind == kinds[0]
            ]
            offers += [(name, alike) for name in group]
    for name, able in offers:
        own = review.columns.get(name)
        if not (own and own.decision) and (loan := _loan(review, name, able)):
            suggestions[name] = _amended(review, name, *loan)
    return list(suggestions.values())


def _lendable(lender: Review, name: str) -> Column | None:
    column = lender.columns.get(name)
    sound = column and column.state in ("confirmed", "suggested") and not column.restricted
    return column if sound and column and any(column.cells) else None


def _loan(
    review: Review, name: str, lenders: list[Relative]
) -> tuple[Listed, list[Evidence]] | None:
    """The values on which all lenders agree, if they would change anything."""
    offered: dict[str, set[str]] = {}
    origins, evidence = [], []
    for overlap, lender in lenders:
        if column := _lendable(lender, name):
            cells = dict(zip(lender.study.samples, column.cells, strict=True))
            pairs = [
                (own, cells[s]) for own, s in overlap.pairs_from(review.accession) if cells.get(s)
            ]
            for sample, value in pairs:
                offered.setdefault(sample, set()).add(value)
            if pairs:
                origins.append(lender.accession)
                source = column.decision or column.suggestion
                cited = source.evidence[:1] if source else []
                evidence += [structs.replace(e, accession=lender.accession) for e in cited]
    values = {sample: min(found) for sample, found in offered.items() if len(found) == 1}
    own_cells = dict(zip(review.study.samples, review.cells(name), strict=True))
    overrides = name in _DISPUTABLE
    changes = any(
        v != own_cells.get(s) and (overrides or not own_cells.get(s)) for s, v in values.items()
    )
    return (Listed(values, ", ".join(origins)), evidence) if changes else None


def _amended(review: Review, name: str, lent: Listed, evidence: list[Evidence]) -> Suggestion:
    column = review.columns.get(name)
    own = column.suggestion if column else None
    reason = f"Stated by {lent.origin} for {counted(len(lent.values), 'shared sample')}."
    if own is None:
        return Suggestion(name, lent, "medium", reason, evidence)
    evidence = own.evidence + evidence
    theirs_first: Mapping = FirstFilled([lent, own.mapping]) if own.mapping else lent
    theirs = Option(f"As {lent.origin} has it", theirs_first)
    if name in _DISPUTABLE and _has_no_text(review):
        return Suggestion(name, theirs_first, "medium", reason, evidence)
    if own.mapping is None:
        return structs.replace(own, evidence=evidence, options=[*own.options, theirs])
    ours_first = FirstFilled([own.mapping, lent])
    cells = zip(review.study.samples, review.cells(name), strict=True)
    clashes = sum(bool(cell) and lent.values.get(sample, cell) != cell for sample, cell in cells)
    if clashes and name in _DISPUTABLE:
        question = f"{lent.origin} differs on {counted(clashes, 'shared sample')}. Which is right?"
        options = [Option("As this study has it", ours_first), theirs]
        return Suggestion(name, None, "low", question, evidence, options)
    reason = f"{own.reason} Gaps are filled from {lent.origin}."
    return Suggestion(
        name, ours_first, "low" if own.confidence == "low" else "medium", reason, evidence
    )


def _has_no_text(review: Review) -> bool:
    """A SuperSeries leaves the telling to its parts, so their reading is the better informed."""
    summary = review.study.about.summary
    return not summary or summary.startswith("This SuperSeries is composed of")
