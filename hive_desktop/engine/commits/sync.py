"""Optional sync with the vault's git remote: fetch, merge, push."""

import contextlib
import logging
import random
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from hive_desktop.base.errors import HiveError
from hive_desktop.base.problems import Problem
from hive_desktop.base.settings import Settings
from hive_desktop.engine.commits.reconciler import Reconciler
from hive_desktop.engine.commits.repositories import Mount
from hive_desktop.engine.commits.sweep import Exclusive
from hive_desktop.engine.commits.worker import Worker
from hive_desktop.git import merging, remote
from hive_desktop.git.committing import transact
from hive_desktop.git.log import commits_beyond
from hive_desktop.git.scratch import Scratch
from hive_desktop.git.trouble import GitTrouble, TroubleKind, spoken
from hive_desktop.state.audit import Audit
from hive_desktop.vault.access import Access

log = logging.getLogger(__name__)

SyncState = Literal["off", "obsidian-git", "on", "syncing", "failing", "conflict"]

_NETWORK_S = 300
_CHECKOUT_S = 600
_LONGEST_PAUSE_S = 900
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


class Sync:
    def __init__(
        self,
        reconciler: Reconciler,
        audit: Audit,
        settings: Callable[[], Settings],
        exclusive: Exclusive,
        touched: Callable[[set[str]], None],
        changed: Callable[[], None],
    ) -> None:
        self._reconciler = reconciler
        self._audit = audit
        self._committer = reconciler.committer
        self._settings = settings
        self._exclusive = exclusive
        self._touched = touched
        self._changed = changed
        self._lock = threading.Lock()
        self._worker = Worker("git-sync", self._run)
        self._stopped = False
        self._trouble: GitTrouble | None = None
        self._failures = 0
        self._tried: float | None = None
        self._last_success_at: float | None = None

    def start(self) -> None:
        self._worker.start()

    def stop(self) -> None:
        """Waits for files that are being moved, but not for the network."""
        self._stopped = True
        self._worker.stop(_STOP_WAIT_S)
        with contextlib.suppress(GitTrouble):
            if self._lock.locked():
                with self._committer.turn():
                    pass

    def _left_to_plugin(self) -> bool:
        return self._reconciler.repositories.plugin.syncs and not self._committer.hand_off.missed

    def _due_s(self) -> float | None:
        interval_s = self._settings().sync_interval_s
        if not interval_s or self._left_to_plugin():
            return None
        pause_s = max(interval_s, min(interval_s * 2 ** min(self._failures, 20), _LONGEST_PAUSE_S))
        return 0 if self._tried is None else max(0.0, self._tried + pause_s - time.monotonic())

    def _run(self) -> float:
        if self._due_s() == 0:
            try:
                synced = self._sync(flush=False, keep_both=False)
                if synced.received or synced.sent:
                    self._audit.record("timer", "sync", "changed", detail=str(synced))
            except HiveError as error:
                log.warning("Sync failed: %s", error.cause)
        due_s = self._due_s()
        return _SETTINGS_POLL_S if due_s is None else min(due_s, _SETTINGS_POLL_S)

    def now(self, *, keep_both: bool = False) -> Synced:
        """Commits what is queued and syncs, even if the timer is off. Raises a GitTrouble."""
        return self._sync(flush=True, keep_both=keep_both)

    def _sync(self, *, flush: bool, keep_both: bool) -> Synced:
        with self._lock:
            try:
                mount = self._reconciler.require_repository()
                try:
                    synced = self._exchange(mount, flush, keep_both)
                except GitTrouble as trouble:
                    raise mount.in_vault(trouble) from None
            except GitTrouble as trouble:
                # Waiting for the user to commit is no reason to look less often.
                self._failures = 0 if trouble.kind is TroubleKind.SYNC_UNCOMMITTED else self._failures + 1
                self._trouble = trouble
                raise
            else:
                self._trouble, self._failures, self._last_success_at = None, 0, time.time()
            finally:
                self._tried = time.monotonic()
                self._changed()
        return synced

    def _exchange(self, mount: Mount, flush: bool, keep_both: bool) -> Synced:
        git, received = mount.repository, 0
        upstream = remote.find_upstream(git)
        if flush:
            with self._committer.turn() as deadline:
                self._committer.flush_all(mount, deadline)
        for attempt in range(_PUSH_ATTEMPTS):
            theirs = remote.fetch(git.until(time.monotonic() + _NETWORK_S), upstream)
            if theirs and (incoming := commits_beyond(git, theirs, git.head())):
                self._take_in(mount, upstream, theirs, keep_both)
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
        if self._stopped or remote.find_upstream(mount.repository) != upstream:
            cause = "Sync was cut short by a switch of branch, or by Quit."
            raise GitTrouble(TroubleKind.SYNC_INTERRUPTED, cause, severity="warning")

    def _take_in(self, mount: Mount, upstream: remote.Upstream, theirs: str, keep_both: bool) -> None:
        def work(copy: Scratch) -> list[str]:
            self._require_same_branch(mount, upstream)
            if not commits_beyond(copy.repository, theirs, copy.head):
                return []
            target = merging.merged_commit(copy, theirs, upstream, keep_both=keep_both)
            moved = merging.move_to(copy, target, time.monotonic() + _CHECKOUT_S)
            self._committer.moved_head(mount, copy.head, target)
            return moved

        with self._committer.turn() as deadline:
            self._require_same_branch(mount, upstream)
            # The first flush meets a slow hook while agents can still write; the second empties the queue.
            self._committer.flush_all(mount, deadline)
            with self._exclusive():
                self._committer.flush_all(mount, deadline)
                moved = transact(mount.repository.until(deadline), work)
                self._touched({path for name in moved if (path := mount.to_vault(name))})

    def status(self, access: Access) -> SyncStatus:
        state, summary = self._state(access)
        trouble = self._trouble
        conflicts = list(filter(access.can_see, trouble.paths)) if trouble and state == "conflict" else []
        interval_s = self._settings().sync_interval_s
        return SyncStatus(state, summary, interval_s, self._last_success_at, self._due_s(), conflicts)

    def _state(self, access: Access) -> tuple[SyncState, str]:
        if (trouble := self._trouble) and trouble.kind is TroubleKind.SYNC_CONFLICT:
            return "conflict", f"{trouble.told_to(access)} {trouble.hint}"
        if self._lock.locked():
            return "syncing", "Syncing with the remote."
        if self._left_to_plugin():
            return "obsidian-git", "obsidian-git syncs this vault."
        if not (interval_s := self._settings().sync_interval_s):
            return "off", "Sync is off."
        if trouble:
            return "failing", f"{trouble.told_to(access)} {trouble.hint}"
        return "on", f"Syncing with the remote every {spoken(interval_s)}."

    def problems(self) -> list[Problem]:
        """Only while the timer runs, since nothing else would clear them. The reconciler reports its own."""
        trouble = self._trouble
        if trouble is None or self._due_s() is None:
            return []
        if any(problem.key == trouble.key for problem in self._reconciler.problems()):
            return []
        return [trouble.problem()]
