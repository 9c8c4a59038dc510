"""Accidents of spreadsheets: swapped cells, columns off by a row, and rows entered twice."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations

from curator.model.columns import is_missing
from curator.model.mapping import keys_read
from curator.model.numbers import parse_number
from curator.model.review import Review
from curator.model.study import Field
from curator.model.text import counted, listed
from curator.qualify.audit.statistics import Problem, Series, association, numbers, people, ranks
from curator.qualify.endpoints import holds_endpoint

_SHIFT_SURE = 4.0  # standard errors; high, because each column is tried against every field
_MOST_ROWS = 2000  # a shift shows as well in these as in all
_SEXES = {"male", "female", "m", "f"}


def _annotations(review: Review) -> list[Field]:
    return review.study.with_role("characteristic", "table")


def _stated(field: Field) -> list[str]:
    return [value for value in field.values if not is_missing(value)]


def swaps(review: Review) -> Iterator[Problem]:
    fields = _annotations(review)
    yield from _names_as_values(fields)
    for field in fields:
        name = field.name.lower()
        is_age, is_sex = re.match(r"age\b", name), name in ("sex", "gender")
        values = _stated(field) if is_age or is_sex else []
        wrong_for_age = is_age and values and set(map(str.lower, values)) <= _SEXES
        wrong_for_sex = is_sex and sum(map(str.isdigit, values)) > 5
        if wrong_for_age or wrong_for_sex:
            yield Problem(
                f"“{field.key}” holds another field's values: {listed(values, 3)}", [], []
            )
    yield from _exchanged_cells(fields, review.study.samples)


def _names_as_values(fields: list[Field]) -> Iterator[Problem]:
    """Find fields whose name and value are exchanged, as in `male: sex` and `female: sex`."""
    keys = {field.key for field in fields}
    by_value: dict[str, list[Field]] = {}
    for field in fields:
        if "" in field.values and len(values := _stated(field)) == 1 and len(values[0]) > 2:
            by_value.setdefault(values[0], []).append(field)
    for value, holders in by_value.items():
        filled = Counter(i for field in holders for i, cell in enumerate(field.cells()) if cell)
        is_a_name = value.lower() in keys or re.search(
            r"(?i)\b(?:sex|gender|age|stage|grade)\b", value
        )
        if is_a_name and max(filled.values()) == 1:
            names = listed((f"“{field.key}”" for field in holders), 3)
            yield Problem(f"Name and value look swapped: {names} with the value “{value}”", [], [])


def _exchanged_cells(fields: list[Field], samples: list[str]) -> Iterator[Problem]:
    """Find two fields, one of numbers and one of words, that swap kinds in the same samples."""
    strays = {}
    for field in fields:
        are_numbers = [parse_number(value) is not None for value in field.values]
        if all(are_numbers) or not any(are_numbers):
            continue
        pairs = zip(field.values, are_numbers, strict=True)
        kinds = [None if is_missing(value) else is_number for value, is_number in pairs]
        tally = Counter(kinds[code] for code in field.codes)
        usual = tally[True] > tally[False]
        if 0 < tally[not usual] <= tally[usual] / 5:
            rows = {i for i, code in enumerate(field.codes) if kinds[code] == (not usual)}
            strays[field.key] = usual, rows
    for (a, (a_kind, a_rows)), (b, (b_kind, b_rows)) in combinations(strays.items(), 2):
        if a_kind != b_kind and a_rows == b_rows:
            message = f"“{a}” and “{b}” look swapped in {counted(len(a_rows), 'sample')}"
            yield Problem(message, [], [samples[i] for i in sorted(a_rows)])


def shifts(review: Review) -> Iterator[Problem]:
    """Find outcomes that fit the next or the previous sample far better than their own."""
    witnesses = {f.key: series for f in _annotations(review) if (series := _as_series(f))}
    for name, column in review.columns.items():
        if not (holds_endpoint(name) and column.mapping):
            continue
        own = ranks({i: v for i, v in numbers(review, name).items() if i < _MOST_ROWS})
        if not _is_telling(own):
            continue
        fits = [
            (fit, key, shift)
            for key in witnesses.keys() - set(keys_read(column.mapping))
            for shift in (-1, 1)
            if (fit := abs(association(own, witnesses[key], shift))) > _SHIFT_SURE
            and fit > 1.8 * abs(association(own, witnesses[key]))
        ]
        if fits:
            _, key, shift = max(fits)
            row = "next" if shift == 1 else "previous"
            yield Problem(
                f"{name} looks shifted: it fits “{key}” of the {row} sample best", [name], []
            )


def _as_series(field: Field) -> Series:
    """A field of numbers or of a few categories, as ranks."""
    stated = _stated(field)
    values = {value: number for value in stated if (number := parse_number(value)) is not None}
    if len(values) < 0.9 * len(stated):
        values = (
            {value: float(i) for i, value in enumerate(sorted(stated))} if len(stated) <= 5 else {}
        )
    cells = field.cells()[:_MOST_ROWS]
    series = ranks({i: values[cell] for i, cell in enumerate(cells) if cell in values})
    return series if _is_telling(series) else {}


def _is_telling(series: Series) -> bool:
    """Whether a series varies enough to show a shift. A few odd values line up by chance."""
    return len(series) >= 20 and len(series) - max(Counter(series.values()).values()) >= 8


def repeated_patients(review: Review) -> Iterator[Problem]:
    """Find patients alike in every annotation, where near misses show that it is not chance."""
    rows = [group[0] for group in people(review).values()]
    fields = [f for f in _annotations(review) if len({f.codes[i] for i in rows}) < len(rows)]
    if not fields or len(rows) < 10:
        return
    age = review.columns.get("age_years")
    age_keys = keys_read(age.mapping) if age and age.mapping else []
    probe = max(fields, key=lambda field: (field.key in age_keys, len(field.values)))
    records = list(zip(*(field.codes for field in fields), strict=True))
    if len({records[i] for i in rows}) == len(rows):
        return
    rows = [i for i in rows if not is_missing(probe.values[probe.codes[i]])]
    alike: dict[tuple[int, ...], list[int]] = {}
    for i in rows:
        alike.setdefault(tuple(f.codes[i] for f in fields if f is not probe), []).append(i)
    twins: dict[tuple[object, ...], list[int]] = {}
    for rest, group in alike.items():
        for i in group:
            twins.setdefault((rest, probe.codes[i]), []).append(i)
    exact, near = (_pairs(map(len, groups.values())) for groups in (twins, alike))
    chance = _pairs(Counter(probe.codes[i] for i in rows).values()) / max(_pairs([len(rows)]), 1)
    if exact and len(fields) > 2 and chance < 0.2 and (near - exact + 1) * chance < exact / 5:
        samples = [
            review.study.samples[i] for group in twins.values() if len(group) > 1 for i in group
        ]
        message = f"{len(samples)} patients have a twin with all the same annotations"
        yield Problem(message, ["patient"], samples)


def _pairs(sizes: Iterable[int]) -> int:
    return sum(n * (n - 1) // 2 for n in sizes)
