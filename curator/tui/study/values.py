"""A column's values in a few words, and as a chart. Counts are of patients."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import median
from typing import TypeVar

from rich.console import Group, RenderableType

from curator.model.cohort import Judged, drugs_in_words
from curator.model.columns import (
    ENDPOINT_GROUPS,
    endpoint_name,
    format_number,
    time_and_status,
    variable,
)
from curator.model.mapping import FromField, Mapping, apply, walk
from curator.model.numbers import parse_number
from curator.model.review import Review
from curator.model.stats.survival import observations
from curator.model.text import counted
from curator.project import Project
from curator.tui.widgets import charts
from curator.tui.widgets.style import QUIET, line, nothing, one_line

T = TypeVar("T")
_MEANINGS = {"response": ("did not respond", "responded"), "os_event": ("alive", "died")}
_OF_AN_EVENT = ("censored", "had the event")
_BRIEF = 32  # characters of drug names that still leave room for their counts


def meaning(column: str, value: str) -> str:
    """A value in words, so that nobody has to remember which way 0 and 1 go."""
    if column == "drugs" and value:
        return drugs_in_words(value)
    pair = _MEANINGS.get(column, _OF_AN_EVENT if variable(column).kind == "event" else None)
    return pair[int(value)] if pair and value in ("0", "1") else value or "not stated"


def _is_binary(column: str) -> bool:
    return meaning(column, "1") != "1"


def timed_pair(column: str) -> tuple[str, str] | None:
    """The time and status columns of the endpoint that a column belongs to."""
    stems = (stem for stem, group in ENDPOINT_GROUPS.items() if column in group)
    endpoint = next(stems, endpoint_name(column))
    return time_and_status(endpoint) if endpoint != column else None


def reads_text(mapping: Mapping) -> bool:
    """Whether it has a value table or a unit to change, as a constant or two dates do not."""
    return any(isinstance(part, FromField) for part in walk(mapping))


def size_of(review: Review, judged: Judged) -> str:
    """Samples are not called patients until it is known whose they are."""
    return counted(len(judged.members), "patient" if review.mapped_patients else "sample")


def events_of(judged: Judged) -> str:
    """A cohort's endpoint, with its number of responders or events."""
    if judged.events is None:
        return judged.endpoint
    noun = "responder" if judged.endpoint == "response" else "event"
    return f"{judged.endpoint}, {counted(judged.events, noun)}"


def who(judged: Judged) -> str:
    """The cohort's name without its study's. It is empty for a cohort of all the patients."""
    return judged.name.partition(" (")[2][:-1]


def labels(project: Project, names: Iterable[str]) -> list[str]:
    """Columns as they are called on the screen."""
    declared = project.protocol.columns
    return [declared[name].label if name in declared else name for name in names]


