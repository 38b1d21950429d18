"""Which file a path means, for reads and writes alike, and which one was meant when it names none."""

import difflib
import itertools
import re
import stat
from collections import defaultdict
from collections.abc import Callable, Iterator

from hive_desktop.base.errors import Conflict
from hive_desktop.base.plurals import listed
from hive_desktop.calls.views.files import Place, VisibleFiles
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.vault import paths
from hive_desktop.vault.projects import Project, Projects

_NAMES_COMPARED = 2000


class Locator:
    """It never reaches into another folder than the one named: a file elsewhere is only ever suggested."""

    def __init__(self, vault: OpenVault, files: VisibleFiles, proposed: list[str]) -> None:
        """`proposed` are the files of the caller's own proposals, which the index may not have."""
        self._vault = vault
        self._proposed = proposed
        self._files = files

    def spelling(self, path: str, *, is_folder: bool = False) -> str:
        """As the disk spells it, for the parts that exist in another case, with look-alikes, or with `.md`."""
        path = self._files.spelling(path)
        if not path or self._files.is_taken(path):
            return path
        *folders, name = path.split("/")
        found = ""
        for each in folders:
            found = self._child(found, each) or paths.join(found, each)
        as_note = None if is_folder or paths.is_note(name) else f"{name.rstrip()}.md"
        return (
            self._child(found, name) or (as_note and self._child(found, as_note)) or paths.join(found, name)
        )

    def _child(self, folder: str, name: str) -> str | None:
        if self._files.is_taken(path := self._files.spelling(paths.join(folder, name))):
            return path
        key = paths.typed_key(name)
        names = (child.name for child in self._files.children(folder))
        alike = sorted(paths.join(folder, each) for each in names if paths.typed_key(each) == key)
        if len(alike) > 1:
            raise Conflict(
                f"'{path}' could be any of {listed(list(map(repr, alike)))}, which look alike.",
                "Copy one of these paths exactly.",
            )
        return next(iter(alike), None)

    def namesakes(self, path: str) -> list[str]:
        """The files anywhere whose names are, or look like, this one's. It does not wait for the index."""
        key = paths.typed_key(path.rpartition("/")[2])
        # Looking for a plain part of the name first spares most of the folding.
        clue = max(re.findall("[a-z0-9]+", key.removesuffix(".md")), key=len, default="")

        def among(files: Iterator[str]) -> set[str]:
            likely = (each for each in files if clue in each.casefold())
            return {each for each in likely if paths.typed_key(each.rpartition("/")[2]) == key}

        found = among(self._all_files())
        # One may have moved, before the watcher has said where.
        if not all(map(self._vault.files.stat, found)):
            found = among(each for each, _ in self._vault.files.walk())
        return sorted(filter(self._files.stat, found | among(iter(self._proposed))))

    def plainly_meant(self, place: Place, namesakes: list[str], projects: Projects) -> list[str]:
        """Those that the path names if it starts at another folder, as a listing or an earlier reply has it."""
        asked = _key(place.relative)

        def is_meant(path: str) -> bool:
            if paths.is_within(path, place.project.folder) and ends_like(path, place.relative):
                return True
            project = projects.of_path(path)
            inside = paths.relative_to(path, project.folder)
            starts = (project.folder, project.label, project.name)
            return "/" in asked and asked in (_key(paths.join(start, inside)) for start in starts)

        return list(filter(is_meant, namesakes))

    def nearest_name(self, path: str) -> list[str]:
        """In the same folder."""
        folder, _, name = path.rpartition("/")
        names = sorted(child.name for child in self._files.children(folder))[:_NAMES_COMPARED]
        return [paths.join(folder, near) for near in difflib.get_close_matches(name, names, 1, 0.7)]

    def by_file_name(self, folder: str) -> Callable[[str], list[str]]:
        """As `namesakes`, for looking up many exact names below one folder."""
        found = defaultdict(set)
        for path in self._all_files():
            if paths.is_within(path, folder):
                found[path.rpartition("/")[2]].add(path)
        return lambda path: sorted(filter(self._files.stat, found[path.rpartition("/")[2]]))

    def _all_files(self) -> Iterator[str]:
        """The disk answers for what is not indexed yet. Some of the others may be gone."""
        files, indexer = self._vault.files, self._vault.indexer
        pending = indexer.pending() if indexer.ready else {""}
        folders = [each for each in pending if (found := files.stat(each)) and stat.S_ISDIR(found.st_mode)]
        walked = (path for folder in folders if files.is_listed(folder) for path, _ in files.walk(folder))
        return itertools.chain(indexer.index.catalog.files(), pending.difference(folders), walked)


def ends_like(path: str, ending: str) -> bool:
    """Whether the last parts of a path look like these."""
    return f"/{_key(path)}".endswith(f"/{_key(ending)}")


def _key(path: str) -> str:
    return "/".join(map(paths.typed_key, path.split("/")))


def named(files: list[str], project: Project) -> str:
    """Paths as they have to be given, for a caller who named this project."""
    is_inside = all(paths.is_within(each, project.folder) for each in files)
    shown = listed([f"'{paths.relative_to(each, project.folder) if is_inside else each}'" for each in files])
    return shown if is_inside else f"{shown} (with project left blank)"
