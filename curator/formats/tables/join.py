"""Which row of a clinical table belongs to which sample. Doubt is an error, never a guess."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from shlex import quote

from curator.formats.tables.agreement import Check, are_confirming, checks
from curator.formats.tables.identifiers import (
    Matching,
    Name,
    Names,
    matchings,
    name_the_same,
    names_patients,
    names_things,
    shape,
)
from curator.formats.tables.read import Table, plain
from curator.model.errors import InputError
from curator.model.study import Field, Study
from curator.model.text import counted, fold, is_number, listed

SAMPLE_KEY = "sample"
_MEASUREMENT = re.compile(r"-?\d*[.,]\d*[1-9]\d*|-?\d{1,4}[.,]0+|NA|")
_LEAST_SHARE = 0.25  # of the identifiers on the side that has fewer
_MANY = 10  # identifiers, which are enough whatever their share
# Words of numberings that count something other than patients, and of those that any cohort has.
_OCCASION = re.compile(r"d|day|w|wk|week|h|month|cycle|visit|rep|replicate|batch|run|plate|lane")
_GROUP = re.compile(r"healthy|(?:non.?)?responder|(?<![a-z])(?:arm|cohort)[ _-]?[^\W_]", re.I)
_ANY_COHORT = re.compile(r"0|[pst]|pt|pat|patient|case|subject|sample|tumou?r|no|id")


class NoMatchError(InputError):
    """A table that is not known to be about the study's samples."""


@dataclass(frozen=True)
class Join:
    """A column of the table and a field of the study that hold the same identifiers."""

    column: int
    field: str
    samples: dict[int, list[int]]  # by row
    matches: int  # distinct identifiers
    method: str  # how the two sides' spellings differ; empty if they are the same names
    is_plausible: bool  # by the identifiers alone
    is_certain: bool  # being by accession, or the user's choice
    is_plain: bool  # being a numbering such as P1, P2, P3, which any cohort may have
    is_partial: bool  # since many identifiers on one side have no match
    checks: tuple[Check, ...] = ()
    named_samples: "Join | None" = None  # where each patient's row also names one of the samples

    @property
    def is_confirmed(self) -> bool:
        return self.is_certain or are_confirming(self.checks)

    @property
    def is_proven(self) -> bool:
        """Whether more than a plain numbering ties the table to the study."""
        return self.is_confirmed or not self.is_plain

    @property
    def refutation(self) -> str:
        return listed(str(check.agreement) for check in self.checks if check.refutes)

    @property
    def is_sure(self) -> bool:
        return self.is_confirmed or (self.is_plausible and not self.refutation)

    @cached_property
    def rows(self) -> dict[int, list[int]]:
        """The rows of each sample."""
        rows: dict[int, list[int]] = {}
        for row, samples in self.samples.items():
            for sample in samples:
                rows.setdefault(sample, []).append(row)
        return rows

    def contradicts(self, other: "Join") -> bool:
        """Whether they have a row with no sample in common, or a sample with no such row."""
        return any(
            set(ours[key]).isdisjoint(theirs[key])
            for ours, theirs in ((self.samples, other.samples), (self.rows, other.rows))
            for key in ours.keys() & theirs.keys()
        )

    def describe(self, table: Table) -> str:
        """The options that choose this join."""
        rows = counted(len(self.samples), "row")
        against = f", but {self.refutation}" * bool(self.refutation)
        return (
            f"--on {quote(table.heading(self.column))} --to {quote(self.field)} ({rows}{against})"
        )


