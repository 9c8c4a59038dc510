"""An upgrade changes no finished cohort: what today's rules would change is only reported."""

from collections.abc import Iterable

from curator.model.cohort import Finished, FinishedCohort, Judged
from curator.model.mapping import Listed, walk
from curator.model.review import Review
from curator.qualify.changes import changes_of


def finished_of(review: Review, cohorts: Iterable[Judged] | None = None) -> Finished:
    """The record of a study's borrowed columns and of these cohorts, by default the qualified."""
    return Finished(
        {
            cohort.id: FinishedCohort(cohort.endpoint, sorted(cohort.members.cells("sample")))
            for cohort in (review.qualified_cohorts if cohorts is None else cohorts)
        },
        [
            column.name
            for column in review.columns.values()
            if column.confirmed and column.mapping
            if any(isinstance(part, Listed) for part in walk(column.mapping))
        ],
    )


def differences(kept: Review, today: Review) -> list[str]:
    """In words, how a study that is kept as it was finished would differ by today's rules."""
    before, after = finished_of(kept).cohorts, finished_of(today).cohorts
    sizes = {name: len(cohort.samples) for name, cohort in before.items()}
    resized = changes_of(today, sizes, {n: len(c.samples) for n, c in after.items() if n in sizes})
    unequal = {name for name, cohort in before.items() if after.get(name) != cohort}
    return [
        *map(str, resized),
        *(
            f"{name} takes other samples or another endpoint"
            for name in sorted(unequal - {change.cohort for change in resized})
        ),
        *(
            f"{name} is stale: {column.stale_because}"
            for name, column in today.columns.items()
            if column.state == "stale" and kept.columns[name].confirmed
        ),
    ]
