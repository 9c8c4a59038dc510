"""Sharing work among the machine's cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

from curator.model.errors import CuratorError

CORES = min(os.cpu_count() or 1, 8)


@contextmanager
def workers(count: int) -> Iterator[Executor]:
    # Only forking leaves a caller's script alone, and it is safe only here. Threads still share
    # what runs outside the interpreter, such as inflating.
    pool: Executor = (
        ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _end_with_parent)
        if sys.platform == "linux" and threading.active_count() == 1
        else ThreadPoolExecutor(count)
    )
    try:
        yield pool
    except BrokenProcessPool:
        raise CuratorError("one of curator's processes was killed; run the command again") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _end_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
