"""Taking a folder's fingerprint, and comparing a folder with one."""

import contextlib
import itertools
import os
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from hive_desktop.base import limits
from hive_desktop.base.errors import HiveError
from hive_desktop.base.settings import Settings
from hive_desktop.base.vault_records import Fingerprint
from hive_desktop.vault import paths
from hive_desktop.vault.creation_time import creation_time
from hive_desktop.vault.files import VaultFiles, file_digest

SAMPLE_FILES = 64
_SAMPLE_FOLDERS = 64
_LARGEST_FILE = limits.MIB // 4


@dataclass(frozen=True)
class Likeness:
    """How many of a fingerprint's files a folder has."""

    sampled: int
    by_name: int
    by_content: int

    @property
    def is_strong(self) -> bool:
        """One file proves nothing: every new Obsidian vault has the same welcome note."""
        return self.by_content >= max(2, 0.75 * self.sampled)

    @property
    def has_half(self) -> bool:
        return self.by_content >= max(1, 0.5 * self.sampled)

    @property
    def is_likely(self) -> bool:
        return self.has_half or self.by_name >= max(3, 0.6 * self.sampled)


def identity(folder: Path) -> tuple[int, int] | None:
    """The device and the inode, or on Windows the file id. None when the folder is missing."""
    try:
        found = os.stat(folder)
    except OSError:
        return None
    return found.st_dev, found.st_ino


def take(root: Path, first: Iterable[str] = ()) -> Fingerprint:
    """Reads a few files from each of the upper folders, and from the folders in `first`."""
    try:
        found = os.stat(root)
    except OSError:
        return Fingerprint()
    files = VaultFiles(root, Settings)
    in_turn = itertools.zip_longest(*itertools.islice(_notes_by_folder(files, first), _SAMPLE_FOLDERS))
    hashed = ((path, _hash(root, path)) for turn in in_turn for path in turn if path)
    sample = dict(itertools.islice((each for each in hashed if each[1]), SAMPLE_FILES))
    return Fingerprint(found.st_dev, found.st_ino, creation_time(root, found), sample)


def compare(fingerprint: Fingerprint, root: Path) -> Likeness:
    present = [path for path in fingerprint.files if os.path.isfile(root / path)]
    unchanged = sum(_hash(root, path) == fingerprint.files[path] for path in present)
    return Likeness(len(fingerprint.files), len(present), unchanged)


def is_same_folder(fingerprint: Fingerprint, root: Path) -> bool:
    """An inode alone is not enough: a new folder can get a deleted one's, and every disk has its own."""
    try:
        found = os.stat(root)
    except OSError:
        return False
    if not found.st_ino or found.st_ino != fingerprint.inode:
        return False
    # A disk's device number can change when it is mounted again, and not every disk keeps creation times.
    if fingerprint.created and creation_time(root, found) == fingerprint.created:
        return True
    return found.st_dev == fingerprint.device and compare(fingerprint, root).is_strong


def _notes_by_folder(files: VaultFiles, first: Iterable[str]) -> Iterator[list[str]]:
    pending, seen = deque(dict.fromkeys(["", *first])), set[str]()
    while pending:
        if (folder := pending.popleft()) not in seen:
            seen.add(folder)
            entries = sorted(files.entries(folder), key=lambda entry: entry.name)
            pending.extend(paths.join(folder, each.name) for each in entries if each.is_dir())
            notes = [each.name for each in entries if paths.is_note(each.name)]
            yield [paths.join(folder, name) for name in notes[:SAMPLE_FILES]]


def _hash(root: Path, path: str) -> str:
    """Blank for a file that is empty, large or unreadable."""
    with contextlib.suppress(OSError, HiveError):
        if 0 < os.stat(root / path).st_size <= _LARGEST_FILE:
            return file_digest(str(root / path), path) or ""
    return ""
