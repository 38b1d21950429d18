"""Committing whatever is uncommitted, the user's own work included, because somebody asked."""

import os
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass

from hive_desktop.engine.commits.backlog import uncommitted_in
from hive_desktop.engine.commits.batch import with_members
from hive_desktop.engine.commits.repositories import Mount, Repositories
from hive_desktop.git import entries
from hive_desktop.git.committing import Commit, commit_staged, transact
from hive_desktop.git.scratch import Scratch
from hive_desktop.state.journal import Journal, QueuedPath

Exclusive = Callable[[], AbstractContextManager[object]]


@dataclass(frozen=True)
class Sweep:
    subject: str
    wanted: Callable[[str], bool]
    member: str
    exclusive: Exclusive
    """Holds writes back while files are staged, so that a change to many is not caught half-way."""

    def commit(
        self, repositories: Repositories, mount: Mount, journal: Journal, *, verify: bool, deadline: float
    ) -> tuple[Commit | None, Collection[QueuedPath]]:
        """Also returns the queue's entries that the commit settles."""

        def work(copy: Scratch) -> tuple[Commit | None, Collection[QueuedPath]]:
            with self.exclusive():
                queue = journal.queued()
                dirty = set(
                    filter(self.wanted, uncommitted_in(repositories, mount, copy.next, [mount.folder]))
                )
                names = set(map(mount.to_repository, dirty))
                present = {name for name in names if os.path.lexists(mount.repository.top / name)}
                entries.remove(copy.next, names - present)
                # An ignored file shows up here when the user has staged its removal.
                entries.add_from_disk(copy.next, present - copy.next.ignored(present))
            settled = [entry for entry in queue if entry.path in dirty]
            message = with_members(self.subject, {self.member, *(entry.member for entry in settled)})
            return commit_staged(copy, names.__contains__, lambda _: message, verify=verify), settled

        return transact(mount.repository.until(deadline), work)
