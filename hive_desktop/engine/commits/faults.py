"""What stands in the way of commits, and when to try again. Nothing here runs git."""

import contextlib
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from hive_desktop.engine.commits.backlog import BacklogTracker
from hive_desktop.engine.commits.repositories import Mount, Repositories
from hive_desktop.git import condition
from hive_desktop.git.committing import LOCK_PATIENCE_S, STAND_IN_IDENTITY
from hive_desktop.git.trouble import GitTrouble, TroubleKind
from hive_desktop.state.journal import QueuedPath

_LONGEST_PAUSE_S = 60
_SHOWN_S = 3600
# Each pull by obsidian-git passes through a merge or a rebase, which is not worth a notice.
_PASSING_S = 1.5
_SEEN_ON_DISK = (TroubleKind.CONFLICT, TroubleKind.UNFINISHED, TroubleKind.DETACHED, TroubleKind.LOCKED)


@dataclass(frozen=True)
class _Failure:
    trouble: GitTrouble
    at: float
    count: int
    setup: object


class Faults:
    def __init__(self, repositories: Repositories, backlog: BacklogTracker) -> None:
        self._repositories = repositories
        self._backlog = backlog
        self._failures: dict[Mount, _Failure] = {}
        self._blocked: dict[Mount, tuple[GitTrouble, float]] = {}
        self._anonymous: dict[Mount, object] = {}
        self.unreachable: dict[str, float] = {}
        self.discarded: dict[str, float] = {}
        self.edited: frozenset[str] = frozenset()

    @contextlib.contextmanager
    def watching(self, mount: Mount) -> Iterator[None]:
        """Around an attempt to commit."""
        setup = condition.setup_stamp(mount.repository)
        try:
            yield
        except GitTrouble as trouble:
            count = earlier.count + 1 if (earlier := self._failures.get(mount)) else 1
            self._failures[mount] = failure = _Failure(
                mount.in_vault(trouble), time.monotonic(), count, setup
            )
            raise failure.trouble from trouble
        self.forget(mount)

    def forget(self, mount: Mount) -> None:
        self._failures.pop(mount, None)
        if mount != self._repositories.main:
            self._blocked.pop(mount, None)

    def committed(self, mount: Mount, *, anonymous: bool) -> None:
        self._anonymous[mount] = condition.setup_stamp(mount.repository) if anonymous else None

    def set_aside(self, queue: Collection[QueuedPath], unreachable: set[str], edited: set[str]) -> None:
        done, now = {entry.path for entry in queue}, time.monotonic()
        recent = {
            path: at for path, at in self.unreachable.items() if path not in done and now - at < _SHOWN_S
        }
        self.unreachable = recent | dict.fromkeys(unreachable, now)
        self.edited = frozenset(filter(self._backlog.holds, self.edited - done)) | edited

    def obstacle(self, mount: Mount) -> GitTrouble | None:
        """What the git folder shows right now."""
        if conflicts := self._backlog.conflicts(mount):
            return mount.in_vault(condition.conflict(map(mount.to_repository, conflicts)))
        if trouble := condition.interruption(mount.repository):
            return mount.in_vault(trouble)
        lock = condition.held_lock(mount.repository)
        return mount.in_vault(lock.trouble()) if lock else None

    def should_try(self, mount: Mount, tick_s: float) -> bool:
        if trouble := self.obstacle(mount):
            self._blocked.setdefault(mount, (trouble, time.monotonic() + _PASSING_S))
            lock = condition.held_lock(mount.repository)
            return trouble.kind is TroubleKind.LOCKED and bool(lock and 0 <= lock.age_s < LOCK_PATIENCE_S)
        failure = self._failures.get(mount)
        if not failure or failure.trouble.kind in _SEEN_ON_DISK:
            return True
        pause_s = min(tick_s * (2 ** min(failure.count, 16) - 2), _LONGEST_PAUSE_S)
        return time.monotonic() - failure.at >= pause_s

    def look(self) -> bool:
        """Drops faults whose cause has gone, and says whether any is left."""
        mounts = self._repositories.all()
        for gone in set(self._failures) - set(mounts):
            self.forget(gone)
        self._blocked = {mount: blocked for mount in mounts if (blocked := self._look_at(mount))}
        return bool(self._blocked or self._failures)

    def _look_at(self, mount: Mount) -> tuple[GitTrouble, float] | None:
        """The obstacle in a repository, and from when it is worth reporting."""
        trouble, failure, now = self.obstacle(mount), self._failures.get(mount), time.monotonic()
        setup = condition.setup_stamp(mount.repository)
        if self._anonymous.get(mount) != setup:
            self._anonymous.pop(mount, None)
        refused = failure and failure.trouble.kind in _SEEN_ON_DISK
        if failure and (not trouble if refused else failure.setup != setup):
            self.forget(mount)
        # A submodule is usually on no branch, which is a fault only once a write of ours waits in it.
        if not trouble or not (mount == self._repositories.main or mount in self._blocked or refused):
            return None
        if refused or trouble.kind is TroubleKind.CONFLICT:
            return trouble, now
        if (
            (lock := condition.held_lock(mount.repository))
            and lock.age_s >= 0
            and trouble.kind is TroubleKind.LOCKED
        ):
            return trouble, now + LOCK_PATIENCE_S - lock.age_s
        earlier = self._blocked.get(mount)
        return trouble, earlier[1] if earlier and earlier[0].key == trouble.key else now + _PASSING_S

    def stopping(self, mount: Mount) -> GitTrouble | None:
        trouble, shown_from = self._blocked.get(mount, (None, 0))
        if trouble and time.monotonic() >= shown_from:
            return trouble
        failure = self._failures.get(mount)
        return failure.trouble if failure else None

    def troubles(self) -> list[GitTrouble]:
        found = [self._repositories.trouble, *map(self.stopping, self._repositories.all())]
        if any(self._anonymous.copy().values()):
            found.append(_no_identity())
        if edited := sorted(filter(self._backlog.holds, self.edited)):
            found.append(_edited_since(edited))
        if unreachable := _recent(self.unreachable):
            found.append(_out_of_reach(unreachable))
        if discarded := _recent(self.discarded):
            found.append(_discarded(discarded))
        return [trouble for trouble in (*found, *self._backlog.troubles()) if trouble]


