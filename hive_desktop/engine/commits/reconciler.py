"""Keeps git up with a vault's writes, off the write path."""

import contextlib
import logging
import time
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from hive_desktop.base.atomic import is_temp_name
from hive_desktop.base.errors import Conflict, HiveError
from hive_desktop.base.problems import Problem
from hive_desktop.base.settings import TICK_CEILING_S, Settings
from hive_desktop.engine.commits.backlog import Backlog, BacklogTracker
from hive_desktop.engine.commits.batch import with_companions
from hive_desktop.engine.commits.committer import Committer
from hive_desktop.engine.commits.faults import Faults
from hive_desktop.engine.commits.handoff import patience_s
from hive_desktop.engine.commits.history import History
from hive_desktop.engine.commits.repositories import Mount, Repositories, no_repository
from hive_desktop.engine.commits.status import CommitStatus, ReconcilerStatus
from hive_desktop.engine.commits.sweep import Exclusive, Sweep
from hive_desktop.engine.commits.ticker import Ticker
from hive_desktop.engine.commits.worker import Worker
from hive_desktop.git import condition
from hive_desktop.git.repository import Repository
from hive_desktop.git.trouble import GitTrouble, TroubleKind, spoken
from hive_desktop.state.journal import Journal
from hive_desktop.vault.paths import is_within

log = logging.getLogger(__name__)

_REST_S = 0.15
_UNWATCHED_POLL_S = 0.3
_POLL_S = 2.0
_STAGING_S_PER_PATH = 0.01
_OUT_OF_REACH = CommitStatus("untracked", reason="git ignores this path, or it is outside the repository")
_EDITED = CommitStatus(
    "untracked", reason="it was edited again at once, and that is left for the user to commit"
)


