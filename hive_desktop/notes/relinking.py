"""Pointing links somewhere else, in the style in which each was written."""

import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote

from hive_desktop.base.errors import Conflict
from hive_desktop.notes.document import Document
from hive_desktop.notes.encoding import fold
from hive_desktop.notes.links import Link
from hive_desktop.notes.resolver import Resolver
from hive_desktop.notes.summary import summarize
from hive_desktop.notes.view import Splice

_UNSAFE = {"markdown": re.compile(r"""[\s%#&()<>\[\]\\|`$":]"""), "angled": re.compile(r"[%#&<>\\|`$:]")}


def spelled(link: Link, target: str) -> str:
    """`target` as it must be written in this link's place."""
    if link.form == "card":
        target = target.removeprefix("/")
    elif link.form != "wiki":
        target = _UNSAFE[link.form].sub(lambda hit: quote(hit[0]), target)
    if link.quote == '"':
        return json.dumps(target, ensure_ascii=False)[1:-1]
    return target.replace("'", "''") if link.quote else target


def target_for(link: Link, path: str, source: str, resolver: Resolver, relative: bool = False) -> str:
    """The target closest in style to the link's own that can lead only to `path`."""
    for style in _styles(link.target, path, source, relative):
        with_extension = fold(link.target).endswith(".md") or not path.lower().endswith(".md")
        for target in (style,) if with_extension else (style[:-3], style):
            if resolver.matches(target, source) == [path]:
                return target
    return path


def _styles(written: str, path: str, source: str, relative: bool) -> Iterator[str]:
    if written.startswith("/"):
        yield "/" + path
    elif relative or written.startswith(("./", "../")):
        from_source = _relative(path, source)
        if relative or from_source.startswith("../"):
            yield from_source
        yield "./" + from_source
    elif "/" not in written:
        yield posixpath.basename(path)
    yield path


def _relative(path: str, source: str) -> str:
    return posixpath.relpath("/" + path, "/" + posixpath.dirname(source))


@dataclass(frozen=True)
class Move:
    old: str
    new: str
    before: Resolver
    after: Resolver

    def relinked(self, source: str, data: bytes) -> tuple[bytes, int]:
        """A file's bytes with each link leading where it did before the move, and how many were rewritten."""
        document = Document(data)
        links = summarize(source, document.text).links
        targets = [self._target(link, source) for link in links]
        splices = [
            Splice(link.start, link.end, spelled(link, target))
            for link, target in zip(links, targets, strict=True)
            if target != link.target
        ]
        if not splices:
            return data, 0
        data = document.edited(splices)
        written = [(link.target, link.subpath) for link in summarize(source, Document(data).text).links]
        if written != [(target, link.subpath) for link, target in zip(links, targets, strict=True)]:
            raise Conflict(
                "The new path cannot be written inside one of its links.",
                "Choose a name with less punctuation.",
            )
        return data, len(splices)

    def _moved(self, path: str) -> str:
        return self.new if path == self.old else path

    def _target(self, link: Link, source: str) -> str:
        was = self.before.resolve(link.target, source) if link.target else None
        if was is None:
            return link.target
        path, now_from = self._moved(was), self._moved(source)
        if link.form == "card":  # Unlike links, cards match case.
            return link.target if path == was else "/" + path
        ties = len(self.after.matches(link.target, now_from)) > len(self.before.matches(link.target, source))
        if self.after.resolve(link.target, now_from) == path and not ties:
            return link.target
        # Other Markdown tools read `[text](folder/note.md)` from the note's own folder; keep that working.
        from_source = fold(_relative(was, source))
        relative = (
            link.form != "wiki" and "/" in link.target and fold(link.target) == from_source != fold(was)
        )
        return target_for(link, path, now_from, self.after, relative)
