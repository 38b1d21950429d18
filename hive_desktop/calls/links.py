"""The link graph as one caller may see it: a link to a hidden note is a broken one."""

import os
from collections.abc import Iterable

from hive_desktop.engine.indexing.indexer import Indexer
from hive_desktop.index.link_check import Resolved
from hive_desktop.index.link_suggestions import Suggestion
from hive_desktop.notes.relinking import Move
from hive_desktop.notes.resolver import Resolver, Visible, name_key
from hive_desktop.vault.files import VaultFiles

WITH_LINKS = (".md", ".canvas")


class VisibleLinks:
    def __init__(self, indexer: Indexer, files: VaultFiles, visible: Visible | None) -> None:
        self._indexer = indexer
        self._links = indexer.index.links
        self._files = files
        self._visible = visible

    def outgoing(self, path: str) -> list[Resolved]:
        return self._links.outgoing(path, self._visible) if self._can_see(path) else []

    def backlinks(self, path: str) -> list[Resolved]:
        """Links from other files, in path order."""
        return self._links.backlinks(path, self._visible)

    def broken(self, folder: str) -> dict[str, int]:
        """How many broken links each file has, in path order."""
        return self._links.broken(folder, self._visible)

    def broken_in(self, path: str) -> list[Resolved]:
        return self._links.broken_in(path, self._visible) if self._can_see(path) else []

    def suggestion(self, broken: Resolved) -> Suggestion | None:
        return self._links.suggestion(broken, self._visible)

    def orphans(self, folder: str) -> list[str]:
        return self._links.orphans(folder, self._visible)

    def matches(self, target: str, source: str) -> list[str]:
        """The files that a link names equally well."""
        return self._links.resolver.matches(target, source, self._visible)

    def plan_move(self, old: str, new: str, own_targets: Iterable[str]) -> tuple[Move, set[str]]:
        """How links change when a file moves, and the files whose links may have to.

        This runs under the write lock, where nothing waits for the index. So the disk answers for the
        files that are not indexed yet, such as a note that another agent wrote a moment ago.
        """
        pending = self._indexer.pending()  # first, so that a file indexed meanwhile is not missed by both
        present = {path for path in pending if self._is_a_file(path)}
        names = {old, new, *own_targets}
        keys = set(map(name_key, names))
        indexed = {path for name in names for path in self._links.resolver.namesakes(name)}
        # Hidden namesakes count, since the links have to stay right for the owner too.
        others = (indexed - pending | {path for path in present if name_key(path) in keys}) - {old, new}
        move = Move(old, new, Resolver([*others, old]), Resolver([*others, new]), self._can_see)
        sources = set(self._links.naming([old, new], self._visible)) - pending
        unindexed = {path for path in present if path.lower().endswith(WITH_LINKS) and self._can_see(path)}
        return move, sources | unindexed

    def _can_see(self, path: str) -> bool:
        return self._visible is None or self._visible(path)

    def _is_a_file(self, path: str) -> bool:
        files = self._files
        # On a case-insensitive disk, a note's old spelling still finds the note.
        return os.path.isfile(files.location(path)) and files.is_listed(path) and files.spelling(path) == path
