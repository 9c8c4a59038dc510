"""Reading the patient table: its columns, conditions on them, and outcomes."""

import operator
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from curator.evaluate.stats.estimates import Array, NotApplicable, NotComputable, left_out
from curator.evaluate.stats.survival import censoring_weights
from curator.model.columns import (
    BUILT_IN,
    choices,
    endpoint_columns,
    endpoint_name,
    is_missing,
    time_and_status,
)
from curator.model.errors import CuratorError
from curator.model.numbers import parse_number
from curator.model.text import counted, listed

Kind = Literal["binary", "continuous", "survival"]
LEAST_EVENTS = 5  # with fewer, the normal approximations behind every interval here fail
_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_TERM = re.compile(r"\s*(.*?)\s*(?:(>=|<=|>|<|==?)\s*(.*?)\s*)?", re.DOTALL)


def column_named(term: str) -> str:
    return _parts(term)[0]


def outcome_columns(term: str) -> list[str]:
    """Every column that an outcome of this name may read."""
    stem = endpoint_name(column_named(term))
    return [stem, *time_and_status(stem)]


def is_condition(term: str) -> bool:
    return _parts(term)[1] is not None


def term_label(term: str) -> str:
    """A term as prose names it: `er_status` is "ER status", and `sex=male` is "sex: male"."""
    name, comparison, text = _parts(term)
    label = BUILT_IN[name].label if name in BUILT_IN else name
    if not comparison:
        return label
    return f"{label}: {text}" if comparison == "=" else f"{label} {comparison} {text}"


def _parts(term: str) -> tuple[str, str | None, str]:
    """A term's column and, for a condition, its comparison and what it compares with."""
    parts = _TERM.fullmatch(term)
    assert parts  # the pattern takes any text
    return parts[1], parts[2], parts[3] or ""


def column_of(patients: pd.DataFrame, name: str) -> "pd.Series[Any]":
    if name not in patients:
        filled = patients.columns[patients.notna().any()]
        raise NotComputable(f"there is no column {name}; there are {listed(filled, 30)}")
    return patients[name]


def numbers(patients: pd.DataFrame, name: str) -> "pd.Series[float]":
    """A column as numbers. Text that is no number is refused, never read as missing."""
    column = column_of(patients, name)
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    texts = column.astype(object)
    read = {text: parse_number(str(text)) for text in texts.dropna().unique()}
    if wrong := [str(t) for t, number in read.items() if number is None and not is_missing(str(t))]:
        raise NotComputable(f"{name} must hold numbers, but has {listed(wrong, 3)}")
    return texts.map(read).astype(float)


def term_values(patients: pd.DataFrame, term: str) -> "pd.Series[float]":
    """A term is a column of numbers, or a condition such as `age_years>=50` or `sex=male`."""
    name, comparison, text = _parts(term)
    if comparison is None:
        return numbers(patients, name)
    if (number := parse_number(text)) is not None:
        column = numbers(patients, name)
        holds = _COMPARISONS.get(comparison, operator.eq)(column, number)
    elif comparison in _COMPARISONS:
        raise CuratorError(f"the term {term} must compare {name} with a number")
    else:
        column = column_of(patients, name)
        levels = column.astype(str).str.lower()
        if text.lower() not in {*levels, *choices(name)}:
            raise NotComputable(f"the term {term} names a value that {name} never has")
        holds = levels == text.lower()
    return pd.Series(holds, dtype=float).where(column.notna())


def group_labels(patients: pd.DataFrame, term: str) -> "pd.Series[str]":
    """The group of each patient who has one: a column's value, or whether a condition holds."""
    if is_condition(term):
        return term_values(patients, term).dropna().map({1: "yes", 0: "no"})
    column = column_of(patients, term).dropna().astype(object)
    return column.map(lambda value: f"{value:.15g}" if isinstance(value, float) else str(value))


