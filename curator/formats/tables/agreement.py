"""Checking a join by the values that both the table and the study have, such as age and sex."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import comb, prod
from statistics import correlation, median

from curator.formats.tables.identifiers import names_things
from curator.formats.tables.read import Table, plain
from curator.model.collected.attachment import Agreement
from curator.model.columns import is_missing
from curator.model.numbers import parse_number
from curator.model.study import Study

_AGE = re.compile(r"(?<![a-z])age(?![a-z])|^ageat", re.I)
_SEX = re.compile(r"(?<![a-z])(sex|gender)(?![a-z])", re.I)
_SEXES = {"f": 0, "female": 0, "w": 0, "woman": 0, "m": 1, "male": 1, "man": 1}
_YEARS = re.compile(r"(\d{1,3}(?:[.,]\d+)?) ?(y[a-z .]*)?", re.I)
_SAME_AGE, _NEAR_AGE = 1, 5  # years; ages at diagnosis and at biopsy may be some years apart
_LEAST_AGREEMENT = 0.85
_GREATEST_CHANCE = 1e-4  # that unrelated rows agree as well as those of a confirmed join
_UNLIKELY = 0.05
_FEWEST_TO_REFUTE, _FEWEST_TO_DOUBT = 5, 10


@dataclass(frozen=True)
class Check:
    """One comparison of a column with a field, over the rows that a join pairs with samples."""

    kind: str  # age or sex; empty for any other column
    agreement: Agreement
    chance: float  # that unrelated rows would agree as often
    refutes: bool

    @property
    def supports(self) -> bool:
        return self.agreement.agreed >= _LEAST_AGREEMENT * self.agreement.compared

    @property
    def is_at_odds(self) -> bool:
        """Whether the two sides often differ, and agree no better than unrelated rows would."""
        agreed, compared = self.agreement.agreed, self.agreement.compared
        return compared >= _FEWEST_TO_DOUBT and agreed < 0.75 * compared and self.chance > 0.01


def checks(table: Table, study: Study, samples: dict[int, list[int]], key: int) -> list[Check]:
    """Compare age, sex and the columns named like a field. `samples` are those of each row.

    Only age and sex can refute a join, since another column may be coded otherwise on each side.
    """
    found: dict[tuple[str, str], Check] = {}
    for kind, column, field in _comparable(table, study, key):
        cells = study.fields[field].cells()
        texts = [
            (table.rows[row][column], cell)
            for row, places in samples.items()
            for cell in dict.fromkeys(cells[place] for place in places)
        ]
        if pairs := _as_numbers(kind, texts):
            check = _check(kind, table.heading(column), field, pairs)
            name = kind, "" if kind else plain(table.header[column])
            # Of several ages, the pair that agrees best is about the same moment.
            found[name] = min(found.get(name, check), check, key=lambda c: (c.refutes, c.chance))
    return list(found.values())


def are_confirming(found: Sequence[Check]) -> bool:
    """Whether the values alone prove a join."""
    return _chance_of(found) <= _GREATEST_CHANCE and not any(check.refutes for check in found)


def are_corroborating(found: Sequence[Check]) -> bool:
    """Whether the values bear out a join that the identifiers already make likely."""
    return _chance_of(found) <= _UNLIKELY


def _chance_of(found: Sequence[Check]) -> float:
    return prod(check.chance for check in found if check.supports)


def _comparable(table: Table, study: Study, key: int) -> Iterator[tuple[str, int, str]]:
    """The kind, column and field of each pair that should say the same."""
    fields: dict[str, list[str]] = {}
    for field in study.with_role("characteristic", "table"):
        for kind in _kinds(field.name):
            fields.setdefault(kind or plain(field.name), []).append(field.key)
    for column, heading in enumerate(table.header):
        if column != key and heading and not names_things(heading):
            for kind in _kinds(heading):
                for name in fields.get(kind or plain(heading), [])[:5]:
                    yield kind, column, name


def _kinds(heading: str) -> list[str]:
    """A column may hold both age and sex, as "64/F"."""
    return [kind for kind, name in (("age", _AGE), ("sex", _SEX)) if name.search(heading)] or [""]


def _as_numbers(kind: str, texts: list[tuple[str, str]]) -> list[tuple[float, float]]:
    """The pairs that have both values, as numbers that are near each other if they agree."""
    codes: dict[str | float, int] = {}

    def read(text: str) -> float | None:
        parts = re.split(r" ?/ ?|, ", text.lower())
        if kind == "age":
            return next((parse_number(age[1]) for age in map(_YEARS.fullmatch, parts) if age), None)
        if kind == "sex":
            return next((_SEXES[part] for part in parts if part in _SEXES), None)
        number = parse_number(text)
        meaning = text.casefold() if number is None else round(number, 1)
        return None if is_missing(text) else codes.setdefault(meaning, len(codes))

    values = {text: read(text) for text in {text for pair in texts for text in pair}}
    read_pairs = ((values[ours], values[theirs]) for ours, theirs in texts)
    pairs = [(a, b) for a, b in read_pairs if a is not None and b is not None]
    sides = [set(side) for side in zip(*pairs, strict=True)]
    if kind == "age":  # not age groups, nor months
        return pairs if all(len(side) > 3 and 5 < median(side) < 110 for side in sides) else []
    is_coded_alike = sides and 2 * len(sides[0] & sides[1]) > max(map(len, sides))
    return pairs if kind or (is_coded_alike and len(sides[0]) > 1) else []


def _check(kind: str, column: str, field: str, pairs: list[tuple[float, float]]) -> Check:
    slack, count = _SAME_AGE if kind == "age" else 0, len(pairs)
    agreed = sum(abs(ours - theirs) <= slack for ours, theirs in pairs)
    others = sorted(theirs for _, theirs in pairs)
    alike = sum(bisect_right(others, x + slack) - bisect_left(others, x - slack) for x, _ in pairs)
    # A bound on the binomial tail, over no more rows than it takes to be sure.
    tried = min(count, 100)
    hits = agreed * tried // count
    chance = min(1.0, comb(tried, hits) * (alike / count**2) ** hits)
    if kind == "age":
        are_near = sum(abs(ours - theirs) <= _NEAR_AGE for ours, theirs in pairs) >= 0.6 * count
        refutes = not (are_near or _is_an_earlier_age(pairs))
    else:
        refutes = kind == "sex" and count - agreed > max(1, 0.2 * count)
    agreement = Agreement(column, field, agreed, count)
    return Check(kind, agreement, chance, refutes and count >= _FEWEST_TO_REFUTE)


def _is_an_earlier_age(pairs: list[tuple[float, float]]) -> bool:
    """Whether one side could be the same people years before, as at the onset of a disease."""
    gaps = [ours - theirs for ours, theirs in pairs]
    is_one_sided = min(gaps) >= -_SAME_AGE or max(gaps) <= _SAME_AGE
    ours, theirs = zip(*pairs, strict=True)
    return len(pairs) >= _FEWEST_TO_DOUBT and is_one_sided and correlation(ours, theirs) > 0.5


def are_several_people(table: Table, rows_of: Iterable[list[int]]) -> bool:
    """Whether the rows that share a sample often differ in sex or age, as two cohorts' rows do."""
    shared = [rows for rows in rows_of if len(rows) > 1]
    return any(
        _check(kind, heading, heading, pairs).refutes
        for column, heading in enumerate(table.header)
        for kind in filter(None, _kinds(heading))
        for texts in [[(table.rows[a][column], table.rows[b][column]) for a, *_, b in shared]]
        if (pairs := _as_numbers(kind, texts))
    )
