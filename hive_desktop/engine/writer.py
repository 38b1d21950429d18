"""The one write path: plan, journal the intent, replace the files, queue the commit."""

import contextlib
import errno
import os
import random
import threading
import time
from collections.abc import Callable, Iterator, Sequence

from hive_desktop.base.errors import Conflict, HiveError, Invalid, Unavailable
from hive_desktop.base.locks import FileLock
from hive_desktop.base.problems import Problem
from hive_desktop.base.settings import Settings
from hive_desktop.engine.draft import Draft
from hive_desktop.engine.recovery import recover, roll_back
from hive_desktop.state.call_keys import CallKey
from hive_desktop.state.journal import Change, Journal, Origin
from hive_desktop.vault.files import VaultFiles
from hive_desktop.vault.replacing import Edit, Raced, Replacement

Plan = Callable[[Draft], object]
"""Fills in a draft. It runs again if somebody saves one of its files first, so it has no other effect."""

_ATTEMPTS = 8
_HIVE_VAULT_LOCKS = (".git/hive.lock", ".hive.lock")
_FAILURE_SHOWN_S = 600


class Writer:
    def __init__(
        self,
        files: VaultFiles,
        journal: Journal,
        settings: Callable[[], Settings],
        touched: Callable[[set[str]], None],
    ) -> None:
        self._files = files
        self._journal = journal
        self._settings = settings
        self._touched = touched
        self._lock = threading.RLock()
        self._needs_recovery = True
        self._failure: tuple[Problem, float] | None = None

    def exclusive(self) -> contextlib.AbstractContextManager[object]:
        """While this is held, no other thread writes."""
        return self._lock

    def write(
        self, plan: Plan, origin: Origin, check: Callable[[Sequence[Edit]], None], key: CallKey | None = None
    ) -> Change | None:
        """All of the plan's edits or none. Returns None when they would change nothing."""
        with self._lock, self._turn_beside_hive_vault():
            self.recover()
            for attempt in range(_ATTEMPTS):
                plan(draft := Draft(self._files))
                if not (edits := draft.edits()):
                    return None
                check(edits)
                try:
                    return self._apply(origin, edits, key)
                except Raced:
                    time.sleep(random.uniform(0, 0.005 * attempt))
        raise Conflict("Another program keeps changing the note, so nothing was written.", "Try again.")

    def recover(self) -> None:
        """Settles changes that a crash or a fault cut short. Nothing is written until that has worked."""
        self._files.require_online()
        with self._lock:
            if self._needs_recovery:
                if touched := recover(self._files, self._journal):
                    self._touched(touched)
                self._needs_recovery = False

    def _apply(self, origin: Origin, edits: Sequence[Edit], key: CallKey | None) -> Change:
        try:
            change = self._journal.begin(origin, edits, key)
            self._needs_recovery = True
            self._replace_files(change, edits)
        except Unavailable as failure:
            problem = Problem(
                "write-failed", "error", f"An agent's write failed. {failure.cause}", failure.hint
            )
            self._failure = problem, time.monotonic()
            raise
        else:
            self._failure = None
            # The note is on disk, so the write stands. Recovery records it once the journal works again.
            with contextlib.suppress(Unavailable):
                self._journal.finish(change.id)
                self._needs_recovery = False
            return change
        finally:
            self._touched({edit.path for edit in edits})

    def _replace_files(self, change: Change, edits: Sequence[Edit]) -> None:
        replacements = [Replacement(self._files, edit) for edit in edits]
        applied: list[Edit] = []
        current = replacements[0]
        try:
            try:
                for current in replacements:
                    current.prepare()
                for current in replacements:
                    current.apply()
                    applied.append(current.edit)
            finally:
                for replacement in reversed(replacements):
                    replacement.clean_up()
        except (OSError, Raced, HiveError) as error:
            roll_back(self._files, applied)
            self._journal.abandon(change.id)
            self._needs_recovery = False
            if isinstance(error, OSError):
                raise _explain(error, current.edit.path) from error
            raise

    @contextlib.contextmanager
    def _turn_beside_hive_vault(self) -> Iterator[None]:
        """A hive-vault that still runs on this vault writes under a lock file. We share it, but never make it."""
        with contextlib.ExitStack() as held:
            for location in filter(os.path.exists, map(self._files.location, _HIVE_VAULT_LOCKS)):
                lock = FileLock(location, create=False)
                with contextlib.suppress(OSError):
                    if not lock.acquire(self._settings().lock_timeout_s):
                        raise Unavailable(f"hive-vault is holding {location}.", "Stop it, or try again.")
                held.callback(lock.release)
            yield

    def problems(self) -> list[Problem]:
        """The last write's failure, until a write works or it is old news."""
        failure = self._failure
        return [failure[0]] if failure and time.monotonic() - failure[1] < _FAILURE_SHOWN_S else []


def _explain(error: OSError, path: str) -> HiveError:
    if error.errno in (errno.EEXIST, errno.ENOTDIR, errno.ENAMETOOLONG):
        return Invalid(f"'{path}' cannot be made: a file is in the way, or the name is too long.")
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Unavailable(
            f"The disk is full, so '{path}' was left as it was.", "Free some space and try again."
        )
    return Unavailable(
        f"'{path}' cannot be written, and was left as it was: {error.strerror}.",
        "Check its permissions and its disk, then try again.",
    )
