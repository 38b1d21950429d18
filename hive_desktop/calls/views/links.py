"""The link graph as one caller may see it: a link to a hidden note is a broken one."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping

from hive_desktop.base import limits
from hive_desktop.base.errors import Unavailable
from hive_desktop.engine.indexing.indexer import Indexer
from hive_desktop.index.parsing import has_text
from hive_desktop.index.projections.link_check import Resolved, StoredLink
from hive_desktop.index.projections.link_suggestions import Suggestion
from hive_desktop.notes.relinking import LinkFormat, Move, PathStyle, new_target
from hive_desktop.notes.resolver import Resolver, Visible, name_key
from hive_desktop.vault.files import VaultFiles


class IndexBehind(Unavailable):
    """Any note may have changed since the index was waited for. Wait for it again, outside the plan."""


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

    def suggestion(self, broken: Resolved, style: PathStyle = "shortest") -> Suggestion | None:
        return self._links.suggestion(broken, self._visible, style)

    def leading_to(self, broken: Resolved, path: str, style: PathStyle) -> StoredLink:
        """The link as it would have to be written to reach a file."""
        return self._links.leading_to(broken, path, self._visible, style)

    def is_misspelt(self, link: StoredLink, *, with_typos: bool) -> bool:
        """Whether it names a file but for punctuation or folder, by its alias or title, or with one typo."""
        return self._links.is_misspelt(link, self._visible, with_typos=with_typos)

    def new_target(self, path: str, chosen: LinkFormat) -> str:
        """For a link in a note at the vault root."""
        return new_target(path, self._links.resolver, chosen, self._visible)

    def orphans(self, folder: str) -> list[str]:
        return self._links.orphans(folder, self._visible)

    def matches(self, target: str, source: str) -> list[str]:
        """The files that a link names equally well."""
        return self._links.resolver.matches(target, source, self._visible)

    def captured_by(self, new: str) -> list[Resolved]:
        """The links that lead to another file of this name, and would lead to a new one at `new`."""
        namesakes = [each for each in self._links.resolver.namesakes(new) if self._can_see(each)]
        then = Resolver([*namesakes, new])
        links = (link for each in sorted(namesakes) for link in self.backlinks(each))
        return [each for each in links if then.resolve(each.link.target, each.source) == new]

    def plan_move(
        self, old: str, new: str, moved_from: Mapping[str, str], own_targets: Iterable[str], style: PathStyle
    ) -> tuple[Move, set[str]]:
        """How links change when a file or folder moves, and the files whose links may have to.

        This runs in a plan, where nothing waits for the index. So the disk answers for the
        files that are not indexed yet, such as a note that another agent wrote a moment ago.
        """
        pending = self._pending()  # first, so that a file indexed meanwhile is not missed by both
        on_disk = {path: size for hint in pending for path, size in self._files_at(hint)}

        def still_there(indexed: Iterable[str]) -> set[str]:
            changed = tuple(f"{hint}/" for hint in pending)
            return {path for path in indexed if path in on_disk or not f"{path}/".startswith(changed)}

        moved = {*moved_from, *moved_from.values()}
        names = {name_key(name): name for name in (*moved, *own_targets)}
        # Hidden namesakes count, since the links have to stay right for the owner too.
        namesakes = still_there(
            path for name in names.values() for path in self._links.resolver.namesakes(name)
        )
        others = (namesakes | {path for path in on_disk if name_key(path) in names}) - moved
        sources = still_there(self._links.naming(moved, self._visible))
        sources.update(
            path
            for path, size in on_disk.items()
            if has_text(path) and self._can_see(path) and self._can_be_indexed(path, size)
        )
        self._pending()  # a rebuild that began meanwhile would have given half an answer
        before, after = Resolver([*others, *moved_from.values()]), Resolver([*others, *moved_from])
        staying = frozenset(others | (sources - moved))
        return Move(old, new, before, after, self._can_see, style, staying), sources

    def _pending(self) -> set[str]:
        if "" in (pending := self._indexer.pending()) or not self._indexer.ready:
            raise IndexBehind(
                "The whole vault is being scanned again, so nothing was moved.", "Try again shortly."
            )
        return pending

    def _files_at(self, path: str) -> Iterator[tuple[str, int]]:
        """A file, or those below a folder, with their sizes."""
        files = self._files
        # On a case-insensitive disk, a note's old spelling still finds the note.
        if (found := files.stat(path)) and files.is_listed(path) and files.spelling(path) == path:
            below = [(path, found)] if stat.S_ISREG(found.st_mode) else files.walk(path)
            yield from ((each, found.st_size) for each, found in below)

    def _can_be_indexed(self, path: str, size: int) -> bool:
        """The index would find no links in any other, so it must not stop a move."""
        return size <= limits.NOTE_BYTES and os.access(self._files.location(path), os.R_OK)

    def _can_see(self, path: str) -> bool:
        return self._visible is None or self._visible(path)
