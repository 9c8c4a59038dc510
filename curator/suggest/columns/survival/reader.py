"""Reading overall survival and the main relapse-type endpoint, each as a status and a time."""

from collections import Counter
from collections.abc import Iterator

from msgspec import structs

from curator.model.columns import ENDPOINT_GROUPS, endpoint_name
from curator.model.curation.suggestion import Option
from curator.model.mapping import Constant, FirstFilled, FromField
from curator.model.text import listed
from curator.suggest.building import doubts_about, passed_over, question
from curator.suggest.candidate import Candidate, Doubt, Finding, Reader
from curator.suggest.columns.survival.dates import event_from_date, time_between_dates
from curator.suggest.columns.survival.endpoints import (
    BARE,
    DEATHS,
    RELAPSES,
    Time,
    details_an_event,
    endpoint_of,
    looks_like_outcome,
    marked_status,
    read_status,
)
from curator.suggest.columns.survival.pairing import Outcomes, Pair
from curator.suggest.columns.survival.statuses import by_status, settle
from curator.suggest.columns.survival.times import read_time
from curator.suggest.columns.treatment.recipients import OF_DONORS, has_patients_as_donors
from curator.suggest.view.facts import Fact
from curator.suggest.view.quantities import Quantities
from curator.suggest.view.study import StudyView
from curator.suggest.view.values import bits

_FAMILIES = {"os": DEATHS, "rfs": RELAPSES}
_EVENTS = {"os": "death", "rfs": "relapse or progression"}
_MOST_STATES = 6  # of a field that is offered as a status that was not understood
Reading = tuple[Candidate | None, Candidate | None]  # of the event, and of the days


def _candidates(view: StudyView, picked: Fact | None) -> Iterator[Finding | None]:
    if picked:
        columns = (column for group in ENDPOINT_GROUPS.values() for column in group[:2])
        yield from (read_picked(view, column, picked) for column in columns)
    elif view.is_clinical:
        outcomes = Outcomes(view)
        for prefix, family in _FAMILIES.items():
            pairs = outcomes.ranked(family)
            yield from _of_pairs(outcomes, prefix, pairs) if pairs else _unread(outcomes, prefix)
    elif view.tagged(*DEATHS, *RELAPSES, "survival") and has_patients_as_donors(view):
        outcomes = Outcomes(view)
        for prefix, family in _FAMILIES.items():
            if (pairs := outcomes.ranked(family)) and pairs[0].status and pairs[0].time:
                for found in _of_pairs(outcomes, prefix, pairs):
                    yield found.doubted(OF_DONORS) if isinstance(found, Candidate) else found


READER = Reader(
    tuple(column for group in ENDPOINT_GROUPS.values() for column in group),
    _candidates,
    needs=("sample_type",),
)


def read_picked(view: StudyView, column: str, fact: Fact) -> Candidate | None:
    """A field that is known to be for a `_days` or `_event` column, whatever its name."""
    outcomes, prefix = Outcomes(view), endpoint_name(column)
    family = DEATHS if prefix in DEATHS else RELAPSES
    endpoint = endpoint_of(fact) if endpoint_of(fact) in family else family[0]
    time = Time(endpoint, Quantities(fact, view.vocabulary["names"]))
    if column == f"{prefix}_event":
        status = marked_status(view, time) or read_status(view, fact, endpoint)
        if not status:
            return None
        return settle(column, status, *outcomes.signs(status, outcomes.time_of(status)))
    if not time.values.numbers:
        return None
    status = outcomes.status_of(fact, family) if prefix in _FAMILIES else None
    return _read(outcomes, prefix, Pair(endpoint, status, time))[1]


