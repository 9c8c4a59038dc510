"""What is stored of a study's review, for the lists, the filters and the SQL views to read."""

from __future__ import annotations

from collections import Counter
from sqlite3 import Connection

from msgspec import Struct

from curator.model.coverage import Coverage, coverage_of, may_qualify, of_cohorts
from curator.model.curation.wordings import open_texts
from curator.model.restricted.gate import Gate
from curator.model.review import CohortChange, QueueEntry, Review, Step
from curator.model.search import Labels
from curator.project import reviewing
from curator.qualify.changes import changes_of
from curator.qualify.criteria import drugs_at_stake
from curator.qualify.funnel import queue_entry_of
from curator.qualify.rules import Rules
from curator.qualify.upgrades import finished_of
from curator.search.labels import judged_labels, labels_of
from curator.store import releases
from curator.store.curation import finished
from curator.store.derived import coverage, last_seen, queue, withheld
from curator.store.search import indexing


class Contents(Struct, frozen=True):
    """All that the filters, the coverage list and the SQL views read of a study's review."""

    withheld: list[tuple[str, str]]
    coverage: list[Coverage]
    open_texts: dict[str, list[str]]
    labels: Labels
    groups: Counter[Labels]


class Judgement(Struct, frozen=True):
    """The little of `Contents` that a protocol's criteria can change."""

    labels: Labels
    may_qualify: bool
    cohorts: Coverage | None


class Rows(Struct, frozen=True):
    """What is stored of a study's review."""

    queued: QueueEntry
    stop: Step
    drugs_at_stake: set[str]
    details: Contents | Judgement


def rows_of(review: Review, alone: Review, rules: Rules, *, has_same_columns: bool) -> Rows:
    """A review's rows. `alone` is the study without its relatives, which is how those see it."""
    at_stake = drugs_at_stake(review, rules)
    if alone.columns is not review.columns:
        at_stake |= drugs_at_stake(alone, rules)
    details = _judgement_of(review) if has_same_columns else _contents_of(review, alone, rules)
    return Rows(queue_entry_of(review), review.stop, at_stake, details)


def _judgement_of(review: Review) -> Judgement:
    return Judgement(judged_labels(review), may_qualify(review), of_cohorts(review))


def _contents_of(review: Review, alone: Review, rules: Rules) -> Contents:
    declared = rules.protocol.columns
    return Contents(
        withheld.rows_of(Gate(review)),
        list(coverage_of(review, declared).values()),
        {n: open_texts(alone.study, s) for n, c in alone.columns.items() if (s := c.suggestion)},
        *labels_of(review, rules.vocabulary(), declared),
    )


def put_rows(db: Connection, study: int, rows: Rows) -> None:
    queue.put(db, study, rows.queued, rows.stop)
    indexing.add_points(db, study)
    releases.put_at_stake(db, study, rows.drugs_at_stake)
    if isinstance(details := rows.details, Judgement):
        coverage.put_judged(db, study, details.may_qualify, details.cohorts)
        indexing.put_judged_labels(db, study, details.labels)
    else:
        withheld.put(db, rows.queued.accession, details.withheld)
        coverage.put(db, study, details.coverage, details.open_texts)
        indexing.put_labels(db, study, details.labels, details.groups)


def put_confirmed(db: Connection, study: int, review: Review) -> list[CohortChange]:
    """Record a study's confirmed values and qualified cohorts. Gives how the cohorts changed."""
    last_seen.keep_values(db, study, review)
    finished.put(db, review.accession, reviewing.RULES_VERSION, finished_of(review))
    sizes = {cohort.id: len(cohort.members) for cohort in review.qualified_cohorts}
    return changes_of(review, last_seen.swap_cohorts(db, study, sizes), sizes)
