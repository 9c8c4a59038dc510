"""Sharing work among the cores that this process may use."""

import math
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from pathlib import Path

from curator.garbage import collected_rarely
from curator.model.errors import CuratorError

_MOST_CORES = 8
# Where Slurm, Grid Engine, LSF and PBS say how many cores a job was given.
_ALLOCATIONS = (
    *("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NSLOTS", "LSB_DJOB_NUMPROC"),
    *("NCPUS", "PBS_NUM_PPN"),
)


def usable_cores(root: Path = Path("/")) -> int:
    """The fewest cores that the CPU affinity, a scheduler or a container's quota allows."""
    visible = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    granted = [int(text) for name in _ALLOCATIONS if (text := os.getenv(name, "")).isdecimal()]
    return max(1, min(_MOST_CORES, visible, *granted, *_quotas(root)))


def _quotas(root: Path) -> Iterator[int]:
    """The CPU quotas, in cores, of this process's control groups and of the groups above them."""
    own, mount = root / "proc/self/cgroup", root / "sys/fs/cgroup"
    for line in own.read_text().splitlines() if own.exists() else ():
        _, controllers, name = line.split(":", 2)
        files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
        group = Path(name.lstrip("/"))
        for folder in (mount / controllers / each for each in (group, *group.parents)):
            with suppress(OSError, ValueError):  # no such file, or the quota is "max"
                quota, period = (int(n) for f in files for n in (folder / f).read_text().split())
                if quota > 0:
                    yield math.ceil(quota / period)


CORES = usable_cores()


@contextmanager
def processes(count: int) -> Iterator[Executor | None]:
    """A pool for work in Python, or None if only this process can do it."""
    # Only forking leaves a caller's script alone, and it is safe only here.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    with collected_rarely(), _switching_sooner():
        if count < 2 or not can_fork:
            yield None
            return
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _end_with_parent)
        try:
            pool.submit(int)  # forks now, before the caller can start a thread
            yield pool
        except BrokenProcessPool:
            cause = "one of curator's processes was killed; run the command again"
            raise CuratorError(cause) from None
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def workers(count: int) -> Iterator[Executor]:
    """Processes, or else threads, which still share what runs outside Python, such as inflating."""
    with processes(count) as pool:
        threads = ThreadPoolExecutor(count)  # starts none until it is given work
        try:
            yield pool or threads
        finally:
            threads.shutdown(cancel_futures=True)


@contextmanager
def _switching_sooner() -> Iterator[None]:
    """Bulk work would otherwise hold up threads that download, by 5 ms for each read."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)


def _end_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
