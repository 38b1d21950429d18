"""The changes that are being applied. The index hears of one only when it ends, but may see half of it."""

import contextlib
import threading
from collections.abc import Iterator, Sequence

from hive_desktop.vault.replacing import Edit


class UnderWay:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._changes: dict[object, Sequence[Edit]] = {}
        self._watchers: dict[object, list[Edit]] = {}

    @contextlib.contextmanager
    def applying(self, edits: Sequence[Edit]) -> Iterator[None]:
        with self._lock:
            self._changes[key := object()] = edits
            for seen in self._watchers.values():
                seen.extend(edits)
        try:
            yield
        finally:
            with self._lock:
                del self._changes[key]

    @contextlib.contextmanager
    def watching(self) -> Iterator[Sequence[Edit]]:
        """The edits under way now. Later ones are added as they begin, and one that is taken back stays."""
        with self._lock:
            seen = [edit for edits in self._changes.values() for edit in edits]
            self._watchers[key := object()] = seen
        try:
            yield seen
        finally:
            with self._lock:
                del self._watchers[key]
