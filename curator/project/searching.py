"""Searching the store, and the queue."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from curator.model.errors import CuratorError, NotFoundError
from curator.model.review import Standing
from curator.model.search import EVERYTHING, NOTHING, Hit, QueryError, Snippet
from curator.project.reviewing import Reviewing
from curator.qualify.protocols import criteria_of
from curator.store import search, search_index, search_saved, studies
from curator.store.search import NO_LIMIT

if TYPE_CHECKING:
    from curator.search.query import Query

_REACHES = (200, 5000, NO_LIMIT)  # most studies that are looked for are near the head of the queue


class Searching(Reviewing):
    def search(self, query: str = "", limit: int | None = None) -> list[Hit]:
        """The studies that match, best first. Near misses fill the room that a `limit` leaves."""
        from curator.search import ranking

        self.refresh()
        with self.reading():
            asked = self._query(query)
            return self._hits(asked, *ranking.by_subject(self.db, asked, _limit(limit)))

    def similar(
        self, accessions: str | Iterable[str], limit: int | None = 20, query: str = ""
    ) -> list[Hit]:
        """The studies most like these, among those that match `query`."""
        from curator.search import ranking

        self.refresh()
        named = [accessions] if isinstance(accessions, str) else accessions
        with self.reading():
            seeds = sorted({studies.id_of(self.db, name.strip().upper()) for name in named})
            asked = self._query(query)
            found = ranking.by_likeness(self.db, seeds, asked.condition, _limit(limit))
            return self._hits(asked, found, [])

    def facets(self, query: str = "") -> dict[str, dict[str, int]]:
        """How many of the matches have each cancer, drug, outcome, platform and so on."""
        self.refresh()
        with self.reading():
            return search.facets(self.db, self._query(query).condition)

    def snippets(self, query: str, accessions: Iterable[str]) -> dict[str, Snippet]:
        """For each study that has one, the passage with the query's words."""
        from curator.search.snippets import Highlighter

        with self.reading():
            sought = self._query(query, typing=True).sought
            if not sought:
                return {}
            highlighter = Highlighter(sought, self._vocabulary())
            found = {name: highlighter.snippet(self.study(name)) for name in accessions}
        return {accession: snippet for accession, snippet in found.items() if snippet}

    def queue(self, query: str = "", offset: int = 0, limit: int = 100) -> list[Standing]:
        """One page, as last computed: the likeliest to qualify first, or the best match.

        Made for a query that is being typed: its last word is a prefix, an unfinished filter is
        passed over, and a wrong one matches nothing. Every word must match.
        """
        from curator.search import ranking

        with self.reading():
            condition = self._query(query, typing=True).condition
            return search.lines(self.db, ranking.by_words(self.db, condition, offset, limit))

    def count(self, query: str = "") -> int:
        """The length of the `queue`."""
        with self.reading():
            return search.count(self.db, self._query(query, typing=True).condition)

    def standing(self, accession: str, query: str = "") -> Standing | None:
        """A study's line in the `queue`, if it has one."""
        with self.reading():
            study = studies.id_of(self.db, accession.strip().upper())
            listed = search.among(self.db, [study], self._query(query, typing=True).condition)
            return next(iter(search.lines(self.db, listed)), None)

    def place(self, accession: str, query: str = "") -> int | None:
        """A study's offset in the `queue`, if it is there."""
        from curator.search import ranking

        with self.reading():
            study = studies.id_of(self.db, accession.strip().upper())
            condition = self._query(query, typing=True).condition
            for limit in _REACHES if search.among(self.db, [study], condition) else ():
                if study in (first := ranking.by_words(self.db, condition, 0, limit)):
                    return first.index(study)
        return None

    def check_query(self, query: str) -> None:
        """Raise the error that `search` would. It neither writes nor waits."""
        with self.reading():
            self._query(query)

    def matching(self, query: str = "") -> list[str]:
        """The accessions of the whole `queue`."""
        return [standing.accession for standing in self.queue(query, 0, NO_LIMIT)]

    def learn(self) -> None:
        """Move studies like the included ones up the queue, and those like the excluded down."""
        from curator.search.learning import leanings

        with self.reading():
            points = leanings(self.db)
        with self.writing():
            search_index.put_leanings(self.db, points)

    def saved_searches(self) -> dict[str, str]:
        return search_saved.everything(self.db)

    def save_search(self, name: str, query: str) -> None:
        """Keep a query, which any other can then use as `saved:NAME`."""
        if not re.fullmatch(r"\w[\w-]{0,59}", name, re.ASCII):
            raise CuratorError(f"“{name}” cannot name a search: use letters, digits, - and _")
        with self.writing():
            search_saved.put(self.db, name, query)
            self._query(query)  # a query that cannot be read is not kept

    def forget_search(self, name: str) -> None:
        with self.writing():
            if not search_saved.drop(self.db, name):
                raise NotFoundError(f"No search is saved as “{name}”")

    def _query(self, text: str, *, typing: bool = False) -> Query:
        from curator.search.query import Query, Reader

        if not text.strip():
            return Query(EVERYTHING)
        vocabulary, criteria = self._vocabulary(), criteria_of(self.protocol)
        try:
            return Reader(self.db, vocabulary, criteria, typing=typing).read(text)
        except QueryError:
            if typing:
                return Query(NOTHING)
            raise

    def _hits(self, asked: Query, full: Sequence[int], near: Sequence[int]) -> list[Hit]:
        found = [*full, *near]
        sure = None if asked.confirmed is None else search.among(self.db, found, asked.confirmed)
        return [
            Hit(
                **{name: getattr(line, name) for name in Hit.__struct_fields__[:-2]},
                match="full" if place < len(full) else "near",
                basis=None
                if sure is None
                else "confirmed"
                if found[place] in sure
                else "suggested",
            )
            for place, line in enumerate(search.lines(self.db, found))
        ]


def _limit(limit: int | None) -> int:
    if limit is not None and limit < 0:
        raise CuratorError("A limit cannot be negative")
    return NO_LIMIT if limit is None else min(limit, 10**9)
