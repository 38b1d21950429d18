"""Where each repository's HEAD was last seen, which tells other programs' commits from ours."""

import threading

from hive_desktop.engine.commits.repositories import Mount
from hive_desktop.git import dot_git


class Heads:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._heads: dict[Mount, str | None] = {}
        self._stamps: dict[Mount, object] = {}

    def may_have_moved(self, mount: Mount) -> bool:
        """Since the last `reading`. It runs no git."""
        stamp = dot_git.history_stamp(mount.repository)
        with self._lock:
            return self._stamps.get(mount) != stamp

    def reading(self, mount: Mount) -> bool:
        """Call before asking git for HEAD. False if this is the first time that the repository is seen.

        The stamp is taken now, so that a move during the read is noticed, and a failed read is not repeated.
        """
        stamp = dot_git.history_stamp(mount.repository)
        with self._lock:
            self._stamps[mount] = stamp
            seen_before = mount in self._heads
            self._heads.setdefault(mount, None)
            return seen_before

    def was_read(self, mount: Mount, head: str | None) -> str | None:
        """Returns where HEAD was before."""
        with self._lock:
            previous, self._heads[mount] = self._heads.get(mount), head
            return previous

    def moved_by_us(self, mount: Mount, old: str | None, new: str) -> bool:
        """True if another program had moved it to `old` before we noticed."""
        with self._lock:
            unnoticed = self._heads.get(mount, old) != old
            self._heads[mount] = new
            self._stamps.pop(mount, None)
            return unnoticed
