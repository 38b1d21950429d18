"""Optional sync with the vault's git remote: fetch, merge, push."""

import logging
import random
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from hive_desktop.base.errors import HiveError
from hive_desktop.base.failures import log_throttled, logged_failure
from hive_desktop.base.problems import Problem
from hive_desktop.base.settings import Settings
from hive_desktop.engine.commits.commit_all import WriteLock
from hive_desktop.engine.commits.committer import Committer
from hive_desktop.engine.commits.handoff import HandOff
from hive_desktop.engine.commits.loop import BackgroundLoop
from hive_desktop.engine.commits.repositories import Mount, Repositories
from hive_desktop.git import merging, remote
from hive_desktop.git.committing import transact
from hive_desktop.git.log import commits_beyond
from hive_desktop.git.scratch import Scratch
from hive_desktop.git.trouble import GitTrouble, TroubleKind, format_duration
from hive_desktop.state.audit import Audit
from hive_desktop.vault.access import Access

log = logging.getLogger(__name__)

SyncState = Literal["off", "obsidian-git", "on", "syncing", "failing", "conflict"]

_NETWORK_S = 300
_CHECKOUT_S = 600
_MAX_BACKOFF_S = 900
_SETTINGS_POLL_S = 2.0
_PUSH_ATTEMPTS = 5
_STOP_WAIT_S = 2.0


@dataclass(frozen=True)
class Synced:
    upstream: str
    received: int
    """Commits."""
    sent: int

    def __str__(self) -> str:
        return f"{self.upstream}: received {self.received} commits, sent {self.sent}"


@dataclass(frozen=True)
class SyncStatus:
    state: SyncState
    summary: str
    interval_s: float
    last_success_at: float | None
    next_in_s: float | None
    conflicts: list[str]


@dataclass(frozen=True)
class _Progress:
    running: bool = False
    trouble: GitTrouble | None = None
    """How the last attempt failed."""
    failures: int = 0
    """In a row."""
    tried_at: float | None = None
    """On the monotonic clock."""
    last_success_at: float | None = None


