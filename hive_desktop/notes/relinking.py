"""Pointing links somewhere else, in the style in which each was written."""

import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote

from hive_desktop.base.errors import Conflict
from hive_desktop.notes.document import Document
from hive_desktop.notes.links import Link, without_wikilinks
from hive_desktop.notes.resolver import Resolver, Visible
from hive_desktop.notes.summary import summarize
from hive_desktop.text.encoding import decode
from hive_desktop.text.folding import fold
from hive_desktop.text.view import Splice

_UNSAFE = {"markdown": re.compile(r"""[\s%#&()<>\[\]\\|`$":]"""), "angled": re.compile(r"[%#&<>\\|`$:]")}
_SUBPATHS = {
    "wiki": re.compile(r".*?(?=\\*\||\]\])"),
    "markdown": re.compile(r"(?:[^\s()]|\([^\s()]*\))*"),
    "angled": re.compile(r"[^>]*"),
    "card": re.compile(""),
}

Destination = tuple[str, str]
"""A target and a subpath."""


def spelled(link: Link, target: str) -> str:
    """`target` as it must be written in this link's place."""
    if link.form == "card":
        target = target.removeprefix("/")
    elif link.form != "wiki":
        target = _UNSAFE[link.form].sub(lambda hit: quote(hit[0]), target)
    if link.quote == '"':
        return json.dumps(target, ensure_ascii=False)[1:-1]
    return target.replace("'", "''") if link.quote else target


def target_for(
    written: str,
    path: str,
    source: str,
    resolver: Resolver,
    relative: bool = False,
    visible: Visible | None = None,
) -> str:
    """The target closest in style to the `written` one that can lead only to `path`."""
    with_extension = fold(written).endswith(".md") or not path.lower().endswith(".md")
    for style in _styles(written, path, source, relative):
        for target in (style,) if with_extension else (style[:-3], style):
            if resolver.matches(target, source, visible) == [path]:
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


def repointed(source: str, data: bytes, line: int, old: Destination, new: Destination, label: str) -> bytes:
    """A file's bytes with each link to `old` on one line leading to `new`, and showing `label` if it had none."""
    document = Document(data)
    splices: list[Splice] = []
    wanted = []
    for link in summarize(source, document.text).links:
        chosen = link.line == line and (link.target, link.subpath) == old
        wanted.append(new if chosen else (link.target, link.subpath))
        if chosen:
            splices += _repointing(document.text, link, new, label)
    return _verified(source, document.edited(splices), wanted)


def _repointing(text: str, link: Link, new: Destination, label: str) -> Iterator[Splice]:
    target, subpath = new
    rest = _SUBPATHS[link.form].match(text, link.end)
    end = rest.end() if rest else link.end
    if target != link.target:
        yield Splice(link.start, link.end, spelled(link, target))
    if subpath != link.subpath:
        yield Splice(link.end, end, "#" + spelled(link, subpath))
    if label and link.form == "wiki" and text.startswith("]]", end):
        before, after = text[: link.start].rpartition("\n")[2], text[end:].partition("\n")[0]
        in_table = not link.quote and "|" in without_wikilinks(before + after)
        yield Splice(end, end, ("\\|" if in_table else "|") + spelled(link, label))


def _verified(source: str, data: bytes, wanted: list[Destination]) -> bytes:
    """Refuses an edit whose links do not parse back as `wanted`."""
    if [(link.target, link.subpath) for link in summarize(source, decode(data)).links] != wanted:
        raise Conflict(
            "The new path cannot be written inside a link.", "Choose a name with less punctuation."
        )
    return data


@dataclass(frozen=True)
class Move:
    old: str
    new: str
    before: Resolver
    after: Resolver
    visible: Visible
    """Links to other files stay as they are, since rewriting one could spell out its path."""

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
        wanted = [(target, link.subpath) for link, target in zip(links, targets, strict=True)]
        return _verified(source, document.edited(splices), wanted), len(splices)

    def moved(self, path: str) -> str:
        return self.new if path == self.old else path

    def _target(self, link: Link, source: str) -> str:
        was = self.before.resolve(link.target, source) if link.target else None
        if was is None or not self.visible(was):
            return link.target
        path, now_from = self.moved(was), self.moved(source)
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
        return target_for(link.target, path, now_from, self.after, relative)