def find_join(table: Table, study: Study, on: str = "", to: str = "") -> Join:
    """The one way in which `table` matches `study`, on the column and to the field given."""
    columns = [_column(table, on)] if on else range(len(table.header))
    fields = {SAMPLE_KEY: Field.of(SAMPLE_KEY, study.samples, "source")} | study.fields
    if to and fold(to) not in fields:
        raise InputError(table.source, f"{study.accession} has no field {to}: {listed(fields, 40)}")
    chosen = [fields[fold(to)]] if to else [f for f in fields.values() if _may_identify(f)]
    joins = [
        replace(join, checks=tuple(checks(table, study, join.samples, join.column)))
        for join in _joins(table, columns, chosen, asked=bool(on and to))
    ]
    joins.sort(key=lambda join: (join.matches, len(join.rows), not join.method), reverse=True)
    if not (sure := [join for join in joins if join.is_sure]):
        cause = f"no column holds identifiers of the samples or patients of {study.accession}"
        if joins:
            cause = f"no join is sure; if one is right, say so: {_options(joins, table)}"
        raise NoMatchError(table.source, cause)
    near = [join for join in sure if 2 * join.matches >= sure[0].matches]
    if any(join.is_confirmed or not join.method for join in near):
        near = [j for j in near if j.is_confirmed or not j.method or not _has_rival(j, near)]
    # A row that names its sample by accession says nothing of that patient's other samples.
    best = next((join for join in near if join.field == SAMPLE_KEY), near[0])
    for other in [join for join in near if join is not best]:
        if _are_of_one_patient(best, other, table):
            best, near = _both(best, other), [j for j in near if j is not best and j is not other]
    if rivals := [join for join in near if _are_rivals(best, join)]:
        options = _options([best, *rivals], table)
        raise InputError(table.source, f"it can be joined in ways that disagree; choose: {options}")
    finer = (j for j in near if j.column != best.column and _is_finer(j, best))
    return replace(best, named_samples=next(finer, None))


def _are_rivals(one: Join, other: Join) -> bool:
    """Joins to different samples are rivals too: a second table may lie beside the first."""
    return one.contradicts(other) or one.rows.keys().isdisjoint(other.rows)


def _has_rival(join: Join, joins: list[Join]) -> bool:
    return any(_are_rivals(join, other) for other in joins)


def _is_finer(join: Join, best: Join) -> bool:
    return any(len(found) < len(best.samples.get(row, ())) for row, found in join.samples.items())


def _are_of_one_patient(one: Join, other: Join, table: Table) -> bool:
    """Whether two joins give each row different samples of its patient, such as tumour and normal.

    They are named in neighbouring columns, or by one number, as in T1 and N1, with values that
    bear out both.
    """
    if one.field != other.field or not one.rows.keys().isdisjoint(other.rows):
        return False
    if one.column == other.column:
        return all(are_confirming(join.checks) for join in (one, other))
    first, last = sorted((one.column, other.column))
    return all(map(names_things, table.header[first + 1 : last]))


def _both(one: Join, other: Join) -> Join:
    rows = sorted(one.samples.keys() | other.samples.keys())
    samples = {r: sorted({*one.samples.get(r, ()), *other.samples.get(r, ())}) for r in rows}
    return replace(one, samples=samples)


def _options(joins: list[Join], table: Table) -> str:
    """The options for each different outcome, by the best way to it."""
    outcomes = {(join.column, str(join.samples)): join for join in joins[8::-1]}
    return listed(dict.fromkeys(j.describe(table) for j in joins if j in outcomes.values()), 4)


def _column(table: Table, name: str) -> int:
    for place in range(len(table.header)):
        if plain(name) == f"column{place + 1}":
            return place
    if (found := table.find(name)) is None:
        raise NoMatchError(table.source, f"no column is named {name}: {listed(table.header, 40)}")
    return found


def _is_label(field: Field) -> bool:
    return field.role not in ("characteristic", "table", "other") or names_things(field.name)


def _may_identify(field: Field) -> bool:
    if not _is_label(field) and all(is_number(v) for v in field.values if re.search(r"\d", v)):
        return False  # measurements
    is_varied = 2 * len(field.values) > sum(map(bool, field.cells()))
    is_named = len(field.values) > 2 and names_things(field.name)
    return (is_varied or is_named) and field.role not in ("organism", "platform", "protocol")


