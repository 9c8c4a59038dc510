"""Searching the store, and the queue."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from curator.model.errors import CuratorError, NotFoundError
from curator.model.review import QueueEntry
from curator.model.search import EVERYTHING, FACETS, NOTHING, Hit, QueryError, Snippet
from curator.project.reviewing import vocabulary_of
from curator.project.storage import as_accessions, reading, writing
from curator.store import studies
from curator.store.derived import withheld
from curator.store.search import indexing, matching, saved
from curator.store.search.matching import NO_LIMIT

if TYPE_CHECKING:
    from curator.project import Project
    from curator.search.query import Query

_REACHES = (200, 5000, NO_LIMIT)  # most studies that are looked for are near the head of the queue


def search_studies(project: Project, query: str = "", limit: int | None = None) -> list[Hit]:
    """The studies that match, best first. Near misses fill the room that a `limit` leaves."""
    from curator.search import ranking

    project.refresh()
    with reading(project):
        asked = _query(project, query)
        return _hits(project, asked, *ranking.by_subject(project.db, asked, _limit(limit)))


def public_search(project: Project, query: str, limit: int) -> list[Hit]:
    """Like `search`, without the studies whose restricted values could decide a match."""
    project.refresh()
    closed = withheld.studies(project.db)
    found = project.search(query, _limit(limit) + len(closed))
    return [hit for hit in found if hit.accession not in closed][:limit]


def similar(
    project: Project, accessions: str | Iterable[str], limit: int | None = 20, query: str = ""
) -> list[Hit]:
    """The studies most like these, among those that match `query`."""
    from curator.search import ranking

    project.refresh()
    with reading(project):
        seeds = sorted({studies.id_of(project.db, name) for name in as_accessions(accessions)})
        asked = _query(project, query)
        found = ranking.by_likeness(project.db, seeds, asked.condition, _limit(limit))
        return _hits(project, asked, found, [])


def facets(project: Project, query: str = "") -> dict[str, dict[str, int]]:
    """How many of the matches have each cancer, drug, platform, value of a column and so on."""
    from curator.search.labels import filterable

    project.refresh()
    with reading(project):
        kinds = [*FACETS, "assigned", *filterable(project.protocol.columns)]
        counts = matching.facets(project.db, _query(project, query).condition, kinds)
    return {kind: values for kind, values in counts.items() if values or kind in FACETS}


def snippets(project: Project, query: str, accessions: Iterable[str]) -> dict[str, Snippet]:
    """For each study that has one, the passage with the query's words."""
    from curator.search.snippets import Highlighter

    with reading(project):
        sought = _query(project, query, typing=True).sought
        if not sought:
            return {}
        highlighter = Highlighter(sought, vocabulary_of(project))
        found = {name: highlighter.snippet(project.study(name)) for name in accessions}
    return {accession: snippet for accession, snippet in found.items() if snippet}


def queue(project: Project, query: str = "", offset: int = 0, limit: int = 100) -> list[QueueEntry]:
    """One page of the queue as last computed, with the likeliest to qualify or best match first.

    The query may be half typed: its last word is a prefix, an unfinished filter is
    passed over, and a wrong one matches nothing. Every word must match.
    """
    from curator.search import ranking

    with reading(project):
        condition = _query(project, query, typing=True).condition
        return matching.lines(project.db, ranking.by_words(project.db, condition, offset, limit))


def count(project: Project, query: str = "") -> int:
    """The length of the `queue`."""
    with reading(project):
        return matching.count(project.db, _query(project, query, typing=True).condition)


def queue_line(project: Project, accession: str, query: str = "") -> QueueEntry | None:
    """A study's line in the `queue`, if it has one."""
    with reading(project):
        study = studies.id_of(project.db, accession.strip().upper())
        listed = matching.among(project.db, [study], _query(project, query, typing=True).condition)
        return next(iter(matching.lines(project.db, listed)), None)


def queue_place(project: Project, accession: str, query: str = "") -> int | None:
    """A study's offset in the `queue`, if it is there."""
    from curator.search import ranking

    with reading(project):
        study = studies.id_of(project.db, accession.strip().upper())
        condition = _query(project, query, typing=True).condition
        for limit in _REACHES if matching.among(project.db, [study], condition) else ():
            if study in (first := ranking.by_words(project.db, condition, 0, limit)):
                return first.index(study)
    return None


def check_query(project: Project, query: str) -> None:
    """Raise the error that `search` would raise for a query, without judging or searching."""
    with reading(project):
        _query(project, query)


def matching_accessions(project: Project, query: str = "") -> list[str]:
    """The accessions of the whole `queue`."""
    return [entry.accession for entry in project.queue(query, 0, NO_LIMIT)]


def matching_ids(project: Project, query: str) -> list[int] | None:
    """The store's ids of the studies in the `queue`; None for all, if there is no query."""
    if not query.strip():
        return None
    return matching.by_promise(project.db, _query(project, query, typing=True).condition)


def learn(project: Project) -> None:
    """Move studies like the included ones up the queue, and those like the excluded down."""
    from curator.search.ranking import learnt_points

    with reading(project):
        points = learnt_points(project.db)
    with writing(project):
        indexing.put_points(project.db, points)


def saved_searches(project: Project) -> dict[str, str]:
    """The saved queries, by name."""
    return saved.everything(project.db)


def save_search(project: Project, name: str, query: str) -> None:
    """Keep a query, which any other can then use as `saved:NAME`."""
    if not re.fullmatch(r"\w[\w-]{0,59}", name, re.ASCII):
        raise CuratorError(f"“{name}” cannot name a search: use letters, digits, - and _")
    with writing(project):
        saved.put(project.db, name, query)
        _query(project, query)  # a query that cannot be read is not kept


def forget_search(project: Project, name: str) -> None:
    """Remove a saved query."""
    with writing(project):
        if not saved.drop(project.db, name):
            raise NotFoundError(f"No search is saved as “{name}”")


def _query(project: Project, text: str, *, typing: bool = False) -> Query:
    from curator.search.filters import Filters
    from curator.search.query import Query, QueryReader

    if not text.strip():
        return Query(EVERYTHING)
    filters = Filters(project.db, vocabulary_of(project), project.protocol, lambda: project.author)
    try:
        return QueryReader(project.db, filters, typing=typing).read(text)
    except QueryError:
        if typing:
            return Query(NOTHING)
        raise


def _hits(project: Project, asked: Query, full: Sequence[int], near: Sequence[int]) -> list[Hit]:
    judged = matching.among(project.db, [*full, *near], EVERYTHING)
    found, in_full = [study for study in (*full, *near) if study in judged], set(full)
    sure = None if asked.confirmed is None else matching.among(project.db, found, asked.confirmed)
    return [
        Hit(
            **{name: getattr(line, name) for name in Hit.__struct_fields__[:-2]},
            match="full" if found[place] in in_full else "near",
            basis=None if sure is None else "confirmed" if found[place] in sure else "suggested",
        )
        for place, line in enumerate(matching.lines(project.db, found))
    ]


def _limit(limit: int | None) -> int:
    if limit is not None and limit < 0:
        raise CuratorError("A limit cannot be negative")
    return NO_LIMIT if limit is None else min(limit, 10**9)
