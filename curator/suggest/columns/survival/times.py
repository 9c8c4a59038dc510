"""Reading a time in days. An unstated unit is inferred from the range and from other times."""

import re
from typing import Literal, NamedTuple

from curator.model.columns import DAYS_IN, Unit
from curator.suggest.building import doubts_about
from curator.suggest.candidate import Candidate, Doubt
from curator.suggest.columns.survival.endpoints import UNNAMED, Time, is_landmark
from curator.suggest.view.study import StudyView

_SURELY_DAYS = 1500
_LONGEST_LIFE_DAYS = 70 * DAYS_IN["years"]
_FOLLOW_UP = re.compile(
    r"median (?:\w+ ){0,2}(?:follow[- ]?up|survival)\D{0,25}"
    r"(\d+(?:\.\d+)?) (days|weeks|months|years)",
    re.IGNORECASE,
)
# "treated" is a cohort whose response to a drug was measured, and "other" is not cancer.
Course = Literal["rapid", "treated", "advanced", "usual", "slow", "other"]

# Follow-up in clinical series runs from about three years to about twenty-five.
_FEWEST_MONTHS, _MOST_MONTHS, _FEWEST_DAYS, _MOST_WEEKS = 32, 320, 480, 1000
_MOST_YEARS = {"usual": 18, "slow": 25}  # any more could as well be the months of a short trial
# The longest usual medians: in months, and then in weeks.
_RAPID_SURVIVAL, _TREATED_PFS, _RAPID_WEEKS = 26, 12, 150
_RAPID_YEARS = 5  # no cohort with a rapid disease has a longer median survival
_LATE = re.compile(
    r"(?<!non-)(?<!non)(?<!and )(?:metastatic|unresectable|refractory|relapsed)(?! and)", re.I
)
_ADVANCED = re.compile(r"metastatic|advanced|recurrent|relapsed|immunotherapy|checkpoint", re.I)
_IN_WEEKS = re.compile(r"survival.{0,40} weeks")
# A clock that starts at anything else, such as a second line of therapy, leaves out earlier time.
_USUAL_START = re.compile(
    r"diag|dx|surg|operat|resect|ectomy|random|enrol|regist|entry|inclusion|baseline|biopsy"
    r"|sampl|(?:start|initiation|beginning|first dose)|^(?:treatment|therapy)$"
)
_LATER_START = re.compile(r"second|third|\b[23]\b|relapse|recurr|progress|metasta|salvage")


class Inferred(NamedTuple):
    unit: Unit
    rule: str
    why: str
    is_sure: bool = True


def read_time(view: StudyView, column: str, time: Time, times: list[Time]) -> Candidate:
    fact, values = time.fact, time.values
    if not (inferred := _unit(view, time, times)):
        return values.ask_unit(column, "time.unit")
    doubts = doubts_about(fact)
    if not inferred.is_sure:
        doubts.append(Doubt("The unit is not stated."))
    if time.endpoint in (UNNAMED, "dss"):
        ending = "a death from the disease" if time.endpoint else "an event that it does not name"
        doubts.append(Doubt(f"It is the time to {ending}."))
    if fact.start and (_LATER_START.search(fact.start) or not _USUAL_START.search(fact.start)):
        doubts.append(Doubt(f"Its clock starts at “{fact.start}”, unlike that of most studies."))
    reason = f"{fact.shown} is the time, in {inferred.unit} {inferred.why}."
    mapping, evidence = values.mapping(inferred.unit), fact.evidence(values.numbers)
    return Candidate(column, inferred.rule, mapping, reason, evidence, doubts)


