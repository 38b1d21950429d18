"""Bringing a record up to date with the disk. A folder that has gone is looked for by its inode, then by its files."""

import time
from collections.abc import Collection, Iterable

from hive_desktop.base.errors import HiveError
from hive_desktop.base.settings import is_absolute
from hive_desktop.engine.protection.searching import Search, contents
from hive_desktop.engine.protection.survey import Survey
from hive_desktop.state.followed_folders import Folder, Record
from hive_desktop.text import globs
from hive_desktop.vault import paths
from hive_desktop.vault.access import EVERYTHING, is_pattern
from hive_desktop.vault.creation_time import creation_time
from hive_desktop.vault.files import VaultFiles

_RECENT_S = 120
"""How long a sync or a checkout may take between deleting files and making them anew."""
_SMALL_FOLDER = 20
_FILES_SAMPLED = 8
_GONE_KEPT = 5


class Tracker:
    def __init__(self, files: VaultFiles, survey: Survey) -> None:
        self._files = files
        self._survey = survey

    def update(self, record: Record, named: Iterable[str], *, in_full: bool, grants: bool) -> bool:
        """Also takes on the `named` folders. False if the listing of a large one was left for later."""
        due = [folder for folder in record.folders if in_full or not self._is_much_as_listed(folder)]
        is_complete = len(due) == len(record.folders)
        for folder in due:
            self._check(record, folder, grants=grants)
        for path in named:
            self._add(record, path)
        _prune(record, grants=grants)
        return is_complete

    def settle(self, record: Record, places: Iterable[str]) -> None:
        for folder in [folder for folder in record.folders if folder.suspects]:
            record.folders.remove(folder)
            _add_former_path(record, folder.path)
            if not folder.gone_at:
                self._add(record, folder.path)
        for place in places:
            self._add(record, place)

    def release(self, record: Record, path: str) -> None:
        """Lost files are forgotten too, or they would lead there again."""
        record.folders = [each for each in record.folders if each.path != path and not each.gone_at]
        record.former_paths = [former for former in record.former_paths if former != path]
        for folder in record.folders:
            folder.files = {name: each for name, each in folder.files.items() if name not in folder.left_at}
            folder.left_at = {}

    def named(self, name: str) -> list[str]:
        """What has this name on the disk, or matches this pattern."""
        if is_sought(name):
            self._survey.look_everywhere()
            found = {path for path in self._survey.inodes() if globs.matches(f"/{name}", path)}
            return sorted(path for path in found if paths.parent(path) not in found)
        real = self._real(name) if is_inner(name) else ""
        return [real] if real and self._files.stat(real) else []

    def _real(self, path: str) -> str:
        try:
            return self._files.follow(self._files.spelling(path))
        except HiveError:
            return path

    def _identity(self, path: str) -> tuple[int, float] | None:
        """An inode alone will not do: a new folder often gets that of one just deleted."""
        found = self._files.stat(path) if self._files.is_folder(path) else None
        return found and (found.st_ino, creation_time(self._files.location(path), found))

    def _check(self, record: Record, folder: Folder, *, grants: bool) -> None:
        just_lost = not lost_files(folder)
        if path := self._find(folder):
            self._place(record, folder, path)
        elif not folder.gone_at:
            folder.gone_at, just_lost = time.time(), True
        if not (lost := list(lost_files(folder))):
            folder.suspects = []
            return
        verdict = Search(self._files, folder, lost).verdict(just_lost=just_lost, grants=grants)
        if not verdict.path:
            folder.suspects = list(verdict.suspects) or folder.suspects
            return
        if verdict.is_partial:
            self._add(record, verdict.path)
            return
        for path in lost:
            del folder.files[path]
        folder.left_at, folder.suspects = {}, []
        if folder.gone_at:
            self._place(record, folder, verdict.path)
        else:
            self._add(record, verdict.path)

    def _find(self, folder: Folder) -> str | None:
        """The same folder, wherever it is; or else a copy of it in its place."""
        identity, here = (folder.inode, folder.created_at), self._real(folder.path)
        if (now := self._identity(here)) == identity:
            return here
        # Some disks keep no creation time, and some number their files anew each time that they are mounted.
        if now and now[0] == folder.inode and any(self._has(here, path) for path in folder.files):
            return here
        self._survey.look_everywhere()
        for path, inode in self._survey.inodes().items() if folder.inode else ():
            if inode == folder.inode and self._identity(path) == identity:
                return path
        return here if now and Search(self._files, folder, folder.files).finds_them_at(here) else None

    def _has(self, folder: str, path: str) -> bool:
        return self._files.stat(paths.join(folder, path)) is not None

    def _is_much_as_listed(self, folder: Folder) -> bool:
        """Spares a call the listing of a large folder in which a note was saved."""
        if folder.gone_at or folder.left_at or len(folder.files) <= _SMALL_FOLDER:
            return False
        sample = list(folder.files)[:: len(folder.files) // _FILES_SAMPLED]
        return all(self._has(folder.path, path) for path in sample) and self._find(folder) == folder.path

    def _add(self, record: Record, path: str) -> None:
        is_followed = any(folder.path == path and not folder.gone_at for folder in record.folders)
        if not is_followed and self._files.is_folder(path):
            record.folders.append(folder := Folder(path))
            record.was_seen = True
            self._place(record, folder, path)

    def _place(self, record: Record, folder: Folder, path: str) -> None:
        """Notes that a folder is at `path`, and what is in it."""
        if path != folder.path:
            _add_former_path(record, folder.path)
        now, identity = time.time(), self._identity(path)
        folder.path, folder.gone_at = path, 0
        present = contents(self._files, folder)
        if identity:
            folder.inode, folder.created_at = identity
        left_at = {path: folder.left_at.get(path, now) for path in folder.files.keys() - present.keys()}
        if present and not folder.suspects:
            left_at = {path: at for path, at in left_at.items() if now - at < _RECENT_S}
        folder.files = present | {path: folder.files[path] for path in left_at}
        folder.left_at = left_at
        if not left_at:  # A search asks which folders are new since all was last well.
            folder.listed_at = now


def is_inner(name: str) -> bool:
    return paths.is_storable(name) and not is_absolute(name)


def is_sought(name: str) -> bool:
    return is_pattern(name) and name != EVERYTHING


def lost_files(folder: Folder) -> Collection[str]:
    """All of a folder that has gone. Of one that stands, those that have left, if they are several and most of it."""
    if folder.gone_at:
        return folder.files
    return folder.left_at if 2 * len(folder.left_at) > max(len(folder.files), 2) else ()


def is_recent(folder: Folder) -> bool:
    return time.time() - (folder.gone_at or max(folder.left_at.values())) < _RECENT_S


def _add_former_path(record: Record, path: str) -> None:
    if path not in record.former_paths:
        record.former_paths.append(path)


def _prune(record: Record, *, grants: bool) -> None:
    standing: dict[str, Folder] = {}
    gone = [each for each in record.folders if each.gone_at and (not grants or is_recent(each))]
    for folder in record.folders:
        if not folder.gone_at:
            standing.setdefault(folder.path, folder)
    kept = [*standing.values(), *(each for each in gone if each.suspects or each in gone[-_GONE_KEPT:])]
    record.folders = [folder for folder in record.folders if any(folder is each for each in kept)]