def _of_pairs(outcomes: Outcomes, prefix: str, pairs: list[Pair]) -> Iterator[Finding | None]:
    """A status is of use only with its own time, so the pair is chosen here and not by column."""
    best, *others = pairs
    doubts = [Doubt("Its time and its status are from different records.")] * best.is_mixed
    if rival := next((pair for pair in others if pair.contradicts(best)), None):
        named = listed(fact.shown for fact in rival.facts)
        doubts = [Doubt(f"Another record differs ({named}); take both time and status from one.")]
    for pair in pairs:
        if pair is best or pair.continues(best):
            yield from (found.doubted(*doubts) for found in _read(outcomes, prefix, pair) if found)
        else:
            reason = f"{best.facts[0].shown} comes first: {outcomes.why_worse(pair, best)}."
            for part, ending in ((pair.status, "event"), (pair.time, "days")):
                yield part and passed_over(f"{prefix}_{ending}", "survival.pair", part.fact, reason)
    # A name such as "PFS" says more than "recurrence" does.
    parts = [part for part in (best.status, best.time) if part]
    named_by = next((part for part in parts if part.fact.has(*_FAMILIES[prefix])), None)
    kind, fact = (named_by.endpoint, named_by.fact) if named_by else (best.endpoint, best.facts[0])
    doubts = doubts_about(fact)
    if prefix == "rfs" and not named_by:
        doubts.append(Doubt("No field names the endpoint, so it is judged from the event."))
    reason = f"{fact.shown} gives the kind of endpoint."
    yield Candidate(
        f"{prefix}_kind", "survival.kind", Constant(kind), reason, fact.evidence(), doubts
    )
    if best.time and (start := best.time.fact.start):
        reason = f"{best.time.fact.shown} says what the time is counted from."
        evidence = best.time.fact.evidence()
        yield Candidate(f"{prefix}_start", "survival.start", Constant(start), reason, evidence)


def _unread(outcomes: Outcomes, prefix: str) -> Iterator[Candidate]:
    """A field that looks like an outcome is asked about, so that nobody is told there is none."""
    view, column = outcomes.view, f"{prefix}_event"
    is_bare = outcomes.times and outcomes.unnamed and not outcomes.statuses
    facts = [status.fact for status in outcomes.unnamed] if is_bare else []
    facts += (fact for fact in view.facts if looks_like_outcome(fact, _FAMILIES[prefix]))
    facts += (fact for fact in view.tagged("outcome", "event") if _may_tell(outcomes, fact, prefix))
    if not facts and (dated := event_from_date(view, column, _FAMILIES[prefix])):
        yield dated
        return
    facts += (fact for fact in view.facts if details_an_event(view, fact, _FAMILIES[prefix]))
    if facts and facts[0] not in [status.fact for status in outcomes.statuses]:
        found = read_picked(view, column, facts[0])
        options = [Option("yes", found.mapping)] if found and found.mapping else []
        asked = f"Does {facts[0].shown} tell of {_EVENTS[prefix]} during follow-up?"
        yield question(column, "survival.unread", asked, facts[0].evidence(), options)


def _may_tell(outcomes: Outcomes, fact: Fact, prefix: str) -> bool:
    """Whether a field such as "outcome" has an event among its values, or a time of its name."""
    view, is_read = outcomes.view, any(fact is each.fact for each in outcomes.statuses)
    if is_read or not 1 < len(fact.counts) <= _MOST_STATES or fact.has("response", "unlike"):
        return False
    if prefix == "os":
        return any("1" in view.vocabulary["death"].meanings(value) for value in fact.counts)
    times = view.tagged("time", "days", "months", "years")
    is_twin = fact.unknown and any(t is not fact and t.unknown == fact.unknown for t in times)
    is_worded = any("1" in view.vocabulary["relapse"].meanings(value) for value in fact.counts)
    return bool(is_twin or (is_worded and outcomes.times))


def _read(outcomes: Outcomes, prefix: str, pair: Pair) -> Reading:
    view, (endpoint, status, time) = outcomes.view, pair
    event = settle(f"{prefix}_event", status, *outcomes.signs(status, time)) if status else None
    if event and endpoint == "dss" and (others := _other_deaths(view)):
        asked = f"Should the deaths in {others[0].shown} be left out of overall survival?"
        options = [Option("yes", event.mapping)] if event.mapping else []
        evidence = event.evidence + others[0].evidence()
        event = question(event.column, "status.competing", asked, evidence, options)
    if not time:
        return event, time_between_dates(view, f"{prefix}_days", endpoint, event)
    days = read_time(view, f"{prefix}_days", time, outcomes.times)
    if not (status and event):
        return _without_status(outcomes, prefix, time, days)
    if time.endpoint in RELAPSES and time.endpoint != endpoint:
        days = days.doubted(Doubt(f"Its name and {status.fact.shown} are of different endpoints."))
    events = view.cells(event.mapping, event.column) if event.mapping else status.cells
    batches = [t.values.cells for t in outcomes.times if t.is_other_batch_of(time)]
    rows = zip(events, time.values.cells, *batches, strict=True)
    timed = Counter((bit, bool(own)) for bit, own, *others in rows if not any(others))
    untimed = {bit for bit in "01" if timed[bit, False] > 4 * timed[bit, True]}
    if event.mapping and untimed == {"1"}:
        asked = f"{time.fact.shown} has no times for events. Which field has them?"
        return event, question(days.column, "time.no_events", asked, days.evidence)
    return event, _with_follow_up(outcomes, time, days, event) if untimed else days


