"""Leaving ticks to obsidian-git. Its settings say that it should commit, but not that it is running."""

import time
from collections.abc import Collection

from hive_desktop.state.journal import QueuedPath

_INTERVALS_OF_PATIENCE = 2


def patience_s(interval_min: float) -> float:
    return _INTERVALS_OF_PATIENCE * 60 * interval_min


class HandOff:
    def __init__(self) -> None:
        self.missed = False
        """A deadline has passed, and nobody else has committed since."""
        self._waiting_since: dict[str, float] = {}

    def track(self, queue: Collection[QueuedPath], inherited_until: int, tick_s: float) -> None:
        """Waits run on the monotonic clock. The wall clock only says how old a path was when first seen."""
        now, known = time.monotonic(), self._waiting_since

        def age_s(entry: QueuedPath) -> float:
            age = max(0.0, time.time() - entry.since)
            return age if entry.change_id <= inherited_until else min(age, tick_s)

        self._waiting_since = {entry.path: known.get(entry.path) or now - age_s(entry) for entry in queue}

    def remaining_s(self, interval_min: float) -> float:
        now = time.monotonic()
        return patience_s(interval_min) - (now - min(self._waiting_since.values(), default=now))

    def settled(self, paths: Collection[str]) -> None:
        self._waiting_since = {path: at for path, at in self._waiting_since.items() if path not in paths}

    def saw_commit(self, paths: Collection[str]) -> None:
        """A path that was written again meanwhile is still queued, but its wait starts afresh."""
        self.missed = False
        now = time.monotonic()
        self._waiting_since = {path: now if path in paths else at for path, at in self._waiting_since.items()}
