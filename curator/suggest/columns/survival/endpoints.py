"""Finding the times and statuses of a study, and the endpoint that each belongs to."""

import re
from typing import NamedTuple

from curator.suggest.building import ENOUGH
from curator.suggest.view.facts import Fact
from curator.suggest.view.quantities import Quantities
from curator.suggest.view.study import StudyView
from curator.suggest.view.values import (
    answers,
    completed,
    flags,
    is_unsure,
    opposite,
)
from curator.vocabulary.lexicon import words
from curator.vocabulary.negation import stated

DEATHS = ("os", "dss")
RELAPSES = ("rfs", "dfs", "pfs", "efs", "dmfs")  # in order of preference
_ENDED_BY_DEATH = ("dfs", "pfs", "efs")
FOLLOW_UP, UNNAMED = "followup", ""
_UNLIKE = (
    *("age", "date", "predicted", "measure", "local", "prior", "later", "visit", "stage"),
    *("competing", "unlike", "grade", "ihc"),
)
BARE = {"event", "status", "outcome", "censor", "followup", "patient", "clinical", "id"}
_OTHER_EVENTS = (*DEATHS, "death", "alive", "survival", "status", "event", "censor", "relapse")
_VITAL = re.compile(r"(?:dead|died|deceased|alive)\b(?!\W*(?:\?|or\b))", re.IGNORECASE)
_VITAL_AT = re.compile(rf"{_VITAL.pattern}\D* (?:at|after) \d", re.IGNORECASE)
_ONLY_LOCAL = re.compile(r"loc(?:al|o.?regional)(?: recurrence| relapse| only)*", re.IGNORECASE)
_DOTTED = re.compile(r"(?:[a-z][-. ]){2,3}[a-z]\.?", re.IGNORECASE)  # "D.O.D."
_ENDS_ELSEWHERE = re.compile(
    r"\b(?:to|until) (?!.*\b(?:event|end|last|censor|outcome|fail|status|pd|new))|menopaus"
)
_BY_LENGTH = re.compile(r"\b(?:long|short)(?:[-_ ]term)?[-_ ]surviv", re.IGNORECASE)
_SECOND = re.compile(r"pfs-?2(?![\dy])", re.IGNORECASE)
_MOST_STATES = 12


class Time(NamedTuple):
    endpoint: str
    values: Quantities

    @property
    def fact(self) -> Fact:
        return self.values.fact

    def is_other_batch_of(self, other: "Time") -> bool:
        """Whether it gives the same time as `other`, for samples that lack that one."""
        is_alike = self.fact.tags[:1] == other.fact.tags[:1] and self.endpoint == other.endpoint
        return is_alike and not self.fact.overlaps(other.fact)


class Status(NamedTuple):
    endpoint: str
    fact: Fact
    table: dict[str, str]  # each value as 1 or 0
    is_worded: bool  # the values say which is the event; otherwise `table` may be upside down

    @property
    def cells(self) -> list[str]:
        return [self.table.get(cell, "") for cell in self.fact.cells]


def endpoint_of(fact: Fact) -> str:
    """The endpoint that a field's name speaks of."""
    # "Recurrence or death of disease" is a relapse endpoint.
    kinds = RELAPSES if fact.has("relapse", "progression") else (*DEATHS, *RELAPSES)
    if named := next((tag for tag in fact.tags if tag in kinds), None):
        return "dmfs" if named in RELAPSES and fact.has("distant") else named
    is_distant = fact.has("metastasis") or (fact.has("distant") and fact.has("relapse"))
    if is_distant and not (fact.has("relapse") and fact.has("or")):
        return "dmfs"
    if fact.has("relapse", "progression"):
        return "rfs" if fact.has("relapse") else "pfs"
    if fact.has("free") and fact.has("survival"):
        return UNNAMED  # free of something else, such as treatment
    if fact.has("death", "alive", "survival"):
        return "os"
    return FOLLOW_UP if fact.has("followup") else UNNAMED


def is_landmark(fact: Fact) -> bool:
    """Whether a field is a status at a fixed time, such as "5-year survival"."""
    return fact.has("months", "years") and any(word.isdigit() for word in fact.unknown)


def looks_like_outcome(fact: Fact, family: tuple[str, ...]) -> bool:
    """Whether a field is named like an endpoint of this family, whatever its values are."""
    is_other = fact.has(*_UNLIKE, "therapy", "response", "tissue", "sample", "group", "id")
    is_named = endpoint_of(fact) in family or (family == RELAPSES and fact.has("free"))
    is_state = fact.has("metastasis") and not fact.has("free", "event", "followup")
    return is_named and len(fact.counts) > 1 and fact.doubt <= 2 and not (is_other or is_state)


def details_an_event(view: StudyView, fact: Fact, family: tuple[str, ...]) -> bool:
    """As "cause of death" or "site of relapse", where some patients with a cancer have none."""
    is_other = fact.has("predicted", "prior", "later", "unlike", "response", "therapy", "sample")
    is_named = fact.has("death", "relapse") and endpoint_of(fact) in family and fact.doubt <= 1
    if is_other or not (is_named and view.has_cancer):
        return False
    return fact.filled < view.size or 0 < len(without_event(view, fact)) < len(fact.counts)


