"""Mappings: how raw text gives one standard column.

Decisions store these, so a released kind keeps its tag and its meaning. To change a meaning,
add a kind under a new tag.
"""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import lru_cache, partial
from itertools import groupby, repeat
from unicodedata import normalize

from msgspec import Struct

from curator.model.columns import Unit, join_drugs, standard_value
from curator.model.study import Study
from curator.model.text import digest, listed


class _Kind(Struct, frozen=True, tag_field="kind", omit_defaults=True, forbid_unknown_fields=True):
    pass


class Constant(_Kind, frozen=True, tag="constant"):
    """One value for every sample. An empty value says that the study does not state it."""

    value: str
    quote: str = ""  # the study's own words, verbatim; the decision goes stale if they vanish
    key: str = ""  # in place of a quotation, the table's field that it was read from


class FromField(_Kind, frozen=True, tag="field"):
    """One field: take a part of its text, look that up, convert its unit."""

    key: str
    pattern: str = ""  # a regular expression, any case: its first group that matched, or all of it
    values: dict[str, str] | None = None  # if given, text that it lacks gives no value
    unit: Unit | None = None
    missing: list[str] = []  # codes for "not known" that would pass for values, such as -99


class Switch(_Kind, frozen=True, tag="switch"):
    """A mapping chosen by the text of another field."""

    key: str
    cases: "dict[str, Mapping]"
    events: list[str] | None = None  # if the field is a status, the cases taken for the event


class FirstFilled(_Kind, frozen=True, tag="first_filled"):
    """For each sample, the value of the first mapping that gives it one."""

    options: "list[Mapping]"


class DrugUnion(_Kind, frozen=True, tag="drug_union"):
    """All the drugs of several mappings. Unknown in one of them leaves the sample unknown."""

    options: "list[Mapping]"


class Joined(_Kind, frozen=True, tag="joined"):
    """An identifier made of several, such as a centre and a number within it."""

    options: "list[Mapping]"


class EachSample(_Kind, frozen=True, tag="each_sample"):
    """The sample's own name. For `patient`, the stated assumption of one patient per sample."""


class Listed(_Kind, frozen=True, tag="listed"):
    """Values given sample by sample, such as those that another study lends."""

    values: dict[str, str]
    origin: str = ""


class Between(_Kind, frozen=True, tag="between"):
    """The time from the date in one field to the date in another."""

    start: str
    end: str
    date_format: str = "%Y-%m-%d"  # as for `strptime`


Mapping = (
    Constant | FromField | Switch | FirstFilled | DrugUnion | Joined | EachSample | Listed | Between
)


def apply(mapping: Mapping, study: Study, column: str) -> list[str]:
    """The standard value of `column` for each sample; "" where there is none."""
    blank = [""] * len(study.samples)
    match mapping:
        case Constant(key=key) if key and key not in study.fields:
            return blank
        case Constant(value):
            return [standard_value(column, value)] * len(blank)
        case EachSample():
            return list(study.samples)
        case Listed(values):
            return [standard_value(column, values.get(sample, "")) for sample in study.samples]
        case FromField(key) | Switch(key) if key not in study.fields:
            return blank
        case FromField(key):
            field = study.fields[key]
            return [*map(_read(mapping, field.values, column).__getitem__, field.codes)]
        case Switch(key, cases):
            applied: dict[str, list[str]] = {}
            for case_map, texts in _alike(cases):
                applied |= dict.fromkeys(texts, apply(case_map, study, column))
            return [applied.get(text, blank)[i] for i, text in enumerate(study.fields[key].cells())]
        case FirstFilled(options):
            return _combined(options, study, column, lambda row: next(filter(None, row), ""))
        case DrugUnion(options):
            return _combined(options, study, column, _all_drugs)
        case Joined(options):
            return _combined(options, study, column, lambda row: "/".join(row) if all(row) else "")
        case Between(start, end, date_format):
            if start not in study.fields or end not in study.fields:
                return blank
            spans = zip(study.fields[start].cells(), study.fields[end].cells(), strict=True)
            return [standard_value(column, _days(*span, date_format), "days") for span in spans]


def _alike(cases: dict[str, Mapping]) -> Iterator[tuple[Mapping, list[str]]]:
    """Each run of a switch's cases that have one mapping."""
    for mapping, run in groupby(cases, key=cases.__getitem__):
        yield mapping, list(run)


def _days(start: str, end: str, date_format: str) -> str:
    try:
        days = (datetime.strptime(end, date_format) - datetime.strptime(start, date_format)).days
    except ValueError:
        return ""
    return str(days) if days >= 0 else ""


def _combined(
    options: list[Mapping], study: Study, column: str, combine: Callable[[tuple[str, ...]], str]
) -> list[str]:
    rows = list(zip(*(apply(option, study, column) for option in options), strict=True))
    combined = {row: combine(row) for row in set(rows)}
    return [combined[row] for row in rows] or [""] * len(study.samples)


def _all_drugs(row: tuple[str, ...]) -> str:
    return join_drugs("+".join(row).split("+")) if all(row) else ""


def part_of(text: str, pattern: str) -> str:
    """The part of `text` that a mapping's pattern takes."""
    return _matched(text, pattern) if pattern else text


@lru_cache(maxsize=1 << 10)
def compiled(pattern: str) -> re.Pattern[str]:
    """A mapping's pattern, ready for searching."""
    return re.compile(pattern, re.IGNORECASE)


