"""A hive-vault that still runs on this vault writes under a lock file. We share it, but never make it."""

import contextlib
import os
import threading
import time
from collections.abc import Iterator

from hive_desktop.base.errors import Unavailable
from hive_desktop.base.locks import FileLock
from hive_desktop.vault.files import VaultFiles

_PATHS = (".git/hive.lock", ".hive.lock")
_POLL_S = 0.01


class HiveVaultLock:
    """Held for as long as any of our writes is under way, so that it does not make them take turns."""

    def __init__(self, files: VaultFiles) -> None:
        self._locations = list(map(files.location, _PATHS))
        self._lock = threading.Lock()
        self._writes = 0
        self._held: dict[str, FileLock] = {}

    @contextlib.contextmanager
    def held(self, timeout_s: float) -> Iterator[None]:
        with self._lock:
            self._writes += 1
        try:
            deadline = time.monotonic() + timeout_s
            for location in filter(os.path.exists, self._locations):
                while not self._try_to_hold(location):
                    if time.monotonic() >= deadline:
                        raise Unavailable(f"hive-vault is holding {location}.", "Stop it, or try again.")
                    time.sleep(_POLL_S)
            yield
        finally:
            with self._lock:
                self._writes -= 1
                while self._held and not self._writes:
                    self._held.popitem()[1].release()

    def _try_to_hold(self, location: str) -> bool:
        with self._lock:
            if location in self._held:
                if not self._held[location].is_lost():
                    return True
                self._held.pop(location).release()
            lock = FileLock(location, create=False)
            # hive-vault may have just removed it, or it may not be ours to open.
            with contextlib.suppress(OSError):
                if not lock.acquire():
                    return False
                self._held[location] = lock
            return True
