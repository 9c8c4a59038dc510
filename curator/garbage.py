"""Keeping Python's garbage collector out of the way of bulk work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collected_rarely() -> Iterator[None]:
    """Bulk work makes many objects and few cycles, so the collector would search in vain.

    Its searches get longer as the objects pile up, which makes large jobs disproportionately slow.
    """
    threshold = gc.get_threshold()
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*threshold)
