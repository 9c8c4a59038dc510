"""Pairing each status with its time, and ranking the pairs of an endpoint."""

from itertools import product
from typing import NamedTuple

from curator.suggest.building import ENOUGH
from curator.suggest.columns.survival.endpoints import (
    DEATHS,
    FOLLOW_UP,
    RELAPSES,
    UNNAMED,
    Status,
    Time,
    find_statuses,
    find_times,
    is_landmark,
)
from curator.suggest.columns.survival.statuses import Scores, is_plain, lean
from curator.suggest.decide import disagree
from curator.suggest.view.facts import Fact
from curator.suggest.view.study import StudyView
from curator.vocabulary.lexicon import words


class Pair(NamedTuple):
    """One reading of an endpoint. It has a status, a time or both."""

    endpoint: str
    status: Status | None
    time: Time | None

    @property
    def facts(self) -> list[Fact]:
        return [part.fact for part in (self.status, self.time) if part]

    @property
    def is_mixed(self) -> bool:
        return len({fact.is_from_table for fact in self.facts}) > 1

    def contradicts(self, other: "Pair") -> bool:
        """Whether the two are a table's and the archive's word on one endpoint, and differ."""
        if not (self.status and other.status and is_plain(self.status) and is_plain(other.status)):
            return False
        is_rival = self.status.fact.is_from_table != other.status.fact.is_from_table
        return (
            is_rival
            and self.endpoint == other.endpoint
            and disagree(self.status.cells, other.status.cells)
        )

    def continues(self, other: "Pair") -> bool:
        """The same endpoint under another name, in another batch of samples."""
        is_alike = (self.endpoint, len(self.facts)) == (other.endpoint, len(other.facts))
        return is_alike and not self.facts[-1].overlaps(other.facts[-1])


