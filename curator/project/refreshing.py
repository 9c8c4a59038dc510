"""Keeping current the derived rows that the queue, the search and the funnel read.

Pending studies go through in batches. This process reads a batch, any core prepares it, and this
process writes the result. Only what involves relatives or decisions is judged while writing.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import filterfalse
from math import inf
from sqlite3 import Connection
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from curator.model.report import Progress, silent
from curator.model.review import CohortChange, Review
from curator.model.study import Study
from curator.model.text import digest
from curator.project import reviewing
from curator.project.drugs import touched_by_release
from curator.project.reviewing import Reviewer, basis_of
from curator.project.storage import reading, writing
from curator.qualify.changes import changes_of
from curator.qualify.overlap.shared_patients import holding
from curator.qualify.upgrades import finished_of
from curator.store import (
    connection,
    coverage,
    decisions,
    finished,
    last_seen,
    overlaps,
    pending,
    queue,
    releases,
    settings,
    studies,
    suggestions,
    withheld,
    wordings,
)
from curator.store.search import indexing

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

    from curator.project import Project
    from curator.project.preparing import Job, Prepared, Rows
    from curator.qualify.overlap.traits import Clues

_BATCH = 25  # studies per transaction, so that other writers never wait long
_SMALL_BATCH = 8  # for when others wait on this process, as a harvest's downloads do
_SHORT_BACKLOG = 250  # about a second's work
_ROUND = 10_000  # pending studies that are listed at once
_COMMON_CLUE = 8  # a weak clue that more studies than this have says nothing


class _Ticket(Struct, frozen=True):
    """What a job was made from. Its result is stored only if all this still holds."""

    study: Study
    depth: int
    version: tuple[object, object]
    suggested_from: str
    indexed_from: str
    has_same_columns: bool


class _Batch(Struct, frozen=True):
    reviewer: Reviewer
    tickets: list[_Ticket]
    results: Future[list[Prepared]]


class Refresher:
    """Works through the pending studies. With a pool, other cores prepare some batches ahead."""

    def __init__(self, project: Project, pool: Executor | None = None, ahead: int = 0) -> None:
        self.project, self.pool, self.ahead = project, pool, ahead
        self.started: deque[_Batch] = deque()

    def keep_up(self) -> None:
        """Store what is prepared, and start on new arrivals. It waits for no other core."""
        if self.started and self.started[0].results.done():
            _finish(self.project, self.started.popleft())
        if len(self.started) <= self.ahead:
            busy = {ticket.study.accession for batch in self.started for ticket in batch.tickets}
            first = pending.first(self.project.db, len(busy) + _SMALL_BATCH)
            if len(names := [name for name in first if name not in busy]) >= _SMALL_BATCH:
                self._start(names[:_SMALL_BATCH])

    def finish(self, progress: Progress | None = None) -> None:
        """Judge until nothing is pending."""
        done = 0
        while self.started:
            _finish(self.project, self.started.popleft())
        while waiting := backlog(self.project):
            total = done + waiting
            for batch in self.batches(pending.first(self.project.db, _ROUND)):
                (progress or silent)("Judging studies", done, total)
                _finish(self.project, batch)
                done += len(batch.tickets)

    def batches(self, names: list[str]) -> Iterator[_Batch]:
        for first in range(0, len(names), _BATCH):
            self._start(names[first : first + _BATCH])
            while len(self.started) > (self.ahead if first + _BATCH < len(names) else 0):
                yield self.started.popleft()

    def _start(self, names: list[str]) -> None:
        from concurrent.futures import Future

        from curator.project.preparing import prepare

        with reading(self.project):
            reviewer = Reviewer(self.project)
            read = [_read(reviewer, *each) for each in pending.depths(reviewer.db, names).items()]
        given = reviewer.suggester, reviewer.rules.protocol, dict(reviewer.memory.checked_drugs)
        work = partial(prepare, [job for _, job in read], *given)
        results = self.pool.submit(work) if self.pool else Future()
        if not self.pool:
            results.set_result(work())
        self.started.append(_Batch(reviewer, [ticket for ticket, _ in read], results))


@contextmanager
def refresher_of(project: Project, studies: float = inf) -> Iterator[Refresher]:
    """A refresher with the cores that so many studies need. Get it before starting any thread."""
    from curator import cores

    backlog(project)
    connection.expect_scattered_writes(project.db)
    with cores.processes(cores.CORES if studies > _BATCH else 1) as pool:
        yield Refresher(project, pool, 8 * cores.CORES if pool else 0)


def refresh(project: Project, progress: Progress | None = None) -> None:
    """Bring suggestions, overlaps, verdicts and the search index up to date."""
    if (waiting := backlog(project)) and not pending.are_hidden(project.db):
        # The first few load the vocabularies that are needed, once, for the workers to inherit.
        for batch in Refresher(project).batches(pending.first(project.db, _SMALL_BATCH)):
            _finish(project, batch)
        with refresher_of(project, waiting) as refresher:
            refresher.finish(progress)


def refresh_near(project: Project, accessions: Iterable[str]) -> None:
    """Like `refresh`, for these studies and their relatives alone."""
    near = set(accessions)
    backlog(project)  # so that rows are never stored under rules of which the store has no record
    for _ in range(2):  # first the studies, and then the relatives that they leave pending
        for batch in Refresher(project).batches(pending.first(project.db, len(near), near)):
            near |= _finish(project, batch)


def refresh_if_short(project: Project) -> None:
    """Like `refresh`, if that takes about a second at most. It starts no other process."""
    while 0 < backlog(project) <= _SHORT_BACKLOG:
        refresh_near(project, pending.first(project.db, _SHORT_BACKLOG))


def refresh_or_hide(project: Project, accessions: Iterable[str] = ()) -> int:
    """Make the project fit for reading without a long wait. Gives the number left unjudged.

    A short backlog is judged. Of a long one only these studies are, and the others vanish from
    this project's lists until it is closed. It can then make no decision.
    """
    if backlog(project) <= _SHORT_BACKLOG:
        refresh(project)
        return 0
    refresh_near(project, accessions)
    pending.hide(project.db)
    return pending.count(project.db)


def backlog(project: Project) -> int:
    """Mark the studies that a change of rules touches, and count all that wait to be judged."""
    db, basis = project.db, basis_of(project)._asdict()
    if any(settings.get(db, name) != value for name, value in basis.items()):
        with writing(project):
            basis = basis_of(project)._asdict()
            changed = {name for name, value in basis.items() if settings.get(db, name) != value}
            if "computed_from" in changed:
                pending.mark_all(db)
            elif "counted_by" in changed:
                pending.mark_all(db, pending.RELATIVE)
            elif "judged_by" in changed:
                pending.mark_all(db, pending.CRITERIA)
            elif "checked_with" in changed:
                touched = touched_by_release(project, settings.get(db, "checked_with"))
                pending.mark(db, touched, pending.DECISIONS)
            for name in changed:
                settings.put(db, name, basis[name])
    return pending.count(db)


def cohort_changes(project: Project) -> list[CohortChange]:
    """The cohorts that came to qualify, ceased to or changed size since this was last asked.

    Any decision, harvest, merge or protocol can do that, also to a study that it does not name.
    """
    net: dict[str, CohortChange] = {}
    for change in project.unannounced:
        net[change.cohort] = structs.replace(change, before=net.get(change.cohort, change).before)
    project.unannounced.clear()
    return [change for _, change in sorted(net.items()) if change.before != change.after]


def _read(reviewer: Reviewer, accession: str, depth: int) -> tuple[_Ticket, Job]:
    from curator.project.preparing import Job

    db, is_changed = reviewer.db, depth == pending.VALUES
    study, log = studies.load(db, accession), decisions.of_study(db, accession)
    offers, suggested_from, stored = reviewer.suggester.look_up(db, study)
    indexed_from, needs_entry = "", False
    if is_changed:
        indexed_from = digest([reviewer.suggester.version, studies.checksums(db, accession)])[:16]
        needs_entry = indexed_from != indexing.computed_from(db, studies.id_of(db, accession))
    is_solitary = not (log or overlaps.relatives(db, accession))
    # A decided study may qualify, and then borrows values through third studies too.
    same = depth == pending.CRITERIA and stored is not None and not log
    ticket = _Ticket(study, depth, reviewer.version(accession), suggested_from, indexed_from, same)
    return ticket, Job(study, log, offers, stored, is_changed, needs_entry, is_solitary, same)


def _finish(project: Project, batch: _Batch) -> set[str]:
    """Store a batch's results. Gives other studies that are pending as a result.

    A study that has changed since it was read stays pending.
    """
    from curator.model.curation.wordings import taught_in
    from curator.project.preparing import rows_of

    results = batch.results.result()  # the slow part, so it comes before the store is locked
    db, reviewer, marked, changes = project.db, batch.reviewer, set[str](), []
    with connection.without_waiting_for_disk(db), writing(project):
        if basis_of(project) != reviewer.basis:
            return marked
        done = list(zip(batch.tickets, results, strict=True))
        for ticket, result in done:  # first, as a relative may be judged before its own turn
            if result.suggestions:
                study = studies.id_of(db, ticket.study.accession)
                suggestions.put(db, study, ticket.suggested_from, result.suggestions)
        for ticket, result in done:
            if not _is_current(reviewer, ticket):
                continue
            accession = ticket.study.accession
            study = studies.id_of(db, accession)
            if (depth := pending.take(db, study, ticket.depth)) is None:
                continue
            if result.entry:
                indexing.put_entry(db, study, ticket.indexed_from, result.entry)
            relatives = overlaps.relatives(db, accession)
            if result.clues:
                relatives |= _find_overlaps(reviewer, accession, result.clues, relatives)
            if relatives and depth > pending.RELATIVE:
                marked |= (affected := _affected(reviewer, relatives) - {accession})
                pending.mark(db, affected, pending.RELATIVE)
            if result.rows and not relatives:
                _put_rows(db, study, result.rows)
                continue
            review = reviewer.review(accession)
            alone, same = reviewer.alone(accession), ticket.has_same_columns
            _put_rows(db, study, rows_of(review, alone, reviewer.rules, has_same_columns=same))
            changes += _put_confirmed(db, study, review)
            taught = taught_in(review, reviewer.suggester.columns)
            pending.mark(db, wordings.swap(db, study, taught))
    project.unannounced += changes
    return marked


def _is_current(reviewer: Reviewer, ticket: _Ticket) -> bool:
    own, taught = reviewer.version(ticket.study.accession)
    if own != ticket.version[0] or taught == ticket.version[1]:
        return own == ticket.version[0]
    return reviewer.suggester.look_up(reviewer.db, ticket.study)[1] == ticket.suggested_from


def _put_rows(db: Connection, study: int, rows: Rows) -> None:
    from curator.project.preparing import Judgement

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


def _put_confirmed(db: Connection, study: int, review: Review) -> list[CohortChange]:
    last_seen.keep_values(db, study, review)
    finished.put(db, review.accession, reviewing.RULES_VERSION, finished_of(review))
    sizes = {cohort.id: len(cohort.members) for cohort in review.qualified_cohorts}
    return changes_of(review, last_seen.swap_cohorts(db, study, sizes), sizes)


def _find_overlaps(reviewer: Reviewer, accession: str, clues: Clues, before: set[str]) -> set[str]:
    """Compare a study with those that have clues in common with it. Gives its relatives."""
    from curator.qualify.overlap.comparing import compare
    from curator.qualify.overlap.same_patients import FEWEST_PAIRS

    db, traits = reviewer.db, reviewer.traits
    study, holders = studies.id_of(db, accession), overlaps.holders(db, clues.weak)
    common = {clue for clue, n in Counter(clue for clue, _ in holders).items() if n > _COMMON_CLUE}
    shared = Counter(other for clue, other in holders if clue not in common and other != study)
    alike = studies.named(db, [other for other, n in shared.items() if n >= FEWEST_PAIRS])
    # A changed study seeks its own, when its turn comes.
    later = pending.depths(db, sorted(alike)) if alike else {}
    candidates = before | {other for other in alike if later.get(other) != pending.VALUES}
    sure = {other for _, other in overlaps.holders(db, clues.sought)}
    candidates |= studies.named(db, sure - {study})
    overlaps.add_clues(db, study, [*filterfalse(common.__contains__, clues.weak), *clues.left])
    if not candidates:
        return set()
    compared = (compare(traits(accession), traits(other)) for other in sorted(candidates))
    overlaps.replace(db, accession, [each for found in compared for each in found])
    return overlaps.relatives(db, accession)


def _affected(reviewer: Reviewer, relatives: set[str]) -> set[str]:
    """These studies, and all to which a chain of cohorts that share patients leads on."""
    reached = list(relatives | overlaps.cohorts_near(reviewer.db, relatives))
    for accession in reached:
        if holding(reviewer.alone(accession)):
            near = overlaps.relatives(reviewer.db, accession)
            reached += (near | overlaps.cohorts_near(reviewer.db, near)).difference(reached)
    return set(reached)
