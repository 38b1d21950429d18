"""Every uncommitted path of a vault, kept current by asking git only about what changed."""

import threading
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Self

from hive_desktop.base.atomic import is_temp_name
from hive_desktop.base.errors import HiveError
from hive_desktop.engine.commits.repositories import Mount, Repositories
from hive_desktop.git import condition, worktree
from hive_desktop.git.repository import Repository
from hive_desktop.git.trouble import GitTrouble
from hive_desktop.git.worktree import Status
from hive_desktop.state.journal import Journal
from hive_desktop.vault import paths as vault_paths

_RETRY_S = 30
_AFFECTS_OTHERS = (".gitignore", ".gitattributes")


@dataclass(frozen=True, slots=True)
class Uncommitted:
    path: str
    status: Status
    since: float
    actor: str = ""
    """The agent whose write is waiting; blank for the user's own edit."""
    member: str = ""

    @property
    def age_s(self) -> float:
        return max(0.0, time.time() - self.since)


@dataclass(frozen=True)
class Backlog:
    entries: tuple[Uncommitted, ...]
    """In path order."""
    oldest: Uncommitted | None

    @classmethod
    def of(cls, entries: Iterable[Uncommitted]) -> Self:
        listed = tuple(entries)
        return cls(listed, min(listed, key=lambda entry: entry.since, default=None))

    @property
    def count(self) -> int:
        return len(self.entries)

    @property
    def oldest_age_s(self) -> float | None:
        return self.oldest.age_s if self.oldest else None


def uncommitted_in(
    repositories: Repositories, mount: Mount, git: Repository, within: Collection[str]
) -> dict[str, Status]:
    """By vault path, less our temporary files and untracked repositories inside this one."""
    found: dict[str, Status] = {}
    for name, status in worktree.uncommitted(git, [mount.to_repository(path) for path in within]).items():
        path = mount.to_vault(name.rstrip("/"))
        if name.endswith("/"):
            repositories.owner(f"{path}/")
        elif path and not is_temp_name(path.rpartition("/")[2]):
            found[path] = status
    return found


@dataclass
class _Scan:
    stamp: object = None
    entries: dict[str, Uncommitted] = field(default_factory=dict)
    conflicts: tuple[str, ...] = ()
    trouble: GitTrouble | None = None
    retry_at: float = 0


class BacklogTracker:
    def __init__(self, repositories: Repositories, journal: Journal) -> None:
        self._repositories = repositories
        self._journal = journal
        self._touched: set[str] = set()
        self._touched_lock = threading.Lock()
        self._update_lock = threading.Lock()
        self._scans: dict[Mount, _Scan] = {}
        self.current: Backlog | None = None

    def touch(self, paths: Iterable[str]) -> None:
        with self._touched_lock:
            self._touched.update(paths)

    def conflicts(self, mount: Mount) -> tuple[str, ...]:
        scan = self._scans.get(mount)
        return scan.conflicts if scan else ()

    def holds(self, path: str) -> bool:
        return any(path in scan.entries for scan in self._scans.values())

    def troubles(self) -> list[GitTrouble]:
        return [scan.trouble for scan in self._scans.values() if scan.trouble]

    def update(self) -> None:
        with self._update_lock:
            with self._touched_lock:
                touched, self._touched = self._touched, set()
            owned = self._by_owner(touched)
            moved = False
            scans = {}
            while pending := [mount for mount in self._repositories.all() if mount not in scans]:
                for mount in pending:
                    scans[mount] = self._scans.get(mount) or _Scan()
                    moved |= self._update(mount, scans[mount], owned.get(mount, set()))
            moved |= scans.keys() != self._scans.keys()
            self._scans = scans
            if moved or touched:
                self.current = self._combined() if scans and not self.troubles() else None

    def _by_owner(self, touched: set[str]) -> dict[Mount, set[str]]:
        owned: dict[Mount, set[str]] = {}
        mounts = self._repositories.all()
        for path in touched:
            owner = self._repositories.owner(path)
            path = path.removesuffix("/.git/HEAD").removesuffix("/.git")
            if owner:
                folder, _, name = path.rpartition("/")
                owned.setdefault(owner, set()).add(folder if name in _AFFECTS_OTHERS else path)
            for mount in mounts:
                if vault_paths.is_within(mount.folder, path):
                    owned.setdefault(mount, set()).add(mount.folder)
        return owned

    def _update(self, mount: Mount, scan: _Scan, touched: set[str]) -> bool:
        git = mount.repository
        stamp = (
            condition.history_stamp(git),
            condition.stamp(git.git_dir / "index"),
            condition.setup_stamp(git),
        )
        retry = scan.trouble and (touched or time.monotonic() > scan.retry_at)
        if retry or stamp != scan.stamp or mount.folder in touched or not worktree.fits_a_command(touched):
            touched = {mount.folder}
        if not touched:
            return False
        scan.stamp = stamp
        try:
            found = uncommitted_in(self._repositories, mount, git, touched)
        except GitTrouble as trouble:
            scan.trouble, scan.retry_at = mount.in_vault(trouble), time.monotonic() + _RETRY_S
            return True
        asked = tuple(f"{mount.as_listed(path)}/" if path else "" for path in touched)
        entries = {path: entry for path, entry in scan.entries.items() if not f"{path}/".startswith(asked)}
        for path, status in found.items():
            known = scan.entries.get(path)
            entries[path] = Uncommitted(path, status, known.since if known else self._saved_at(path))
        scan.entries, scan.trouble = entries, None
        scan.conflicts = tuple(
            sorted(path for path, entry in entries.items() if entry.status == "conflicted")
        )
        return True

    def _saved_at(self, path: str) -> float:
        found = condition.stamp(f"{self._repositories.root}/{path}")
        return min(time.time(), found[1] / 1e9) if found else time.time()

    def _combined(self) -> Backlog:
        entries = {path: entry for scan in self._scans.values() for path, entry in scan.entries.items()}
        try:
            queue = self._journal.queued()
        except HiveError:
            queue = []
        for ours in queue:
            if entry := entries.get(ours.path):
                since = min(entry.since, ours.since)
                entries[ours.path] = Uncommitted(ours.path, entry.status, since, ours.actor, ours.member)
        return Backlog.of(_printable(entries[path]) for path in sorted(entries))


def _printable(entry: Uncommitted) -> Uncommitted:
    """A name that is not valid UTF-8 would break every reply that carries it."""
    if vault_paths.is_storable(entry.path):
        return entry
    return Uncommitted(entry.path.encode(errors="replace").decode(), entry.status, entry.since)
