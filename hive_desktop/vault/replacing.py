"""Putting new bytes in a note's place without ever overwriting somebody else's save."""

import contextlib
import errno
import os
import stat
import sys
from dataclasses import dataclass

from hive_desktop.base import atomic
from hive_desktop.vault.exchange import exchange
from hive_desktop.vault.files import VaultFiles, read_file


class Raced(Exception):
    """The file is no longer what the edit was made from."""


@dataclass(frozen=True)
class Edit:
    """One file's part of a change. None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None
    mode: int | None = None

    def reversed(self) -> "Edit":
        return Edit(self.path, self.after, self.before, self.mode)


class Replacement:
    """An edit in two steps, so that a change to many files can run out of disk before it touches any."""

    def __init__(self, files: VaultFiles, edit: Edit) -> None:
        self.edit = edit
        self._target = os.path.realpath(files.location(edit.path))
        self._folder = os.path.dirname(self._target)
        self._temp: str | None = None
        self._new_folders: list[str] = []

    def prepare(self) -> None:
        # A rename would get past a read-only file, and so would root.
        if self.edit.before is not None and not _has_write_bit(self._target):
            raise PermissionError(errno.EACCES, "the file is read-only")
        self._make_folders(self._folder)
        if not _has_write_bit(self._folder) and sys.platform != "win32":
            raise PermissionError(errno.EACCES, "its folder is read-only")
        self._temp = atomic.write_temp(self._folder, self.edit.after or b"", self.edit.mode)
        if self.edit.before is not None:
            _copy_owner_and_attributes(self._target, self._temp)

    def apply(self) -> None:
        assert self._temp is not None
        if self.edit.before is None:
            self._create(self._temp)
        elif not self._holds_before(self._target):
            raise Raced(self.edit.path)
        elif self.edit.after is None:
            self._remove(self._temp)
        else:
            self._replace(self._temp)
        for folder in {self._folder, *map(os.path.dirname, self._new_folders)}:
            atomic.sync_folder(folder)

    def clean_up(self) -> None:
        if self._temp is not None:
            atomic.discard(self._temp)
        for folder in reversed(self._new_folders):
            with contextlib.suppress(OSError):
                os.rmdir(folder)  # succeeds only if the edit never landed in it

    def _make_folders(self, folder: str) -> None:
        if not os.path.isdir(folder):
            self._make_folders(os.path.dirname(folder))
            os.mkdir(folder)
            self._new_folders.append(folder)

    def _holds_before(self, location: str) -> bool:
        return read_file(location, self.edit.path) == self.edit.before

    def _create(self, source: str) -> None:
        try:
            os.link(source, self._target)  # unlike a rename, this cannot overwrite
        except OSError:
            if os.path.lexists(self._target):
                raise Raced(self.edit.path) from None
            atomic.rename(source, self._target)  # FAT and some mounts have no hard links

    def _replace(self, temp: str) -> None:
        # A swap leaves the displaced file in hand, so a save that slipped in after the check is put back.
        if not exchange(temp, self._target):
            atomic.rename(temp, self._target)
        elif not self._holds_before(temp):
            exchange(temp, self._target)
            raise Raced(self.edit.path)

    def _remove(self, temp: str) -> None:
        atomic.rename(self._target, temp)
        if not self._holds_before(temp):
            self._create(temp)
            raise Raced(self.edit.path)


def _has_write_bit(location: str) -> bool:
    try:
        return bool(os.stat(location).st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
    except FileNotFoundError:
        raise Raced(location) from None


def _copy_owner_and_attributes(source: str, target: str) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            owner = os.stat(source)
            if (owner.st_uid, owner.st_gid) != (os.geteuid(), os.getegid()):
                os.chown(target, owner.st_uid, owner.st_gid)
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            for name in os.listxattr(source):
                os.setxattr(target, name, os.getxattr(source, name))


def remove_temp_files(files: VaultFiles, path: str) -> None:
    """Clears what a killed process left beside `path`."""
    folder = os.path.dirname(os.path.realpath(files.location(path)))
    with contextlib.suppress(OSError):
        for name in filter(atomic.is_temp_name, os.listdir(folder)):
            atomic.discard(os.path.join(folder, name))
