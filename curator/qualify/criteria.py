"""A protocol's own criteria: on a column, on events, on follow-up, on the study's type."""

from collections.abc import Sequence
from typing import NamedTuple

from curator.model.cohort import Members, Result
from curator.model.columns import (
    CLASS_PREFIX,
    ENDPOINT_GROUPS,
    UNSPECIFIED,
    is_named_drug,
    time_and_status,
)
from curator.model.mapping import apply
from curator.model.numbers import parse_number
from curator.model.platforms import equivalents
from curator.model.protocol import Criterion
from curator.model.review import Review
from curator.model.stats.survival import median_follow_up, observations
from curator.model.text import counted
from curator.qualify import endpoints
from curator.qualify.rules import Rules

_BY_WEIGHT: tuple[Result, ...] = ("fail", "unknown", "pass")


class Ruling(NamedTuple):
    """A result with its evidence and, if it is no pass, with what a curator can do about it."""

    result: Result
    evidence: str
    advice: str = ""


def worst(rulings: Sequence[Ruling], *, keep_first: bool = False) -> Ruling:
    """Join rulings into the worst of them, with the evidence of those that are that bad."""
    result = min((ruling.result for ruling in rulings), key=_BY_WEIGHT.index)
    told = [r for i, r in enumerate(rulings) if r.result == result or (keep_first and not i)]
    advice = dict.fromkeys(r.advice for r in told if r.advice and r.result == result)
    evidence = "; ".join(r.evidence for r in told if r.evidence).replace(".; ", "; ")
    return Ruling(result, evidence, " ".join(advice))


def own_criterion(
    rule: Criterion, rules: Rules, review: Review, members: Members, outcome: tuple[str, ...]
) -> tuple[Ruling, list[str]]:
    """The ruling, and the columns that it read. `outcome` is empty if there is none."""
    rulings, reads = [], []
    if rule.study_types:
        rulings.append(_study_type(rule.study_types, review.study.about.types))
    if rule.column:
        rulings.append(_column(rule, _meeting(rule, rules, members)))
        reads.append(rule.column)
    if rule.min_events is not None:
        rulings.append(
            _events(rule.min_events, endpoints.events(members, outcome) if outcome else None)
        )
        reads += outcome
    if rule.min_follow_up_days is not None:
        timed = _timed_columns(review, members, outcome)
        rulings.append(_follow_up(rule.min_follow_up_days, _median(members, timed)))
        reads += timed
    return worst(rulings), reads


def gap(
    rule: Criterion, rules: Rules, review: Review, members: Members, outcome: tuple[str, ...]
) -> int:
    """How far the cohort is from the rule: the patients, events and days that it lacks."""
    patients = sum(not meets for meets in _meeting(rule, rules, members)) if rule.column else 0
    events = (endpoints.events(members, outcome) if outcome else None) or 0
    days = _median(members, _timed_columns(review, members, outcome)) or 0
    lacking = (rule.min_events or 0) - events, (rule.min_follow_up_days or 0) - round(days)
    return patients + sum(max(each, 0) for each in lacking)


def _study_type(wanted: list[str], types: list[str]) -> Ruling:
    if not types:
        return Ruling("unknown", "the study type is not stated")
    matches = {kind.lower() for kind in types} & {kind.lower() for kind in wanted}
    return Ruling("pass" if matches else "fail", ", ".join(types))


def _meeting(rule: Criterion, rules: Rules, members: Members) -> list[bool | None]:
    """Whether each member meets the rule on a column; None where that is not known."""
    values = members.cells(rule.column)
    meets = {
        value: _treatment_meets(rule, value, rules)
        if rule.column == "drugs"
        else _meets(rule, value, rules)
        for value in {*values} - {""}
    }
    return [meets.get(value) for value in values]


def _column(rule: Criterion, values: list[bool | None]) -> Ruling:
    if not values:
        return Ruling("unknown", "there is no patient to judge")
    meeting = values.count(True)
    unstated, needed = values.count(None), rule.min_share * len(values) - 1e-9
    evidence = f"{meeting} of {len(values)} meet the rule on {rule.column}"
    evidence += f"; it is not stated for {unstated}" if unstated else ""
    if meeting >= needed:
        return Ruling("pass", evidence)
    if meeting + unstated < needed:
        return Ruling("fail", evidence)
    return Ruling("unknown", evidence, f"Set {rule.column} from a field or from the paper.")