def _recent(noticed_at: dict[str, float]) -> list[str]:
    return sorted(path for path, at in noticed_at.items() if time.monotonic() - at < _SHOWN_S)


def _discarded(paths: list[str]) -> GitTrouble:
    return GitTrouble(
        TroubleKind.DISCARDED,
        "What agents wrote during a git merge or rebase has gone from these notes, as it does on an abort.",
        "vault_history shows the text, so that it can be written again.",
        paths=paths,
        severity="warning",
    )


def _no_identity() -> GitTrouble:
    return GitTrouble(
        TroubleKind.NO_IDENTITY,
        f"Git has no identity (your name and email), so commits are made as {STAND_IN_IDENTITY['name']}.",
        "Run 'git config --global user.name \"Your Name\"' and 'git config --global user.email ADDRESS'.",
        severity="warning",
    )


def _edited_since(paths: list[str]) -> GitTrouble:
    return GitTrouble(
        TroubleKind.EDITED_SINCE,
        "Edited after an agent wrote to it, and left for you to commit.",
        "Commit it on the Changes page, or with Commit now.",
        paths=paths,
        severity="warning",
    )


def _out_of_reach(paths: list[str]) -> GitTrouble:
    return GitTrouble(
        TroubleKind.IGNORED,
        "Agents wrote to files that git ignores or that lie outside the repository, so they have no history.",
        "The changes can still be undone. To have them committed, see why git passes them over, "
        "which is usually .gitignore.",
        paths=paths,
        severity="warning",
    )
