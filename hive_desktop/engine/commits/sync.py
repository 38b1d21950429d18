"""Optional sync with the vault's git remote: fetch, merge, push."""

import contextlib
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
from hive_desktop.engine.commits.facts.divergence import Divergence, divergence
from hive_desktop.engine.commits.handoff import HandOff, Transfer
from hive_desktop.engine.commits.loop import BackgroundLoop
from hive_desktop.engine.commits.repositories import Mount, Repositories
from hive_desktop.git import merging, remote
from hive_desktop.git.committing import transact
from hive_desktop.git.log import commits_beyond
from hive_desktop.git.repository import Repository
from hive_desktop.git.scratch import Scratch
from hive_desktop.git.trouble import Audience, GitTrouble, TroubleKind, format_duration
from hive_desktop.state.audit import Audit

log = logging.getLogger(__name__)

SyncState = Literal["off", "obsidian-git", "on", "syncing", "failing", "conflict"]

_NETWORK_S = 300
_CHECKOUT_S = 600
_MAX_BACKOFF_S = 900
_SETTINGS_POLL_S = 2.0
_PUSH_ATTEMPTS = 5
_STOP_WAIT_S = 2.0
_KEEPS_TRYING = "Sync keeps trying."
_CURED_BY_MERGING = (TroubleKind.SYNC_CONFLICT, TroubleKind.SYNC_UNCOMMITTED, TroubleKind.SYNC_MERGE)
_CURED_BY_SETTING_UP = (
    TroubleKind.MISSING,
    TroubleKind.NO_REPOSITORY,
    TroubleKind.SYNC_NO_REMOTE,
    TroubleKind.DETACHED,
)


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
    failure: str
    """How the last attempt failed, and what to do. Blank if it worked, or its cause is known to have gone."""
    failed_at: float | None
    obstacle: str
    """Why no sync could even begin, such as having no remote."""
    shares_with_plugin: bool
    """Whether obsidian-git only pulls, or only pushes."""
    upstream: str
    unsent: int
    """Files whose commits the remote lacks."""
    unmerged: int
    """Files that the remote's commits change, fetched but not yet in the vault."""
    other_repositories: list[str]
    """Folders that are in a repository other than the one that is synced."""


