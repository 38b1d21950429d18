"""Broken links by their target, and why each target is missing."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, cached_property

from hive_desktop.calls.call import Call
from hive_desktop.calls.views.index import VisibleIndex
from hive_desktop.features.health.kinds import Kind
from hive_desktop.features.links.new_links import vault_format
from hive_desktop.index.projections.link_check import Resolved
from hive_desktop.index.projections.link_suggestions import Suggestion, is_attachment
from hive_desktop.notes.relinking import PathStyle
from hive_desktop.notes.resolver import Resolver, name_key
from hive_desktop.text.folding import fold

# A name that more notes than this agree on is no slip of the finger.
_MOST_NOTES_WITH_ONE_TYPO = 2

Target = tuple[str, str]
"""The note that lacks a heading or block, and which; or a blank, and the name of a missing file."""


class BrokenLinks:
    """Those in one folder's notes, for the length of one call."""

    def __init__(
        self, call: Call, index: VisibleIndex, folder: str, is_excluded: Callable[[str], bool]
    ) -> None:
        self._call = call
        self._links = index.links
        self._folder = folder
        self._is_excluded = is_excluded
        self._moved_to = cache(call.history.moved_to)

    @cached_property
    def counts(self) -> dict[str, int]:
        """By the note that holds them, in path order."""
        return {
            path: n for path, n in self._links.broken(self._folder).items() if not self._is_excluded(path)
        }

    def by_cause(self) -> Iterator[tuple[Kind, Target, list[Resolved]]]:
        for (target, is_renamed), links in self._groups.items():
            yield "renamed_link" if is_renamed else self._kind(links), target, links

    def like(self, broken: Resolved) -> list[Resolved]:
        """Every link of its group."""
        return self._groups.get(self._group_of(broken), [broken])

    def suggestion(self, broken: Resolved) -> Suggestion | None:
        if path := self._renamed_to(broken):
            return Suggestion(self._links.leading_to(broken, path, self._style), "", "its new name")
        return self._links.suggestion(broken, self._style)

    @cached_property
    def _groups(self) -> dict[tuple[Target, bool], list[Resolved]]:
        groups = defaultdict(list)
        for path in self.counts:
            for broken in self._links.broken_in(path):
                groups[self._group_of(broken)].append(broken)
        return groups

    def _group_of(self, broken: Resolved) -> tuple[Target, bool]:
        link = broken.link
        target = (broken.path, fold(link.subpath)) if broken.path else ("", name_key(link.target))
        return target, self._renamed_to(broken) is not None

    def _kind(self, links: list[Resolved]) -> Kind:
        first = links[0]
        if first.path:
            return "missing_heading"
        is_rare = len({each.source for each in links}) <= _MOST_NOTES_WITH_ONE_TYPO
        if self._links.is_misspelt(first.link, with_typos=is_rare):
            return "mistyped_link"
        return "missing_attachment" if is_attachment(first.link.target) else "unwritten_note"

    def _renamed_to(self, broken: Resolved) -> str | None:
        """Where the file is now that the link used to lead to."""
        if broken.path or not self._old_paths.namesakes(broken.link.target):
            return None
        old = self._old_paths.resolve(broken.link.target, broken.source)
        now = old and self._moved_to(old)
        return now if now and self._call.files.stat(now) else None

    @cached_property
    def _old_paths(self) -> Resolver:
        return Resolver(old for old, _ in self._call.history.moves_since(0))

    @cached_property
    def _style(self) -> PathStyle:
        return vault_format(self._call).paths
