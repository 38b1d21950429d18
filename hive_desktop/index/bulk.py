"""Tuning the interpreter for the seconds in which thousands of notes are indexed."""

import contextlib
import ctypes
import gc
import sys
from collections.abc import Iterator

_USUAL_SWITCH_S, _USUAL_THRESHOLDS = sys.getswitchinterval(), gc.get_threshold()
_SWITCH_S = 0.0002
_THRESHOLD = 100_000


@contextlib.contextmanager
def bulk_work() -> Iterator[None]:
    # A write gives up the GIL at every system call, and would wait 5 ms each time to get it back.
    sys.setswitchinterval(min(_SWITCH_S, _USUAL_SWITCH_S))
    # Parsing makes millions of objects and no cycles.
    gc.set_threshold(_THRESHOLD)
    try:
        yield
    finally:
        sys.setswitchinterval(_USUAL_SWITCH_S)
        gc.set_threshold(*_USUAL_THRESHOLDS)
        # glibc keeps freed memory in per-thread arenas until it is told to return it.
        if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
            trim(0)