class Values:
    """Sums up one column of a study: its present cells, or those that a mapping would give."""

    def __init__(self, project: Project, review: Review, column: str) -> None:
        self.review, self.column = review, column
        self.variable = variable(column, project.protocol.columns)

    def under(self, mapping: Mapping) -> list[str]:
        """The column's cells under a mapping, with the curator's overrides kept."""
        study, found = self.review.study, self.review.columns.get(self.column)
        cells = apply(mapping, study, self.column)
        if not (found and found.overrides):
            return cells
        return [found.overrides.get(*pair) for pair in zip(study.samples, cells, strict=True)]

    def gist(self, cells: list[str]) -> str:
        cells = self._by_patient(cells, "")
        tally = Counter(cells)
        empty = tally.pop("", 0)
        if not tally:
            return "not stated"
        is_coded = all(map(str.isdigit, tally))
        is_binary = _is_binary(self.column)
        if self.column == "patient":
            parts = [counted(len(tally), "patient")]
        elif numbers := self._numbers(cells):
            parts = [f"median {self._amount(median(numbers))}, max {self._amount(numbers[-1])}"]
        elif self.variable.kind == "drugs" and len(tally) > 1 and len("".join(tally)) > _BRIEF:
            parts = [counted(len(tally), "regimen")]
        elif len(tally) > (6 if is_coded else 4):
            parts = [f"{len(tally):,} different values"]
        else:
            # Codes keep one order, so that two readings can be compared at a glance.
            shares = sorted(tally.items(), reverse=is_binary) if is_coded else tally.most_common()
            parts = [self._share(value, count) for value, count in shares]
        return ", ".join(parts + ([f"{empty:,} empty"] if empty else []))

    def preview(self, mapping: Mapping) -> RenderableType:
        return self.chart(self.under(mapping))

    def chart(self, cells: list[str]) -> RenderableType:
        column = self.column
        if not any(cells):
            return nothing("No sample has a value.")
        if (pair := timed_pair(column)) and column in pair:
            days, events = (cells if name == column else self.review.cells(name) for name in pair)
            both = self._by_patient(list(zip(days, events, strict=True)), ("", ""))
            if observed := observations(*zip(*both, strict=True)):
                return survival(observed)
        if column == "patient":
            return _patients(cells, self.review.study.samples)
        if numbers := self._numbers(own := self._by_patient(cells, "")):
            ends = self._amount(numbers[0]), self._amount(numbers[-1])
            return Group(line(self.gist(cells)), charts.histogram(numbers, ends))
        return tally_chart(column, own)

    def _by_patient(self, cells: Sequence[T], blank: T) -> list[T]:
        """One value for each patient, or as many as their samples disagree on."""
        if self.variable.level == "sample":
            return list(cells)
        stated: dict[str, dict[T, None]] = {}
        owners = self.review.cells("patient"), self.review.study.samples
        are_placed = bool(self.review.mapped_patients)  # a sample of nobody is then no patient
        for patient, sample, value in zip(*owners, cells, strict=True):
            if patient or not are_placed:
                stated.setdefault(patient or sample, {})[value] = None
        return [v for own in stated.values() for v in own if v != blank or len(own) == 1]

    def _share(self, value: str, count: int) -> str:
        said = meaning(self.column, value)
        return f"{count:,} {said}" if value.isdigit() and said != value else f"{said} ({count:,})"

    def _numbers(self, cells: list[str]) -> list[float]:
        """The sorted values of a measure; none for a column with a few levels, such as grade."""
        if not (self.variable.unit or (self.variable.is_numeric and len(set(cells)) > 8)):
            return []
        return sorted(number for text in cells if (number := parse_number(text)) is not None)

    def _amount(self, number: float) -> str:
        return charts.span(number) if self.variable.unit == "days" else format_number(number)


def tally_chart(column: str, cells: list[str]) -> RenderableType:
    """Yes always stands above no, so that a flip shows at once."""
    tally = Counter(cells)
    rows = sorted(tally.items(), reverse=True) if _is_binary(column) else tally.most_common()
    return charts.bars([(meaning(column, value), count) for value, count in rows])


def survival(observed: list[tuple[float, bool]]) -> RenderableType:
    events = sum(happened for _, happened in observed)
    heading = f"{counted(events, 'event')}, {len(observed) - events:,} censored"
    return Group(line((heading, "bold"), ("  Kaplan-Meier", QUIET)), charts.Survival(observed))


def _patients(cells: list[str], accessions: list[str]) -> RenderableType:
    samples = Counter(filter(None, cells))
    sizes = sorted(Counter(samples.values()).items())
    counts = [(f"with {counted(size, 'sample')}", patients) for size, patients in sizes]
    if unplaced := cells.count(""):
        counts.append(("samples of nobody", unplaced))
    names = [name for name in list(samples)[:12] if len(name) < 24 and name not in accessions]
    return Group(
        line((f"{counted(len(samples), 'patient')} in {counted(len(cells), 'sample')}", "bold")),
        charts.bars(counts),
        *([one_line(", ".join(names), QUIET)] if names else []),
    )
