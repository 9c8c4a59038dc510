"""Judging pending studies in batches.

This process reads a batch, any core prepares it, and this process writes the result. Only what
involves relatives or decisions is judged while writing.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct

from curator.model.curation.wordings import taught_in
from curator.model.report import Progress, silent
from curator.model.study import Study
from curator.model.text import digest
from curator.project.refreshing import preparing
from curator.project.refreshing.marking import backlog
from curator.project.refreshing.preparing import Job, Prepared
from curator.project.refreshing.relatives import affected_by, find_overlaps
from curator.project.refreshing.rows import put_confirmed, put_rows, rows_of
from curator.project.reviewing import Reviewer, basis_of
from curator.project.storage import reading, writing
from curator.store import connection, studies
from curator.store.curation import decisions, wordings
from curator.store.derived import overlaps, pending, suggestions
from curator.store.search import indexing

if TYPE_CHECKING:
    from curator.project import Project

BATCH = 25  # studies per transaction, so that other writers never wait long
_SMALL_BATCH = 8  # for when others wait on this process, as a harvest's downloads do
_ROUND = 10_000  # pending studies that are listed at once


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
            for batch in self._batches(pending.first(self.project.db, _ROUND)):
                (progress or silent)("Judging studies", done, total)
                _finish(self.project, batch)
                done += len(batch.tickets)

    def judge(self, names: list[str]) -> set[str]:
        """Judge these studies. Gives others that are pending as a result."""
        return {name for batch in self._batches(names) for name in _finish(self.project, batch)}

    def _batches(self, names: list[str]) -> Iterator[_Batch]:
        for first in range(0, len(names), BATCH):
            self._start(names[first : first + BATCH])
            while len(self.started) > (self.ahead if first + BATCH < len(names) else 0):
                yield self.started.popleft()

    def _start(self, names: list[str]) -> None:
        with reading(self.project):
            reviewer = Reviewer(self.project)
            read = [_read(reviewer, *each) for each in pending.depths(reviewer.db, names).items()]
        given = reviewer.suggester, reviewer.rules.protocol, dict(reviewer.memory.checked_drugs)
        work = partial(preparing.prepare, [job for _, job in read], *given)
        results = self.pool.submit(work) if self.pool else Future()
        if not self.pool:
            results.set_result(work())
        self.started.append(_Batch(reviewer, [ticket for ticket, _ in read], results))


def _read(reviewer: Reviewer, accession: str, depth: int) -> tuple[_Ticket, Job]:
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
                relatives |= find_overlaps(reviewer, accession, result.clues, relatives)
            if relatives and depth > pending.RELATIVE:
                marked |= (affected := affected_by(reviewer, relatives) - {accession})
                pending.mark(db, affected, pending.RELATIVE)
            if result.rows and not relatives:
                put_rows(db, study, result.rows)
                continue
            review = reviewer.review(accession)
            alone, same = reviewer.alone(accession), ticket.has_same_columns
            put_rows(db, study, rows_of(review, alone, reviewer.rules, has_same_columns=same))
            changes += put_confirmed(db, study, review)
            taught = taught_in(review, reviewer.suggester.columns)
            pending.mark(db, wordings.swap(db, study, taught))
    project.unannounced += changes
    return marked


def _is_current(reviewer: Reviewer, ticket: _Ticket) -> bool:
    own, taught = reviewer.version(ticket.study.accession)
    if own != ticket.version[0] or taught == ticket.version[1]:
        return own == ticket.version[0]
    return reviewer.suggester.look_up(reviewer.db, ticket.study)[1] == ticket.suggested_from
