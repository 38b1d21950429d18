"""Committing whatever is uncommitted, the user's own work included, because somebody asked."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

from hive_desktop.engine.commits import messages
from hive_desktop.engine.commits.backlog import uncommitted_in
from hive_desktop.engine.commits.batch import is_gone, queued_edits, untrackable
from hive_desktop.engine.commits.repositories import Mount, Repositories
from hive_desktop.git import entries, staging
from hive_desktop.git.committing import Check, Commit, commit_staged, transact
from hive_desktop.git.scratch import Scratch
from hive_desktop.git.sentinel_hook import SKIP_VARIABLE
from hive_desktop.git.trouble import GitTrouble
from hive_desktop.state.journal import Journal, Origin, QueuedPath

WriteLock = Callable[[], AbstractContextManager[object]]
"""While it is held, agents' writes wait."""


@dataclass(frozen=True)
class AllCommitted:
    sha: str = ""
    """The last commit made; blank if there was none."""
    paths: frozenset[str] = frozenset()
    refusals: tuple[GitTrouble, ...] = ()
    """Why paths were left out."""

    def then(self, later: "AllCommitted") -> "AllCommitted":
        return AllCommitted(later.sha or self.sha, self.paths | later.paths, self.refusals + later.refusals)


@dataclass(frozen=True)
class CommitAll:
    origin: Origin
    """Who asks, and the subject that they gave."""
    wanted: Callable[[str], bool]
    write_lock: WriteLock
    skip_sentinel: bool = False

    def without(self, paths: Collection[str]) -> "CommitAll":
        return replace(self, wanted=lambda path: path not in paths and self.wanted(path))

    def commit(
        self,
        repositories: Repositories,
        mount: Mount,
        journal: Journal,
        *,
        verify: bool,
        check: Check | None,
        deadline: float,
    ) -> tuple[Commit | None, list[QueuedPath]]:
        """Also returns the queue's entries that the commit includes."""
        root = repositories.root

        def work(copy: Scratch) -> tuple[Commit | None, list[QueuedPath]]:
            dirty = uncommitted_in(repositories, mount, copy.next, [mount.folder])
            wanted = set(filter(self.wanted, dirty))
            absent = {path for path in wanted if dirty[path] == "deleted"}
            names = _stage(copy, mount, wanted - absent, absent)
            # That may have staged half of an agent's change, so queued paths are staged again under the lock.
            with self.write_lock():
                queue = [
                    e
                    for e in journal.queued()
                    if self.wanted(e.path) and repositories.containing(e.path) == mount
                ]
                ours = {entry.path for entry in queue}
                ours -= untrackable(root, mount, copy.repository, ours)
                absent = {e.path for e in queue if e.content_hash is None and is_gone(root, e.path)} & ours
                names |= _stage(copy, mount, ours - absent, absent)
            # A delete that came in meanwhile stays queued, so that a tick commits the deleted bytes.
            included = [entry for entry in queue if entry.path in ours and entry.content_hash]
            edits = queued_edits(journal, queue) if queue else {}

            def message(committed: list[str]) -> str:
                staged = set(committed)
                made = {path: edits[path] for path in edits if mount.to_repository(path) in staged}
                authors = (change for each in made.values() for change, _ in each)
                body = messages.what_changed(made) if len(staged) > 1 else ""
                return messages.compose(self.origin.subject, [self.origin, *authors], body)

            return commit_staged(copy, names.__contains__, message, verify=verify, check=check), included

        git = mount.repository.until(deadline)
        return transact(git.with_env(**{SKIP_VARIABLE: "1"}) if self.skip_sentinel else git, work)


def _stage(copy: Scratch, mount: Mount, present: set[str], absent: set[str]) -> set[str]:
    added, removed = set(map(mount.to_repository, present)), set(map(mount.to_repository, absent))
    entries.remove(copy.next, removed)
    staging.add_from_disk(copy.next, added)
    return added | removed
