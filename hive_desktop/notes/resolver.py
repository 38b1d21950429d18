"""Which file a link's target names, by Obsidian's rules."""

import posixpath
from collections.abc import Callable, Iterable
from itertools import takewhile

from hive_desktop.notes.encoding import compose, fold

Visible = Callable[[str], bool]


def name_key(path_or_target: str) -> str:
    """Equal for a file and for every link that could lead to it."""
    name = fold(path_or_target.rpartition("/")[2])
    while name.endswith(".md"):
        name = name[:-3]
    return name


class Resolver:
    """Safe to read while one other thread adds and removes paths."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self._named: dict[str, dict[str, str]] = {}
        """By name key, each path and its folded form with a leading slash."""
        for path in paths:
            self.add(path)

    def add(self, path: str) -> None:
        self._named.setdefault(name_key(path), {})[path] = "/" + fold(path)

    def remove(self, path: str) -> None:
        key = name_key(path)
        if self._named.get(key, {}).pop(path, None) and not self._named[key]:
            del self._named[key]

    def named(self, key: str) -> list[str]:
        return list(self._named.get(key, ()))

    def keys(self) -> list[str]:
        return list(self._named)

    def resolve(self, target: str, source: str, visible: Visible | None = None) -> str | None:
        """The file that `target` names in the note at `source`, as if only `visible` files existed."""
        if not target:
            return source
        matches = self.matches(target, source, visible)
        if len(matches) < 2:
            return matches[0] if matches else None
        # Obsidian leaves these ties open: prefer the case as written, then the nearest.
        name = compose(target.rpartition("/")[2])
        return min(
            matches,
            key=lambda path: (
                not compose(path).endswith((name, name + ".md")),
                -_shared_folders(path, source),
                path,
            ),
        )

    def matches(self, target: str, source: str, visible: Visible | None = None) -> list[str]:
        """The files that rank first. More than one means that Obsidian may open any of them."""
        files = list(self._named.get(name_key(target), {}).items())
        if visible is not None:
            files = [file for file in files if visible(file[0])]
        if not files:
            return []
        wanted = fold(target)
        folder = "/" + fold(source[: source.rfind("/") + 1])
        anchored = wanted.startswith(("/", "./", "../")) or "/../" in wanted
        if anchored:
            wanted = posixpath.normpath(wanted.lstrip("/") if wanted[0] == "/" else folder[1:] + wanted)
        for ending in (f"/{wanted}", f"/{wanted}.md"):
            found = [file for file in files if file[1].endswith(ending)]
            exact = [path for path, folded in found if folded == ending]
            if exact:
                return exact
            if found and not anchored:
                found = [file for file in found if file[1].startswith(folder)] or found
                shortest = min(len(folded) for _, folded in found)
                return [path for path, folded in found if len(folded) == shortest]
        return []


def _shared_folders(path: str, other: str) -> int:
    pairs = zip(path.split("/")[:-1], other.split("/")[:-1], strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
