"""The one write path: plan, journal the intent, replace the files, queue the commit."""

import contextlib
import errno
import logging
import os
import random
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from hive_desktop.base.errors import Conflict, HiveError, Invalid, Unavailable
from hive_desktop.base.failures import logged_failure
from hive_desktop.base.locks import FileLock
from hive_desktop.base.problems import Problem
from hive_desktop.base.settings import Settings
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.engine.writing.leftovers import remove_emptied_folders, remove_temp_files
from hive_desktop.engine.writing.recovery import before_the_rename, rename_for, roll_back, settle, take_back
from hive_desktop.state.call_keys import CallKey
from hive_desktop.state.journal import Change, Intent, Journal, Origin
from hive_desktop.state.made_folders import MadeFolders
from hive_desktop.vault.access import Access
from hive_desktop.vault.files import VaultFiles
from hive_desktop.vault.replacing import Edit, Raced, Replacement, has_room

log = logging.getLogger(__name__)

Value = TypeVar("Value")
Plan = Callable[[Draft], Value]
"""Fills in a draft. It runs again if somebody saves one of its files first, so it returns what its caller
needs to know, and has no other effect."""

_ATTEMPTS = 8
_HIVE_VAULT_LOCKS = (".git/hive.lock", ".hive.lock")
_FAILURE_SHOWN_S = 600
_CUT_SHORT_SHOWN_S = 3600


class Review(Protocol):
    """Asked under the write lock, for each run of a plan."""

    def files(self) -> VaultFiles:
        """What the plan works on."""

    def holds(self, draft: Draft) -> bool:
        """Whether it has kept the draft for later, in place of the disk."""


@dataclass(frozen=True)
class _Notice:
    problem: Problem
    until: float
    still_applies: Callable[[], bool] = lambda: True