def _meets(rule: Criterion, value: str, rules: Rules) -> bool | None:
    """Whether a value meets a rule; None if it is held to a limit and is no number, as `>65`."""
    wanted = equivalents(rule.one_of) if rule.column == "platform" else rule.one_of
    names = {name.lower() for name in rules.lineage(rule.column, value)}
    if wanted and names.isdisjoint(map(str.lower, wanted)):
        return False
    if rule.at_least is None and rule.at_most is None:
        return True
    if (number := parse_number(value)) is None:
        return None
    high_enough = rule.at_least is None or number >= rule.at_least
    return high_enough and (rule.at_most is None or number <= rule.at_most)


def _treatment_meets(rule: Criterion, cell: str, rules: Rules) -> bool | None:
    """Whether a `drugs` value meets a rule; None if that hangs on a drug that is not named."""
    covers, given = rules.drug_names().covers, cell.split("+")

    def fits(*, hopefully: bool) -> bool:
        def is_it(drug: str, wanted: str) -> bool:
            may_be = hopefully and (drug == UNSPECIFIED or covers([wanted], drug))
            return may_be or covers([drug], wanted)

        def has(wanted: list[str]) -> bool:
            return all(any(is_it(drug, each) for drug in given) for each in wanted)

        def equals(wanted: list[str]) -> bool:
            # A class on its own asks for any drug of it, whatever else was given.
            is_class = len(wanted) == 1 and wanted[0].startswith(CLASS_PREFIX)
            no_other = all(any(is_it(drug, each) for each in wanted) for drug in given)
            return has(wanted) and (is_class or no_other)

        treatments = [each.lower().split("+") for each in rule.one_of]
        contained = [drug for each in rule.contains for drug in each.lower().split("+")]
        return has(contained) and (not treatments or any(map(equals, treatments)))

    return fits(hopefully=False) or (None if fits(hopefully=True) else False)


def is_wanted(cell: str, rules: Rules) -> bool:
    """Whether a treatment surely meets the GI50 rule and the criteria on everyone's drugs."""
    if rules.protocol.drugs:
        for drug in (each for each in cell.split("+") if not rules.exception_for(each)):
            if not is_named_drug(drug) or any(v.result != "pass" for v in rules.check_drug(drug)):
                return False
    return bool(cell) and all(_treatment_meets(each, cell, rules) for each in drug_criteria(rules))


def drugs_at_stake(review: Review, rules: Rules) -> set[str]:
    """The drugs whose GI50 verdicts may be asked for, by any reading of the study."""
    if not (rules.protocol.drugs and (column := review.columns.get("drugs"))):
        return set()
    rivals = column.suggestion.options if column.suggestion else []
    cells = set(column.cells).union(*(apply(r.mapping, review.study, "drugs") for r in rivals))
    return {drug for cell in cells for drug in cell.split("+") if is_named_drug(drug)}


def drug_criteria(rules: Rules) -> list[Criterion]:
    return [c for c in rules.protocol.criteria if c.column == "drugs" and c.min_share == 1]


def _events(least: int, events: int | None) -> Ruling:
    if events is None:
        return Ruling("unknown", "there are no events to count")
    return Ruling(
        "pass" if events >= least else "fail", f"{counted(events, 'event')}; {least} are needed"
    )


def _timed_columns(review: Review, members: Members, outcome: tuple[str, ...]) -> tuple[str, ...]:
    if len(outcome) == 2:
        return outcome
    usable = (e for e in ENDPOINT_GROUPS if not endpoints.obstacle(review, members, e))
    return next(map(time_and_status, usable), ())


def _median(members: Members, timed: tuple[str, ...]) -> float | None:
    return median_follow_up(observations(*map(members.cells, timed))) if timed else None


def _follow_up(least: int, median: float | None) -> Ruling:
    if median is None:
        return Ruling("unknown", "follow-up is not stated")
    evidence = f"median follow-up {median:.0f} days; {least} are needed"
    return Ruling("pass" if median >= least else "fail", evidence)