class Outcomes:
    """All the times and statuses of a study."""

    def __init__(self, view: StudyView) -> None:
        self.view = view
        self.times = find_times(view)
        found = find_statuses(view, self.times)
        named = [self._named(status, {each.endpoint for each in found}) for status in found]
        self.statuses = [status for status in named if status.endpoint in (*DEATHS, *RELAPSES)]
        self.unnamed = [status for status in named if status not in self.statuses]

    def ranked(self, family: tuple[str, ...]) -> list[Pair]:
        statuses = [status for status in self.statuses if status.endpoint in family]
        pairs = [Pair(status.endpoint, status, self.time_of(status)) for status in statuses]
        # One status may have its times in several fields, each for a batch of samples.
        pairs += [
            pair._replace(time=time)
            for pair, time in product(pairs, self.times)
            if pair.time and time.is_other_batch_of(pair.time)
            if pair.status and pair.status.fact.overlaps(time.fact)
        ]
        used = [pair.time for pair in pairs]
        alone = [time for time in self.times if time.endpoint in family and time not in used]
        pairs += [Pair(time.endpoint, None, time) for time in alone]
        return sorted(pairs, key=lambda pair: [*self._weaknesses(pair).values()])

    def why_worse(self, pair: Pair, best: Pair) -> str:
        theirs = self._weaknesses(best)
        worse = (why for why, weak in self._weaknesses(pair).items() if weak > theirs[why])
        return next(worse, "it stands earlier in the record")

    def _weaknesses(self, pair: Pair) -> dict[str, int]:
        """What counts against a pair, the weightiest first."""
        family, first = DEATHS if pair.endpoint in DEATHS else RELAPSES, pair.facts[0]
        parts: list[Status | Time] = [*self.statuses, *self.times]
        fullest = max(part.fact.filled for part in parts if part.endpoint in family)
        return {
            "this one lacks a time or a status": len(pair.facts) < 2,
            "this one counts only the events within its period": is_landmark(first),
            "this one mixes two records": pair.is_mixed,
            "this one is filled for far fewer samples": first.filled < ENOUGH * fullest,
            "this one's name is little understood": first.doubt > 1,
            "its kind of endpoint is preferred": family.index(pair.endpoint),
            "this one has no status": pair.status is None,
            "its name is better understood": first.doubt,
            "its values are in words": not (pair.status and pair.status.is_worded),
        }

    def time_of(self, status: Status) -> Time | None:
        if own := next((time for time in self.times if time.fact is status.fact), None):
            return own
        served = {other.endpoint for other in self.statuses}
        if status.endpoint in DEATHS:
            order = [*DEATHS, FOLLOW_UP, UNNAMED]
        else:
            order = [endpoint for endpoint in RELAPSES if endpoint not in served]
            order += [] if served & {*DEATHS} else [UNNAMED, FOLLOW_UP]
        times = [time for time in self.times if time.fact.overlaps(status.fact)]
        own_record = status.fact.is_from_table
        for record, endpoint in product((own_record, not own_record), (status.endpoint, *order)):
            near = [t for t in times if (t.fact.is_from_table, t.endpoint) == (record, endpoint)]
            if endpoint == FOLLOW_UP and status.endpoint in RELAPSES:
                # Follow-up goes on after a relapse, unless it is plainly shorter for some.
                near = [time for time in near if abs(lean(status.cells, [_sooner(time)])) == 2]
            if near:
                return min(near, key=lambda t: (-_likeness(t.fact, status.fact), t.fact.doubt))
        return None

    def status_of(self, fact: Fact, family: tuple[str, ...]) -> Status | None:
        statuses = (status for status in self.statuses if status.endpoint in family)
        return max(statuses, key=lambda status: _likeness(fact, status.fact), default=None)

    def follow_up(self, time: Time) -> Time | None:
        """A time that has values where `time` has none."""
        for endpoint in (FOLLOW_UP, *DEATHS):
            for other in self.times:
                cells = zip(time.values.cells, other.values.cells, strict=True)
                if other.endpoint == endpoint and any(theirs and not own for own, theirs in cells):
                    return other
        return None

    def signs(self, status: Status, time: Time | None) -> tuple[list[Scores], list[Scores]]:
        """Events come sooner than censoring; relapses come before, and go with, deaths."""
        outcomes: list[Scores] = [
            [float(bit) if bit else None for bit in other.cells]
            for other in self.statuses
            if other.fact is not status.fact and is_plain(other)
        ]
        life = next((each.values for each in self.times if each.endpoint in DEATHS), None)
        if time and life and status.endpoint in RELAPSES and life.unit == time.values.unit:
            spans = zip(time.values.cells, life.cells, strict=True)
            outcomes.append([float(a < b) if a and b else None for a, b in spans])
        return [_sooner(time)] if time else [], outcomes

    def _named(self, status: Status, served: set[str]) -> Status:
        """A bare "status" or "event" belongs to the timed endpoint that has no other."""
        if status.endpoint not in (UNNAMED, FOLLOW_UP):
            return status
        waiting = [t for t in self.times if t.endpoint not in (UNNAMED, FOLLOW_UP, *served)]
        place = self.view.facts.index
        if len({time.endpoint for time in waiting}) > 1:
            waiting = [t for t in waiting if abs(place(t.fact) - place(status.fact)) == 1]
        endpoints = {time.endpoint for time in waiting}
        if not endpoints and self.times and served <= {UNNAMED, FOLLOW_UP}:
            endpoints = self._endpoints_in_prose()
        return status._replace(endpoint=endpoints.pop()) if len(endpoints) == 1 else status

    def _endpoints_in_prose(self) -> set[str]:
        lexicon = self.view.vocabulary["names"]
        meanings = {m for s in self.view.sentences for m in lexicon.meanings(s.text)}
        named = meanings & {*DEATHS, *RELAPSES}
        return named if "relapse" not in meanings or named & {*RELAPSES} else set()


def _sooner(time: Time) -> Scores:
    return [None if number is None else -number for number in time.values.cells]


def _likeness(one: Fact, other: Fact) -> int:
    return len({*words(one.name)} & {*words(other.name)})
