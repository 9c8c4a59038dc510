"""A waiver covers the shortfall that the curator saw, and no other."""

from curator.model.cohort import Members, Result, Waiver
from curator.model.columns import endpoint_columns
from curator.model.curation.decision import Decision, Waive
from curator.model.review import Review
from curator.qualify import criteria, endpoints
from curator.qualify.rules import Rules

_AT_ISSUE = {"platform": "platform", "drugs": "drugs", "treatment": "drugs", "patients": "cancer"}


def shortfall(
    review: Review, rules: Rules, name: str, result: Result, members: Members, endpoint: str
) -> Waive:
    """How a cohort of these `members` falls short of the criterion `name`."""
    if column := _AT_ISSUE.get(name):
        columns = [
            column,
            *(c for c in rules.patients.alike_in if name == "patients" and c != column),
        ]
        cells = [cell for each in columns for cell in members.cells(each)]
        patients = min(len(members), review.stated_patients or len(members))
        return Waive(result, sorted({*cells}), patients * (name == "patients"), cells.count(""))
    outcome = endpoint_columns(endpoint, review.columns) if endpoint else ()
    if name == "outcome":
        gap = endpoints.known(members, outcome).count(False) if outcome else 0
    else:
        own = (rule for rule in rules.protocol.criteria if rule.name == name)
        gap = sum(criteria.gap(rule, rules, review, members, outcome) for rule in own)
    return Waive(result, [endpoint], gap=gap)


def waiver_for(now: Waive, decision: Decision) -> Waiver | None:
    then = decision.action
    holds = (
        isinstance(then, Waive)
        and then.result in (now.result, "fail")
        and set(now.values) <= set(then.values)
        and now.patients >= then.patients
        and now.gap <= then.gap
    )
    return Waiver(decision.reason, decision.decider) if holds else None
