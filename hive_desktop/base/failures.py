"""Carrying on after a failure, without hiding it."""

import contextlib
import logging
import threading
import time
from collections.abc import Iterator

from hive_desktop.base.errors import HiveError

_REPEAT_AFTER_S = 600

_lock = threading.Lock()
_logged_at: dict[tuple[str, str], float] = {}


@contextlib.contextmanager
def logged_failure(log: logging.Logger, what: str) -> Iterator[None]:
    """For side work that must not fail the job in hand, such as recording it on a full disk."""
    try:
        yield
    except HiveError as error:
        log.warning("%s: %s", what, error.cause)


def log_throttled(log: logging.Logger, what: str, error: HiveError | OSError) -> None:
    """For a failure that a timer meets on every run: logs it once in ten minutes. `what` should name the vault."""
    kind, text = error.for_log() if isinstance(error, HiveError) else (str(error), str(error))
    now = time.monotonic()
    with _lock:
        for expired in [key for key, at in _logged_at.items() if now - at >= _REPEAT_AFTER_S]:
            del _logged_at[expired]
        if (what, kind) in _logged_at:
            return
        _logged_at[what, kind] = now
    log.warning("%s: %s", what, text)
