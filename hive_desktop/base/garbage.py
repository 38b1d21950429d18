"""Keeping Python's cycle collector out of bulk work, and giving freed memory back to the system."""

import contextlib
import ctypes
import functools
import gc
import sys
from collections.abc import Iterator

_USUAL_THRESHOLDS = gc.get_threshold()
_THRESHOLD = 500_000
_M_ARENA_MAX = -8


@contextlib.contextmanager
def few_collections() -> Iterator[None]:
    """Objects that outlive a few collections count as old, and enough of those set off a scan of the whole heap."""
    gc.set_threshold(_THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(*_USUAL_THRESHOLDS)


def share_one_arena() -> None:
    """Before threads start. glibc would give each an arena, whose free memory no other thread can use.

    Threads seldom wait for the one arena, since most of them allocate only while they hold the GIL.
    """
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def release_free_memory() -> None:
    """glibc keeps freed memory until it is told to return it."""
    _call_glibc("malloc_trim", 0)


def collect_and_release() -> None:
    """After dropping something large whose parts refer to each other."""
    gc.collect()
    release_free_memory()


def _call_glibc(name: str, *arguments: int) -> None:
    """Does nothing with another C library."""
    if sys.platform == "linux" and (function := getattr(_c_library(), name, None)):
        function(*arguments)


@functools.cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL(None)
