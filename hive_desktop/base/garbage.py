"""Keeping Python's cycle collector out of bulk work, and giving freed memory back to the system."""

import contextlib
import ctypes
import gc
import sys
from collections.abc import Iterator

_USUAL_THRESHOLDS = gc.get_threshold()
_THRESHOLD = 500_000


@contextlib.contextmanager
def few_collections() -> Iterator[None]:
    """Objects that outlive a few collections count as old, and enough of those set off a scan of the whole heap."""
    gc.set_threshold(_THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(*_USUAL_THRESHOLDS)


def release_free_memory() -> None:
    """glibc keeps freed memory in its arenas until it is told to return it."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def collect_and_release() -> None:
    """After dropping something large whose parts refer to each other."""
    gc.collect()
    release_free_memory()
