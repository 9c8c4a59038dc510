"""Every study against one variable: reading the list, and confirming along it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from curator.model.columns import ENDPOINT_GROUPS
from curator.model.coverage import COHORT, Coverage, columns_of, coverage_of
from curator.model.curation.decision import Decision
from curator.model.errors import CuratorError, NotFoundError
from curator.model.near_names import near_miss
from curator.model.report import Progress, silent
from curator.model.review import Review
from curator.model.text import listed
from curator.project.deciding.curating import acceptance
from curator.project.deciding.decision_log import Ruling, decide
from curator.project.searching import check_query, matching_ids
from curator.project.storage import reading
from curator.store.derived import coverage as rows
from curator.store.derived import pending, queue

if TYPE_CHECKING:
    from curator.project import Project

_GROUP_OF = {column: name for name, group in ENDPOINT_GROUPS.items() for column in group}


def coverage(project: Project, *columns: str, query: str = "") -> list[Coverage]:
    """Each study, or each that a search lists, against each of these variables.

    A variable is a column, an endpoint (`os`, `rfs`) or `cohort`. With none, they are the columns
    that any study has or that the protocol declares.
    """
    project.refresh()
    check_asked(project, columns, query)
    with reading(project):
        names, among = dict.fromkeys(columns or _in_use(project)), matching_ids(project, query)
        return [row for name in names for row in rows.page(project.db, name, among, 0, -1)]


def check_asked(project: Project, names: Iterable[str], query: str) -> None:
    """Raise an error for a name that is no variable, or for a mistake in the query."""
    check_query(project, query)
    known = [*project.protocol.columns, *rows.names(project.db), *ENDPOINT_GROUPS, COHORT]
    for name in (name for name in names if name not in known):
        choice = near_miss(name, known) or f"one of {listed(dict.fromkeys(known), 100)}"
        raise NotFoundError(f"There is no variable “{name}”. Did you mean {choice}?")


def variables(project: Project, *, in_use: bool = True) -> list[str]:
    """What a curator goes through, in order: each endpoint is one, and the cohorts are last."""
    names = _in_use(project) if in_use else [*project.protocol.columns, *_in_use(project)]
    return [*dict.fromkeys(_GROUP_OF.get(name, name) for name in names), COHORT]


def _in_use(project: Project) -> list[str]:
    protocol = project.protocol
    held = {*rows.names(project.db), *protocol.variables} - {*ENDPOINT_GROUPS, COHORT}
    return [name for name in dict.fromkeys([*protocol.columns, *sorted(held)]) if name in held]


def behind(project: Project) -> int:
    """The number of studies whose rows wait for `refresh`."""
    return pending.count(project.db)


class Listing:
    """The studies that a search lists against one variable, as last computed."""

    def __init__(self, project: Project, name: str, query: str = "") -> None:
        self.db, self.name = project.db, name
        with reading(project):
            self.among = among = matching_ids(project, query)
            self.size = sum(queue.state_counts(self.db).values()) if among is None else len(among)
            self.counts = rows.counts(self.db, name, among)
        self.counts["absent"] = self.size - sum(self.counts.values())

    def page(self, offset: int, limit: int) -> list[Coverage]:
        return rows.page(self.db, self.name, self.among, offset, limit)

    def first_waiting(self, start: int = 0) -> int | None:
        return rows.first_waiting(self.db, self.name, self.among, start)

    def sure(self) -> list[Coverage]:
        return rows.sure(self.db, self.name, self.among)


def confirm(project: Project, seen: Review, name: str) -> list[Decision]:
    """Confirm what a study is suggested for a variable, as one step."""
    accepted, rulings = acceptance(seen, _awaiting(seen, name) or [_named(name)], "accepted")
    for skipped, cause in () if rulings else accepted.skipped.items():
        raise CuratorError(f"{skipped} of {seen.accession} is not confirmed: {cause}")
    return decide(project, rulings, seen)


def confirm_all(
    project: Project, seen: Iterable[Coverage], progress: Progress = silent
) -> list[Decision]:
    """Confirm rows in bulk, as one step. A study that no longer matches its row is left alone."""
    rows_seen, declared = list(seen), project.protocol.columns
    rulings, known = list[Ruling](), set[str]()
    reviews = project.reviews(row.accession for row in rows_seen)
    for done, (row, review) in enumerate(zip(rows_seen, reviews, strict=True)):
        progress("Confirming studies", done, len(rows_seen))
        if coverage_of(review, declared).get(row.column) == row:
            rulings += acceptance(review, _awaiting(review, row.column), "bulk")[1]
            known |= {decision.id for decision in review.log}
    return decide(project, rulings, known=known)


def _named(name: str) -> str:
    """A variable as `accept` knows it."""
    return "cohorts" if name == COHORT else name


def _awaiting(review: Review, name: str) -> list[str]:
    if name == COHORT:
        return [_named(name)]
    return [column.name for column in columns_of(name, review) if not column.confirmed]
