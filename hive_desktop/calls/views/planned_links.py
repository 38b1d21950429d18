"""The link graph as the earlier steps of a combined change would leave it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache

from hive_desktop.calls.views.links import VisibleLinks
from hive_desktop.engine.writing.combining import Combination
from hive_desktop.index.parsing import has_text
from hive_desktop.notes.relinking import Move, PathStyle
from hive_desktop.notes.resolver import Resolver, name_key
from hive_desktop.notes.summary import summarize
from hive_desktop.text.encoding import decode


@dataclass(frozen=True)
class _Moves(Move):
    """Of any files at once, which need not share a folder."""

    going: Mapping[str, str] = field(default_factory=dict)

    def moved(self, path: str) -> str:
        return self.going.get(path, path)


class PlannedLinks(VisibleLinks):
    """Only `plan_move` knows of the steps."""

    def __init__(self, links: VisibleLinks, combination: Combination) -> None:
        vars(self).update(vars(links))
        self._combination = combination
        self._names_linked = cache(_names_linked)

    def plan_move(
        self, old: str, new: str, moved_from: Mapping[str, str], own_targets: Iterable[str], style: PathStyle
    ) -> tuple[Move, set[str]]:
        own_targets, planned = set(own_targets), self._combination.files
        on_disk, sources = super().plan_move(old, new, moved_from, own_targets, style)
        moved = {*moved_from, *moved_from.values()}
        namesakes = {path for name in moved | own_targets for path in on_disk.before.namesakes(name)}
        others = (namesakes - planned.keys()).union(path for path, file in planned.items() if file) - moved
        names = set(map(name_key, moved))
        sources = (sources - planned.keys()).union(
            path
            for path, file in planned.items()
            if file
            and (file.origin in sources if file.data is None else names & self._names_linked(path, file.data))
        )
        before, after = Resolver([*others, *moved_from.values()]), Resolver([*others, *moved_from])
        going = {was: path for path, was in moved_from.items()}
        return _Moves(old, new, before, after, on_disk.visible, style, going=going), sources


def _names_linked(path: str, data: bytes) -> set[str]:
    return (
        {name_key(link.target) for link in summarize(path, decode(data)).links} if has_text(path) else set()
    )
