"""The one place where a vault's commits are made, one at a time, and their failures remembered."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator, Sequence

from hive_desktop.base.atomic import TEMP_GLOB
from hive_desktop.base.settings import Settings
from hive_desktop.engine.commits.backlog import uncommitted_in
from hive_desktop.engine.commits.batch import Batch, Outcome, out_of_reach, queued_steps, was_discarded
from hive_desktop.engine.commits.faults import Faults
from hive_desktop.engine.commits.handoff import HandOff
from hive_desktop.engine.commits.repositories import Mount, Repositories
from hive_desktop.engine.commits.sweep import Sweep
from hive_desktop.git import condition, entries, worktree
from hive_desktop.git.committing import Commit
from hive_desktop.git.trouble import GitTrouble, TroubleKind
from hive_desktop.state.journal import Journal, QueuedPath


class Committer:
    def __init__(
        self,
        repositories: Repositories,
        journal: Journal,
        settings: Callable[[], Settings],
        faults: Faults,
        settled: Callable[[set[str]], None],
    ) -> None:
        self._repositories = repositories
        self._journal = journal
        self._settings = settings
        self._faults = faults
        self._settled = settled
        self._lock = threading.RLock()
        self._excluding: set[Mount] = set()
        self._heads: dict[Mount, tuple[object, str | None]] = {}
        self.written_midway: set[str] = set()
        """During a merge or a rebase, whose abort would take the write with it."""
        self.hand_off = HandOff()
        self.inherited_until = max(
            [
                0,
                *(entry.change_id for entry in journal.queued()),
                *(change.id for change in journal.unfinished()),
            ]
        )
        self.last_flush: float | None = None

    @contextlib.contextmanager
    def turn(self) -> Iterator[float]:
        """Everything below runs within a turn. Yields its deadline, which the wait for it counts against."""
        allowed_s = self._settings().commit_flush_deadline_s
        deadline = time.monotonic() + allowed_s
        if not self._lock.acquire(timeout=allowed_s):
            raise GitTrouble(TroubleKind.TIMEOUT, "An earlier commit is still running.", "Try again shortly.")
        try:
            yield deadline
        finally:
            self._lock.release()

    def deleted_paths(self, queue: Sequence[QueuedPath]) -> set[str]:
        """Paths whose deleted bytes may be nowhere in git yet, so that nobody else's commit will do."""
        steps = queued_steps(self._journal, queue) if queue else {}
        return {path for path, made in steps.items() if any(edit.keep_in_git for _, edit in made)}

    def by_mount(self, queue: Sequence[QueuedPath]) -> dict[Mount | None, list[QueuedPath]]:
        groups: dict[Mount | None, list[QueuedPath]] = {}
        for entry in queue:
            groups.setdefault(self._repositories.owner(entry.path), []).append(entry)
        return groups

    def exclude_temp_files(self, mount: Mount) -> None:
        if mount not in self._excluding:
            with contextlib.suppress(OSError):
                mount.repository.exclude(TEMP_GLOB)
                self._excluding.add(mount)

    def flush(self, mount: Mount, queue: Sequence[QueuedPath], subject: str, deadline: float) -> Outcome:
        verify = not self._settings().git_commit_no_verify
        batch = Batch(
            self._repositories.root,
            self._journal,
            mount,
            queue,
            subject,
            verify,
            self.inherited_until,
        )
        try:
            with self._faults.watching(mount):
                batch.commit(deadline)
        finally:
            for commit in batch.outcome.commits:
                self._made(mount, commit)
        self._faults.set_aside(queue, batch.outcome.unreachable, batch.outcome.edited)
        self.dequeue(queue)
        self.last_flush = time.monotonic()
        return batch.outcome

    def flush_all(self, mount: Mount, deadline: float) -> None:
        if queue := self.by_mount(self._journal.queued()).get(mount):
            self.flush(mount, queue, "", deadline)

    def sweep(self, mount: Mount, sweep: Sweep, deadline: float) -> Commit | None:
        git = mount.repository.until(deadline)
        queue = self.by_mount(self._journal.queued()).get(mount, [])
        if deleted := set(filter(sweep.wanted, self.deleted_paths(queue))):
            self.flush(mount, [entry for entry in queue if entry.path in deleted], "", deadline)
        # A submodule is usually on no branch, which matters only if there is something to commit in it.
        if mount != self._repositories.main and not any(
            map(sweep.wanted, uncommitted_in(self._repositories, mount, git, [mount.folder]))
        ):
            return None
        verify = not self._settings().git_commit_no_verify
        with self._faults.watching(mount):
            commit, settled = sweep.commit(
                self._repositories, mount, self._journal, verify=verify, deadline=deadline
            )
        if commit:
            self._made(mount, commit)
        self.dequeue(list(settled))
        self._drop_clean(mount, deadline)
        self.last_flush = time.monotonic()
        return commit

    def _made(self, mount: Mount, commit: Commit) -> None:
        self.moved_head(mount, commit.parent, commit.sha)
        self._faults.committed(mount, anonymous=commit.anonymous)

    def moved_head(self, mount: Mount, old: str | None, new: str) -> None:
        if mount in self._heads and self._heads[mount][1] != old:
            self.hand_off.missed = False
        self._heads[mount] = (None, new)

    def dequeue(self, queue: Sequence[QueuedPath]) -> None:
        for entry in (entry for entry in queue if entry.path in self.written_midway):
            self.written_midway.discard(entry.path)
            if was_discarded(self._repositories.root, self._journal, entry):
                self._faults.discarded = self._faults.discarded | {entry.path: time.monotonic()}
        self._journal.dequeue(queue)
        self.hand_off.settled(paths := {entry.path for entry in queue})
        self._settled(paths)

    def has_moved(self, mount: Mount) -> bool:
        return self._heads.get(mount, (None,))[0] != condition.history_stamp(mount.repository)

    def follow(self, mount: Mount, deadline: float) -> None:
        """Takes note of other programs' commits, which may have settled paths of ours."""
        if not self.has_moved(mount):
            return
        git, known = mount.repository.until(deadline), self._heads.get(mount)
        stamp = condition.history_stamp(git)
        self._heads[mount] = (stamp, known[1] if known else None)
        self._heads[mount] = (stamp, head := git.head())
        if head is None or (known and known[1] == head) or condition.interruption(git):
            return
        self._faults.forget(mount)
        if known and mount == self._repositories.main:
            names = entries.between(git, known[1], head) if self._journal.queue_depth() else {}
            self.hand_off.saw_commit({mount.to_vault(name) or "" for name in names})
        self._drop_clean(mount, deadline)

    def _drop_clean(self, mount: Mount, deadline: float) -> None:
        if not (queue := self.by_mount(self._journal.queued()).get(mount)):
            return
        git, paths = mount.repository.until(deadline), [entry.path for entry in queue]
        within = paths if worktree.fits_a_command(paths) else [mount.folder]
        dirty, deleted = uncommitted_in(self._repositories, mount, git, within), self.deleted_paths(queue)
        if clean := [e for e in queue if mount.as_listed(e.path) not in dirty and e.path not in deleted]:
            paths = [entry.path for entry in clean]
            self._faults.set_aside(clean, out_of_reach(self._repositories.root, mount, git, paths), set())
            self.dequeue(clean)
