"""Searching the store."""

from curator.model.review import Standing
from curator.project.reviewing import Reviewing
from curator.store import search


class Searching(Reviewing):
    def queue(self, query: str = "", offset: int = 0, limit: int = 100) -> list[Standing]:
        """One page of the queue, as last computed."""
        return search.page(self.db, query, offset, limit)

    def count(self, query: str = "") -> int:
        return len(self.matching(query))

    def matching(self, query: str = "") -> list[str]:
        return [standing.accession for standing in self.queue(query, 0, -1)]

    def learn(self) -> None:
        """Re-rank the queue from what was included and excluded. Not built yet."""
