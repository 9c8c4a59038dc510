"""Settling which value of a status is the event, or asking."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from curator.model.curation.suggestion import Option
from curator.model.mapping import FromField, Mapping, Switch
from curator.model.text import listed
from curator.suggest.building import question, tabled
from curator.suggest.candidate import Candidate, Doubt
from curator.suggest.columns.survival.endpoints import DEATHS, RELAPSES, Status, is_landmark
from curator.suggest.view.values import code, flipped, is_unsure

_EVENTS = ("death", "relapse", "progression", "metastasis", "event")
_MOST_UNREAD, _MOST_PLAIN_VALUES = 0.15, 12
_ENOUGH_SUPPORT, _FIRM_SUPPORT = 2, 3  # from the name (up to 3) and from other data (up to 2)
# A lean is weak or strong by both its size (the area under the ROC curve) and its z-score.
_WEAK, _STRONG = (0.6, 1.65), (0.7, 3.0)
_FEWEST = 3

Scores = Sequence[float | None]  # for each sample; higher where an event is more to be expected


def settle(
    column: str, status: Status, times: Sequence[Scores], outcomes: Sequence[Scores]
) -> Candidate:
    """Scores from `times` and from other `outcomes` are higher where there was an event."""
    fact, table = status.fact, status.table
    unread = [v for v in fact.counts if v not in table and "healthy" not in v.lower()]
    is_patchy = fact.share([value for value in unread if not is_unsure(value)]) > _MOST_UNREAD
    if (unread and len({*table.values()}) == 1) or (is_patchy and status.is_worded):
        # Those left out may be just the patients on one side.
        asked = f"Which values of {fact.shown} mean that the patient had the event?"
        options = [Option(f"leave out {listed(unread)}", fact.mapping(table))]
        return question(
            column, "status.patchy", asked, fact.evidence(), options if status.is_worded else []
        )
    doubts = [Doubt("It counts only deaths from the disease.")] * (status.endpoint == "dss")
    doubts += [Doubt("It counts only the events within its period.")] * is_landmark(fact)
    if status.endpoint in RELAPSES and fact.has("group", "disease"):
        doubts.append(Doubt("It may describe the sample, and not what happened later."))
    if status.is_worded:
        is_explained = fact.legend.keys() >= table.keys()
        if not is_explained and (fact.legend or len(table) > _MOST_PLAIN_VALUES):
            doubts.append(Doubt("Check the meaning given to each of its values."))
        why = "says in words who had the event"
        return tabled(column, "status.words", fact, table, why).doubted(*doubts)

    named, weight = _named_direction(status)
    if not all(map(str.isdigit, fact.unknown)):
        weight = min(weight, 1)  # the word may change everything, as in "father deceased"
    # Where the name does not even say that this is an event, times alone are too little.
    is_bare = {*fact.tags} <= {"status", "outcome", "patient", "clinical", "followup"}
    seen = lean(status.cells, outcomes if is_bare else [*times, *outcomes])
    support = named * weight + seen
    if abs(support) < _ENOUGH_SUPPORT:
        return _ask(column, status, lean(status.cells, times))
    way = 1 if support > 0 else -1
    table = table if way > 0 else flipped(table)
    event = " or ".join(sorted(value for value in table if table[value] == "1")) or "no value here"
    grounds = ["its name"] * (named == way) + ["the other outcome data"] * (seen * way > 0)
    why = f"has {event} for an event, going by {' and '.join(grounds)}"
    if abs(support) < _FIRM_SUPPORT:
        doubts.append(Doubt("Nothing states which code is the event."))
    return tabled(column, "status.code", fact, table, why).doubted(*doubts)


def by_status(status: Mapping | None, happened: Mapping, censored: Mapping) -> Switch | None:
    """One mapping for those who had the event, and another for the rest."""
    if not isinstance(status, FromField) or status.pattern:
        return None
    table = status.values or {"0": "0", "1": "1"}
    cases = {value: happened if bit == "1" else censored for value, bit in table.items()}
    return Switch(status.key, cases)


def is_plain(status: Status) -> bool:
    """Whether its table can be trusted as it stands, and so help to judge another."""
    return status.is_worded or _named_direction(status) == (1, 3)


def _named_direction(status: Status) -> tuple[int, int]:
    """Whether the name makes 1 or "yes" the event (1) or its absence (-1), and how firmly."""
    fact = status.fact
    is_digits = all(code(value) in ("0", "1") for value in status.table) and not fact.legend
    is_answer = not is_digits and not any(fact.said(value).isdigit() for value in status.table)
    is_answer &= all(len(fact.said(v)) > 1 or v.lower() in "yntf" for v in status.table)
    is_answer |= {text.lower() for text in fact.legend.values()} in ({"yes"}, {"no"})
    if not (is_digits or is_answer):
        return 0, 0
    if fact.has("censor"):
        return (-1, 2) if is_answer and not fact.has(*_EVENTS) else (0, 0)
    has_both_sides = fact.has("alive") and fact.has("death", "event")
    if fact.has_denial or has_both_sides or (is_digits and "0" in fact.unknown):
        return 0, 0
    if fact.has("alive", "free") and not fact.has("event", "survival"):
        return (-1, 3) if is_answer else (0, 0) if fact.has("status") else (-1, 2)
    if fact.has(*_EVENTS):
        return 1, 3
    if (
        is_answer
        and {*fact.tags} - {"days"} == {"survival"}
        and not "".join(fact.unknown).strip("0123456789")
    ):
        return -1, 2
    if is_answer or fact.unknown or fact.has("group"):
        return 0, 0
    # By convention "OS status" is 1 for a death; "survival" and "status" are less bound by it.
    return (1, 2) if fact.has(*DEATHS, *RELAPSES) else (1, 1)


def _ask(column: str, status: Status, sooner: int) -> Candidate:
    fact = status.fact
    event = "died" if column == "os_event" else "had the event"
    options = [
        Option(f"{' or '.join(v for v in table if table[v] == '1') or 'none'}: {event}", mapping)
        for table in (status.table, flipped(status.table))[:: -1 if sooner < 0 else 1]
        for mapping in [fact.mapping(table)]
    ]
    hint = " (the first option has the shorter times)" if sooner else ""
    asked = f"Which value of {fact.shown} means that the patient {event}{hint}?"
    return question(column, "status.code", asked, fact.evidence(), options)


def lean(bits: Sequence[str], signs: Iterable[Scores]) -> int:
    """How plainly the samples marked "1" had the events, from 2 down to -2 (the others did)."""
    leans = [_lean(bits, scores) for scores in signs]
    top, bottom = max([0, *leans]), min([0, *leans])
    return top + bottom


def _lean(bits: Sequence[str], scores: Scores) -> int:
    ones, zeros = (
        sorted(s for bit, s in zip(bits, scores, strict=True) if bit == wanted and s is not None)
        for wanted in "10"
    )
    if min(len(ones), len(zeros)) < _FEWEST:
        return 0
    wins = sum(bisect_left(zeros, score) + bisect_right(zeros, score) for score in ones) / 2
    excess = wins / (len(ones) * len(zeros)) - 0.5
    z = abs(excess) * math.sqrt(12 * len(ones) * len(zeros) / (len(ones) + len(zeros) + 1))
    strength = sum(abs(excess) + 0.5 >= area and z >= least for area, least in (_WEAK, _STRONG))
    return strength if excess > 0 else -strength
