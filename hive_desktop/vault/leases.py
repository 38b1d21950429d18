"""Keeping other programs' in-place saves off a file for the moment in which it is swapped.

A program that has a note open for writing would go on writing to the file that we displace. Linux can tell
of one with a lease. Windows refuses to replace such a file, and macOS offers nothing.
"""

import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator

_PATIENCE_S = 0.06

if sys.platform == "linux":
    import fcntl

    def _lease(location: str, held: contextlib.ExitStack) -> int:
        descriptor = os.open(location, os.O_RDONLY | os.O_NONBLOCK)
        with contextlib.ExitStack() as opened:
            opened.callback(os.close, descriptor)
            # A rival's open() signals us. SIGIO, the usual signal, would end the process.
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            held.push(opened.pop_all())
        return descriptor

    def _hold(location: str, closed_file: str, held: contextlib.ExitStack) -> Callable[[], bool]:
        deadline = time.monotonic() + _PATIENCE_S
        while True:
            try:
                descriptor = _lease(location, held)
            except BlockingIOError:
                with contextlib.ExitStack() as trial:  # network file systems say this of every file
                    _lease(closed_file, trial)
                if time.monotonic() > deadline:
                    return lambda: False
                time.sleep(0.002)
            else:
                return lambda: fcntl.fcntl(descriptor, fcntl.F_GETLEASE) == fcntl.F_RDLCK


@contextlib.contextmanager
def writers_held_off(location: str, closed_file: str) -> Iterator[Callable[[], bool]]:
    """Yields a test that nobody has the file open for writing, or waits to. It passes where we cannot tell.

    `closed_file` is one beside it that nobody has open.
    """
    with contextlib.ExitStack() as held:
        is_unwanted: Callable[[], bool] = lambda: True  # noqa: E731
        if sys.platform == "linux":
            with contextlib.suppress(OSError):
                is_unwanted = _hold(location, closed_file, held)
        yield is_unwanted
