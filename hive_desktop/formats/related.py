"""The `related` property, whose links tie a memory note into Obsidian's graph."""

import posixpath
import re
from collections.abc import Collection, Mapping

from hive_desktop.notes import frontmatter
from hive_desktop.notes.properties import set_properties
from hive_desktop.notes.relinking import new_link
from hive_desktop.text.encoding import decode

PROPERTY = "related"
CONTEXT_NOTE = "../../../00-context"
"""From a memory note in its usual place. It is linked to even before it is written."""
_NOT_IN_LABELS = re.compile(r"[\[\]|\\`<>%$]")
_LABEL_CHARS = 100


def by_name(path: str) -> str:
    """For a memory note, whose name ends in a part of its id and so is unique."""
    name = posixpath.basename(path).removesuffix(".md")
    return new_link(name, name, is_markdown=False)


def relative(path: str, source: str) -> str:
    """It stays right when the project's folder is renamed, in whatever program."""
    target = posixpath.relpath(f"/{path}", posixpath.dirname(f"/{source}")).removesuffix(".md")
    return new_link(target, posixpath.basename(path), is_markdown=False)


def labelled(link: str, label: str) -> str:
    """So that Obsidian shows a title in place of the path."""
    shown = " ".join(_NOT_IN_LABELS.sub(" ", label[:_LABEL_CHARS]).split())
    return f"{link[:-2]}|{shown}]]" if shown and link.endswith("]]") else link


def added(data: bytes, link: str, also: Mapping[str, object]) -> bytes:
    """Keeps the links that are there, and sets the other properties in the same edit."""
    links = _links(data)
    return set_properties(data, {**also, PROPERTY: links if link in links else [*links, link]})


def without(data: bytes, targets: Collection[str]) -> bytes:
    """`targets` are as written between the brackets, before any `|`."""
    links = _links(data)
    kept = [each for each in links if str(each).strip("[]").partition("|")[0] not in targets]
    return data if kept == links else set_properties(data, {PROPERTY: kept or None})


def _links(data: bytes) -> list[object]:
    value = frontmatter.parse(decode(data)).properties.get(PROPERTY)
    return list(value) if isinstance(value, list) else [value] if value else []