def _other_deaths(view: StudyView) -> list[Fact]:
    """The fields that may count deaths which were not from the disease."""
    overall = (f for f in view.facts if looks_like_outcome(f, ("os",)) and len(f.counts) == 2)
    return [*view.tagged("competing"), *overall]


def _with_follow_up(
    outcomes: Outcomes, time: Time, days: Candidate, event: Candidate | None
) -> Candidate:
    """`time` is filled only for those who had the event."""
    if not (follow_up := outcomes.follow_up(time)):
        asked = f"{time.fact.shown} has times for events alone. Which field has the others' times?"
        return question(days.column, "time.events_alone", asked, days.evidence)
    rest = read_time(outcomes.view, days.column, follow_up, outcomes.times)
    if not days.mapping or not rest.mapping:
        return question(
            days.column, "time.unit", (rest if days.mapping else days).reason, days.evidence
        )
    switch = by_status(event.mapping if event else None, days.mapping, rest.mapping)
    doubts = [] if switch else [Doubt("No status confirms which of the two fields applies.")]
    return structs.replace(
        days.doubted(*rest.doubts, *doubts),
        rule="time.two_fields",
        mapping=switch or FirstFilled([days.mapping, rest.mapping]),
        reason=f"{days.reason[:-1]}, with {follow_up.fact.shown} for those with no event.",
        evidence=days.evidence[:2] + rest.evidence[:2],
    )


def _without_status(outcomes: Outcomes, prefix: str, time: Time, days: Candidate) -> Reading:
    fact, column = time.fact, f"{prefix}_event"
    # A time to an event, beside a follow-up time, may be filled just where there was one.
    includes_follow_up = fact.has(*DEATHS, *RELAPSES, "survival", "followup", "censor")
    if not (includes_follow_up or fact.pattern) and outcomes.follow_up(time):
        table = {value: str(int(value in time.values.numbers)) for value in fact.field.values}
        option = Option("yes: a time means an event", FromField(fact.field.key, values=table))
        asked = f"Were all the patients without a value in {fact.shown} free of the event?"
        event = question(column, "status.from_time", asked, days.evidence, [option])
        return event, _with_follow_up(outcomes, time, days, None)
    family = _FAMILIES.get(prefix, ())  # a protocol may have endpoints of its own
    if dated := event_from_date(outcomes.view, column, family):
        return dated, days
    # A status is usually the field of a few values that stands nearest to its time.
    facts, taken = outcomes.view.facts, [status.fact for status in outcomes.statuses]
    few = [f for f in facts if 1 < len(f.counts) <= _MOST_STATES and f not in taken and f.name]
    few = [f for f in few if _may_be_a_status(f, family)]
    nearest = min(few, key=lambda f: abs(facts.index(f) - facts.index(fact)), default=None)
    hint = f" It may be {nearest.shown}." if nearest else " None seems to; the paper may tell."
    asked = f"{fact.shown} is a time. Which field tells who had the event?{hint}"
    event = question(column, "status.missing", asked, (nearest or fact).evidence())
    return event, days.doubted(Doubt("No status was found to go with it."))


def _may_be_a_status(fact: Fact, family: tuple[str, ...]) -> bool:
    """By its name, unless its values are responses; or by being 0 and 1 under an unknown name."""
    if fact.has("unlike", "time", "days", "weeks", "months", "years"):
        return False
    if endpoint_of(fact) in family or fact.has("event", "censor"):
        return True
    is_response = {"pr", "sd"} <= fact.value_words or "responder" in fact.value_words
    is_bare = not fact.unknown and {*fact.tags} <= BARE - {"id", "patient"}
    return (is_bare and not is_response) or (not fact.tags and bool(bits(fact)))
