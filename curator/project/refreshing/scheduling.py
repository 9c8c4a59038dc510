"""Choosing which pending studies to judge now, and on how many cores."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import inf
from typing import TYPE_CHECKING

from msgspec import structs

from curator.model.report import Progress
from curator.model.review import CohortChange
from curator.project.refreshing.marking import backlog
from curator.store import connection
from curator.store.derived import pending

if TYPE_CHECKING:
    from curator.project import Project
    from curator.project.refreshing.batches import Refresher

_SHORT_BACKLOG = 250  # about a second's work
_FIRST_FEW = 8


@contextmanager
def refresher_of(project: Project, studies: float = inf) -> Iterator[Refresher]:
    """A refresher with the cores that so many studies need. Get it before starting any thread."""
    from curator import cores
    from curator.project.refreshing.batches import BATCH, Refresher

    backlog(project)
    connection.expect_scattered_writes(project.db)
    with cores.processes(cores.CORES if studies > BATCH else 1) as pool:
        yield Refresher(project, pool, 8 * cores.CORES if pool else 0)


def refresh(project: Project, progress: Progress | None = None) -> None:
    """Bring suggestions, overlaps, verdicts and the search index up to date."""
    if (waiting := backlog(project)) and not pending.are_hidden(project.db):
        # The first few load the vocabularies that are needed, once, for the workers to inherit.
        _judge_here(project, pending.first(project.db, _FIRST_FEW))
        with refresher_of(project, waiting) as refresher:
            refresher.finish(progress)


def refresh_near(project: Project, accessions: Iterable[str]) -> None:
    """Like `refresh`, for these studies and their relatives alone."""
    near = set(accessions)
    backlog(project)  # so that rows are never stored under rules of which the store has no record
    for _ in range(2):  # first the studies, and then the relatives that they leave pending
        near |= _judge_here(project, pending.first(project.db, len(near), near))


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


def cohort_changes(project: Project) -> list[CohortChange]:
    """The cohorts that came to qualify, ceased to or changed size since this was last asked.

    Any decision, harvest, merge or protocol can do that, also to a study that it does not name.
    """
    net: dict[str, CohortChange] = {}
    for change in project.unannounced:
        net[change.cohort] = structs.replace(change, before=net.get(change.cohort, change).before)
    project.unannounced.clear()
    return [change for _, change in sorted(net.items()) if change.before != change.after]


def _judge_here(project: Project, names: list[str]) -> set[str]:
    """Judge pending studies in this process. Gives others that are pending as a result."""
    from curator.project.refreshing.batches import Refresher

    return Refresher(project).judge(names)
