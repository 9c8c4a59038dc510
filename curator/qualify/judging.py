"""Putting a study's review together: first alone, then among its relatives."""

from msgspec import structs

from curator.model.cohort import Cohort, Finished
from curator.model.curation.decision import Action, Decision, Define, Map, Target, Topic
from curator.model.review import Review
from curator.qualify.cohorts import cohorts_of, endpoint_of
from curator.qualify.columns import columns_of
from curator.qualify.funnel import steps_of
from curator.qualify.overlap.borrowed_values import (
    Relative,
    RelativesOf,
    recalled_loans,
    with_loans,
)
from curator.qualify.overlap.duplicates import duplicate_of
from curator.qualify.overlap.estimates import held_back
from curator.qualify.overlap.shared_patients import claims_on
from curator.qualify.response import by_protocol
from curator.qualify.rivals import with_rivals_heard
from curator.qualify.rules import Rules


def alone(review: Review, rules: Rules) -> Review:
    """A study that `resolve` gave, as if it had no relatives. It has no funnel steps yet."""
    if response := by_protocol(review, rules):
        suggestions = [c.suggestion for c in review.columns.values() if c.suggestion]
        review = structs.replace(review, columns=columns_of(review, [*suggestions, response], {}))
    return structs.replace(review, cohorts=cohorts_of(review, rules, {}))


def with_only(review: Review, cohort: Cohort, added: dict[str, Map], rules: Rules) -> Review:
    """`alone`, as if a curator had confirmed the added columns, this cohort and no other."""

    def decided(topic: Topic, subject: str, action: Action) -> dict[Target, Decision]:
        target = Target(review.accession, topic, subject)
        return {target: Decision("", target, action, "", "", "")}

    decisions = {t: d for t, d in review.decisions.items() if t.topic != "cohort"}
    for name, action in added.items():
        decisions |= decided("column", name, action)
    review = structs.replace(review, decisions=decisions, kept=Finished())
    if added:
        suggestions = [c.suggestion for c in review.columns.values() if c.suggestion]
        review = structs.replace(review, columns=columns_of(review, suggestions, {}))
    cohort = structs.replace(cohort, endpoint=endpoint_of(review, rules, cohort))
    review = structs.replace(
        review, decisions=decisions | decided("cohort", cohort.id, Define(cohort))
    )
    return structs.replace(review, cohorts=cohorts_of(review, rules, {}))


def among(review: Review, relatives_of: RelativesOf, rules: Rules) -> Review:
    """The full review. `review` and all relatives are as `alone` gives them."""

    def real(study: Review) -> list[Relative]:
        return [relative for relative in relatives_of(study) if relative[0].status != "dismissed"]

    claims, overlaps = {}, [overlap for overlap, _ in relatives_of(review)]
    if relatives := real(review):
        duplicate = duplicate_of(review, real)
        claims = {} if duplicate else claims_on(review, real, rules)
        suggestions = with_loans(review, relatives)
        columns = columns_of(review, suggestions, recalled_loans(review, relatives))
        joined = structs.replace(review, columns=columns, duplicate_of=duplicate)
        cohorts = held_back(cohorts_of(joined, rules, claims), review, real)
        review = structs.replace(joined, cohorts=cohorts)
    review = with_rivals_heard(review, rules, claims)
    return structs.replace(review, overlaps=overlaps, steps=steps_of(review, rules))
