"""Committing whatever is uncommitted, the user's own work included, because somebody asked."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from hive_desktop.engine.commits.backlog import uncommitted_in
from hive_desktop.engine.commits.batch import is_gone, untrackable, with_members
from hive_desktop.engine.commits.repositories import Mount, Repositories
from hive_desktop.git import entries
from hive_desktop.git.committing import Commit, commit_staged, transact
from hive_desktop.git.scratch import Scratch
from hive_desktop.state.journal import Journal, QueuedPath

WriteLock = Callable[[], AbstractContextManager[object]]
"""While it is held, agents' writes wait."""


@dataclass(frozen=True)
class CommitAll:
    subject: str
    wanted: Callable[[str], bool]
    member: str
    write_lock: WriteLock

    def commit(
        self, repositories: Repositories, mount: Mount, journal: Journal, *, verify: bool, deadline: float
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
                absent = {e.path for e in queue if e.content_hash is None and is_gone(root / e.path)} & ours
                names |= _stage(copy, mount, ours - absent, absent)
            # A delete that came in meanwhile stays queued, so that a tick commits the deleted bytes.
            included = [entry for entry in queue if entry.path in ours and entry.content_hash]
            message = with_members(self.subject, {self.member, *(entry.member for entry in included)})
            return commit_staged(copy, names.__contains__, lambda _: message, verify=verify), included

        return transact(mount.repository.until(deadline), work)


def _stage(copy: Scratch, mount: Mount, present: set[str], absent: set[str]) -> set[str]:
    added, removed = set(map(mount.to_repository, present)), set(map(mount.to_repository, absent))
    entries.remove(copy.next, removed)
    entries.add_from_disk(copy.next, added)
    return added | removed