class Writer:
    def __init__(
        self,
        files: VaultFiles,
        journal: Journal,
        made_folders: MadeFolders,
        settings: Callable[[], Settings],
        touched: Callable[[set[str]], None],
        own_write: Callable[[Sequence[Edit]], contextlib.AbstractContextManager[None]],
    ) -> None:
        self._files = files
        self._journal = journal
        self._settings = settings
        self._touched = touched
        self._made_folders = made_folders
        self._own_write = own_write
        self._has_strays = True
        """Whether temporary files may be lying where recovery does not look."""
        self._lock = threading.RLock()
        self._needs_recovery = True
        self._notices: dict[str, _Notice] = {}

    def exclusive(self) -> contextlib.AbstractContextManager[object]:
        """While this is held, no other thread writes."""
        return self._lock

    def write(
        self,
        plan: Plan[Value],
        origin: Origin,
        access: Access,
        *,
        key: CallKey | None = None,
        review: Review | None = None,
    ) -> tuple[Value, Change | None]:
        """All of the plan's edits or none. The change is None when they would change nothing, or were held."""
        with self._lock, self._hive_vault_lock():
            self.recover()
            for attempt in range(_ATTEMPTS):
                value = plan(draft := Draft(review.files() if review else self._files, access))
                if not (edits := draft.edits()) or (review and review.holds(draft)):
                    return value, None
                try:
                    return value, self._apply(origin, edits, draft.intent(), key)
                except Raced:
                    time.sleep(random.uniform(0, 0.005 * attempt))
        raise Conflict(
            "Another program keeps changing the note, or has it open for writing, so nothing was written.",
            "Try again.",
        )

    def recover(self) -> None:
        """Settles changes that a crash or a fault cut short. Nothing is written until that has worked."""
        self._files.require_online()
        for key, notice in self._notices.copy().items():
            if time.monotonic() > notice.until or not notice.still_applies():
                self._withdraw(key)
        if self._needs_recovery:
            with self._lock:
                for change in self._journal.unfinished() if self._needs_recovery else ():
                    self._settle(change)
                self._needs_recovery = False
        self._remove_strays()

    def _remove_strays(self) -> None:
        if self._has_strays:
            with self._lock:
                self._has_strays = self._needs_recovery or not remove_temp_files(self._files)

    def _settle(self, change: Change) -> None:
        paths = tuple(edit.path for edit in change.edits)
        try:
            is_settled = settle(self._files, self._journal, change)
        except Unavailable as failure:
            problem = Problem("recovery", "error", failure.cause, failure.hint, paths, failure.local)
            self._report(problem, _FAILURE_SHOWN_S)
            raise
        self._withdraw("recovery")
        if not is_settled:
            self._report(_cut_short(change), _CUT_SHORT_SHOWN_S)
        self._touched(set(paths))

    def _apply(self, origin: Origin, edits: Sequence[Edit], intent: Intent, key: CallKey | None) -> Change:
        paths = {edit.path for edit in edits}
        try:
            change = self._journal.begin(origin, edits, intent, key)
            self._needs_recovery = True
            with self._own_write(edits):
                new_folders = self._replace_files(change, edits, intent)
        except Unavailable as failure:
            self._report_failure(failure, edits)
            raise
        else:
            self._notices.pop("write-failed", None)
            # The note is on disk, so the write stands. Recovery records it once the journal works again.
            with logged_failure(log, f"Change {change.id} is on disk, but not yet marked as applied"):
                self._journal.finish(change.id)
                self._needs_recovery = False
                self._made_folders.add(new_folders)
                remove_emptied_folders(self._files, self._made_folders, edits, intent)
            return change
        finally:
            self._touched(paths)
            self._remove_strays()

    def _report_failure(self, failure: Unavailable, edits: Sequence[Edit]) -> None:
        size = sum(len(edit.before or b"") + len(edit.after or b"") for edit in edits)

        def is_blocked() -> bool:
            replacements = (Replacement(self._files, edit) for edit in edits)
            return not has_room(self._journal.folder, size) or any(r.is_blocked() for r in replacements)

        if self._files.online():  # the indexer reports an offline vault
            message = f"An agent's write failed. {failure.cause}"
            paths = tuple(edit.path for edit in edits)
            problem = Problem("write-failed", "error", message, failure.hint, paths, failure.local)
            # If permissions and free space do not explain the failure, the notice stays until it expires.
            still_applies = is_blocked if is_blocked() else lambda: True
            until = time.monotonic() + _FAILURE_SHOWN_S
            self._notices[problem.key] = _Notice(problem, until, still_applies)

    def _report(self, problem: Problem, shown_s: float) -> None:
        self._notices[problem.key] = _Notice(problem, time.monotonic() + shown_s)

    def _withdraw(self, key: str) -> None:
        if notice := self._notices.pop(key, None):
            self._touched(set(notice.problem.paths))  # so that the tray drops the notice

    def _replace_files(self, change: Change, edits: Sequence[Edit], intent: Intent) -> list[str]:
        """Returns the folders that it made."""
        if rename := rename_for(self._files, edits, intent):
            edits = before_the_rename(edits, rename.moved_from)
        replacements = [Replacement(self._files, edit) for edit in edits]
        applied: list[Edit] = []
        current: Replacement | None = None
        try:
            try:
                for current in replacements:
                    current.prepare()
                for current in replacements:
                    current.apply()
                    applied.append(current.edit)
            finally:
                for replacement in reversed(replacements):
                    self._has_strays |= not replacement.clean_up()
            if rename:
                current = None
                rename.apply()
        except (OSError, Raced, HiveError) as error:
            if rename:
                take_back(rename)
            roll_back(self._files, applied)
            self._journal.abandon(change.id)
            self._needs_recovery = False
            if isinstance(error, OSError):
                raise (_explain(error, current.edit.path) if current else _not_moved(error)) from error
            raise
        new_folders = [folder for replacement in replacements for folder in replacement.new_folders]
        if rename:
            rename.clear_old_folder()
            new_folders += rename.new_folders
        return new_folders

    @contextlib.contextmanager
    def _hive_vault_lock(self) -> Iterator[None]:
        """A hive-vault that still runs on this vault writes under a lock file. We share it, but never make it."""
        with contextlib.ExitStack() as held:
            for location in filter(os.path.exists, map(self._files.location, _HIVE_VAULT_LOCKS)):
                lock = FileLock(location, create=False)
                # hive-vault may have just removed it, or it may not be ours to open.
                with contextlib.suppress(OSError):
                    if not lock.acquire(self._settings().lock_timeout_s):
                        raise Unavailable(f"hive-vault is holding {location}.", "Stop it, or try again.")
                held.callback(lock.release)
            yield

    def problems(self) -> list[Problem]:
        return [notice.problem for notice in self._notices.copy().values()]


def _cut_short(change: Change) -> Problem:
    named = f"'{change.folder[1]}'" if change.folder else "files where it would have moved them"
    outcome, hint = (
        ("so it was taken back in all but that one", f"Check its links, which may name {named}.")
        if change.renamed_from
        else (
            "so they were all left as they are",
            f"Check them against change {change.id} in the history, and commit what you want to keep.",
        )
    )
    return Problem(
        "change-cut-short",
        "warning",
        f"A restart cut short an agent's change ({change.subject.removeprefix('vault: ')}), and one of its "
        f"files has been edited since, {outcome}.",
        hint,
        tuple(edit.path for edit in change.edits),
    )


def _not_moved(error: OSError) -> HiveError:
    if error.errno in (errno.ENOTDIR, errno.ENAMETOOLONG):
        return Invalid("The folder was not moved: a file is in the way, or the new path is too long.")
    return Unavailable(
        f"The folder cannot be moved, and was left as it was: {error.strerror}.",
        "Check its permissions, close any program that has one of its files open, and try again.",
    )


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
