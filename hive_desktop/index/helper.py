"""Short-lived processes that share the work when thousands of files have to be looked at.

A helper ends when its input closes, so it cannot outlive the resident. Whatever it fails to
deliver is done here instead.
"""

import contextlib
import functools
import logging
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any, Generic, TypeVar, cast

from hive_desktop.base import limits
from hive_desktop.base.processes import FROZEN, NO_CONSOLE, own_command
from hive_desktop.base.settings import Settings
from hive_desktop.index.bulk import bulk_work
from hive_desktop.index.reading import Batch, Read, Seen, read_batch, survey_all
from hive_desktop.vault.files import VaultFiles

log = logging.getLogger(__name__)
Result = TypeVar("Result")

BUNDLE_FLAG = "--index-helper"
_MOST_HELPERS = 2
"""With more, the one thread that writes the index could not keep up."""
_BATCHES_AHEAD = 3
_PATIENCE_S = 30


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8) + message)
    pipe.flush()


def _messages(pipe: IO[bytes]) -> Iterator[bytes]:
    while (size := int.from_bytes(pipe.read(8))) and len(message := pipe.read(size)) == size:
        yield message


class _Helper(Generic[Result]):
    def __init__(self, files: VaultFiles, follow_symlinks: bool = False) -> None:
        command = own_command(BUNDLE_FLAG) if FROZEN else [sys.executable, "-P", "-m", __name__]
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pipesize=limits.MIB,
            creationflags=NO_CONSOLE,
        )
        self._files = files
        self._vault = Path(files.location("")), follow_symlinks
        self._pipes: Any = self._process.stdin, self._process.stdout
        self._threads = ThreadPoolExecutor(1), threading.Thread(target=self._listen, daemon=True)
        self._answers: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self.owed: deque[Callable[[VaultFiles], Result]] = deque()
        self.has_failed = False
        self._threads[1].start()

    def _listen(self) -> None:
        with contextlib.suppress(OSError):
            for message in _messages(self._pipes[1]):
                self._answers.put(message)
        self._answers.put(None)

    def ask(self, job: Callable[[VaultFiles], Result]) -> None:
        self.owed.append(job)
        self._threads[0].submit(_send, self._pipes[0], pickle.dumps((*self._vault, job)))

    def is_ready(self) -> bool:
        return bool(self.owed) and (self.has_failed or not self._answers.empty())

    def answer(self) -> Result:
        job = self.owed.popleft()
        if not self.has_failed:
            with contextlib.suppress(queue.Empty, pickle.UnpicklingError):
                if message := self._answers.get(timeout=_PATIENCE_S):
                    return cast(Result, pickle.loads(message))
            log.warning("An index helper failed; indexing goes on without it")
            self.has_failed = True
        return job(self._files)

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._threads[0].shutdown()
        with contextlib.suppress(OSError):
            self._pipes[0].close()
        self._threads[1].join()
        self._pipes[1].close()


def _spare_cores() -> int:
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1) - 1


def survey_during(work: Callable[[], None], files: VaultFiles, follow_symlinks: bool) -> list[Seen] | None:
    """Every file of the vault, listed while this thread does `work`. None when there is no helper to be had."""
    helper = None
    with contextlib.ExitStack() as stack:
        if _spare_cores():
            with contextlib.suppress(OSError):
                helper = stack.enter_context(contextlib.closing(_Helper[list[Seen]](files, follow_symlinks)))
                helper.ask(survey_all)
        work()
        return helper.answer() if helper else None


def read_with_help(files: VaultFiles, batches: Iterator[Batch]) -> Generator[Read, None, None]:
    """In any order. This thread reads a batch itself whenever no helper has one ready."""
    with contextlib.ExitStack() as stack:
        helpers: list[_Helper[Read]] = []
        for _ in range(min(_MOST_HELPERS, _spare_cores())):
            with contextlib.suppress(OSError):
                helpers.append(stack.enter_context(contextlib.closing(_Helper(files))))
        while True:
            for helper in helpers:
                while (
                    not helper.has_failed
                    and len(helper.owed) < _BATCHES_AHEAD
                    and (batch := next(batches, None))
                ):
                    helper.ask(functools.partial(read_batch, batch=batch))
            if ready := next((helper for helper in helpers if helper.is_ready()), None):
                yield ready.answer()
            elif batch := next(batches, None):
                yield read_batch(files, batch)
            elif busy := next((helper for helper in helpers if helper.owed), None):
                yield busy.answer()
            else:
                return


def main() -> None:
    # By descriptor, since a windowed bundle has no sys.stdin.
    with bulk_work(), open(0, "rb") as requests, open(1, "wb") as answers, ThreadPoolExecutor(1) as sender:
        for request in _messages(requests):
            root, follow_symlinks, job = pickle.loads(request)
            files = VaultFiles(
                root, functools.cache(functools.partial(Settings, follow_symlinks=follow_symlinks))
            )
            sender.submit(_send, answers, pickle.dumps(job(files)))


if __name__ == "__main__":
    main()
