"""The one write path: plan, claim the paths, journal the intent, replace the files, queue the commit."""

import contextlib
import logging
import os
import random
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Protocol, TypeVar

from hive_desktop.base.errors import Conflict, Unavailable
from hive_desktop.base.failures import logged_failure
from hive_desktop.base.problems import Problem
from hive_desktop.base.settings import Settings
from hive_desktop.engine.writing import leftovers
from hive_desktop.engine.writing.applying import DiskChange
from hive_desktop.engine.writing.claims import Claims, Turn
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.engine.writing.hive_vault_lock import HiveVaultLock
from hive_desktop.engine.writing.notices import Notices
from hive_desktop.engine.writing.recovery import settle
from hive_desktop.engine.writing.under_way import UnderWay
from hive_desktop.state.call_keys import CallKey
from hive_desktop.state.journal import Change, Intent, Journal, Origin
from hive_desktop.state.made_folders import MadeFolders
from hive_desktop.vault.access import Access
from hive_desktop.vault.files import VaultFiles
from hive_desktop.vault.replacing import Edit, Raced

log = logging.getLogger(__name__)

Value = TypeVar("Value")
Plan = Callable[[Draft], Value]
"""Fills in a draft. It runs again if somebody changes one of its files first, so it returns what its caller
needs to know, and has no other effect. Other changes go on while it runs."""

_ATTEMPTS = 8


class Review(Protocol):
    def files(self) -> VaultFiles:
        """What the plan works on. Asked for each run of it."""

    def proposed_with(self, paths: Collection[str]) -> Iterable[str]:
        """The files that share a proposal with any of these."""

    def holds(self, draft: Draft) -> bool:
        """Whether it has kept the draft for later, in place of the disk. Asked once its paths are claimed."""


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
        self._claims = Claims()
        self._under_way = UnderWay()
        self._hive_vault_lock = HiveVaultLock(files)
        self._notices = Notices(files, journal.folder, touched)
        # A change sets these two before it lets go of its claim. They are cleared with the whole vault held.
        self._needs_recovery = True
        self._has_strays = True
        """Whether temporary files may be lying where recovery does not look."""

    def exclusive(self) -> contextlib.AbstractContextManager[object]:
        """Waits for the changes under way. While it is held, no other is applied."""
        return self._claims.exclusive()

    def wait_for_changes(self, path: str) -> None:
        """For those that are under way in this file or folder. Later ones go ahead meanwhile."""
        self._claims.wait_for_earlier(path)

    def watching(self) -> contextlib.AbstractContextManager[Sequence[Edit]]:
        """The edits under way now, and later ones as they begin."""
        return self._under_way.watching()

    def problems(self) -> list[Problem]:
        return self._notices.problems()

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
        with self._hive_vault_lock.held(self._settings().lock_timeout_s), self._claims.turn() as turn:
            self.recover()
            try:
                for attempt in range(_ATTEMPTS):
                    value, draft = self._planned(plan, turn, access, review)
                    if not (edits := draft.edits()) or (review and review.holds(draft)):
                        return value, None
                    try:
                        with self._under_way.applying(edits):
                            change = self._apply(origin, edits, intent := draft.intent(), key)
                    except Raced:
                        time.sleep(random.uniform(0, 0.005 * attempt))
                    else:
                        turn.release()
                        self._remove_emptied_folders(edits, intent)
                        return value, change
            finally:
                turn.release()
                self._remove_strays()
        raise Conflict(
            "Another program keeps changing the note, or has it open for writing, so nothing was written.",
            "Try again.",
        )

    def _planned(
        self, plan: Plan[Value], turn: Turn, access: Access, review: Review | None
    ) -> tuple[Value, Draft]:
        """Runs the plan until `turn` holds all that it looked at, and no other change has touched that since."""
        while True:
            turn.begin_plan()
            draft = Draft(review.files() if review else self._files, access)
            with self.watching() as others:
                try:
                    value = plan(draft)
                except Exception:
                    # A refusal is checked too, since the plan may have seen half of another change.
                    if self._claim(turn, draft, review, others):
                        raise
                else:
                    if self._claim(turn, draft, review, others):
                        return value, draft

    def _claim(self, turn: Turn, draft: Draft, review: Review | None, others: Sequence[Edit]) -> bool:
        """Whether what the draft saw still holds."""
        checked = others[:]
        paths = draft.dependencies() | draft.dependencies_among(checked)
        if review:
            paths.update(review.proposed_with(paths))
        if self._settings().follow_symlinks:  # Two paths may lead to one file outside the vault.
            paths |= {os.path.realpath(self._files.location(path)).replace(os.sep, "/") for path in paths}
        is_current = turn.claim(paths)
        if is_current and (late := draft.dependencies_among(others[len(checked) :])):
            is_current = turn.claim(late)  # They began while this one waited.
        if not self._needs_recovery:
            return is_current
        turn.release()
        self.recover()
        return False

    def _apply(self, origin: Origin, edits: Sequence[Edit], intent: Intent, key: CallKey | None) -> Change:
        disk, is_unsettled = DiskChange(self._files, edits, intent), False
        try:
            change = self._journal.begin(origin, edits, intent, key)
            is_unsettled = True
            try:
                with self._own_write(edits):
                    disk.apply()
            finally:
                if disk.was_taken_back:
                    self._journal.abandon(change.id)
                    is_unsettled = False
        except Unavailable as failure:
            self._notices.write_failed(failure, edits)
            raise
        else:
            self._notices.write_worked()
            # The note is on disk, so the write stands. Recovery records it once the journal works again.
            with logged_failure(log, f"Change {change.id} is on disk, but not yet marked as applied"):
                self._journal.finish(change.id)
                is_unsettled = False
                leftovers.record_folders(self._made_folders, disk.new_folders, intent)
            return change
        finally:
            if is_unsettled:
                self._needs_recovery = True
            if disk.left_strays:
                self._has_strays = True
            self._touched({edit.path for edit in edits})

    def _remove_emptied_folders(self, edits: Sequence[Edit], intent: Intent) -> None:
        with logged_failure(log, "Emptied folders were not removed"):
            leftovers.remove_emptied_folders(self._files, self._made_folders, self._claims, edits, intent)

    def recover(self) -> None:
        """Settles changes that a crash or a fault cut short. No change begins until that has worked."""
        self._files.require_online()
        self._notices.expire()
        if self._needs_recovery:
            # With the whole vault held, no unfinished change is still under way. No two of them share a path.
            with self.exclusive():
                for change in self._journal.unfinished():
                    self._settle(change)
                self._needs_recovery = False
        self._remove_strays()

    def _settle(self, change: Change) -> None:
        try:
            is_settled = settle(self._files, self._journal, change)
        except Unavailable as failure:
            self._notices.recovery_failed(failure, change)
            raise
        self._notices.recovery_worked()
        if not is_settled:
            self._notices.cut_short(change)
        self._touched({edit.path for edit in change.edits})

    def _remove_strays(self) -> None:
        if self._has_strays:
            with self.exclusive():
                if self._has_strays and not self._needs_recovery:
                    self._has_strays = not leftovers.remove_temp_files(self._files)
