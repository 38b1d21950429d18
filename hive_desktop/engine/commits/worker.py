"""A thread that does one job whenever it is woken or its own timer runs out."""

import logging
import threading
import time
from collections.abc import Callable

log = logging.getLogger(__name__)

_AFTER_ERROR_S = 5.0


class Worker:
    def __init__(self, name: str, job: Callable[[], float | None], *, rest_s: float = 0) -> None:
        """`job` returns the seconds until it is next due, or None. With `rest_s`, a burst of wakes is one."""
        self._job = job
        self._rest_s = rest_s
        self._woken = threading.Event()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        if not self._woken.is_set():
            self._woken.set()

    def stop(self, timeout_s: float | None = None) -> None:
        self._stopping.set()
        self._woken.set()
        if self._thread.is_alive():
            self._thread.join(timeout_s)

    def _run(self) -> None:
        while True:
            self._woken.clear()
            if self._stopping.is_set():
                return
            started = time.monotonic()
            try:
                due_s = self._job()
            except Exception:
                log.exception("%s failed, and will try again", self._thread.name)
                due_s = _AFTER_ERROR_S
            if self._rest_s:
                # A slow job rests as long as it ran, so that a big vault cannot keep a core busy.
                self._stopping.wait(max(self._rest_s, time.monotonic() - started))
            if not self._woken.is_set() and self._woken.wait(due_s) and self._rest_s:
                self._stopping.wait(self._rest_s)  # the first wake of a burst lets the rest of it go first
