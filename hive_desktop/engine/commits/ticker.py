"""The timer: one commit per tick of what is queued, unless obsidian-git is expected to make it."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable

from hive_desktop.base.errors import HiveError
from hive_desktop.base.settings import TICK_CEILING_S, Settings
from hive_desktop.engine.commits.committer import Committer
from hive_desktop.engine.commits.faults import Faults
from hive_desktop.engine.commits.repositories import Mount, Repositories
from hive_desktop.engine.commits.status import NextCommit
from hive_desktop.engine.commits.worker import Worker
from hive_desktop.git.trouble import GitTrouble, spoken
from hive_desktop.state.journal import Journal, QueuedPath

log = logging.getLogger(__name__)


class Ticker:
    def __init__(
        self,
        repositories: Repositories,
        journal: Journal,
        settings: Callable[[], Settings],
        committer: Committer,
        faults: Faults,
    ) -> None:
        self._repositories = repositories
        self._journal = journal
        self._settings = settings
        self._committer = committer
        self._faults = faults
        self._arming = threading.Lock()
        self._armed_at: float | None = None
        self.worker = Worker("commit-ticker", self._run)

    @property
    def is_off(self) -> bool:
        return self._settings().commit_tick_s > TICK_CEILING_S

    @property
    def hands_off(self) -> bool:
        expected = self._repositories.plugin.commits_our_paths and not self._committer.hand_off.missed
        return expected and self._settings().auto_defer_to_external_committer

    def arm(self) -> None:
        """The tick counts from the first write that waits for it, so an idle vault has no timer running."""
        with self._arming:
            if self._armed_at is None:
                self._armed_at = time.monotonic()
                self.worker.wake()

    def _due_s(self) -> float | None:
        armed_at = self._armed_at
        if armed_at is None or self.is_off:
            return None
        return max(0.0, armed_at + self._settings().commit_tick_s - time.monotonic())

    def _run(self) -> float | None:
        with contextlib.suppress(GitTrouble), self._committer.turn() as deadline:
            for mount in self._repositories.all():
                with contextlib.suppress(GitTrouble):
                    self._committer.follow(mount, deadline)
            if self._due_s() == 0:
                self._tick(deadline)
        return self._due_s()

    def _tick(self, deadline: float) -> None:
        self._armed_at = None
        waiting = True
        try:
            if self._repositories.main is None:
                return
            groups = self._committer.by_mount(self._journal.queued())
            for mount in self._repositories.all():
                self._tick_in(mount, groups.get(mount, []), deadline)
            if outside := groups.get(None):
                self._faults.set_aside(outside, {entry.path for entry in outside}, set())
                self._committer.dequeue(outside)
            waiting = self._journal.queue_depth() > 0
        finally:
            if waiting:
                self.arm()

    def _tick_in(self, mount: Mount, queue: list[QueuedPath], deadline: float) -> None:
        if not queue:
            self._faults.forget(mount)
            return
        tick_s, hand_off = self._settings().commit_tick_s, self._committer.hand_off
        if mount == self._repositories.main and self.hands_off:
            hand_off.track(queue, self._committer.inherited_until, tick_s)
            if hand_off.remaining_s(self._repositories.plugin.interval_min) > 0:
                deleted = self._committer.deleted_paths([entry for entry in queue if not entry.content_hash])
                queue = [entry for entry in queue if entry.path in deleted]
            elif self._faults.should_try(mount, tick_s):
                # A write that changed nothing for git, such as one to an ignored note, is not its fault.
                hand_off.missed = bool(self._flush(mount, queue, deadline))
                return
        if queue and self._faults.should_try(mount, tick_s):
            self._flush(mount, queue, deadline)

    def _flush(self, mount: Mount, queue: list[QueuedPath], deadline: float) -> bool:
        try:
            return bool(self._committer.flush(mount, queue, "", deadline).commits)
        except HiveError as error:
            log.warning("%d paths stay queued: %s", len(queue), error)
            return False

    def next_commit(self, depth: int, trouble: GitTrouble | None) -> NextCommit:
        interval_min, tick_s = self._repositories.plugin.interval_min, self._settings().commit_tick_s
        if trouble:
            return NextCommit("nobody", None, f"Commits are waiting. {trouble.cause}")
        if self.hands_off:
            summary = f"obsidian-git commits every {interval_min:g} min."
            if self.is_off or not depth:
                return NextCommit("obsidian-git", None, summary)
            left_s = max(0.0, self._committer.hand_off.remaining_s(interval_min))
            return NextCommit(
                "obsidian-git", left_s, f"{summary} Hive Desktop steps in after {spoken(left_s)}."
            )
        if self.is_off:
            summary = f"commit_tick_s is over {TICK_CEILING_S}, so only Commit now and Quit commit."
            return NextCommit("nobody", None, summary)
        if depth:
            left_s = self._due_s() or 0
            return NextCommit(
                "hive-desktop", left_s, f"Hive Desktop commits agents' writes in {spoken(left_s)}."
            )
        return NextCommit(
            "hive-desktop", None, f"Hive Desktop commits agents' writes within {spoken(tick_s)}."
        )
