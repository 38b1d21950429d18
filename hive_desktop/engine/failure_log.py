"""Logging a failure that a timer meets again on every run, without flooding the log."""

import logging
import threading
import time

from hive_desktop.base.errors import HiveError
from hive_desktop.git.trouble import GitTrouble

_REPEAT_AFTER_S = 600

_lock = threading.Lock()
_logged_at: dict[tuple[str, str], float] = {}


def log_throttled(log: logging.Logger, what: str, error: HiveError | OSError) -> None:
    """Logs the same failure of the same thing once in ten minutes. `what` should name the vault."""
    if isinstance(error, GitTrouble):
        # Its wording can change while it lasts, as a lock file's age does.
        kind, text = error.key, error.problem().message
    else:
        kind = text = error.cause if isinstance(error, HiveError) else str(error)
    now = time.monotonic()
    with _lock:
        for expired in [key for key, at in _logged_at.items() if now - at >= _REPEAT_AFTER_S]:
            del _logged_at[expired]
        if (what, kind) in _logged_at:
            return
        _logged_at[what, kind] = now
    log.warning("%s: %s", what, text)
