"""Paths that people type, checksums, and files that appear whole or not at all."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def user_path(typed: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(typed))  # noqa: PTH111 - pathlib's raises on an unknown ~name


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place to write. If all goes well, what was written there takes the place of `path`."""
    partial = path.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        yield partial
        with partial.open("ab") as file:
            os.fsync(file.fileno())  # or a power cut could leave an empty file under the name
        partial.replace(path)
    except OSError as fault:
        if fault.filename in (None, str(partial)):
            fault.filename = str(path)
        raise
    finally:
        if partial.exists():
            partial.unlink()
