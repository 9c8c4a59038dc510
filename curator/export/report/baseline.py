"""Table 1: the patients' characteristics and outcomes, with a column for each cohort."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import quantiles

from msgspec import structs

from curator.export.manifest.contents import (
    Contents,
    Patient,
    cells_of,
    columns_held,
    unconfirmed_in,
)
from curator.export.report.document import Block, Paragraph, Table
from curator.model.cohort import drugs_in_words
from curator.model.columns import (
    DAYS_IN,
    ENDPOINT_GROUPS,
    Variable,
    endpoint_columns,
    endpoint_name,
)
from curator.model.manifest import CohortRow
from curator.model.stats.survival import median_follow_up, observations

_COHORTS_ACROSS = 5  # more are continued in a further table
_MOST_LEVELS = 6
_OF_SURVIVAL = {name for group in ENDPOINT_GROUPS.values() for name in group}
_NOTHING, _UNSTATED = "–", "not stated"
_SURVIVAL = {
    "os": "Overall survival",
    "dss": "Disease-specific survival",
    "rfs": "Relapse-free survival",
    "dfs": "Disease-free survival",
    "pfs": "Progression-free survival",
    "efs": "Event-free survival",
    "dmfs": "Distant-metastasis-free survival",
}
_LEGEND = (
    "Counts have their share of the patients whose value is stated. Numbers are medians, with the "
    "interquartile range. Follow-up is by reverse Kaplan-Meier."
)
Cells = dict[tuple[str, str], str]  # by the row's two labels


@dataclass(frozen=True)
class _Group:
    """The patients of one column: a cohort's, or everyone."""

    name: str
    patients: list[Patient]
    survival: dict[str, list[tuple[float, bool]]]  # by its kind in words, so kinds are never pooled


def tables(contents: Contents) -> Iterator[Block]:
    """Table 1, in as many parts as it takes to fit a page."""
    held = columns_held(contents.patients)
    unsure = unconfirmed_in(contents.patients)
    shown = {
        name: structs.replace(defined, label=defined.label + " (unconfirmed)" * (name in unsure))
        for name, defined in contents.variables.items()
        if name in held and _is_tabulated(name, defined)
    }
    levels = {name: _levels(name, defined, contents.patients) for name, defined in shown.items()}
    by_cohort = contents.by_cohort()
    groups = [_group(cohort, by_cohort[cohort.cohort], held) for cohort in contents.cohorts]
    everyone = _Group("All", contents.patients, {})
    for title, observed in (each for group in groups for each in group.survival.items()):
        everyone.survival.setdefault(title, []).extend(observed)
    totals = _cells(everyone, shown, levels)
    rows = [row for row, cell in totals.items() if (row[1], cell) != (_UNSTATED, "0")]
    columns = [(group.name, _cells(group, shown, levels)) for group in groups]
    columns = [("All", totals)] * (len(groups) > 1) + columns
    for start in range(0, len(columns), _COHORTS_ACROSS):
        names, parts = zip(*columns[start : start + _COHORTS_ACROSS], strict=True)
        above = ["", *(label for label, _ in rows)]
        body = [
            ["" if row[0] == last else row[0], row[1], *(part.get(row, _NOTHING) for part in parts)]
            for row, last in zip(rows, above, strict=False)
        ]
        yield Table(["", "", *names], body)
    yield Paragraph(_LEGEND, "quiet")


def timed_endpoints(columns: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """Each endpoint that has both a time and a status among the columns, with those two."""
    for endpoint in dict.fromkeys(map(endpoint_name, columns)):
        pair = endpoint_columns(endpoint, columns)
        if len(pair) == 2 and all(name in columns for name in pair):
            yield endpoint, pair[0], pair[1]


def survival_title(endpoint: str, cohort: CohortRow, relapse_kinds: Iterable[str]) -> str:
    """What a cohort's survival endpoint measures, in words."""
    kinds = {"os": {cohort.os_kind or "os"}, "rfs": set(relapse_kinds) - {""}}.get(endpoint, set())
    title = _SURVIVAL.get(kinds.pop() if len(kinds) == 1 else "", f"Free of {endpoint}_event")
    return f"{title}, from {start}" if (start := cohort.clock_starts.get(endpoint)) else title


def usable_observations(days: list[str], events: list[str]) -> list[tuple[float, bool]]:
    """Times with their events. None if most censored patients lack a time, which would mislead."""
    observed = [(time, event) for time, event in observations(days, events) if time >= 0]
    return observed if 2 * sum(not event for _, event in observed) >= events.count("0") else []


def _is_tabulated(name: str, defined: Variable) -> bool:
    """Survival has rows of its own, and labels and ids would have a row for each patient."""
    if defined.role == "outcome":
        return defined.kind in ("choice", "number") and name not in _OF_SURVIVAL
    return defined.role != "identity" and defined.kind != "identifier" and name != "regimen"


def _levels(name: str, defined: Variable, patients: list[Patient]) -> list[str]:
    """The values that get a row. None do for a measurement."""
    counts = Counter(patient[name] for patient in patients if name in patient)
    if defined.value_type(counts) is float:  # a grade is a number, but has few values
        return [] if defined.unit or len(counts) > _MOST_LEVELS else sorted(counts, key=float)
    listed = [value for value in defined.choices if value in counts]
    if len(listed) == len(counts):
        return listed
    commonest = [value for value, _ in counts.most_common(_MOST_LEVELS)]
    return list(dict.fromkeys(commonest + ["other"] * (len(commonest) < len(counts))))


def _group(cohort: CohortRow, patients: list[Patient], columns: set[str]) -> _Group:
    cells = partial(cells_of, patients)
    survival = {
        survival_title(endpoint, cohort, cells("rfs_kind")): observed
        for endpoint, days, events in timed_endpoints(sorted(columns))
        if (observed := usable_observations(cells(days), cells(events)))
    }
    return _Group(cohort.name, patients, survival)


def _cells(group: _Group, shown: dict[str, Variable], levels: dict[str, list[str]]) -> Cells:
    cells = {("Patients", ""): f"{len(group.patients):,}"}
    for name, defined in shown.items():
        label = defined.label[:1].upper() + defined.label[1:]
        values = [patient[name] for patient in group.patients if name in patient]
        if values and levels[name]:
            counts = Counter(value if value in levels[name] else "other" for value in values)
            for level in levels[name]:
                cells[label, _worded(name, level)] = _share(counts[level], len(values))
        elif values:
            cells[label, defined.unit or ""] = _median([*map(float, values)])
        cells[label, _UNSTATED] = f"{len(group.patients) - len(values):,}"
    for title, observed in sorted(group.survival.items()):
        cells[title, "patients"] = f"{len(observed):,}"
        cells[title, "events"] = _share(sum(event for _, event in observed), len(observed))
        cells[title, "follow-up, years"] = (
            f"{(median_follow_up(observed) or 0) / DAYS_IN['years']:.1f}"
        )
    return cells


def _worded(name: str, level: str) -> str:
    if name == "response":
        return {"0": "no", "1": "yes"}[level]
    return drugs_in_words(level) if name == "drugs" else level


def _share(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.0%})"


def _median(numbers: list[float]) -> str:
    low, middle, high = quantiles(numbers, method="inclusive") if numbers[1:] else numbers * 3
    return f"{middle:.4g} ({low:.4g} to {high:.4g})"