@dataclass(frozen=True)
class _Progress:
    running: bool = False
    trouble: GitTrouble | None = None
    """How the last attempt failed."""
    failed_at: float | None = None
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
        # Only the timer's thread changes these.
        self._pull, self._push = Transfer(), Transfer()
        self._push_checked_at: float | None = None
        self._push_is_overdue = False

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

    @property
    def _plugin_syncs(self) -> bool:
        """It both pulls and pushes, so the timer stays off the network."""
        hand_off = self._hand_off
        return bool(hand_off.pull_deadline_s and hand_off.push_deadline_s) and not self._push_is_overdue

    @property
    def _is_shared(self) -> bool:
        return bool(self._hand_off.pull_deadline_s) != bool(self._hand_off.push_deadline_s)

    def _check_plugins_push(self) -> None:
        """Once an interval, compares HEAD with the remote's branch as it was last fetched or pushed."""
        interval_s, deadline_s = self._settings().sync_interval_s, self._hand_off.push_deadline_s
        now, checked_at, main = time.monotonic(), self._push_checked_at, self._repositories.main
        if not (interval_s and deadline_s and main):
            self._push_is_overdue = False
        elif checked_at is None or now - checked_at >= interval_s:
            self._push_checked_at, git = now, main.repository
            with contextlib.suppress(GitTrouble):  # with no remote or no branch, there is nothing to push
                theirs = git.resolve(remote.find_upstream(git).tracking_ref)
                self._push_is_overdue = self._push.is_ours(git, git.head(), theirs, deadline_s)

    def _due_s(self, progress: _Progress) -> float | None:
        """None while the timer is off or idle."""
        interval_s = self._settings().sync_interval_s
        if not interval_s or self._plugin_syncs:
            return None
        if progress.tried_at is None:
            return 0
        pause_s: float = max(interval_s, min(interval_s * 2 ** min(progress.failures, 20), _MAX_BACKOFF_S))
        return max(0.0, progress.tried_at + pause_s - time.monotonic())

    def _run(self) -> float:
        self._check_plugins_push()
        if self._due_s(self._progress) == 0:
            try:
                synced = self._sync(on_request=False, keep_both=False)
                if synced.received or synced.sent:
                    self._audit.record("timer", "sync", "changed", detail=str(synced))
            except HiveError as error:
                log_throttled(log, f"Sync failed in {self._repositories.root}", error)
        due_s = self._due_s(self._progress)
        return _SETTINGS_POLL_S if due_s is None else min(due_s, _SETTINGS_POLL_S)

    def now(self, *, keep_both: bool = False) -> Synced:
        """Commits what is queued and syncs, even if the timer is off. Raises a GitTrouble."""
        return self._sync(on_request=True, keep_both=keep_both)

    def _sync(self, *, on_request: bool, keep_both: bool) -> Synced:
        try:
            with self._sync_lock:
                return self._sync_and_record(on_request, keep_both)
        finally:
            self._changed()

    def _sync_and_record(self, on_request: bool, keep_both: bool) -> Synced:
        progress = self._progress
        self._progress = replace(progress, running=True)
        try:
            mount = self._repositories.require_main()
            try:
                synced = self._exchange(mount, on_request, keep_both)
            except GitTrouble as trouble:
                raise mount.in_vault(trouble) from None
        except GitTrouble as trouble:
            # Waiting for the user to commit is no reason to back off.
            failures = 0 if trouble.kind is TroubleKind.SYNC_UNCOMMITTED else progress.failures + 1
            progress = replace(progress, trouble=trouble, failed_at=time.time(), failures=failures)
            raise
        else:
            progress = _Progress(last_success_at=time.time())
            return synced
        finally:
            self._progress = replace(progress, tried_at=time.monotonic())

    def _exchange(self, mount: Mount, on_request: bool, keep_both: bool) -> Synced:
        git, received = mount.repository, 0
        upstream = remote.find_upstream(git)
        if on_request:
            with self._committer.locked() as deadline:
                self._committer.flush_queue(mount, deadline)
        for attempt in range(_PUSH_ATTEMPTS):
            theirs = remote.fetch(git.until(time.monotonic() + _NETWORK_S), upstream)
            pulls, pushes = (True, True) if on_request else self._timers_share(git, theirs)
            if pulls and theirs and (incoming := commits_beyond(git, theirs, git.head())):
                self._merge(mount, upstream, theirs, keep_both)
                received += incoming
            head = git.head()
            self._require_same_branch(mount, upstream)
            outgoing = commits_beyond(git, head, theirs) if pushes else 0
            if not (head and outgoing) or remote.push(
                git.until(time.monotonic() + _NETWORK_S), upstream, head
            ):
                return Synced(upstream.name, received, outgoing)
            time.sleep(random.uniform(0, 0.1 * 2**attempt))
        cause = "Other machines keep pushing first, so this one's commits are not on the remote yet."
        raise GitTrouble(
            TroubleKind.SYNC_BUSY, cause, "Your notes are safe on this machine.", severity="warning"
        )

    def _timers_share(self, git: Repository, theirs: str | None) -> tuple[bool, bool]:
        """Whether to pull, and whether to push: what obsidian-git does not do, or is late with."""
        head, hand_off = git.head(), self._hand_off
        must_push = self._push.is_ours(git, head, theirs, hand_off.push_deadline_s)
        # No remote takes a push until its own commits have been merged.
        pulls = must_push or self._pull.is_ours(git, theirs, head, hand_off.pull_deadline_s)
        return pulls, must_push or not hand_off.push_deadline_s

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

    def status(self, audience: Audience) -> SyncStatus:
        """It runs git, but stays off the network."""
        progress, layout = self._progress, self._repositories.layout
        main, obstacle, apart = layout.main, layout.trouble, Divergence("", [], [])
        if main:
            try:
                apart = divergence(main)
            except GitTrouble as trouble:
                obstacle = main.in_vault(trouble)
        # The user may have dealt with it by hand, and with the timer off no later attempt would show that.
        if progress.trouble and not obstacle and self._due_s(progress) is None:
            kind = progress.trouble.kind
            if kind in _CURED_BY_SETTING_UP or (kind in _CURED_BY_MERGING and not apart.unmerged):
                progress = replace(progress, trouble=None, failed_at=None)
        state, summary = self._state(progress, audience)
        paths = progress.trouble.paths if progress.trouble and state == "conflict" else ()
        can_see = audience.access.can_see
        return SyncStatus(
            state,
            summary,
            interval_s=self._settings().sync_interval_s,
            last_success_at=progress.last_success_at,
            next_in_s=self._due_s(progress),
            conflicts=list(filter(can_see, paths)),
            failure=_told(progress.trouble, audience),
            failed_at=progress.failed_at,
            obstacle=_told(obstacle, audience),
            shares_with_plugin=self._is_shared,
            upstream=apart.upstream,
            unsent=sum(map(can_see, apart.unsent)),
            unmerged=sum(map(can_see, apart.unmerged)),
            other_repositories=sorted(
                each.folder for each in self._repositories.all() if each != main and can_see(each.folder)
            ),
        )

    def _state(self, progress: _Progress, audience: Audience) -> tuple[SyncState, str]:
        trouble = progress.trouble
        told = _told(trouble, audience)
        if trouble and trouble.kind is TroubleKind.SYNC_CONFLICT:
            return "conflict", told
        if progress.running:
            return "syncing", "Syncing with the remote."
        if trouble:
            return "failing", told + (f" {_KEEPS_TRYING}" if self._due_s(progress) is not None else "")
        if self._plugin_syncs:
            return "obsidian-git", "obsidian-git syncs this vault."
        its, other = ("pulls", "pushes") if self._hand_off.pull_deadline_s else ("pushes", "pulls")
        if not (interval_s := self._settings().sync_interval_s):
            return "off", "Sync is off." + (
                f" obsidian-git {its}, but nothing {other} by itself." if self._is_shared else ""
            )
        every = f"every {format_duration(interval_s)}"
        if self._is_shared:
            return "on", f"obsidian-git {its}, and Hive Desktop {other} {every}."
        return "on", f"Syncing with the remote {every}."

    def problems(self) -> list[Problem]:
        """Only while the timer runs, since nothing else would clear them."""
        progress = self._progress
        if (trouble := progress.trouble) is None or self._due_s(progress) is None:
            return []
        if any(problem.key == trouble.key for problem in self._already_reported()):
            return []
        return [replace(trouble.problem(), fix=f"{trouble.hint} {_KEEPS_TRYING}".strip())]


def _told(trouble: GitTrouble | None, audience: Audience) -> str:
    return trouble.told_with_hint(audience).strip() if trouble else ""