@dataclass(frozen=True)
class Outcome:
    """The patients who have an outcome. `table` has `value` and, for survival, `event`.

    At a milestone, `value` is 1 for a patient who is known to be event-free at that day, and the
    table keeps `time` and `event`, from which `weights` make up for those censored earlier.
    """

    name: str
    kind: Kind
    table: pd.DataFrame
    milestone: float | None = None

    @classmethod
    def of(
        cls, patients: pd.DataFrame, name: str, milestone_days: float | None = None
    ) -> "Outcome":
        """`name` is a term, or the stem of a pair of columns `_days` and `_event`."""
        if milestone_days is not None:
            return cls.of(patients, name)._at_milestone(milestone_days)
        is_half = endpoint_name(column_named(name)) != column_named(name)
        if is_half and (milestone := cls._from_half(patients, name)):
            return milestone
        columns = endpoint_columns(name, patients.columns)
        parts = zip(("value", "event"), columns, strict=False)
        table = pd.DataFrame({part: term_values(patients, term) for part, term in parts}).dropna()
        if table.empty:
            raise NotApplicable(f"no patient has a value of {name}")
        if len(columns) == 1:
            return cls(name, "binary" if _is_yes_no(table["value"]) else "continuous", table)
        if len(negative := table.index[table["value"] < 0]):
            raise NotComputable(f"{columns[0]} is negative for {listed(map(str, negative))}")
        if not _is_yes_no(table["event"]):
            raise NotComputable(f"{columns[1]} must be 1 for an event and 0 for none")
        return cls(name, "survival", table)

    @classmethod
    def _from_half(cls, patients: pd.DataFrame, term: str) -> "Outcome | None":
        """Read a term on a time or a status alone, which would take the censored for failures.

        Gives None for a condition on a column that has no other half, and so no censoring.
        """
        column, comparison, text = _parts(term)
        stem, day = endpoint_name(column), parse_number(text)
        time, status = time_and_status(stem)
        is_time = column == time
        other = patients.filter([status if is_time else time])
        if comparison and (other.columns.empty if is_time else other.isna().all(axis=None)):
            return None
        if is_time and day is not None and comparison in (">", ">="):
            return cls.of(patients, stem, day if comparison == ">" else np.nextafter(day, 0))
        raise CuratorError(
            f"{column} is half of a survival endpoint, and says nothing of censoring: "
            f"name it as {stem}, with --milestone for those who are event-free at one day"
        )

    def _at_milestone(self, day: float) -> "Outcome":
        if not 0 < day < np.inf:
            raise CuratorError(f"a milestone must be a number of days above 0, not {day:g}")
        if self.kind != "survival":
            raise NotComputable(f"a milestone needs a survival endpoint, and {self.name} is none")
        free = (self.values >= day) & ~(self.event & (self.values <= day))
        columns = {"value": free.astype(float), "time": self.values, "event": self.event}
        name = f"{self.name}: event-free at day {day:g}"
        return Outcome(name, "binary", pd.DataFrame(columns, self.index), day)

    def among(self, patients: "pd.Index[Any]") -> "Outcome":
        return replace(self, table=self.table[self.table.index.isin(patients)])

    def labelled(self) -> "Outcome":
        """Leave out those censored before the milestone. The others keep their weights."""
        table = self.table.assign(weight=self.weights)
        return replace(self, table=table[self.weights > 0])

    def unknown(self, patients: pd.DataFrame) -> dict[str, list[str]]:
        """Those of `patients` who lack the outcome, under that reason; empty if nobody does."""
        return left_out("with no known outcome", patients.index.difference(self.index))

    def require_enough(self) -> None:
        n, events = int(np.count_nonzero(self.weights)), self.events
        if self.milestone is not None and events == n:
            raise NotComputable(f"no patient is known to be event-free at day {self.milestone:g}")
        if self.kind == "binary" and events in (0, n):
            raise NotComputable(f"{self.name} has a single class among {counted(n, 'patient')}")
        if events is None:
            if n < LEAST_EVENTS or self.table["value"].nunique() < 2:
                raise NotComputable(f"{self.name} needs {LEAST_EVENTS} patients, and must vary")
        elif self.support < LEAST_EVENTS:
            each = " in each class" if self.kind == "binary" else ""
            raise NotComputable(
                f"too few events: {self.name} has {events} among {counted(n, 'patient')}, "
                f"and at least {LEAST_EVENTS} are needed{each}"
            )

    @property
    def index(self) -> "pd.Index[Any]":
        return self.table.index

    @property
    def values(self) -> Array:
        """Truth values, numbers or times."""
        return self.table["value"].to_numpy(bool if self.kind == "binary" else float)

    @property
    def event(self) -> Array:
        return self.table["event"].to_numpy(bool)

    @cached_property
    def weights(self) -> Array:
        """How many patients each stands for. It is 1 for all, except at a milestone."""
        if "weight" in self.table:
            return self.table["weight"].to_numpy()
        if self.milestone is None:
            return np.ones(len(self.table))
        return censoring_weights(self.table["time"].to_numpy(), self.event, self.milestone)

    @property
    def events(self) -> int | None:
        """The positives of a binary outcome, or the relapses or deaths up to any milestone."""
        if self.kind == "continuous":
            return None
        if self.milestone is not None:
            return int(np.count_nonzero(self.weights[~self.values]))
        return int((self.values if self.kind == "binary" else self.event).sum())

    @property
    def support(self) -> int:
        """The count that limits what can be estimated: events, or the smaller of two classes."""
        n, events = int(np.count_nonzero(self.weights)), self.events
        if events is None:
            return n - 1
        return min(events, n - events) if self.kind == "binary" else events


def _is_yes_no(column: "pd.Series[float]") -> bool:
    return bool(column.isin((0, 1)).all())
