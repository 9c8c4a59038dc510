"""Shared patients with no identifier or survival time, who show only as too many look-alikes.

Strangers also have the same age, stage and grade, and two records of one patient often differ in
one of them. So look-alikes tell about how many patients are shared, but not which.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from curator.model.columns import BUILT_IN, DAYS_IN, columns_in

# `node_status` is left out because it repeats `n_stage`.
_CHOICES = (n for n in columns_in("covariate") if BUILT_IN[n].choices and n != "node_status")
_COMPARED = list(dict.fromkeys([*_CHOICES, "grade", "response"]))
TIMES = ("os_days", "rfs_days")
COLUMNS = ("age_years", "disease", "cancer", *_COMPARED, *TIMES)
# What times are rounded to, in days, coarsest first. The last stands for anything finer.
_YEAR, _MONTH = DAYS_IN["years"], DAYS_IN["months"]
_STEPS = (_YEAR, _YEAR / 10, _MONTH, DAYS_IN["weeks"], _YEAR / 100, _MONTH / 10, 1)
_FEWEST_VALUES = 3
YEARS_APART = (-4, -3, -2, 2, 3, 4)  # one year may be no more than another way of rounding
_MOST = 0.8
Times = tuple[tuple[str, float], ...]  # columns, each with what its times are rounded to


class Profiles(NamedTuple):
    """What is known of a study's patients, apart from their identifiers."""

    # For each diagnosis and age, the distinct sets of values that patients have.
    values: dict[tuple[str, int], set[frozenset[tuple[str, str]]]]
    times: Times = ()  # the survival times that most of them have


class Excess(NamedTuple):
    """The pairs of look-alikes between two studies, beside the number that chance would give."""

    pairs: int
    chance: int

    @property
    def shared(self) -> int:
        return self.pairs - self.chance

    def __str__(self) -> str:
        return (
            f"{self.pairs:,} pairs of patients agree in age and all other clinical values, where "
            f"chance would give {self.chance:,}"
        )


def profiles_of(rows: Iterable[Mapping[str, str]]) -> Profiles:
    """The profiles of the samples or patients of which enough is known. Repeats count once."""
    found, timed, size = Profiles({}), {time: list[float]() for time in TIMES}, 0
    for row in rows:
        values = frozenset([(name, row[name]) for name in filter(row.get, _COMPARED)])
        if row.get("age_years") and len(values) >= _FEWEST_VALUES:
            diagnosis = row.get("cancer") or row.get("disease", "")
            found.values.setdefault((diagnosis, int(float(row["age_years"]))), set()).add(values)
            for time in filter(row.get, TIMES):
                timed[time].append(float(row[time]))
            size += 1
    times = ((time, rounding_of(days)) for time, days in timed.items() if len(days) > _MOST * size)
    return found._replace(times=tuple(times))


def rounding_of(days: list[float]) -> float:
    """The number of days that these times seem to be rounded to."""
    fitting = (step for step in _STEPS if all(abs(math.remainder(d, step)) < 0.01 for d in days))
    return next(fitting, _STEPS[-1])


def unlike(own: Times) -> Iterator[Times]:
    """All the `times` that another study could have with none that is rounded as these are."""
    others = ([None, *((t, step) for step in _STEPS if (t, step) not in own)] for t in TIMES)
    return (tuple(filter(None, times)) for times in product(*others))


def excess(left: Profiles, right: Profiles) -> Excess | None:
    """The look-alikes, if they are far more than chance gives.

    Chance is the share of look-alikes among the pairs that are a few years apart in age.
    """
    if not set(left.times).isdisjoint(right.times):
        return None  # times that are rounded alike would have told which patients are shared
    alike, pairs = _tally(left, right, (0,))
    by_chance, others = _tally(left, right, YEARS_APART)
    if others < pairs or not pairs:  # the ages are bands, or all but the same
        return None
    chance = pairs * by_chance / others
    is_beyond_chance = alike > max(1.5 * chance, chance + 5 * math.sqrt(chance + 1))
    return Excess(alike, round(chance)) if is_beyond_chance else None


def _tally(left: Profiles, right: Profiles, years_apart: Iterable[int]) -> tuple[int, int]:
    """Of the pairs whose ages differ by these years, the number that are alike, and of all."""
    alike = pairs = 0
    for ((diagnosis, age), own), years in product(left.values.items(), years_apart):
        theirs = right.values.get((diagnosis, age + years), ())
        pairs += len(own) * len(theirs)
        for one, another in product(own, theirs):
            if len(one & another) >= _FEWEST_VALUES:
                alike += len(dict(either := one | another)) == len(either)
    return alike, pairs
