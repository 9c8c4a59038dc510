"""Overall survival and the relapse-type endpoint: a status paired with its time."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import structs

from curator.model.columns import DAYS_IN, Unit
from curator.model.mapping import Constant, FirstFilled, FromField, Mapping, Switch
from curator.model.suggestion import Option, Suggestion
from curator.suggest.choosing import ENOUGH, choose, lowest, question
from curator.suggest.dates import time_between_dates
from curator.suggest.direction import Scores, lean
from curator.suggest.dossier import Dossier
from curator.suggest.endpoints import (
    DEATHS,
    FOLLOW_UP,
    RELAPSES,
    UNNAMED,
    Status,
    Time,
    endpoint_of,
    find_statuses,
    find_times,
    marked_status,
    read_status,
)
from curator.suggest.facts import Fact
from curator.suggest.lexicon import words
from curator.suggest.quantities import Quantities
from curator.suggest.statuses import is_plain, settle
from curator.suggest.units import unit_of_time

_FAMILIES = {"os": DEATHS, "rfs": RELAPSES}


class _Pair(NamedTuple):
    """One reading of an endpoint. It has a status, a time or both."""

    endpoint: str
    status: Status | None
    time: Time | None

    @property
    def facts(self) -> list[Fact]:
        return [part.fact for part in (self.status, self.time) if part]

    @property
    def filled(self) -> int:
        return self.facts[0].filled


class Survival:
    def __init__(self, dossier: Dossier) -> None:
        self.dossier = dossier
        self.times = find_times(dossier)
        found = find_statuses(dossier, self.times)
        self.statuses = [named for status in found if (named := self._named(status, found))]

    def suggestions(self) -> Iterator[Suggestion | None]:
        for prefix, family in _FAMILIES.items():
            if not (pairs := self._ranked(family)):
                continue
            best = pairs[0]
            # The same endpoint under another name, in another batch of samples.
            batches = [
                best,
                *(p for p in pairs[1:] if p.endpoint == best.endpoint and _apart(p, best)),
            ]
            events, times = zip(*(self._read(prefix, pair) for pair in batches), strict=True)
            yield choose(self.dossier, events)
            yield choose(self.dossier, times)
            if prefix == "rfs":
                fact = (
                    best.facts[-1]
                    if best.time and best.time.endpoint in RELAPSES
                    else best.facts[0]
                )
                is_named = fact.has(*RELAPSES) and not fact.doubt
                yield Suggestion(
                    "rfs_kind",
                    Constant(best.endpoint),
                    "high" if is_named and endpoint_of(fact) == best.endpoint else "medium",
                    f"The kind of endpoint that {fact.shown} names.",
                    fact.evidence(),
                )

    def propose(self, column: str, fact: Fact) -> Suggestion | None:
        """A field that the curator picked, whatever its name."""
        prefix, _, part = column.rpartition("_")
        family = _FAMILIES.get(prefix, RELAPSES)
        endpoint = endpoint_of(fact) if endpoint_of(fact) in family else family[0]
        time = Time(endpoint, Quantities(fact, self.dossier.vocabulary["names"]))
        if part == "days":
            status = self._likest(fact, [s for s in self.statuses if s.endpoint in family])
            pair = _Pair(endpoint, status if prefix in _FAMILIES else None, time)
            return self._read(prefix, pair)[1] if time.values.numbers else None
        status = marked_status(self.dossier, time) or read_status(self.dossier, fact, endpoint)
        return status and self._read(prefix, _Pair(endpoint, status, self._time_of(status)))[0]

    def _named(self, status: Status, found: list[Status]) -> Status | None:
        """A bare "status" or "event" belongs to the timed endpoint that has no other."""
        if status.endpoint not in (UNNAMED, FOLLOW_UP):
            return status
        served = {other.endpoint for other in found}
        waiting = [t for t in self.times if t.endpoint not in (UNNAMED, FOLLOW_UP, *served)]
        order = self.dossier.facts.index
        if len({time.endpoint for time in waiting}) > 1:
            waiting = [t for t in waiting if abs(order(t.fact) - order(status.fact)) == 1]
        endpoints = {time.endpoint for time in waiting}
        if not endpoints and not served & {*DEATHS, *RELAPSES} and self.times:
            endpoints = self._endpoints_in_prose()
        return status._replace(endpoint=endpoints.pop()) if len(endpoints) == 1 else None

    def _endpoints_in_prose(self) -> set[str]:
        lexicon = self.dossier.vocabulary["names"]
        meanings = {m for s in self.dossier.sentences for m in lexicon.meanings(s.text)}
        named = meanings & {*DEATHS, *RELAPSES}
        return named if "relapse" not in meanings or named & {*RELAPSES} else set()

    def _ranked(self, family: tuple[str, ...]) -> list[_Pair]:
        statuses = [status for status in self.statuses if status.endpoint in family]
        pairs = [_Pair(status.endpoint, status, self._time_of(status)) for status in statuses]
        used = [pair.time for pair in pairs]
        own = [time for time in self.times if time.endpoint in family and time not in used]
        pairs += [_Pair(time.endpoint, None, time) for time in own]
        fullest = max((pair.filled for pair in pairs), default=0)
        return sorted(
            pairs,
            key=lambda pair: (
                len(pair.facts) < 2,
                pair.filled < ENOUGH * fullest,
                pair.facts[0].doubt > 1,
                family.index(pair.endpoint),
                pair.status is None,
                pair.facts[0].doubt,
                not (pair.status and pair.status.is_worded),
            ),
        )

    def _time_of(self, status: Status) -> Time | None:
        if own := next((time for time in self.times if time.fact is status.fact), None):
            return own
        family = DEATHS if status.endpoint in DEATHS else RELAPSES
        served = {other.endpoint for other in self.statuses}
        spare = [endpoint for endpoint in family if endpoint not in served or family == DEATHS]
        both = served & {*DEATHS} and served & {*RELAPSES}
        general = [FOLLOW_UP, UNNAMED] if family == DEATHS else [] if both else [UNNAMED, FOLLOW_UP]
        for endpoint in (status.endpoint, *spare, *general):
            near = [
                t for t in self.times if t.endpoint == endpoint and t.fact.overlaps(status.fact)
            ]
            if endpoint == FOLLOW_UP and family == RELAPSES:
                # Follow-up goes on after a relapse, unless it is plainly shorter for those with one.
                near = [time for time in near if abs(lean(status.cells, [_sooner(time)])) == 2]
            if near:
                return min(near, key=lambda t: (-_likeness(t.fact, status.fact), t.fact.doubt))
        return None

    def _likest(self, fact: Fact, statuses: list[Status]) -> Status | None:
        return max(statuses, key=lambda status: _likeness(fact, status.fact), default=None)

    def _read(self, prefix: str, pair: _Pair) -> tuple[Suggestion | None, Suggestion | None]:
        status, time = pair.status, pair.time
        event = status and settle(f"{prefix}_event", status, *self._signs(status, time))
        column = f"{prefix}_days"
        if not time:
            return event, time_between_dates(self.dossier, column, pair.endpoint, event)
        days = self._days(column, time)
        if not status:
            return self._without_status(prefix, time, days)
        assert event
        bits = self.dossier.cells(event.mapping, event.column) if event.mapping else status.cells
        timed = [(bit, t is not None) for bit, t in zip(bits, time.values.cells, strict=True)]
        for lacking in "0" if event.mapping else "01":
            if timed.count((lacking, False)) > 4 * timed.count((lacking, True)):
                return event, self._with_follow_up(time, days, event)
        if time.endpoint == FOLLOW_UP and timed.count(("1", False)) > 4 * timed.count(("1", True)):
            return event, None
        return event, days

    def _signs(self, status: Status, time: Time | None) -> tuple[list[Scores], list[Scores]]:
        """Events come sooner than censoring; relapses come before, and go with, deaths."""
        outcomes: list[Scores] = [
            [float(bit) if bit else None for bit in other.cells]
            for other in self.statuses
            if other.fact is not status.fact and is_plain(other)
        ]
        life = next((t.values for t in self.times if t.endpoint in DEATHS), None)
        if time and life and status.endpoint in RELAPSES and life.unit == time.values.unit:
            spans = zip(time.values.cells, life.cells, strict=True)
            outcomes.append([float(a < b) if a and b else None for a, b in spans])
        return [_sooner(time)] if time else [], outcomes

    def _days(self, column: str, time: Time) -> Suggestion:
        fact, values = time.fact, time.values
        if not (inferred := unit_of_time(self.dossier, time, self.times)):
            asked = f"In what unit is {fact.shown}, which goes up to {values.largest:g}?"
            units: list[Unit] = ["months", "years", "weeks", "days"]
            options = [Option(unit, values.mapping(unit)) for unit in units if unit in DAYS_IN]
            return question(column, asked, fact.evidence(), options)
        is_sure = not fact.doubt and time.endpoint not in (UNNAMED, "dss")
        return Suggestion(
            column,
            values.mapping(inferred.unit),
            lowest(inferred.confidence, "high" if is_sure else "medium"),
            f"{fact.shown} is the time, in {inferred.unit} {inferred.why}.",
            fact.evidence(values.numbers),
        )

    def _follow_up(self, time: Time) -> Time | None:
        """Where the times of those with no event are."""
        lacking = [cell is None for cell in time.values.cells]
        for endpoint in (FOLLOW_UP, *DEATHS):
            for other in self.times:
                cells = zip(lacking, other.values.cells, strict=True)
                if other.endpoint == endpoint and any(gap and t is not None for gap, t in cells):
                    return other
        return None

    def _with_follow_up(self, time: Time, days: Suggestion, event: Suggestion | None) -> Suggestion:
        """`time` is filled only for those who had the event."""
        if not (follow_up := self._follow_up(time)):
            asked = f"{time.fact.shown} has times for events alone; where are those of the others?"
            return question(days.column, asked, days.evidence)
        rest = self._days(days.column, follow_up)
        if not days.mapping or not rest.mapping:
            return question(days.column, (rest if days.mapping else days).reason, days.evidence)
        mapping: Mapping = FirstFilled([days.mapping, rest.mapping])
        if event and isinstance(event.mapping, FromField) and not event.mapping.pattern:
            table = event.mapping.values or {"0": "0", "1": "1"}
            cases = {v: days.mapping if bit == "1" else rest.mapping for v, bit in table.items()}
            mapping = Switch(event.mapping.key, cases)
        return structs.replace(
            days,
            mapping=mapping,
            confidence=lowest(days.confidence, rest.confidence, "high" if event else "medium"),
            reason=f"{days.reason[:-1]}, with {follow_up.fact.shown} for those with no event.",
            evidence=days.evidence[:2] + rest.evidence[:2],
        )

    def _without_status(
        self, prefix: str, time: Time, days: Suggestion
    ) -> tuple[Suggestion | None, Suggestion]:
        """A time to an event, beside a follow-up time, may be filled just where there was one."""
        fact = time.fact
        if fact.has(*DEATHS, *RELAPSES, "survival") or not self._follow_up(time):
            return None, structs.replace(days, confidence=lowest(days.confidence, "medium"))
        table = {value: str(int(value in time.values.numbers)) for value in fact.field.values}
        option = Option("yes: a time means an event", FromField(fact.field.key, values=table))
        asked = f"Were all the patients without a value in {fact.shown} free of the event?"
        event = question(f"{prefix}_event", asked, days.evidence, [option])
        return event, self._with_follow_up(time, days, None)


def _sooner(time: Time) -> Scores:
    return [None if number is None else -number for number in time.values.cells]


def _likeness(one: Fact, other: Fact) -> int:
    return len({*words(one.name)} & {*words(other.name)})


def _apart(one: _Pair, other: _Pair) -> bool:
    return len(one.facts) == len(other.facts) and not one.facts[0].overlaps(other.facts[0])
