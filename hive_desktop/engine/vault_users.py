"""Who is using an open vault, so that it is never closed under them."""

import contextlib
import threading
import time
from collections.abc import Iterator


class Users:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._present: set[object] = set()
        self._last_use = time.monotonic()
        self._is_closed = False

    def add(self, user: object) -> bool:
        """False if the vault has been closed for being idle."""
        with self._lock:
            self._present.add(user)
            return not self._is_closed

    def remove(self, user: object, *, was_use: bool = True) -> None:
        with self._lock:
            self._present.discard(user)
            if was_use:
                self.touch()

    @contextlib.contextmanager
    def hold(self, *, is_use: bool = True) -> Iterator[bool]:
        """Gives whether the vault is still open. Unless it `is_use`, the vault's idle time runs on."""
        user = object()
        try:
            yield self.add(user)
        finally:
            self.remove(user, was_use=is_use)

    def touch(self) -> None:
        """Starts the idle time afresh."""
        self._last_use = time.monotonic()

    def none_since(self, moment: float) -> bool:
        """`moment` is on the monotonic clock."""
        return not self._present and self._last_use <= moment

    def close_if_none_since(self, moment: float) -> bool:
        with self._lock:
            self._is_closed = self.none_since(moment)
            return self._is_closed
