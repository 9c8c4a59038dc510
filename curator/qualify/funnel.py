"""The selection step by step, for one study and for all."""

from curator.model.protocol import Protocol
from curator.model.review import FunnelStep, Review, Standing, Step
from curator.model.text import listed
from curator.qualify.protocols import criteria_of
from curator.qualify.rules import Rules
from curator.qualify.verdicts import sample_type_ruling

# Criteria in the order in which Wang et al. applied them; a protocol's own come after.
_ORDER = ("platform", "sample_type", "patients", "treatment", "outcome", "drugs")
_FINISHED = {"qualified": -1, "confirmed": -2, "duplicate": -3, "excluded": -4}
_NEEDS_A_CURATOR = 10**7


def step_names(protocol: Protocol) -> list[str]:
    criteria = criteria_of(protocol)
    if protocol.patients and protocol.patients.sample_types:
        criteria.append("sample_type")
    own = [name for name in criteria if name not in _ORDER]
    return ["duplicates", "screening", *(n for n in _ORDER if n in criteria), *own, "confirmed"]


def steps_of(review: Review, rules: Rules) -> list[Step]:
    best, exclusion = review.best, review.exclusion
    steps = {v.criterion: Step(v.criterion, v.counts_as, v.evidence) for v in best.verdicts}
    if "patients" in steps and steps["patients"].result != "pass":
        steps["sample_type"] = Step("sample_type", *sample_type_ruling(review, rules))
    if review.duplicate_of:
        steps["duplicates"] = Step("duplicates", "fail", f"counted as {review.duplicate_of}")
    if exclusion:
        steps["screening"] = Step("screening", "fail", exclusion.reason)
    if not best.qualified:
        awaited = f"to confirm: {', '.join(best.awaiting)}" if best.awaiting else "no patients"
        steps["confirmed"] = Step("confirmed", "unknown", awaited)
    return [steps.get(name, Step(name, "pass")) for name in step_names(rules.protocol)]


def standing_of(review: Review) -> Standing:
    best = review.best
    return Standing(
        accession=review.accession,
        title=review.study.about.title,
        samples=review.study.sample_count,
        patients=review.patients,
        size=len(best.members),
        cancer=best.shared_value("cancer"),
        drugs=best.shared_value("drugs"),
        endpoint=best.endpoint,
        verdicts={verdict.criterion: verdict.counts_as for verdict in best.verdicts},
        state=review.state,
        flagged=review.flagged,
        reason=_disputes(review) or review.obstacle.reason,
        promise=_promise(review),
    )


def _disputes(review: Review) -> str:
    matters = listed(target.subject or target.topic for target in review.conflicts)
    return f"curators disagree on {matters}" if matters else ""


def _promise(review: Review) -> int:
    """No failure outweighs any number of passes, a pass any size."""
    best, state = review.best, review.state
    if state in ("conflict", "stale"):
        return _NEEDS_A_CURATOR
    if state in _FINISHED:
        return _FINISHED[state]
    merit = 100 * max(20 - best.count("fail"), 0) + min(best.count("pass"), 99)
    return 1000 * merit + min(len(best.members), 999)


def funnel_steps(protocol: Protocol, leaving: dict[tuple[str, str], int]) -> list[FunnelStep]:
    """`leaving` counts the studies that stop at each step with each result."""
    entered, steps = sum(leaving.values()), []
    for name in step_names(protocol):
        failed, unknown = leaving.get((name, "fail"), 0), leaving.get((name, "unknown"), 0)
        steps.append(FunnelStep(name, entered, entered - failed - unknown, failed, unknown))
        entered -= failed + unknown
    return steps