@lru_cache(maxsize=1 << 16)  # a study's patterns are tried when it is suggested for, and judged
def _matched(text: str, pattern: str) -> str:
    found = compiled(pattern).search(text)
    return next(filter(None, found.groups() or [found[0]]), "").strip() if found else ""


def read_value(mapping: FromField, text: str, column: str) -> str:
    """What one raw value gives."""
    return _read(mapping, [text], column)[0]


def _read(mapping: FromField, texts: list[str], column: str) -> list[str]:
    if mapping.pattern:
        texts = [*map(_matched, texts, repeat(mapping.pattern))]
    meant = texts if mapping.values is None else map(mapping.values.get, texts, repeat(""))
    values = [*map(standard_value, repeat(column), meant, repeat(mapping.unit))]
    if mapping.missing:
        return ["" if t in mapping.missing else v for t, v in zip(texts, values, strict=True)]
    return values


def walk(mapping: Mapping) -> Iterator[Mapping]:
    """The mapping and all those inside it."""
    yield mapping
    if isinstance(mapping, Switch):
        for case in mapping.cases.values():
            yield from walk(case)
    elif isinstance(mapping, FirstFilled | DrugUnion | Joined):
        for option in mapping.options:
            yield from walk(option)


def keys_read(mapping: Mapping) -> list[str]:
    keys: list[str] = []
    for part in walk(mapping):
        if isinstance(part, FromField | Switch | Constant) and part.key:
            keys.append(part.key)
        elif isinstance(part, Between):
            keys += [part.start, part.end]
    return list(dict.fromkeys(keys))


def evidence_digest(mapping: Mapping, study: Study) -> str:
    """A digest of all that the mapping reads, whatever the order of samples or the file format."""
    fields = [study.fields.get(key) for key in keys_read(mapping)]
    rows = zip(study.samples, *(field.cells() for field in fields if field), strict=True)
    quotes = [m.quote for m in walk(mapping) if isinstance(m, Constant) and m.quote]
    units = [field.unit if field else None for field in fields]
    return digest([sorted(rows), units, [is_quoted(quote, study) for quote in quotes]])[:32]


def is_quoted(quote: str, study: Study) -> bool:
    """Whether the study's prose or fields have these words, apart from white space."""
    wanted = _as_compared(quote)
    texts = [passage.text for passage in study.passages.values()]
    texts += (value for field in study.fields.values() for value in field.values)
    return any(wanted in _as_compared(text) for text in texts)


def quotation(quote: str, study: Study) -> tuple[str, str] | None:
    """The field and the passage that have these whole words, one of them empty; or None.

    A field may be quoted by its name, by a value or as `name: value`. Open text comes first.
    """
    wanted = _as_compared(quote)
    whole = re.compile(rf"(?<![^\W_]){re.escape(wanted)}(?![^\W_])")
    places = [(p.restricted, "", p.name, [p.text]) for p in study.passages.values()]
    for f in study.fields.values():
        places.append((f.restricted, f.key, "", [f"{f.name}: {value}" for value in f.values]))
    for _, field, passage, texts in sorted(places, key=lambda place: place[0]) if wanted else ():
        if any(whole.search(_as_compared(text)) for text in texts):
            return field, passage
    return None


def _as_compared(text: str) -> str:
    """The text with single spaces, and with each accent joined to its letter."""
    return normalize("NFC", " ".join(text.split()))


def describe(mapping: Mapping, *, patterns: bool = True) -> str:
    """The mapping in one line, for people. Without `patterns`, it shows no regular expression."""
    inner = partial(describe, patterns=patterns)
    match mapping:
        case Constant(value):
            return f"{value} for every sample" if value else "not stated"
        case EachSample():
            return "one per sample (assumed)"
        case Listed(values, origin):
            return f"{len(values)} values " + (f"from {origin}" if origin else "listed by sample")
        case FromField(key, pattern, values, unit):
            part = f"part /{pattern}/" if patterns else "part of its text"
            steps = [part if pattern else "", f"in {unit}" if unit else ""]
            if values:
                pairs = [f"{raw} → {value or 'empty'}" for raw, value in values.items()]
                steps.append(", ".join(pairs) if len(pairs) <= 4 else f"{len(pairs)} values")
            return "; ".join([f"field “{key}”", *filter(None, steps)])
        case Switch(key, cases):
            told = (f"{listed(texts, 3)}: {inner(each)}" for each, texts in _alike(cases))
            return f"by “{key}”: " + " | ".join(told)
        case FirstFilled(options):
            return ", else ".join(map(inner, options))
        case DrugUnion(options) | Joined(options):
            return " + ".join(map(inner, options))
        case Between(start, end):
            return f"time from “{start}” to “{end}”"


def pattern_fault(mapping: Mapping) -> str:
    """Why one of the mapping's patterns or date formats cannot be used, if any."""
    for pattern in (m.pattern for m in walk(mapping) if isinstance(m, FromField)):
        try:
            re.compile(pattern)
        except (re.error, OverflowError) as error:
            return f"/{pattern}/ is not a regular expression: {error}"
    for written in (m.date_format for m in walk(mapping) if isinstance(m, Between)):
        try:
            datetime.strptime(datetime(2001, 2, 3).strftime(written), written)
        except (re.error, ValueError):
            return f"“{written}” is not a date format such as %d/%m/%Y"
    return ""
