"""Putting new bytes in a note's place without ever overwriting somebody else's save."""

import contextlib
import errno
import logging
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

log = logging.getLogger(__name__)

_SPARE_BYTES = 256 * 1024


class Raced(Exception):
    """Another program changed the file after we read it, or is writing to it."""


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
    """An edit in two steps, `prepare` and `apply`, so that a full disk stops a change before it touches a file."""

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
            self._swap(self._temp)
        for folder in {self._folder, *map(os.path.dirname, self._new_folders)}:
            atomic.sync_folder(folder)

    def clean_up(self) -> None:
        if self._temp is not None:
            atomic.discard(self._temp)
        for folder in reversed(self._new_folders):
            with contextlib.suppress(OSError):
                os.rmdir(folder)  # Fails, as it should, if the file was written in it.

    def clean_up_after_a_crash(self) -> None:
        """Removes this edit's temporary files. If one is a save that `_swap` had moved aside, it is put back."""
        for temp in atomic.temp_files(self._folder, self._label):
            if self._is_another_programs_save(temp):
                atomic.rename(temp, self._target)
            atomic.discard(temp)

    def is_blocked(self) -> bool:
        """Whether the edit is sure to fail, for lack of permission or of disk space."""
        try:
            self._require_write_bits()
        except (OSError, Raced) as error:
            return isinstance(error, PermissionError)
        return not has_room(_nearest_folder(self._folder), len(self.edit.after or b""))

    def _is_another_programs_save(self, temp: str) -> bool:
        try:
            content = read_file(temp, self.edit.path) or b""
        except HiveError:
            return False
        # Ours is the old text, or the new text, which the crash may have cut short.
        is_ours = content == self.edit.before or (self.edit.after or b"").startswith(content)
        return not is_ours and self.edit.before is not None and self._contains(self._target, self.edit.after)

    def _require_write_bits(self) -> None:
        # Checked here because a rename ignores the file's mode, and root ignores the folder's too.
        if self.edit.before is not None and not _has_write_bit(self._target):
            raise PermissionError(errno.EACCES, "the file is read-only")
        if sys.platform != "win32" and not _has_write_bit(_nearest_folder(self._folder)):
            raise PermissionError(errno.EACCES, "its folder is read-only")

    def _make_folders(self, folder: str) -> None:
        if not os.path.isdir(folder):
            self._files.require_online()  # Never recreate the root of an unmounted vault.
            self._make_folders(os.path.dirname(folder))
            os.mkdir(folder)
            self._new_folders.append(folder)

    def _contains(self, location: str, data: bytes | None) -> bool:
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

    def _swap(self, temp: str) -> None:
        """Replaces or deletes the file. Raises Raced if another program saves it meanwhile.

        No OS can check a file and replace it in one step. So the old file is moved to `temp` and checked
        again there, and if a save got in after the first check, it is moved back.
        """
        with writers_held_off(self._target, temp) as has_no_writers:
            if not (self._contains(self._target, self.edit.before) and has_no_writers()):
                raise Raced(self.edit.path)
            if self.edit.after is None:
                atomic.rename(self._target, temp)
            elif not exchange(temp, self._target):
                # With no atomic exchange, as on Windows, the first check is the only one.
                return atomic.rename(temp, self._target)
            if self._contains(temp, self.edit.before) and has_no_writers():
                return None
            # `temp` is the other program's save, or is about to receive it: put it back.
            if self.edit.after is None:
                self._create(temp)
            elif exchange(temp, self._target) and not self._contains(temp, self.edit.after):
                # What came out is not our edit but a second, newer save, so that one goes back in.
                exchange(temp, self._target)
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
        try:
            owner = os.stat(source)
            if (owner.st_uid, owner.st_gid) != (os.geteuid(), os.getegid()):
                os.chown(target, owner.st_uid, owner.st_gid)
        except OSError as error:
            log.warning("The owner of %s could not be kept: %s", source, error)
    if sys.platform == "linux":
        try:
            for name in os.listxattr(source):
                os.setxattr(target, name, os.getxattr(source, name))
        except OSError as error:
            if error.errno != errno.ENOTSUP:  # The file system has none to lose.
                log.warning("The extended attributes of %s could not be kept: %s", source, error)
