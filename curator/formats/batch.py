"""Many local files at once, on every core."""

import multiprocessing
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from curator.formats.read import read_file
from curator.formats.source import MB
from curator.model.errors import CuratorError, InputError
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
    workers = min(len(paths), os.cpu_count() or 1, 8)
    costs = [_OPENING_COST + (path.stat().st_size if path.is_file() else 0) for path in paths]
    if workers < 2 or sum(costs) < _WORTH_SHARING:
        yield from map(_read, paths)
        return
    pool = _pool(workers)
    try:
        yield from pool.map(_read, paths, chunksize=1 + MB * len(paths) // sum(costs))
    except BrokenProcessPool:
        raise CuratorError("a process that read files was killed; run the command again") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _read(path: Path) -> Outcome:
    try:
        return read_file(path)
    except InputError as error:
        return error


def _pool(workers: int) -> Executor:
    # Only forking leaves a caller's script alone, and it is safe only here. Threads still share
    # the inflating, which is most of the work on large files.
    if sys.platform == "linux" and threading.active_count() == 1:
        return ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _end_with_parent)
    return ThreadPoolExecutor(workers)


def _end_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
