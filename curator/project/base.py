"""What every part of a project shares: the store, the protocol and the author."""

import getpass
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Self

from curator.files import user_path
from curator.model.protocol import Protocol
from curator.model.report import Change, Progress, Report
from curator.model.study import Part, Study
from curator.qualify.protocols import stored_protocol
from curator.store import connection, settings, studies


def vocabulary_folder_of(path: Path) -> Path:
    """Where the project at `path` keeps its own vocabulary files, if it has any."""
    return path.with_suffix(".vocabulary")


class Base(ABC):
    """A project belongs to the thread that opened it. Any number may be open on one file."""

    def __init__(
        self, path: str | os.PathLike[str], *, author: str | None = None, create: bool = True
    ) -> None:
        self.path = user_path(path)
        self.db = connection.connect(self.path, create=create)
        self._author = author

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def writing(self) -> AbstractContextManager[None]:
        return connection.writing(self.db, self.path)

    def reading(self) -> AbstractContextManager[None]:
        return connection.reading(self.db, self.path)

    def version(self) -> int:
        """Changes when anyone else writes to the store. Cheap enough to ask for every second."""
        with self.reading():
            return connection.data_version(self.db)

    @property
    def author(self) -> str:
        return self._author or os.environ.get("CURATOR_AUTHOR") or getpass.getuser()

    @property
    def protocol(self) -> Protocol:
        return stored_protocol(settings.get(self.db, "protocol"))

    @property
    def vocabulary_folder(self) -> Path | None:
        folder = vocabulary_folder_of(self.path)
        return folder if folder.is_dir() else None

    def accessions(self) -> list[str]:
        return studies.accessions(self.db)

    def study(self, accession: str) -> Study:
        """What the archive says, with no suggestion or decision."""
        with self.reading():
            return studies.load(self.db, accession.strip().upper())

    def store_parts(self, parts: Iterable[Part]) -> dict[str, Change]:
        """Store parts in one transaction. Call `refresh` when the job is done."""
        report = Report()
        with self.writing():
            for part in parts:
                report.record({part.accession: studies.put_part(self.db, part)})
        return report.changes

    def remember(self, name: str, value: str) -> None:
        """Keep a preference of this curator's, such as where they left off."""
        with self.writing():
            settings.put(self.db, f"preference:{self.author}:{name}", value)

    def recall(self, name: str) -> str:
        return settings.get(self.db, f"preference:{self.author}:{name}")

    @abstractmethod
    def refresh(self, progress: Progress | None = None) -> None:
        """Bring suggestions, overlaps, verdicts and the search index up to date."""