class _Side:
    """A field of the study, with its identifiers and the samples that have each value."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self.names = Names([list(self._texts(value)) for value in field.values])
        self.samples: list[list[int]] = [[] for _ in field.values]
        for sample, code in enumerate(field.codes):
            self.samples[code].append(sample)

    def _texts(self, value: str) -> Iterator[str]:
        for line in value.split("\n"):
            if self.field.role == "file":
                name = line.rpartition("/")[2]
                yield from {name, re.sub(r"^GSM\d+[_.-]+", "", name)}
            else:
                yield line


def _joins(
    table: Table, columns: Iterable[int], fields: list[Field], *, asked: bool
) -> Iterator[Join]:
    sides = [_Side(field) for field in fields]
    for column in columns:
        heading, cells = table.header[column], table.column(column)
        is_naming = asked or names_things(heading)
        if not is_naming and all(map(_MEASUREMENT.fullmatch, cells)):
            continue
        is_key = is_naming or column == 0
        if not is_key and 5 * len(set(cells)) < sum(map(bool, cells)):
            continue  # categories
        names = Names([_listed_names(cell) for cell in cells])
        found = [matchings(names, side.names) for side in sides]
        is_found = any(2 * len(m.pairs) > len(names.whole) for each in found for m in each)
        for side, direct in zip(sides, found, strict=True):
            ways = [_direct_way(names, heading, side, m) for m in direct if is_key or not m.label]
            if is_key and not is_found and _is_label(side.field):
                ways += _other_ways(names, heading, side, by_number=not direct)
            joins = [j for way in ways if (j := way.join(column, is_key=is_key, asked=asked))]
            most = max((join.matches for join in joins), default=0)
            yield from (join for join in joins if join.matches == most or not asked)


def _listed_names(cell: str) -> list[str]:
    """A cell's identifier, or its several of one form, as in "GSM11; GSM12"."""
    parts = re.split(r" ?[;,] ?", cell)
    forms = {re.sub(r"\d+", "0", part) for part in parts} if len(parts) > 1 else ()
    return parts if len(forms) == 1 and re.search(r"[^\W\d]", cell) else [cell]