class Sync:
    def __init__(
        self,
        repositories: Repositories,
        audit: Audit,
        settings: Callable[[], Settings],
        *,
        committer: Committer,
        hand_off: HandOff,
        write_lock: WriteLock,
        already_reported: Callable[[], list[Problem]],
        touched: Callable[[set[str]], None],
        changed: Callable[[], None],
    ) -> None:
        self._repositories = repositories
        self._audit = audit
        self._settings = settings
        self._committer = committer
        self._hand_off = hand_off
        self._write_lock = write_lock
        self._already_reported = already_reported
        self._touched = touched
        self._changed = changed
        self._loop = BackgroundLoop("git-sync", repositories.root, self._run)
        self._stopping = threading.Event()
        self._sync_lock = threading.Lock()
        self._progress = _Progress()
        """Replaced under `_sync_lock`, and read without it."""

    def start(self) -> None:
        self._loop.start()

    def stop(self) -> None:
        """Waits for a checkout that has begun, but not for the network."""
        self._stopping.set()
        self._loop.stop(_STOP_WAIT_S)
        if self._progress.running:
            # A checkout holds the commit lock, and none begins once `_stopping` is set.
            with logged_failure(log, "Quit stopped waiting for sync"), self._committer.locked():
                pass

    def _due_s(self, progress: _Progress) -> float | None:
        """None while the timer is off or idle."""
        interval_s = self._settings().sync_interval_s
        if not interval_s or self._hand_off.plugin_syncs:
            return None
        if progress.tried_at is None:
            return 0
        pause_s: float = max(interval_s, min(interval_s * 2 ** min(progress.failures, 20), _MAX_BACKOFF_S))
        return max(0.0, progress.tried_at + pause_s - time.monotonic())

    def _run(self) -> float:
        if self._due_s(self._progress) == 0:
            try:
                synced = self._sync(flush=False, keep_both=False)
                if synced.received or synced.sent:
                    self._audit.record("timer", "sync", "changed", detail=str(synced))
            except HiveError as error:
                log_throttled(log, f"Sync failed in {self._repositories.root}", error)
        due_s = self._due_s(self._progress)
        return _SETTINGS_POLL_S if due_s is None else min(due_s, _SETTINGS_POLL_S)

    def now(self, *, keep_both: bool = False) -> Synced:
        """Commits what is queued and syncs, even if the timer is off. Raises a GitTrouble."""
        return self._sync(flush=True, keep_both=keep_both)

    def _sync(self, *, flush: bool, keep_both: bool) -> Synced:
        try:
            with self._sync_lock:
                return self._sync_and_record(flush, keep_both)
        finally:
            self._changed()

    def _sync_and_record(self, flush: bool, keep_both: bool) -> Synced:
        progress = self._progress
        self._progress = replace(progress, running=True)
        try:
            mount = self._repositories.require_main()
            try:
                synced = self._exchange(mount, flush, keep_both)
            except GitTrouble as trouble:
                raise mount.in_vault(trouble) from None
        except GitTrouble as trouble:
            # Waiting for the user to commit is no reason to back off.
            failures = 0 if trouble.kind is TroubleKind.SYNC_UNCOMMITTED else progress.failures + 1
            progress = replace(progress, trouble=trouble, failures=failures)
            raise
        else:
            progress = _Progress(last_success_at=time.time())
            return synced
        finally:
            self._progress = replace(progress, tried_at=time.monotonic())

    def _exchange(self, mount: Mount, flush: bool, keep_both: bool) -> Synced:
        git, received = mount.repository, 0
        upstream = remote.find_upstream(git)
        if flush:
            with self._committer.locked() as deadline:
                self._committer.flush_queue(mount, deadline)
        for attempt in range(_PUSH_ATTEMPTS):
            theirs = remote.fetch(git.until(time.monotonic() + _NETWORK_S), upstream)
            if theirs and (incoming := commits_beyond(git, theirs, git.head())):
                self._merge(mount, upstream, theirs, keep_both)
                received += incoming
            head = git.head()
            self._require_same_branch(mount, upstream)
            outgoing = commits_beyond(git, head, theirs)
            if not (head and outgoing) or remote.push(
                git.until(time.monotonic() + _NETWORK_S), upstream, head
            ):
                return Synced(upstream.name, received, outgoing)
            time.sleep(random.uniform(0, 0.1 * 2**attempt))
        cause = "Other machines keep pushing first, so this one's commits are not on the remote yet."
        raise GitTrouble(TroubleKind.SYNC_BUSY, cause, "Sync keeps trying.", severity="warning")

    def _require_same_branch(self, mount: Mount, upstream: remote.Upstream) -> None:
        if self._stopping.is_set() or remote.find_upstream(mount.repository) != upstream:
            cause = "Sync was cut short by a switch of branch, or by Quit."
            raise GitTrouble(TroubleKind.SYNC_INTERRUPTED, cause, severity="warning")

    def _merge(self, mount: Mount, upstream: remote.Upstream, theirs: str, keep_both: bool) -> None:
        def work(copy: Scratch) -> list[str]:
            self._require_same_branch(mount, upstream)
            if not commits_beyond(copy.repository, theirs, copy.head):
                return []
            target = merging.merged_commit(copy, theirs, upstream, keep_both=keep_both)
            moved = merging.move_to(copy, target, time.monotonic() + _CHECKOUT_S)
            self._committer.head_moved(mount, copy.head, target)
            return moved

        with self._committer.locked() as deadline:
            self._require_same_branch(mount, upstream)
            # Most of the queue is committed before agents are held up, and what they add meanwhile after.
            self._committer.flush_queue(mount, deadline)
            with self._write_lock():
                self._committer.flush_queue(mount, deadline)
                moved = transact(mount.repository.until(deadline), work)
                self._touched({path for name in moved if (path := mount.to_vault(name))})

    def status(self, access: Access) -> SyncStatus:
        progress = self._progress
        state, summary = self._state(progress, access)
        paths = progress.trouble.paths if progress.trouble and state == "conflict" else ()
        return SyncStatus(
            state,
            summary,
            interval_s=self._settings().sync_interval_s,
            last_success_at=progress.last_success_at,
            next_in_s=self._due_s(progress),
            conflicts=list(filter(access.can_see, paths)),
        )

    def _state(self, progress: _Progress, access: Access) -> tuple[SyncState, str]:
        if (trouble := progress.trouble) and trouble.kind is TroubleKind.SYNC_CONFLICT:
            return "conflict", f"{trouble.told_to(access)} {trouble.hint}"
        if progress.running:
            return "syncing", "Syncing with the remote."
        if self._hand_off.plugin_syncs:
            return "obsidian-git", "obsidian-git syncs this vault."
        if not (interval_s := self._settings().sync_interval_s):
            return "off", "Sync is off."
        if trouble:
            return "failing", f"{trouble.told_to(access)} {trouble.hint}"
        return "on", f"Syncing with the remote every {format_duration(interval_s)}."

    def problems(self) -> list[Problem]:
        """Only while the timer runs, since nothing else would clear them."""
        progress = self._progress
        if (trouble := progress.trouble) is None or self._due_s(progress) is None:
            return []
        if any(problem.key == trouble.key for problem in self._already_reported()):
            return []
        return [trouble.problem()]
