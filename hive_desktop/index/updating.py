"""Bringing the index in line with the disk. Hints say where to look, and hashes decide."""

import logging
import os
import sqlite3
import stat
import time
from collections.abc import Generator, Iterator
from typing import NamedTuple

from hive_desktop.base.errors import HiveError
from hive_desktop.index import parsing
from hive_desktop.index.index import Change, Index
from hive_desktop.vault.files import VaultFiles, digest

log = logging.getLogger(__name__)

_BATCH_FILES = 400
_BATCH_BYTES = 1024 * 1024
# A second save within one tick of the file system's clock would leave the times unchanged.
_FINE_TICK_NS, _COARSE_TICK_NS = 50_000_000, 2_000_000_000

Batch = list[tuple[Change, bytes | None]]
"""Each file with its bytes, when those still have to be parsed."""


class Plan(NamedTuple):
    stale: dict[str, int]
    """The files to look at, with their sizes."""
    gone: list[str]


def _stamp(found: os.stat_result) -> int:
    return hash((found.st_mtime_ns, found.st_ctime_ns, found.st_size))


def _trusted_stamp(found: os.stat_result) -> int:
    tick = _FINE_TICK_NS if found.st_mtime_ns % 10_000_000 else _COARSE_TICK_NS
    now = time.time_ns()
    return 0 if min(abs(now - found.st_mtime_ns), abs(now - found.st_ctime_ns)) < tick else _stamp(found)


def parse_batch(batch: Batch) -> list[Change]:
    return [
        change if data is None else change._replace(parsed=parsing.parse(change.path, data))
        for change, data in batch
    ]


class Updater:
    def __init__(self, files: VaultFiles, index: Index) -> None:
        self._files = files
        self._index = index
        self._catalog = index.catalog

    def plan(self, hints: set[str]) -> Plan:
        stale: dict[str, int] = {}
        gone: set[str] = set()
        for hint in hints:
            found = self._listed_stat(hint)
            is_file = found is not None and stat.S_ISREG(found.st_mode)
            if found and is_file:
                stale[hint] = found.st_size
            elif self._catalog.entry(hint):
                gone.add(hint)
            if found is None or is_file:
                gone.update(self._catalog.files(hint))
            elif not _has_ancestor_in(hint, hints):
                for path, size in filter(None, self.differences(hint)):
                    if size is None:
                        gone.add(path)
                    else:
                        stale[path] = size
        # Otherwise a drive that was unplugged during the scan would look like an emptied vault.
        self._files.require_online()
        return Plan(stale, sorted(gone - stale.keys()))

    def _listed_stat(self, path: str) -> os.stat_result | None:
        found = self._files.stat(path)
        if found and path and not (self._files.is_listed(path) and self._files.spelling(path) == path):
            return None
        return found

    def differences(self, folder: str) -> Iterator[tuple[str, int | None] | None]:
        """Each file that may have changed, with its size or None if it is gone; None for each other file."""
        unseen = set(self._catalog.files(folder))
        for path, found in self._files.walk(folder):
            unseen.discard(path)
            entry = self._catalog.entry(path)
            yield None if entry and entry.stamp == _stamp(found) else (path, found.st_size)
        yield from ((path, None) for path in unseen)

    def carry_out(self, plan: Plan) -> Generator[int, None, None]:
        """Yields how many files each transaction dealt with."""
        for start in range(0, len(plan.gone), _BATCH_FILES):
            removed = plan.gone[start : start + _BATCH_FILES]
            self._index.apply([], removed)
            yield len(removed)
        for changes in map(parse_batch, map(self._read, _batches(plan.stale))):
            self._store(changes)
            yield len(changes)
        while self._index.catch_up():
            yield 0

    def _read(self, paths: list[str]) -> Batch:
        known = self._index.hashes(paths)
        batch = [read for path in paths if (read := self._read_file(path, known.get(path)))]
        if vanished := set(paths).difference(change.path for change, _ in batch):
            self._files.require_online()
            self._index.apply([], sorted(vanished))
        return batch

    def _read_file(self, path: str, known_hash: str | None) -> tuple[Change, bytes | None] | None:
        # The times are taken first, so that a save during the read leaves a stamp that no longer fits.
        if (found := self._files.stat(path)) is None:
            return None
        change = Change(path, _trusted_stamp(found), found.st_mtime, found.st_size, "")
        if not parsing.has_text(path):
            return change._replace(parsed=parsing.Parsed() if known_hash is None else None), None
        try:
            if (data := self._files.read(path)) is None:
                return None
        except HiveError as error:
            self._files.require_online()
            return change._replace(stamp=0, parsed=parsing.unreadable(path, error.cause)), None
        content_hash = digest(data)
        return change._replace(hash=content_hash), None if content_hash == known_hash else data

    def _store(self, changes: list[Change]) -> None:
        """A note that cannot be stored is singled out and kept by name only."""
        changes = [change for change in changes if change.parsed or not self._is_recorded(change)]
        if not changes:
            return
        try:
            self._index.apply(changes)
        except Exception as error:
            is_about_data = isinstance(error, sqlite3.IntegrityError | sqlite3.ProgrammingError)
            if isinstance(error, HiveError | sqlite3.Error) and not is_about_data:
                raise
            if half := len(changes) // 2:
                self._store(changes[:half])
                self._store(changes[half:])
                return
            path = changes[0].path
            log.exception("%s could not be indexed", path)
            reason = f"'{path}' could not be indexed ({type(error).__name__})."
            self._index.apply([changes[0]._replace(parsed=parsing.unreadable(path, reason))])

    def _is_recorded(self, change: Change) -> bool:
        entry = self._catalog.entry(change.path)
        return bool(
            entry and entry.stamp == change.stamp and (not entry.note or entry.note.mtime == change.mtime)
        )


def _has_ancestor_in(path: str, folders: set[str]) -> bool:
    while path:
        path = path.rpartition("/")[0]
        if path in folders:
            return True
    return False


def _batches(sizes: dict[str, int]) -> Iterator[list[str]]:
    batch: list[str] = []
    total = 0
    for path in sorted(sizes):
        batch.append(path)
        total += sizes[path] if parsing.has_text(path) else 0
        if len(batch) >= _BATCH_FILES or total >= _BATCH_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
