"""Many local files at once, on every core."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from curator.cores import CORES, workers
from curator.formats.read import read_file
from curator.formats.source import MB
from curator.model.errors import InputError
from curator.model.study import Part

Outcome = list[Part] | InputError
_ARCHIVE_NAME = re.compile(
    r"series_matrix|^GSE\d+.*(\.soft|_family\.xml)|\.(sdrf|idf)\.txt|^E-[A-Z]{4}-\d+\.json", re.I
)
_WORTH_SHARING = 2 * MB  # less work than this is done before a second process has started
_OPENING_COST = 2**13  # as much time as reading this many bytes


def files_in(folder: Path) -> list[Path]:
    """The files at any depth, but for hidden ones, in the order of their names."""

    def refuse(error: OSError) -> None:
        raise InputError(error.filename, f"cannot be read: {error.strerror}")

    files = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        files += [path for path in paths if path.is_file() or not path.exists()]
    return files


def has_archive_name(path: Path) -> bool:
    """Such a file that holds something else is a failed download, not a stray."""
    return _ARCHIVE_NAME.search(path.name) is not None


def read_files(paths: Sequence[Path]) -> Iterator[Outcome]:
    """Each file's parts or error, in order."""
    count = min(len(paths), CORES)
    costs = [_OPENING_COST + (path.stat().st_size if path.is_file() else 0) for path in paths]
    if count < 2 or sum(costs) < _WORTH_SHARING:
        yield from map(_read, paths)
        return
    with workers(count) as pool:
        yield from pool.map(_read, paths, chunksize=1 + MB * len(paths) // sum(costs))


def _read(path: Path) -> Outcome:
    try:
        return read_file(path)
    except InputError as error:
        return error