def without_event(view: StudyView, fact: Fact) -> list[str]:
    """The values, such as "alive" and "none", that deny the event in a field's name."""
    kind = "death" if endpoint_of(fact) in DEATHS else "relapse"
    table = answers(fact, view.vocabulary["answer"])
    table |= _worded(view, {value: value for value in fact.counts}, kind, True)
    return [value for value in table if table[value] == "0"]


def find_times(view: StudyView) -> list[Time]:
    found = []
    for fact in view.facts:
        endpoint = endpoint_of(fact)
        is_time = fact.has("time", "days", "weeks", "months", "years")
        is_bare = (
            is_time
            and (not fact.doubt or fact.has("origin"))
            and not fact.has("therapy", "sample", "diagnosis", "response", "survival")
            and (fact.has("free") or not fact.has("disease"))
            and not _ENDS_ELSEWHERE.search(" ".join(words(fact.name)))
        )
        is_bare |= fact.has("status") and any(map(_VITAL_AT.match, fact.counts))
        if not (endpoint or is_bare) or fact.has(*_UNLIKE, "id") or fact.doubt > 3:
            continue
        if _SECOND.search(fact.name) or _is_platinum_free_interval(view, fact):
            continue
        values = Quantities(fact, view.vocabulary["names"])
        is_code = values.largest <= 4 and all(n.is_integer() for n in values.numbers.values())
        is_calendar = all(1900 < number < 2100 for number in values.numbers.values())
        if (
            values.is_numeric
            and len(values.numbers) > 2
            and not (is_code or is_calendar or fact.legend)
        ):
            found.append(Time(endpoint, values))
    return found


def _is_platinum_free_interval(view: StudyView, fact: Fact) -> bool:
    """In ovarian cancer a PFI with no status starts at the last dose, not at diagnosis."""
    if "pfi" not in words(fact.name) or "ovarian cancer" not in view.cancer_names:
        return False
    return not any(each is not fact and endpoint_of(each) in RELAPSES for each in view.facts)


def find_statuses(view: StudyView, times: list[Time]) -> list[Status]:
    timed = [time.fact for time in times]
    others = [fact for fact in view.facts if fact not in timed and not fact.has(*_UNLIKE)]
    own, marked = (
        [status for status in found if status and _is_about_outcome(view, status, times)]
        for found in (
            [read_status(view, fact, endpoint_of(fact)) for fact in others],
            [marked_status(view, time) for time in times],
        )
    )
    return own + [m for m in marked if not any(_is_fuller(s, m, len(times)) for s in own)]


def _is_fuller(status: Status, marked: Status, times: int) -> bool:
    """Whether a status shows that only some of the censored are marked."""
    is_of_it = status.endpoint == marked.endpoint or (status.endpoint == UNNAMED and times == 1)
    return is_of_it and {("1", "0"), ("1", "1")} <= {*zip(marked.cells, status.cells, strict=True)}


def read_status(view: StudyView, fact: Fact, endpoint: str) -> Status | None:
    """`endpoint` is what the name, or the curator, says that it is about."""
    is_named = endpoint in (*DEATHS, *RELAPSES)
    # A field that is plainly a status may add a date or a cause to each value.
    is_status = fact.has("status") and not fact.unknown and endpoint not in RELAPSES
    if len(fact.counts) > _MOST_STATES and not is_status:
        return None
    for kind in ("relapse",) if endpoint in RELAPSES else ("death", "relapse")[: 2 - is_named]:
        texts = {value: fact.said(value) for value in fact.counts}
        table = completed(fact, _worded(view, texts, kind, is_named))
        if endpoint in _ENDED_BY_DEATH and table:
            deaths = _worded(view, texts, "death", False)
            table |= {v: "1" for v in deaths if deaths[v] == "1" and "cens" not in texts[v].lower()}
        if endpoint == "dmfs":
            table = {v: bit for v, bit in table.items() if not _ONLY_LOCAL.fullmatch(texts[v])}
        # If different wordings are all read alike, what sets them apart was not understood.
        is_constant = len(table) == len(fact.counts) and len({*map(words, texts.values())}) == 1
        is_split = len({*table.values()}) > 1 or (is_named and is_constant)
        if fact.share(table) >= ENOUGH and is_split:
            if not is_named:
                endpoint = _endpoint_in(view, [texts[value] for value in table], kind)
            return Status(endpoint, fact, table, True)
    if {fact.said(value).lower() for value in fact.counts} == {"case", "control"}:
        table = {value: str(int(fact.said(value).lower() == "case")) for value in fact.counts}
        return Status(endpoint, fact, table, True)
    table = flags(fact, view.vocabulary["answer"])
    if not table and len(fact.counts) == 2 and all(len(value) == 1 for value in fact.counts):
        table = dict(zip(sorted(fact.counts), "01", strict=True))
    return Status(endpoint, fact, table, False) if fact.share(table) >= ENOUGH else None