@dataclass(frozen=True)
class _Way:
    """One way in which a column's identifiers match those of a field."""

    names: Names  # of the column
    heading: str  # what the table calls them
    side: _Side
    matching: Matching
    method: str
    is_reversed: bool = False  # the field's identifiers were sought inside the column's

    def join(self, column: int, *, is_key: bool, asked: bool) -> Join | None:
        """The join that this gives, unless too few of the rows match."""
        found: dict[int, set[int]] = {}
        for places, mentions in self.matching.pairs.values():
            others = [mention.place for mention in mentions]
            rows, values = (others, places) if self.is_reversed else (places, others)
            samples = {sample for value in values for sample in self.side.samples[value]}
            for row in rows:
                found[row] = found[row] | samples if row in found else samples
        shared = list(self.matching.pairs)
        is_certain = asked or all(shape(name) == ("gsm", "0") for name in shared)
        fewer = min(len(self.names.whole), len(self.side.names.whole))
        is_ample = len(shared) >= min(_LEAST_SHARE * fewer, fewer if self._are_numbers else _MANY)
        is_distinct = len(shared) >= 0.8 * len(found) or names_things(self.heading)
        if not (is_certain or (is_ample and is_distinct)):
            return None
        ours = len(shared) if self._is_subset else len(self.names.whole)
        theirs = len(self._counterparts)
        forms = {(*self.matching.label.split(), *shape(name)) for name in shared}
        is_plain = all(f.count("0") == 1 and all(map(_ANY_COHORT.fullmatch, f)) for f in forms)
        is_partial = len(shared) < 0.8 * max(ours, theirs)
        return Join(
            column,
            self.side.field.key,
            {row: sorted(found[row]) for row in sorted(found)},
            len(shared),
            self.method,
            self._is_plausible(is_key, max(ours, theirs)) and not (is_plain and self._spans_groups),
            is_certain,
            is_plain and not self._are_scattered,
            is_partial,
        )

    def _is_plausible(self, is_key: bool, more: int) -> bool:
        """Ages match ages, and row numbers match any numbering, so numbers need more to go on."""
        shared, field = self.matching.pairs, self.side.field
        is_naming = names_things(self.heading)
        if not self._are_numbers:
            if not _is_label(field):
                are_codes = all(any(map(str.isdecimal, name)) for name in shared)
                return len(shared) >= _MANY and are_codes and is_naming
            recurring = [name for name, (_, at) in shared.items() if at[1:] and not at[0].is_whole]
            if not recurring:
                return True
            # A word in several titles may stand for one patient or, like `day7`, for many.
            is_occasion = any(_OCCASION.fullmatch(name[0]) for name in recurring)
            if is_occasion and not names_patients(self.heading):
                return False
            return is_key and len(shared) > (1 if is_naming else 4)
        if not (_is_label(field) and is_key):
            return False
        is_alike = name_the_same(self.heading, self.matching.label or field.name)
        is_named_alike = is_naming and is_alike and 2 * len(shared) >= more
        are_long = is_naming and all(len(name[0]) > 4 for name in shared)
        return is_named_alike or are_long or self._are_scattered

    @property
    def _spans_groups(self) -> bool:
        """Whether each group has its own numbering, as "SLE case 1" and "healthy case 1" do."""
        values = self.side.field.values
        return not self.is_reversed and any(
            len({tuple(_GROUP.findall(values[mention.place])) for mention in mentions}) > 1
            for _, mentions in self.matching.pairs.values()
        )

    @cached_property
    def _are_numbers(self) -> bool:
        shared = self.matching.pairs
        return 2 * sum(shape(name) == ("0",) for name in shared) > len(shared)

    @cached_property
    def _counterparts(self) -> list[Name]:
        """The field's identifiers that have the form of those which matched."""
        shapes, whole = set(map(shape, self.matching.pairs)), self.side.names.whole
        is_inner = self.matching.is_inner and not self.is_reversed
        return [
            name
            for name, mentions in (whole | self.matching.inner if is_inner else whole).items()
            if shape(name) in shapes and any(one.before == self.matching.label for one in mentions)
        ]

    @cached_property
    def _numbers(self) -> tuple[set[int], set[int]]:
        """The numbers in the column's identifiers, and in the field's."""
        return _last_numbers(self.names.whole), _last_numbers(self._counterparts)

    @cached_property
    def _are_scattered(self) -> bool:
        """Whether the numbers match far better than they would if one side were shifted.

        Any two numberings from 1 match, but not by chance two that have the same gaps.
        """
        fewer, more = sorted(self._numbers, key=len)
        if len(fewer) < _MANY:
            return False
        ((step, _),) = Counter(b - a for a, b in pairwise(sorted(fewer))).most_common(1)
        shifts = (0, 1, -1, 2, -2, step, -step)
        missed, *shifted = (sum(n + shift not in more for n in fewer) for shift in shifts)
        return min(shifted) >= 2 * missed + 5

    @property
    def _is_subset(self) -> bool:
        """Whether the study has some of the table's patients, from all over its numbering."""
        ours, theirs = self._numbers
        shared = ours & theirs
        return len(shared) >= max(_MANY, 0.9 * len(theirs)) and max(shared) >= 0.85 * max(ours)


def _last_numbers(names: Iterable[Name]) -> set[int]:
    numbers = ([token for token in name if token.isdecimal() and len(token) < 19] for name in names)
    return {int(found[-1]) for found in numbers if found}


def _direct_way(names: Names, heading: str, side: _Side, matching: Matching) -> _Way:
    method = "the field contains them" if matching.is_inner else ""
    if matching.label:
        method = f"they are the numbers after “{matching.label}” in the field"
    return _Way(names, heading, side, matching, method)


def _other_ways(names: Names, heading: str, side: _Side, *, by_number: bool) -> Iterator[_Way]:
    """Seek the field's names inside the column's, or failing that, the column's numbers alone."""
    inside = [m for m in matchings(side.names, names) if m.is_inner and not m.label]
    for matching in inside:
        yield _Way(names, heading, side, matching, "the column contains the field's", True)
    if by_number and not inside and (numbered := names.numbers()):
        label, numbers = numbered
        # `P1` in a column of patients is patient 1, but `VAL1` may be of another cohort.
        called = heading if _ANY_COHORT.fullmatch(label) and not names_things(label) else label
        for matching in matchings(numbers, side.names):
            yield _Way(numbers, called, side, matching, "only their numbers are the same")
