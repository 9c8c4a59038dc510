"""Studies that share samples lend each other annotations, as suggestions that name the lender."""

from collections.abc import Callable
from itertools import chain

from msgspec import structs

from curator.model.columns import ENDPOINT_GROUPS, MAPPED_COLUMNS
from curator.model.curation.suggestion import Evidence, Option, Suggestion
from curator.model.mapping import FirstFilled, Listed, Mapping, apply, walk
from curator.model.overlap import Overlap
from curator.model.review import Review, StudyColumn
from curator.model.text import counted

Relative = tuple[Overlap, Review]
RelativesOf = Callable[[Review], list[Relative]]
# A time from one study never meets a status, or another kind of endpoint, from a second.
_TOGETHER = ENDPOINT_GROUPS.values()
_NOT_SINGLY = ("patient", "timepoint", *chain(*_TOGETHER))
_DISPUTABLE = ("drugs", "response")


def with_loans(review: Review, relatives: list[Relative]) -> list[Suggestion]:
    """The study's own suggestions, amended by what its relatives say of the same samples."""
    suggestions = {c.name: c.suggestion for c in review.columns.values() if c.suggestion}
    lenders = [r for r in relatives if r[0].is_firm and r[0].pairs]
    offers = [(name, lenders) for name in MAPPED_COLUMNS if name not in _NOT_SINGLY]
    for group in _TOGETHER:
        if suggestions.keys().isdisjoint(group[:2]):
            able = [r for r in lenders if all(_lendable(r[1], name) for name in group[:2])]
            kinds = [set(lender.cells(group[2])) for _, lender in able]
            alike = [r for r, kind in zip(able, kinds, strict=True) if kind == kinds[0]]
            offers += [(name, alike) for name in group]
    for name, able in offers:
        if loan := _loan(review, name, able):
            suggestions[name] = _amended(review, name, *loan)
    return list(suggestions.values())


def recalled_loans(review: Review, relatives: list[Relative]) -> dict[str, str]:
    """Confirmed columns with values that their lender no longer has, and that lender."""
    recalled = {}
    for name, column in review.columns.items():
        mappings = walk(column.mapping) if column.decision and column.mapping else ()
        for loan in (mapping for mapping in mappings if isinstance(mapping, Listed)):
            if name not in review.kept.borrowed and (lender := _recalled_by(loan, name, relatives)):
                recalled[name] = lender
    return recalled


def _recalled_by(loan: Listed, name: str, relatives: list[Relative]) -> str:
    origins = loan.origin.split(", ")
    lenders = [(overlap, lender) for overlap, lender in relatives if lender.accession in origins]
    offered: dict[str, set[str]] = {}
    for overlap, lender in lenders:
        is_closed = name in lender.columns and lender.columns[name].restricted
        for sample, value in _offered(overlap, lender, name):
            offered.setdefault(sample, set()).update([value] if value and not is_closed else [])
    # A value that none has may be from a lender that this project has yet to harvest.
    may_lack = len(lenders) < len(origins)
    is_kept = all(
        offered.get(sample, {value}) == {value} or (may_lack and not offered[sample])
        for sample, value in loan.values.items()
    )
    return "" if is_kept else ", ".join(lender.accession for _, lender in lenders)


def _offered(overlap: Overlap, lender: Review, name: str) -> list[tuple[str, str]]:
    """The borrower's samples, with the lender's values for them."""
    cells = dict(zip(lender.study.samples, lender.cells(name), strict=True))
    return [(theirs, cells.get(own, "")) for own, theirs in overlap.pairs_from(lender.accession)]


def _as_suggested(review: Review, name: str) -> dict[str, str]:
    column = review.columns.get(name)
    mapping = column.suggestion.mapping if column and column.suggestion else None
    cells = apply(mapping, review.study, name) if mapping else []
    return dict(zip(review.study.samples, cells, strict=False))


def _lendable(lender: Review, name: str) -> StudyColumn | None:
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
            pairs = [pair for pair in _offered(overlap, lender, name) if pair[1]]
            for sample, value in pairs:
                offered.setdefault(sample, set()).add(value)
            if pairs:
                origins.append(lender.accession)
                source = column.decision or column.suggestion
                cited = source.evidence[:1] if source else []
                public = (e for e in cited if not lender.study.is_restricted(e.field))
                evidence += [structs.replace(e, accession=lender.accession) for e in public]
    values = {sample: min(found) for sample, found in offered.items() if len(found) == 1}
    if not values:
        return None
    own_cells = _as_suggested(review, name)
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
        return Suggestion(name, lent, "medium", reason, evidence, origin=lent.origin)
    evidence = own.evidence + evidence
    theirs_first: Mapping = FirstFilled([lent, own.mapping]) if own.mapping else lent
    theirs = Option(f"As {lent.origin} has it", theirs_first, lent.origin)
    if name in _DISPUTABLE and _has_no_text(review):
        return Suggestion(name, theirs_first, "medium", reason, evidence, origin=lent.origin)
    if own.mapping is None:
        return structs.replace(own, evidence=evidence, options=[*own.options, theirs])
    ours_first = FirstFilled([own.mapping, lent])
    cells = _as_suggested(review, name).items()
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
    """Whether a study has no summary of its own, as with a SuperSeries, whose parts know more."""
    summary = review.study.about.summary
    return not summary or summary.startswith("This SuperSeries is composed of")
