"""Tuning the interpreter for the seconds in which thousands of notes are indexed."""

import contextlib
import sys
from collections.abc import Iterator

from hive_desktop.base.garbage import few_collections, release_free_memory

_USUAL_SWITCH_S = sys.getswitchinterval()
_SWITCH_S = 0.0002


@contextlib.contextmanager
def bulk_work() -> Iterator[None]:
    # A write gives up the GIL at every system call, and would wait 5 ms each time to get it back.
    sys.setswitchinterval(min(_SWITCH_S, _USUAL_SWITCH_S))
    try:
        with few_collections():  # Parsing makes millions of objects and no cycles.
            yield
    finally:
        sys.setswitchinterval(_USUAL_SWITCH_S)
        release_free_memory()
