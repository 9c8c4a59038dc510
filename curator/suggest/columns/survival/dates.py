"""A survival time or an event that a study gives only as dates."""

import re
from datetime import datetime

from msgspec import structs

from curator.model.curation.suggestion import Option
from curator.model.mapping import Between, FromField
from curator.model.text import listed
from curator.suggest.candidate import Candidate, Doubt
from curator.suggest.columns.survival.endpoints import DEATHS, FOLLOW_UP, endpoint_of, without_event
from curator.suggest.columns.survival.statuses import by_status
from curator.suggest.view.facts import Fact
from curator.suggest.view.study import StudyView
from curator.suggest.view.values import is_unsure
from curator.vocabulary.lexicon import words

_FORMATS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d-%b-%Y", "%d-%b-%y"),
    *("%m/%d/%Y", "%d/%m/%Y", "%m-%d-%Y", "%d-%m-%Y", "%m/%d/%y", "%d/%m/%y"),
)
_DATE = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{1,4}")
_NO_YEAR = re.compile("1899|1900|9999")
_MOST_ODD = 0.1
_EVENTS = {"death", "relapse", "progression", "metastasis", "distant"}
_STARTS = ("diagnosis", "dx", "diag", "surgery", "surg", "operation", "randomization", "start")


def time_between_dates(
    view: StudyView, column: str, endpoint: str, event: Candidate | None
) -> Candidate | None:
    """Read the time from diagnosis or surgery to the event, or else to the last follow-up."""
    dates = [fact for fact in view.facts if _is_date(fact) and not fact.has("local", "predicted")]
    ends = {endpoint_of(fact): fact for fact in reversed(dates)}
    seen = {endpoint_of(fact): fact for fact in reversed(dates) if fact.has("followup")}
    last = seen.get(endpoint) or seen.get(FOLLOW_UP)
    ended = ends.get(endpoint) or (last if endpoint in DEATHS else None)
    starts = (f for word in _STARTS for f in dates if word in "".join(words(f.name)))
    start = next((fact for fact in starts if not endpoint_of(fact)), None)
    if not (start and last and ended):
        return None
    texts = sorted({text for fact in (start, last, ended) for text in fact.counts})
    written, *others = best_formats(texts) or [""]  # 03/04/2001 alone fits two formats
    odd = [text for text in texts if text[0].isdigit() and not _fits(text, written)]
    if not written or others or len(odd) > max(1, _MOST_ODD * len(texts)):
        return None
    spans = [Between(start.field.key, end.field.key, written) for end in (ended, last)]
    status = event.mapping if event else None
    if not (mapping := spans[0] if ended is last else by_status(status, *spans)):
        return None
    reason = f"The time from {start.shown} to {ended.shown}, or to {last.shown} with no event."
    evidence = [fact.evidence()[0] for fact in dict.fromkeys((start, ended, last))]
    doubts = [Doubt("The record does not say that the clock starts there.")]
    if odd:
        doubts.append(Doubt(f"These are not whole dates, and give no time: {listed(odd)}."))
    return Candidate(column, "time.dates", mapping, reason, evidence, doubts)


def event_from_date(view: StudyView, column: str, family: tuple[str, ...]) -> Candidate | None:
    """A date of death shows a death. Having none may mean being alive, or only a gap."""
    for fact in view.facts:
        is_plain = not fact.unknown and {*fact.tags} - {"date", "patient"} <= _EVENTS
        if not (is_plain and endpoint_of(fact) in family and _is_date(fact)):
            continue
        dated = {value: "1" for value in fact.counts if _is_real_date(value)}
        if dated and not all(cell in dated for cell in fact.cells):
            both = {v: "0" for v in fact.field.values if not is_unsure(v)} | dated
            option = Option("no date means no event", FromField(fact.field.key, values=both))
            table = dict.fromkeys(without_event(view, fact), "0") | dated
            doubt = Doubt(
                "Those with no date may have had no event, and are left empty.", grave=True
            )
            doubts = [] if all(cell in table for cell in fact.cells) else [doubt]
            reason = f"{fact.shown} has a date for those who had the event."
            evidence = fact.evidence(dated)
            found = Candidate(column, "status.date", fact.mapping(table), reason, evidence, doubts)
            return structs.replace(found, options=[option] if doubts else [])
    return None


def _is_date(fact: Fact) -> bool:
    is_written = fact.tags and _DATE.fullmatch(next(iter(fact.counts)))
    return bool(fact.has("date") or is_written) and not fact.pattern


def _is_real_date(text: str) -> bool:
    """A placeholder such as 01/00/1900 or 99/99/9999 only has the shape of a date."""
    found = _DATE.match(text)
    return bool(found and not _NO_YEAR.search(found[0]) and best_formats([found[0]]))


def best_formats(texts: list[str]) -> list[str]:
    """The date formats that read the most of the texts."""
    dates = {text for text in texts if text[:1].isdigit()}
    read = {written: sum(_fits(date, written) for date in dates) for written in _FORMATS}
    return [written for written, count in read.items() if 0 < count == max(read.values())]


def _fits(date: str, written: str) -> bool:
    try:
        datetime.strptime(date, written)
    except ValueError:
        return False
    return True