def _unit(view: StudyView, time: Time, times: list[Time]) -> Inferred | None:
    values = time.values
    if values.unit:
        is_mixed = any(values.rests.values())
        is_possible = is_mixed or values.largest * DAYS_IN[values.unit] <= _LONGEST_LIFE_DAYS
        return Inferred(values.unit, "time.stated", "as it states") if is_possible else None
    if is_landmark(time.fact):
        return None  # "10-year survival" with no unit may be a percentage
    alike = [other for other in times if other.endpoint != UNNAMED and _share_a_unit(time, other)]
    for other in alike:
        if other.values.unit:
            return Inferred(other.values.unit, "time.like", f"like {other.fact.shown}")
    if unit := _stated_follow_up(view, time):
        return Inferred(unit, "time.median", "going by the median that the text gives", False)
    longest = max([time, *alike], key=lambda each: (each.values.largest, each.endpoint == "os"))
    units = _plausible_units(view, longest)
    if len(units) != 1 or units == ["weeks"]:  # weeks are too rare to be assumed
        return None
    is_sure = longest.values.largest >= _SURELY_DAYS
    why = f"going by its range (up to {values.largest:g})"
    return Inferred(units[0], "time.range", why, is_sure)


def _share_a_unit(time: Time, other: Time) -> bool:
    """Whether two times share a unit, as shown by patients who have the same number in both."""
    pairs = [(a, b) for a, b in zip(time.values.cells, other.values.cells, strict=True) if a and b]
    same = {a for a, b in pairs if a == b}
    return len(same) >= 3 and sum(a == b for a, b in pairs) >= 0.1 * len(pairs)


def _stated_follow_up(view: StudyView, time: Time) -> Unit | None:
    for text in view.study.prose.values():
        for number, written in _FOLLOW_UP.findall(text):
            days = float(number) * DAYS_IN[written.lower()]
            for unit, length in DAYS_IN.items():
                if 0.8 * days <= time.values.median * length <= 1.25 * days:
                    return unit
    return None


def _plausible_units(view: StudyView, time: Time) -> list[Unit]:
    """The units in which the times would be a usual follow-up for the study's disease."""
    largest, course = time.values.largest, _course(view)
    is_exact = any(not number.is_integer() for number in time.values.numbers.values())
    only_years = is_exact and time.endpoint != "pfs" and 4 <= largest <= _MOST_YEARS.get(course, 0)
    outlives_disease = (
        course == "rapid" and time.endpoint == "os" and time.values.median > _RAPID_YEARS
    )
    fits: dict[Unit, bool] = {
        "days": largest >= _FEWEST_DAYS or course == "other",  # sepsis is followed for 90 days
        "weeks": _FEWEST_MONTHS <= largest <= _MOST_WEEKS and _fits_weeks(view, time, course),
        "months": largest <= _MOST_MONTHS and not only_years,
        "years": largest < _FEWEST_MONTHS and not outlives_disease,
    }
    return [unit for unit in fits if fits[unit]]


def _fits_weeks(view: StudyView, time: Time, course: Course) -> bool:
    """Weeks are rare, so they count only where months or days would be odd."""
    median, is_pfs = time.values.median, time.endpoint == "pfs"
    if any(_IN_WEEKS.search(sentence.text) for sentence in view.sentences):
        return True
    if course == "rapid":
        return (0 if is_pfs else _RAPID_SURVIVAL) < median < _RAPID_WEEKS
    if is_pfs:
        return course == "treated" and _TREATED_PFS < median < _RAPID_WEEKS
    return time.values.largest > _MOST_MONTHS


def _course(view: StudyView) -> Course:
    cancers, about = view.vocabulary.cancers, view.study.about
    names = cancers.narrowest(cancers.find(about.title) or view.cancer_names)
    courses = {cancers.entries[name].course for name in names}
    if "rapid" in courses or _LATE.search(about.title):
        return "rapid"
    if names and courses != {"slow"} and view.tagged("response"):
        return "treated"
    if any(_ADVANCED.search(s.text) for s in view.sentences if s.is_direct):
        return "advanced"
    return "slow" if courses == {"slow"} else "usual" if names or not about.summary else "other"
