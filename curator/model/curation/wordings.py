"""Wordings that a curator teaches in one study, and the studies that can learn from them."""

import re

from curator.model.columns import Variable, variable
from curator.model.curation.suggestion import RECORD, Suggestion
from curator.model.mapping import FromField, Mapping, part_of, read_value, walk
from curator.model.review import Review
from curator.model.study import Study
from curator.model.text import fold

ANY = ""  # in place of a restricted field's texts, which are kept nowhere else
MOST_TEXTS = 100  # a field with more is free text or a measure
# These answer a field's name, so "yes" is optimal under one name and suboptimal under another.
_RELATIVE = frozenset(
    "yes not non none true false pos neg positive negative present absent high low and with "  # noqa: SIM905
    "without event other case control group class type subtype arm cluster code category level "
    "score status iii one two three".split()
)


def is_code(text: str) -> bool:
    """Whether a text means nothing without its field, as `1`, `B`, `yes` and `type II` do."""
    return _RELATIVE.issuperset(re.findall(r"[^\W\d_]{3,}", fold(text)))


def taught_in(review: Review, declared: dict[str, Variable]) -> set[tuple[str, str, str]]:
    """The column, text and value of each row that a curator added to a value table.

    A code is left out: it travels only as a precedent, with its field.
    """
    taught = set()
    for column in review.columns.values():
        is_own = column.decision and column.decision.manner == "set" and column.confirmed
        defined, suggestion = variable(column.name, declared), column.suggestion
        if not is_own or column.restricted or defined.unit or defined.kind == "identifier":
            continue
        known = _rows(suggestion.mapping) if suggestion and suggestion.origin == RECORD else set()
        for text, value in _rows(column.mapping) - known:
            if value and defined.allows(value) and not is_code(text):
                taught.add((column.name, fold(text), value))
    return taught


def open_texts(study: Study, suggestion: Suggestion) -> list[str]:
    """The texts for which a wording that is taught in another study could change a suggestion.

    That matters for a confirmed column too, as other columns are suggested in the light of it.
    """
    if suggestion.confidence == "high":
        return []
    cited = [FromField(each.field) for each in suggestion.evidence if not each.accession]
    is_all_open = not suggestion.mapping or suggestion.origin != RECORD
    texts = set()
    for part in _fields_read(suggestion.mapping) if suggestion.mapping else cited:
        if study.is_restricted(part.key):
            return [ANY]
        field = study.fields.get(part.key)
        for raw in field.values if field and len(field.values) <= MOST_TEXTS else ():
            if is_all_open or not read_value(part, raw, suggestion.column):
                texts.add(part_of(raw, part.pattern))
    return sorted({fold(text) for text in texts} - {ANY})


def _fields_read(mapping: Mapping | None) -> list[FromField]:
    return [part for part in walk(mapping) if isinstance(part, FromField)] if mapping else []


def _rows(mapping: Mapping | None) -> set[tuple[str, str]]:
    return {row for part in _fields_read(mapping) for row in (part.values or {}).items()}
