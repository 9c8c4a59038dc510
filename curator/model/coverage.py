"""How far one study has one variable: the rows of `curator coverage` and of its screen."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from curator.model.cohort import disjoint
from curator.model.columns import ENDPOINT_GROUPS, Variable, is_missing, variable
from curator.model.curation.suggestion import RECORD, Confidence
from curator.model.mapping import FromField, describe, keys_read, part_of, walk
from curator.model.restricted.gate import Gate
from curator.model.review import ColumnState, Review, StudyColumn
from curator.model.text import counted, listed

COHORT = "cohort"  # stands beside the columns, so that cohorts are confirmed down a list too
CoverageState = ColumnState | Literal["absent"]
WAITING: tuple[CoverageState, ...] = ("conflict", "question", "stale", "suggested")  # worst first
_DOUBT: tuple[Confidence, ...] = ("low", "medium", "high")
_LONGEST_READING = 200
_MOST_UNREAD = 20


class Coverage(Struct, frozen=True):
    """One study against one variable. It quotes no cell of a restricted table."""

    accession: str
    column: str  # a column, or else `os`, `rfs` or `cohort`
    state: CoverageState
    filled: int  # samples with a value, confirmed or not; of `cohort`, one for each patient
    samples: int
    confidence: Confidence | None = None  # of what is suggested
    fields: list[str] = []  # those that are read, or that a question cites
    reading: str = ""  # the value table or the question, in one line
    unread: list[str] = []  # raw values that are left empty
    origin: str = RECORD
    is_candidate: bool = True  # false if the study is excluded, a duplicate or fails a criterion


def columns_of(name: str, review: Review) -> list[StudyColumn]:
    """The study's columns that a variable stands for: one, or an endpoint's whole group."""
    return [review.columns[n] for n in ENDPOINT_GROUPS.get(name, (name,)) if n in review.columns]


def coverage_of(review: Review, declared: dict[str, Variable]) -> dict[str, Coverage]:
    """A row for each variable that the study has."""
    is_candidate = may_qualify(review)
    rows = {
        name: _of_column(review, column, variable(name, declared), is_candidate)
        for name, column in review.columns.items()
    }
    for name, group in ENDPOINT_GROUPS.items():
        if not rows.keys().isdisjoint(group[:2]):
            rows[name] = _of_endpoint(review, name, rows)
    if cohorts := of_cohorts(review):
        rows[COHORT] = cohorts
    return rows


def may_qualify(review: Review) -> bool:
    return not (review.exclusion or review.duplicate_of or review.obstacle.result == "fail")


def fields_of(column: StudyColumn) -> list[str]:
    """The fields that a column reads or, if it is an open question, those that it cites."""
    if column.mapping:
        return keys_read(column.mapping)
    evidence = column.suggestion.evidence if column.suggestion else []
    return list(dict.fromkeys(e.field for e in evidence if e.field and not e.accession))


def unread_texts(review: Review, column: StudyColumn, defined: Variable) -> dict[str, str]:
    """By sample, the raw text that says something and yet leaves the column empty.

    That is a typing error or an unexplained code, but not a wording such as "equivocal", which
    the suggestion understood as giving no value.
    """
    if not column.mapping or all(column.cells) or defined.unit or defined.kind == "identifier":
        return {}
    suggestion, study = column.suggestion, review.study
    asked = set(suggestion.unread) if suggestion else set()
    offered = walk(suggestion.mapping) if suggestion and suggestion.mapping else ()
    tables = (part.values or {} for part in offered if isinstance(part, FromField))
    understood = {text for table in tables for text, value in table.items() if not value} - asked
    found: dict[str, str] = {}
    for part in walk(column.mapping):
        if not (isinstance(part, FromField) and (field := study.fields.get(part.key))):
            continue
        is_coded = defined.role == "covariate" or defined.kind == "drugs"
        is_strict = is_coded and field.role in ("characteristic", "table")
        is_read = (part.values or {}).get  # then it is another field that leaves the gap
        odd = {
            code: text
            for code, raw in enumerate(field.values if is_strict or asked else ())
            if (text := part_of(raw, part.pattern)) in asked
            or (
                is_strict
                and not (text in understood or text in part.missing or is_missing(text))
                and not is_read(text)
            )
        }
        for sample, code, cell in zip(study.samples, field.codes, column.cells, strict=True):
            if not cell and code in odd and sample not in column.overrides:
                found.setdefault(sample, odd[code])
    return found


def _of_column(
    review: Review, column: StudyColumn, defined: Variable, is_candidate: bool
) -> Coverage:
    suggestion, size = column.suggestion, len(column.cells)
    is_suggested = column.state == "suggested" and suggestion is not None
    reading, unread = "from a restricted table", []
    if not column.restricted:
        reading = _reading(review, column)[:_LONGEST_READING]
        if texts := unread_texts(review, column, defined):
            unread = [text for text, _ in Counter(texts.values()).most_common(_MOST_UNREAD)]
    return Coverage(
        review.accession,
        column.name,
        column.state,
        size - column.cells.count(""),
        size,
        suggestion.confidence if suggestion and is_suggested else None,
        fields_of(column),
        reading,
        unread,
        suggestion.origin if suggestion and is_suggested else RECORD,
        is_candidate,
    )


def _reading(review: Review, column: StudyColumn) -> str:
    mapping = column.mapping
    if column.state == "conflict":
        return "curators disagree"
    if mapping is None:
        is_quotable = column.suggestion and not Gate(review).fields
        return column.suggestion.reason if column.suggestion and is_quotable else ""
    if column.name == "patient":
        count = counted(len({*column.cells} - {""}), "patient")
        return count if keys_read(mapping) else f"{count}, {describe(mapping)}"
    if not keys_read(mapping):
        return describe(mapping)
    if unit := next((m.unit for m in walk(mapping) if isinstance(m, FromField) and m.unit), None):
        return f"in {unit}"
    if isinstance(mapping, FromField) and mapping.values and len(mapping.values) <= _MOST_UNREAD:
        return ", ".join(_pairs(mapping.values))
    return listed(sorted({*column.cells} - {""}), 8)


def _pairs(table: dict[str, str]) -> Iterator[str]:
    """A value table, with the texts that give one value together."""
    texts: dict[str, list[str]] = {}
    for text, value in table.items():
        texts.setdefault(value, []).append(text)
    for value in sorted(texts.keys() - {""}):
        is_same = [text.lower() for text in texts[value]] == [value]
        yield value if is_same else f"{' | '.join(texts[value])} → {value}"


def _of_endpoint(review: Review, name: str, rows: dict[str, Coverage]) -> Coverage:
    """An endpoint is as far as the least settled column of its group."""
    group = ENDPOINT_GROUPS[name]
    parts = [rows[column] for column in group if column in rows]
    states, confidences = {p.state for p in parts}, {p.confidence for p in parts}
    said = [rows[c].reading if c in rows else f"no {c}" for c in group[:2]]
    if not any(column.restricted for column in columns_of(name, review)):
        kinds = [kind for c in group[2:] for kind in sorted({*review.cells(c)} - {"", name})]
        rows_of_status = zip(*map(review.cells, ("patient", "sample", group[1])), strict=True)
        struck = {patient or sample for patient, sample, bit in rows_of_status if bit == "1"}
        events = counted(len(struck), "event")
        said = [*kinds[:2], *[events] * any(review.cells(group[1])), *said]
    state: CoverageState = next((s for s in WAITING if s in states), "confirmed")
    return Coverage(
        review.accession,
        name,
        state,
        sum(map(all, zip(*map(review.cells, group[:2]), strict=True))),
        parts[0].samples,
        next((c for c in _DOUBT if c in confidences and state == "suggested"), None),
        list(dict.fromkeys(key for part in parts for key in part.fields)),
        "; ".join(said),
        [text for part in parts for text in part.unread],
        next((part.origin for part in parts if part.origin != RECORD), RECORD),
        parts[0].is_candidate,
    )


def of_cohorts(review: Review) -> Coverage | None:
    """The cohorts that pass, of high confidence once all that they rest on is confirmed."""
    offered = disjoint(review.passing_cohorts)
    cohorts = [c for c in review.cohorts if c.confirmed and c.passes] + offered
    if not cohorts or review.exclusion or review.duplicate_of:
        return None
    awaiting = dict.fromkeys(name for c in cohorts for name in c.awaiting if name != COHORT)
    size = sum(len(cohort.members) for cohort in cohorts)
    reading = counted(size, "patient") + (f" in {len(cohorts)} cohorts" if cohorts[1:] else "")
    if endpoints := sorted({cohort.endpoint for cohort in cohorts} - {""}):
        reading += f", by {listed(endpoints)}"
    return Coverage(
        review.accession,
        COHORT,
        "suggested" if offered else "confirmed",
        size,
        len(review.study.samples),
        ("medium" if awaiting else "high") if offered else None,
        reading=reading + (f"; still to confirm: {listed(awaiting, 6)}" if awaiting else ""),
        is_candidate=may_qualify(review),
    )
