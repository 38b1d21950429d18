"""Recognising a folder by the files in it, after it was copied and deleted, or moved one file at a time."""

import contextlib
import os
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

from hive_desktop.base.errors import HiveError
from hive_desktop.state.followed_folders import Fingerprint, Folder
from hive_desktop.text.encoding import decode
from hive_desktop.vault import paths
from hive_desktop.vault.creation_time import creation_time
from hive_desktop.vault.files import VaultFiles

READ_BYTES = 8192
_NOTES_READ = 200
"""Of one folder. Its other files are known by name and size."""
_LINES_KEPT = 8


class Verdict(NamedTuple):
    """It is empty when the files were deleted, or a few were moved out on purpose."""

    path: str = ""
    suspects: tuple[str, ...] = ()
    is_partial: bool = False
    """Whether `path` has only some of the files, so that the rest may yet turn up elsewhere."""


def fingerprint(size: int, mtime: float, text: str) -> Fingerprint:
    return Fingerprint(size, mtime, tuple(_lines(text)[:_LINES_KEPT]))


def _lines(text: str) -> list[int]:
    """Longest first. Line ends and indents do not count, since git and editors change them."""
    lines = sorted(dict.fromkeys(filter(None, map(str.strip, text.splitlines()))), key=len, reverse=True)
    return [zlib.crc32(line.encode(errors="replace")) for line in lines]


def start_of(files: VaultFiles, path: str, size: int = READ_BYTES) -> str:
    with contextlib.suppress(HiveError):
        if paths.is_note(path):
            return decode(files.start_of(path, size))
    return ""


def contents(files: VaultFiles, folder: Folder) -> dict[str, Fingerprint]:
    """What is in a folder now. Only notes that have changed since it was last listed are read."""
    found = {paths.relative_to(path, folder.path): stat for path, stat in files.walk(folder.path)}
    # In an order that has nothing to do with names, so that those read come from all over the folder.
    notes = sorted(filter(paths.is_note, found), key=lambda path: zlib.crc32(path.encode()))
    to_read, listed = set(notes[:_NOTES_READ]), {}
    for path, stat in found.items():
        known = folder.files.get(path)
        if known is None or known[:2] != (stat.st_size, stat.st_mtime):
            text = start_of(files, paths.join(folder.path, path)) if path in to_read else ""
            known = fingerprint(stat.st_size, stat.st_mtime, text)
        listed[path] = known
    return listed


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


class Search:
    """For the files that one folder has lost."""

    def __init__(self, files: VaultFiles, folder: Folder, lost: Collection[str]) -> None:
        self._files = files
        self._folder = folder
        self._lost = lost
        self._uses = Counter(line for each in folder.files.values() for line in each.lines)
        # Further than was read of the original, in case text has been put in above it.
        self._lines_at = cache(lambda path: set(_lines(start_of(files, path, 4 * READ_BYTES))))

    def finds_them_at(self, place: str) -> bool:
        """Whether most are in this folder, under their old names."""
        here = [path for path in self._lost if self._is_at(path, paths.join(place, path))]
        return 2 * len(here) > len(self._lost)

    def verdict(self, *, just_lost: bool, grants: bool) -> Verdict:
        """With `grants`, being wrong would let somebody in, so only a new folder with most of the files will do."""
        vault = dict(self._files.walk())
        if not self._folder.gone_at:
            vault = {
                path: stat for path, stat in vault.items() if not paths.is_within(path, self._folder.path)
            }
        matches, namesakes = self._candidates(vault)
        found = {old for pairs in matches.values() for old in pairs.values()}
        if len(found) == 1 < len(self._folder.files) and found <= self._folder.left_at.keys():
            matches, found = {}, set()  # One note that left by itself was moved on purpose.

        sizes = Counter(folder for path in vault for folder in paths.folders_above(path))
        made_of_them = [
            home
            for home in matches
            if home and 2 * len(matches[home].keys() | namesakes.get(home, {}).keys()) > sizes[home]
        ]
        if len(made_of_them) == 1:
            [home] = made_of_them
            here = set(matches[home].values())
            if len(found - here) <= 1 and (not grants or (self._is_new(home) and self._is_most(here))):
                return Verdict(home, is_partial=not self._is_most(here))
        has_others_left = len(self._lost) < len(self._folder.files)
        if grants or has_others_left:
            return Verdict()

        suspects = set(made_of_them)
        for home in matches.keys() - suspects:
            if (len(found) > 1 and self._is_most(found)) or (just_lost and self._is_new(home)):
                suspects |= _holders(home, matches[home])
        if just_lost:  # A copy in which every note was rewritten has only the names to show for it.
            suspects |= {
                home for home, pairs in namesakes.items() if self._is_most(pairs) and self._is_new(home)
            }
        return Verdict(suspects=tuple(sorted(suspects)))

    def _candidates(
        self, vault: dict[str, os.stat_result]
    ) -> tuple[dict[str, dict[str, str]], dict[str, dict[str, str]]]:
        """Files with a lost one's content, and files with its path: by the folder they imply, with that one."""
        by_name, by_size = defaultdict(list), defaultdict(list)
        for old in self._lost:
            by_name[name_of(old)].append(old)
            if (known := self._folder.files[old]).lines:
                by_size[known.size].append(old)
        matches: defaultdict[str, dict[str, str]] = defaultdict(dict)
        namesakes: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for path, stat in vault.items():
            for old in by_name.get(name_of(path), ()):
                if path.endswith(f"/{old}"):
                    namesakes[path.removesuffix(f"/{old}")][path] = old
                if self._is_at(old, path):
                    matches[_home(old, path)][path] = old
            for old in by_size.get(stat.st_size, ()):
                if name_of(old) != name_of(path) and self._lines_at(path) >= set(
                    self._folder.files[old].lines
                ):
                    matches[_home(old, path)].setdefault(path, old)
        return matches, namesakes

    def _is_at(self, old: str, path: str) -> bool:
        known = self._folder.files[old]
        if not known.lines:
            stat = self._files.stat(path)
            return stat is not None and stat.st_size == known.size > 0
        # Lines that its neighbours have too are a template's, which other folders' notes may also follow.
        own = {line for line in known.lines if self._uses[line] == 1} or set(known.lines)
        return 2 * len(own & self._lines_at(path)) > len(own)

    def _is_most(self, found: Collection[str]) -> bool:
        return 2 * len(found) > len(self._lost)

    def _is_new(self, path: str) -> bool:
        stat = self._files.stat(path) if path else None
        return stat is not None and creation_time(self._files.location(path), stat) >= self._folder.listed_at


def _home(old: str, path: str) -> str:
    """Where the folder would be, if the file that was at `old` inside it is now at `path`."""
    inner, home = paths.parent(old), paths.parent(path)
    return f"/{home}".removesuffix(f"/{inner}")[1:] if inner else home


def _holders(home: str, found: Iterable[str]) -> set[str]:
    """A folder, or only those of its subfolders that hold the files."""
    inside = [paths.relative_to(path, home).partition("/") for path in found]
    return {paths.join(home, first) if slash else home for first, slash, _ in inside}