class Reconciler:
    def __init__(
        self,
        root: Path,
        journal: Journal,
        settings: Callable[[], Settings],
        changed: Callable[[], None],
    ) -> None:
        self._root = root
        self._journal = journal
        self._changed = changed
        self._settings = settings
        self.repositories = Repositories(root, settings)
        self.history = History(self.repositories)
        self._backlog = BacklogTracker(self.repositories, journal)
        self._faults = Faults(self.repositories, self._backlog)
        self.committer = Committer(self.repositories, journal, settings, self._faults, self.files_changed)
        self._ticker = Ticker(self.repositories, journal, settings, self.committer, self._faults)
        self._lookout = Worker("git-lookout", self._look, rest_s=_REST_S)
        self._rediscover_at = 0.0
        self._reported: object = None

    def start(self) -> None:
        self.repositories.refresh()
        if self._ticker.is_off:
            log.warning("mcp.reconciler.auto_flush_disabled: commit_tick_s is over %d", TICK_CEILING_S)
        if self.repositories.trouble:
            log.warning("%s: %s", self._root, self.repositories.trouble.cause)
        self._lookout.start()
        self._ticker.worker.start()

    def stop(self) -> None:
        """Commits what is queued, without waiting for obsidian-git."""
        began = time.monotonic()
        self._lookout.stop()
        self._ticker.worker.stop()
        trouble = self._standing_trouble()
        if trouble and trouble.kind is TroubleKind.TIMEOUT and time.monotonic() - began > 1:
            return  # Quit has already waited out one hanging commit
        with contextlib.suppress(HiveError):
            if self._journal.queue_depth() and (status := self.commit_now(None)).state == "failed":
                log.warning("Left queued for the next start: %s", status.reason)

    def files_changed(self, paths: Iterable[str]) -> None:
        notes = []
        for path in paths:
            if not path or path.startswith(".") or path.endswith("/.git"):
                self._rediscover_at = 0
            if not path:  # settings may have changed, and the tick with them
                self._ticker.worker.wake()
            is_inside_git = "/.git/" in f"/{path}/" and not path.endswith(("/.git", "/.git/HEAD"))
            if not is_inside_git and not is_temp_name(path.rpartition("/")[2]):
                notes.append(path)
        self._backlog.touch(notes)
        self._lookout.wake()

    def _look(self) -> float:
        """Stats a few files. Git runs only if they, or the watcher, show a change."""
        if time.monotonic() >= self._rediscover_at:
            self._rediscover_at = time.monotonic() + _POLL_S
            self.repositories.refresh()
        self._backlog.update()
        mounts, troubled = self.repositories.all(), self._faults.look()
        if any(map(self.committer.has_moved, mounts)):
            self._ticker.worker.wake()
        # Recovery queues paths too, and a failed commit leaves them.
        if self._journal.queue_depth():
            self._ticker.arm()
        keys = [problem.key for problem in self.problems()]
        report = (self._backlog.current, keys, self.repositories.plugin, self._ticker.hands_off)
        if report != self._reported:
            self._reported = report
            self._changed()
        watched = all(mount.repository.common_dir.is_relative_to(self._root) for mount in mounts)
        return _POLL_S if watched and not troubled else _UNWATCHED_POLL_S

    @property
    def git_dir(self) -> Path | None:
        main = self.repositories.main
        return main.repository.git_dir if main else None

    def _standing_trouble(self) -> GitTrouble | None:
        main = self.repositories.main
        return self._faults.stopping(main) if main else self.repositories.trouble

    def queued(self) -> CommitStatus:
        """Call after each write that is left to the tick."""
        self._ticker.arm()
        if trouble := self._standing_trouble():
            return self._not_committed(trouble)
        if self._ticker.hands_off:
            patience = spoken(patience_s(self.repositories.plugin.interval_min))
            fallback = (
                "the commit timer is off"
                if self._ticker.is_off
                else f"committed within {patience} either way"
            )
            return CommitStatus("deferred", reason=fallback)
        if self._ticker.is_off:
            return CommitStatus("queued", reason="by vault_commit or on exit; the commit timer is off")
        return CommitStatus("queued", reason=f"within {spoken(self._settings().commit_tick_s)}")

    def _not_committed(self, error: HiveError) -> CommitStatus:
        reason = error.cause.removesuffix(".")
        return CommitStatus("failed", reason=reason[0].lower() + reason[1:])

    def commit_now(self, paths: Collection[str] | None, subject: str = "") -> CommitStatus:
        """Commits these queued paths, or all. It never raises: what fails stays queued."""
        try:
            with self.committer.turn() as deadline:
                return self._commit_queued(paths, subject, deadline)
        except HiveError as error:
            return self._not_committed(error)
        finally:
            self._lookout.wake()

    def _commit_queued(self, paths: Collection[str] | None, subject: str, deadline: float) -> CommitStatus:
        self.require_repository()
        queue = self._journal.queued()
        if paths is not None:
            queue = with_companions(self._journal, queue, paths)
        sha, made, left_out, failure = "", False, False, None
        for mount, entries in self.committer.by_mount(queue).items():
            try:
                if mount:
                    outcome = self.committer.flush(mount, entries, subject, deadline)
                    sha, left_out = outcome.head or sha, left_out or bool(outcome.left_out)
                    made = made or bool(outcome.commits)
            except GitTrouble as trouble:
                failure = trouble
        if failure:
            raise failure
        owners = {
            path: None if path in self._faults.unreachable else self.repositories.owner(path)
            for path in paths or ()
        }
        reached = next(filter(None, owners.values()), None)
        if paths and reached is None:
            return _OUT_OF_REACH
        if left_out:
            return _EDITED
        if queue and not made and not any(entry.content_hash for entry in queue):
            return CommitStatus("clean")
        if reached and not sha:  # a tick, or another call, got there first
            sha = reached.repository.until(deadline).head() or ""
        missed = next((path for path, owner in owners.items() if owner is None), None)
        return CommitStatus("committed", sha, f"git does not track {missed}" if missed else "")

    def require_repository(self) -> Mount:
        self.repositories.refresh(retry=True)
        if main := self.repositories.main:
            return main
        raise (self.repositories.trouble or no_repository()).with_traceback(None)

    def check_writable(self, path: str) -> None:
        """Call before each write, so that its temporary file is never there for a `git add -A` to take."""
        mount = self.repositories.owner(path)
        if mount is None:
            return
        self.committer.exclude_temp_files(mount)
        if is_midway := condition.unfinished_operation(mount.repository):
            self.committer.written_midway.add(path)
        if is_midway or path in self._backlog.conflicts(mount):
            with contextlib.suppress(GitTrouble):
                if mount.to_repository(path) in mount.repository.unmerged():
                    hint = condition.conflict([]).hint
                    cause = f"'{path}' holds two versions that git could not combine (a merge conflict)."
                    raise Conflict(cause, f"It was not changed. Ask the vault's owner to choose. {hint}")

    def commit_everything(
        self,
        message: str,
        paths: Collection[str] | None = None,
        *,
        member: str = "",
        allowed: Callable[[str], bool] = lambda _: True,
        exclusive: Exclusive = contextlib.nullcontext,
    ) -> CommitStatus:
        """Commits the whole vault, or these files and folders, whoever changed them. Raises a GitTrouble."""
        self.require_repository()
        backlog = self.backlog(fresh=True)
        chosen = None if paths is None else set(paths)

        def wanted(path: str) -> bool:
            return allowed(path) and (
                chosen is None or path in chosen or any(is_within(path, c) for c in chosen)
            )

        sweep = Sweep(" ".join(message.split()) or "vault: batch update", wanted, member, exclusive)
        sha, failure = "", None
        with self.committer.turn() as deadline:
            # The first commit of a large vault compresses every file.
            deadline += _STAGING_S_PER_PATH * (backlog.count if backlog else 0)
            for mount in self.repositories.all():
                try:
                    if commit := self.committer.sweep(mount, sweep, deadline):
                        sha = commit.sha
                except GitTrouble as trouble:
                    failure = trouble
        self.backlog(fresh=True)
        if failure:
            raise failure
        return CommitStatus("committed", sha) if sha else CommitStatus("clean")

    def create_repository(self) -> bool:
        """False if the vault already has one."""
        self.repositories.refresh()
        if self.repositories.main:
            return False
        Repository.create(self._root)
        self.backlog(fresh=True)
        return True

    def backlog(self, *, fresh: bool = False) -> Backlog | None:
        """None when git could not answer. It may lag by a second, unless `fresh` runs git to catch up."""
        if fresh:
            self.repositories.refresh()
            self._backlog.update()
            self._faults.look()
            self._lookout.wake()
        return self._backlog.current

    def status(self) -> ReconcilerStatus:
        depth, plugin, flushed = (
            self._journal.queue_depth(),
            self.repositories.plugin,
            self.committer.last_flush,
        )
        return ReconcilerStatus(
            git_repo=self.repositories.main is not None,
            depth=depth,
            last_flush_age_s=None if flushed is None else time.monotonic() - flushed,
            tick_s=self._settings().commit_tick_s,
            next_commit=self._ticker.next_commit(depth, self._standing_trouble()),
            obsidian_git_present=plugin.enabled,
            obsidian_git_interval_min=plugin.interval_min,
        )

    def problems(self) -> list[Problem]:
        # The writer and the indexer report an offline vault.
        if not self._root.is_dir():
            return []
        found = {trouble.key: trouble.problem() for trouble in self._faults.troubles()}
        plugin = self.repositories.plugin
        if self.committer.hand_off.missed and plugin.commits_our_paths:
            found["obsidian-git-missed"] = _MISSED
        return [*found.values(), *plugin.warnings()]


_MISSED = Problem(
    "obsidian-git-missed",
    "warning",
    "obsidian-git missed its commit, so Hive Desktop commits agents' writes until it commits again.",
    "That is usual while Obsidian is closed. Otherwise check that its automatic routines are not paused.",
)
