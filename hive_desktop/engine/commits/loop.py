"""A thread that runs one job whenever it is woken or the job is due again."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path

from hive_desktop.base.errors import HiveError
from hive_desktop.base.failures import log_throttled

log = logging.getLogger(__name__)

_RETRY_S = 5.0


class BackgroundLoop:
    def __init__(
        self, name: str, root: Path, job: Callable[[], float | None], *, debounce_s: float = 0
    ) -> None:
        """`job` returns the seconds until it is next due, or None to wait for a wake."""
        self._root = root
        self._job = job
        self._debounce_s = debounce_s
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
            due_s = self._run_job()
            if self._debounce_s:
                # A slow job pauses for as long as it ran, so that a big vault cannot keep a core busy.
                self._stopping.wait(max(self._debounce_s, time.monotonic() - started))
            if not self._woken.is_set() and self._woken.wait(due_s) and self._debounce_s:
                self._stopping.wait(self._debounce_s)  # so that a burst of wakes causes one run

    def _run_job(self) -> float | None:
        try:
            return self._job()
        except HiveError as error:
            log_throttled(log, f"{self._thread.name} failed in {self._root}, and will try again", error)
        except Exception:
            log.exception("%s failed, and will try again", self._thread.name)
        return _RETRY_S