def marked_status(view: StudyView, time: Time) -> Status | None:
    """Time and status in one cell: `150 (A)`, `36+`, `DOD 23 months`."""
    rests = {value: time.values.rests[value] for value in time.values.numbers}
    marks = {rest: "censored" if re.search(r"[+>]", rest) else rest for rest in rests.values()}
    read = _worded(view, marks, "relapse" if time.endpoint in RELAPSES else "death", True)
    table = {value: read[rest] for value, rest in rests.items() if rest in read}
    unmarked = {rest for rest in marks if rest not in read}
    # One marked value, such as ">60", may be a cap, which says nothing of the shorter times.
    if len(table) > 1 and len(set(table.values())) == 1 and len(unmarked) == 1:
        table = dict.fromkeys(rests, opposite(next(iter(table.values())))) | table
    endpoint = time.endpoint if time.endpoint in (*DEATHS, *RELAPSES) else "os"
    return Status(endpoint, time.fact, table, True) if len(set(table.values())) == 2 else None


def _worded(view: StudyView, texts: dict[str, str], kind: str, is_named: bool) -> dict[str, str]:
    vocabulary = view.vocabulary
    table = {}
    for value, text in texts.items():
        undotted = "".join(words(text)) if _DOTTED.fullmatch(text) else text
        found = next(stated(vocabulary[kind].respelt(undotted), vocabulary[kind]), None)
        is_plain = kind == "death" and _VITAL.match(text)  # "dead, cause unknown"
        if _BY_LENGTH.search(text):
            continue  # a short-term survivor has died, and a long-term one may have
        if found and (is_plain or not is_unsure(text)):
            table[value] = opposite(found[0]) if found[1] else found[0]
        elif (is_named or kind == "death") and (
            bit := vocabulary[f"{kind}_code"].exact(words(text))
        ):
            table[value] = bit
    if "1" in table.values():  # "local relapse" beside "none", or beside "yes" and "no"
        said = {v: vocabulary["answer"].exact(words(texts[v])) for v in texts if v not in table}
        table |= {value: str(int(answer == "yes")) for value, answer in said.items() if answer}
    return table


def _endpoint_in(view: StudyView, texts: list[str], kind: str) -> str:
    """The endpoint that these values name. "Censored" and "event" name none."""
    tags = {
        tag for text in texts for m in view.vocabulary["names"].meanings(text) for tag in m.split()
    }
    if kind == "death":
        is_plain = tags & {"censor", "event"} and not tags & {"death", "alive"}
        return UNNAMED if is_plain else "os"
    if "relapse" not in tags and tags & {"metastasis", "progression"}:
        return "pfs" if "progression" in tags else "dmfs"
    return "dmfs" if "distant" in tags and "local" not in tags else "rfs"


def _is_about_outcome(view: StudyView, status: Status, times: list[Time]) -> bool:
    fact = status.fact
    says_so = fact.has("event", "status", "censor", "followup")
    if len(fact.counts) == 1 and not (times and (says_so or status.endpoint not in RELAPSES)):
        return False  # "disease-free" and "recurrent tumour: no" describe who was enrolled
    if fact.has("response", "therapy", "tissue", "sample") and not says_so:
        return False
    if fact.has("donor") and view.has_other_donors:
        return False  # an organ's donor is living or deceased
    is_span = fact.has("weeks", "months", "years") and not (fact.unknown or says_so)
    if (
        is_span
        and not fact.legend
        and any(value.isdigit() and value > "1" for value in fact.counts)
    ):
        return False  # a few short times, and no codes
    is_early = fact.has("days") and any(map(str.isdigit, fact.unknown)) and view.cancer_names
    if (is_landmark(fact) or is_early) and status.endpoint in DEATHS:
        return False
    if status.endpoint == "dmfs" and not fact.has("dmfs", "relapse", "event", "followup", "rfs"):
        # "Metastasis" alone is as often the state at diagnosis.
        rivals = [f for f in view.tagged(*_OTHER_EVENTS) if endpoint_of(f) or not f.unknown]
        own = ("dmfs",) if rivals else ("dmfs", UNNAMED)
        return not fact.has("diagnosis") and any(time.endpoint in own for time in times)
    if endpoint_of(fact) not in (UNNAMED, FOLLOW_UP):
        return fact.doubt <= 2
    if status.endpoint == "os":
        # A and D are also classes and batches.
        is_spelt = any(len(value) > 1 for value in status.table)
        return says_so or (is_spelt and fact.field.role != "source")
    if status.endpoint in RELAPSES:
        is_state = fact.has("disease") or not (view.cancer_names or fact.has("outcome"))
        if ("remission" in fact.value_words or view.microbe) and is_state and not times:
            return False  # the state in which the sample was taken
        is_plain = not fact.unknown and (says_so or fact.has("group", "disease"))
        return bool(fact.legend and says_so) or (is_plain and not fact.is_text)
    is_nested = "control" in fact.unknown and status.is_worded  # cases are those with the event
    return (is_nested or (says_so and not fact.unknown)) and {*fact.tags} <= BARE
