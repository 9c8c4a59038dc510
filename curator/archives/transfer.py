"""A download to disk that survives being cut off, and is checked before it counts."""

import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from isal import igzip
from requests import Response

from curator.archives.errors import PassingError
from curator.archives.replies import BAD_GZIP, is_page
from curator.model.errors import CuratorError, InputError

CHUNK = 1 << 16


@dataclass
class Transfer:
    """The bytes so far lie in NAME.part, and NAME.version says which file they belong to."""

    url: str
    path: Path
    progress: Callable[[int, int | None], object] | None
    checks: Sequence[Callable[[Path], object]]

    def __post_init__(self) -> None:
        self._part = self.path.with_name(f"{self.path.name}.part")
        self._version = self.path.with_name(f"{self.path.name}.version")

    def headers(self) -> dict[str, str]:
        resumes = self._held() and self._version.exists()
        rest = {"Range": f"bytes={self._held() - 1}-"} if resumes else {}  # never an empty range
        return {"Accept-Encoding": "identity"} | rest

    def receive(self, reply: Response) -> None:
        if is_page(reply):
            raise InputError(self.url, "a web page came instead of the file")
        try:
            self._save(reply)
            self._finish()
        except InputError as fault:
            self._discard()
            raise InputError(self.url, fault.cause) from None
        except OSError as fault:
            if fault.errno is None:  # the network's, which the client retries
                raise
            raise CuratorError(f"cannot write {self.path}: {fault.strerror}") from None

    def _save(self, reply: Response) -> None:
        resumed = reply.status_code == 206
        stated = reply.headers.get("Content-Range" if resumed else "Content-Length", "")
        length = stated.rpartition("/")[2]
        total = int(length) if length.isdecimal() else None
        version = f"{self.url} {total} {reply.headers.get('Last-Modified')}"
        done = self._held() - 1 if resumed else 0
        if resumed and not (stated.startswith(f"bytes {done}-") and self._is_of(version)):
            self._discard()
            raise PassingError(f"{self.url} changed while it was being fetched")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._part.open("ab") as file:
            file.truncate(done)
            self._version.write_text(version, encoding="utf-8")
            for chunk in reply.iter_content(CHUNK):
                done += file.write(chunk)
                if self.progress:
                    self.progress(done, total)

    def _finish(self) -> None:
        for check in self.checks:
            check(self._part)
        self._part.replace(self.path)
        self._discard()

    def _held(self) -> int:
        return self._part.stat().st_size if self._part.exists() else 0

    def _is_of(self, version: str) -> bool:
        return self._version.exists() and self._version.read_text(encoding="utf-8") == version

    def _discard(self) -> None:
        self._part.unlink(missing_ok=True)
        self._version.unlink(missing_ok=True)


def check_packing(path: Path) -> None:
    """Refuse an empty file, a gzip whose checksum fails, or a zip that lacks its index."""
    with path.open("rb") as file:
        magic = file.read(2)
    if not magic:
        raise InputError(path.name, "the file is empty")
    if magic == b"PK" and not zipfile.is_zipfile(path):
        raise InputError(path.name, "the zip file is cut off")
    if magic == b"\x1f\x8b":
        try:
            with igzip.open(path) as stream:  # type: ignore[no-untyped-call]
                while stream.read(1 << 20):
                    pass
        except BAD_GZIP:
            raise InputError(path.name, "the gzip file is cut off or damaged") from None
