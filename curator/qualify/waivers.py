"""A waiver covers the shortfall that the curator saw, and no other."""

from curator.model.cohort import Member, Result, Waiver
from curator.model.decision import Decision, Waive

_AT_ISSUE = {"platform": "platform", "drugs": "drugs", "treatment": "drugs", "patients": "cancer"}


def shortfall(criterion: str, result: Result, members: list[Member], endpoint: str) -> Waive:
    column = _AT_ISSUE.get(criterion)
    values = {member.values.get(column, "") for member in members} if column else {endpoint}
    return Waive(result, sorted(values), len(members) if criterion == "patients" else 0)


def waiver_for(now: Waive, decision: Decision) -> Waiver | None:
    then = decision.action
    holds = (
        isinstance(then, Waive)
        and then.result in (now.result, "fail")
        and set(now.values) <= set(then.values)
        and now.patients >= then.patients
    )
    return Waiver(decision.reason, decision.decider) if holds else None
