"""All the work on a pending study that needs no store, so that another core can do it."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress

from msgspec import Struct

from curator.model.coverage import Coverage, coverage_of, may_qualify, of_cohorts
from curator.model.curation.decision import Decision
from curator.model.curation.suggestion import Offer
from curator.model.curation.wordings import open_texts
from curator.model.drugs import DrugVerdict
from curator.model.protocol import Protocol
from curator.model.restricted.gate import Gate
from curator.model.review import QueueEntry, Review, Step
from curator.model.search import Entry, Labels
from curator.model.study import Study
from curator.project.reviewing import rules_with
from curator.project.suggesting import Suggester
from curator.qualify import judging
from curator.qualify.columns import resolve
from curator.qualify.criteria import drugs_at_stake
from curator.qualify.funnel import queue_entry_of
from curator.qualify.overlap.traits import Clues, Traits
from curator.qualify.rules import Rules
from curator.search.documents import entry_of
from curator.search.labels import judged_labels, labels_of
from curator.store import suggestions, withheld
from curator.store.records import to_json


class Job(Struct, frozen=True):
    """A pending study as the store had it, and what is to be worked out."""

    study: Study
    log: list[Decision]
    offers: list[Offer]
    suggestions: str | None  # as JSON, if the stored ones are current
    needs_clues: bool
    needs_entry: bool
    needs_rows: bool
    has_same_columns: bool  # as when its rows were last stored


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


class Prepared(Struct, frozen=True):
    """The answer to a job. What was not needed is None."""

    suggestions: str | None
    clues: Clues | None
    entry: Entry | None
    rows: Rows | None  # they hold only if the study turns out to have no relatives


class _UncheckedDrugError(Exception):
    """Checking a drug needs the store, so the study is judged by the process that has it."""


def prepare(
    jobs: list[Job], suggester: Suggester, protocol: Protocol, checked: dict[str, list[DrugVerdict]]
) -> list[Prepared]:
    """Do the jobs. `checked` has the GI50 verdicts on the drugs that have been met so far."""

    def check_drug(name: str) -> list[DrugVerdict]:
        if name not in checked:
            raise _UncheckedDrugError
        return checked[name]

    rules = rules_with(protocol, check_drug, suggester.vocabulary)
    return [_prepared(job, suggester, rules) for job in jobs]


def _prepared(job: Job, suggester: Suggester, rules: Rules) -> Prepared:
    study, new, clues, rows = job.study, None, None, None
    if job.suggestions is None:
        new = to_json(suggested := suggester.run(study, job.offers))
    else:
        suggested = suggestions.parsed(job.suggestions)
    if job.needs_clues or job.needs_rows:
        review = resolve(study, suggested, job.log)
    if job.needs_clues:
        clues = Traits(review).clues()
    if job.needs_rows:
        with suppress(_UncheckedDrugError):
            alone = judging.alone(review, rules)
            review = judging.among(alone, lambda _: [], rules)
            rows = rows_of(review, alone, rules, has_same_columns=job.has_same_columns)
    entry = entry_of(study, rules.vocabulary()) if job.needs_entry else None
    return Prepared(new, clues, entry, rows)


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
