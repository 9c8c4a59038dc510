"""All the work on a pending study that needs no store, so that another core can do it."""

from __future__ import annotations

from contextlib import suppress

from msgspec import Struct

from curator.model.curation.decision import Decision
from curator.model.curation.suggestion import Offer
from curator.model.drugs import DrugVerdict
from curator.model.protocol import Protocol
from curator.model.search import Entry
from curator.model.study import Study
from curator.project.refreshing.rows import Rows, rows_of
from curator.project.reviewing import rules_with
from curator.project.suggesting import Suggester
from curator.qualify import judging
from curator.qualify.columns import resolve
from curator.qualify.overlap.traits import Clues, Traits
from curator.qualify.rules import Rules
from curator.search.documents import entry_of
from curator.store.derived import suggestions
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
