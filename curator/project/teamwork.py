"""Working with others: sharing and merging decisions, double curation, and backups."""

import os
from collections.abc import Callable
from pathlib import Path
from sqlite3 import Connection

from curator.files import replacing
from curator.formats.decisions import read_decisions, write_decisions
from curator.model.decision import Decision, Target
from curator.model.errors import CuratorError, InputError
from curator.model.report import Progress
from curator.model.study import Study
from curator.project.history import History
from curator.project.searching import Searching
from curator.qualify.agreement import Agreement, agreements
from curator.store import connection, decisions, standings, studies

PathLike = str | os.PathLike[str]


class Teamwork(History, Searching):
    def share(self, file: PathLike) -> int:
        """Write the decision log as text, and return its length. What the file had is kept."""
        path, log = Path(file), {decision.id: decision for decision in self.history()}
        if path.exists() and path.stat().st_size:
            log = {decision.id: decision for decision in read_decisions(path)} | log
        with replacing(path) as partial:
            partial.write_bytes(write_decisions(log.values()))
        return len(log)

    def merge(self, *files: PathLike, progress: Progress | None = None) -> list[Decision]:
        """Bring in the decisions of `share` files, all or none. Gives those that were new here."""
        read = {Path(file): read_decisions(Path(file)) for file in files}
        added = []
        with self.writing():
            for path, incoming in read.items():
                try:
                    added += decisions.append(self.db, incoming, merged=True)
                except CuratorError as error:
                    raise InputError(path.name, f"{error}; was the file edited?") from None
        self.refresh(progress)
        return added

    def conflicts(self) -> dict[Target, list[Decision]]:
        """The decisions on which curators disagree. `settle` ends a conflict."""
        self.refresh()
        disputed = self.reviews(standings.in_state(self.db, "conflict"))
        return {target: sides for review in disputed for target, sides in review.conflicts.items()}

    def agreement(self) -> list[Agreement]:
        """For each two curators: agreement and Cohen's kappa on what both decided unaided."""

        def study_of(accession: str) -> Study | None:
            return self.study(accession) if studies.find(self.db, accession) else None

        return agreements(self.history(), study_of)

    def backup(self, file: PathLike) -> None:
        """Copy the store to a new file. Safe while others are using it."""
        self._copy(Path(file))

    def fork(self, file: PathLike) -> None:
        """Copy the store without any decision, for a second curator to work on unaided."""
        self._copy(Path(file), decisions.erase_all)
        with type(self)(file) as fresh:
            fresh.refresh()
            fresh.learn()  # from nothing, so that the order of the queue tells nothing either

    def _copy(self, target: Path, amend: Callable[[Connection], None] | None = None) -> None:
        if target.exists():
            raise CuratorError(f"{target} exists, and may hold decisions; name a new file")
        connection.copy(self.db, target, amend)
