"""Putting new bytes in a note's place without ever overwriting somebody else's save."""

import contextlib
import errno
import os
import shutil
import stat
import sys
import zlib
from dataclasses import dataclass

from hive_desktop.base import atomic
from hive_desktop.base.errors import HiveError
from hive_desktop.vault.exchange import exchange
from hive_desktop.vault.files import VaultFiles, read_file
from hive_desktop.vault.leases import writers_held_off

_SPARE_BYTES = 256 * 1024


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
        self._files = files
        self._target = os.path.realpath(files.location(edit.path))
        self._folder = os.path.dirname(self._target)
        # Lets recovery tell this edit's temporary file from any other.
        self._label = f"{zlib.crc32(edit.after or b'', zlib.crc32(edit.path.encode())):08x}"
        self._temp: str | None = None
        self._new_folders: list[str] = []

    def prepare(self) -> None:
        self._require_write_bits()
        self._make_folders(self._folder)
        self._temp = atomic.write_temp(self._folder, self._label, self.edit.after or b"", self.edit.mode)
        if self.edit.before is not None:
            _copy_owner_and_attributes(self._target, self._temp)

    def apply(self) -> None:
        assert self._temp is not None
        if self.edit.before is None:
            self._create(self._temp)
        else:
            self._displace(self._temp)
        for folder in {self._folder, *map(os.path.dirname, self._new_folders)}:
            atomic.sync_folder(folder)

    def clean_up(self) -> None:
        if self._temp is not None:
            atomic.discard(self._temp)
        for folder in reversed(self._new_folders):
            with contextlib.suppress(OSError):
                os.rmdir(folder)  # succeeds only if the edit never landed in it

    def clean_up_after_a_crash(self) -> None:
        """A save that we had displaced, and not yet put back, goes back now."""
        for temp in atomic.temp_files(self._folder, self._label):
            if self._is_a_displaced_save(temp):
                atomic.rename(temp, self._target)
            atomic.discard(temp)

    def is_blocked(self) -> bool:
        """Whether permissions or a full disk visibly rule the edit out."""
        try:
            self._require_write_bits()
        except (OSError, Raced) as error:
            return isinstance(error, PermissionError)
        return not has_room(_nearest_folder(self._folder), len(self.edit.after or b""))

    def _is_a_displaced_save(self, temp: str) -> bool:
        try:
            held = read_file(temp, self.edit.path) or b""
        except HiveError:
            return False
        is_ours = held == self.edit.before or (self.edit.after or b"").startswith(held)
        return not is_ours and self.edit.before is not None and self._holds(self._target, self.edit.after)

    def _require_write_bits(self) -> None:
        # A rename would get past a read-only file, and so would root.
        if self.edit.before is not None and not _has_write_bit(self._target):
            raise PermissionError(errno.EACCES, "the file is read-only")
        if sys.platform != "win32" and not _has_write_bit(_nearest_folder(self._folder)):
            raise PermissionError(errno.EACCES, "its folder is read-only")

    def _make_folders(self, folder: str) -> None:
        if not os.path.isdir(folder):
            self._files.require_online()  # or we would make a new vault where the old one is due back
            self._make_folders(os.path.dirname(folder))
            os.mkdir(folder)
            self._new_folders.append(folder)

    def _holds(self, location: str, data: bytes | None) -> bool:
        try:
            return read_file(location, self.edit.path) == data
        except HiveError:
            return False

    def _create(self, source: str) -> None:
        try:
            os.link(source, self._target)  # unlike a rename, this cannot overwrite
        except OSError:
            if os.path.lexists(self._target):
                raise Raced(self.edit.path) from None
            atomic.rename(source, self._target)  # FAT and some mounts have no hard links

    def _displace(self, temp: str) -> None:
        """The old file stays in hand as `temp`, so a save that slipped in after the check is put back."""
        with writers_held_off(self._target, temp) as is_unwanted:
            if not (self._holds(self._target, self.edit.before) and is_unwanted()):
                raise Raced(self.edit.path)
            if self.edit.after is None:
                atomic.rename(self._target, temp)
            elif not exchange(temp, self._target):
                return atomic.rename(temp, self._target)
            if self._holds(temp, self.edit.before) and is_unwanted():
                return None
            if self.edit.after is None:
                self._create(temp)
            elif exchange(temp, self._target) and not self._holds(temp, self.edit.after):
                exchange(temp, self._target)  # saved yet again meanwhile, and the later save wins
            raise Raced(self.edit.path)


def has_room(folder: str | os.PathLike[str], size: int) -> bool:
    try:
        return os.access(folder, os.W_OK) and shutil.disk_usage(folder).free > size + _SPARE_BYTES
    except OSError:
        return False


def _nearest_folder(folder: str) -> str:
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder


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
