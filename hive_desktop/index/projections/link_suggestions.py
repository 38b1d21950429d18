"""The likeliest thing that a broken link meant."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from hive_desktop.index.projections.link_check import LinkCheck, Resolved, StoredLink
from hive_desktop.notes.relinking import PathStyle, target_for
from hive_desktop.notes.resolver import name_key, nearest
from hive_desktop.notes.summary import Summary
from hive_desktop.vault.paths import is_note

SCHEMA = """
CREATE TABLE link_names (
    name TEXT, file_id INTEGER, kind INTEGER, PRIMARY KEY (name, file_id, kind)
) WITHOUT ROWID;
CREATE INDEX link_names_by_file ON link_names (file_id);
"""

_NAME, _ALIAS, _TITLE, _STEM, _REVERSED = range(5)
_REASONS = {_NAME: "the nearest name", _ALIAS: "an alias", _TITLE: "a title", _STEM: "needs its extension"}
_BACKWARDS = " "
_NOT_LETTERS = re.compile(r"[\s\u0300-\u036f!-/:-@\[-`{-~\u2010-\u2027]+")
_UNLINKABLE = re.compile(r"[\s#|^\\]+|\[\[|\]\]|%%")
_ATTACHMENT = re.compile(
    r"\.(base|canvas|pdf|avif|bmp|gif|jpe?g|png|svg|web[pm]|flac|m4a|mp[34]|og[gv]|wav|3gp|mkv|mov)$",
    re.IGNORECASE,
)
_COMPARED_CHARS = 120
_NEIGHBOURS = 5
_ALIKE = 0.8
_HEADINGS_ALIKE = 0.7
_SHORTEST_WITH_A_TYPO = 5
_SHORTEST_WITH_TWO = 20


class Suggestion(NamedTuple):
    link: StoredLink
    label: str
    """Display text that keeps the sentence as it reads, when the link named an alias or a title."""
    reason: str

    @property
    def written(self) -> str:
        written = self.link.written
        return f"{written[:-2]}|{self.label}]]" if self.label and self.link.form == "wiki" else written


def _loose(name: str) -> str:
    """Blind to case, accents, spaces and punctuation."""
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFD", name[:_COMPARED_CHARS].casefold()))


def names_of(file_id: int, path: str, summary: Summary | None) -> list[tuple[str, int, int]]:
    """A file's rows of `link_names`."""
    key = name_key(path)
    name = _loose(key)
    names = {(name, _NAME), (_BACKWARDS + name[::-1], _REVERSED)}
    if summary:
        names.update((_loose(alias), _ALIAS) for alias in summary.aliases)
        if (title := _loose(summary.title)) != name:
            names.add((title, _TITLE))
    else:
        names.add((_loose(key.rpartition(".")[0]), _STEM))
    return [(each, file_id, kind) for each, kind in names if each.strip()]


def suggest(check: LinkCheck, broken: Resolved, style: PathStyle) -> Suggestion | None:
    return _nearest_anchor(check, broken) if broken.path else _nearest_file(check, broken, style)


def leading_to(check: LinkCheck, broken: Resolved, path: str, style: PathStyle) -> StoredLink:
    link = broken.link
    bare = link.target if link.form == "card" else link.target.rpartition("/")[2]
    target = target_for(bare, path, broken.source, check.resolver, check.visible, style=style)
    return link._replace(target=target)


def is_misspelt(check: LinkCheck, link: StoredLink, *, with_typos: bool) -> bool:
    """Whether a link to no file plainly means one that exists. Far stricter than `suggest`, and quicker."""
    name = _loose(name_key(link.target))
    typos = (
        (each for each in _neighbours(check.connection, name) if _is_typo(name, each)) if with_typos else ()
    )
    return any(_files_called(check, link, each) for each in (name, *typos))


def is_attachment(target: str) -> bool:
    return bool(_ATTACHMENT.search(target))


def _is_typo(one: str, other: str) -> bool:
    """One letter differs, two are swapped, or two in a row differ in a long name. Short names are close by chance."""
    length = max(len(one), len(other))
    if length < _SHORTEST_WITH_A_TYPO or abs(len(one) - len(other)) > 2:
        return False
    while one and one[:1] == other[:1]:
        one, other = one[1:], other[1:]
    while one and one[-1:] == other[-1:]:
        one, other = one[:-1], other[:-1]
    differing = max(len(one), len(other))
    return differing <= 1 or (differing == 2 and (one == other[::-1] or length >= _SHORTEST_WITH_TWO))


def _files_called(check: LinkCheck, link: StoredLink, name: str) -> list[tuple[int, str]]:
    sql = "SELECT kind, path FROM link_names JOIN files ON id = file_id WHERE name = ?"
    return [row for row in check.connection.execute(sql, (name,)) if _may_stand_in(check, link, row[1])]


def _nearest_file(check: LinkCheck, broken: Resolved, style: PathStyle) -> Suggestion | None:
    link = broken.link
    for name in _likely_names(check.connection, _loose(name_key(link.target))):
        if not (files := _files_called(check, link, name)):
            continue
        kind = min(kind for kind, _ in files)
        path = nearest(sorted(path for each, path in files if each == kind), broken.source)
        label = link.target if kind in (_ALIAS, _TITLE) and not link.embed else ""
        moved = name_key(path) == name_key(link.target)
        return Suggestion(
            leading_to(check, broken, path, style), label, "in another folder" if moved else _REASONS[kind]
        )
    return None


def _may_stand_in(check: LinkCheck, link: StoredLink, path: str) -> bool:
    """A note is no stand-in for a missing picture of nearly its name."""
    if is_note(path) and is_attachment(link.target) and name_key(path) != name_key(link.target):
        return False
    return not check.visible or check.visible(path)


def _likely_names(connection: sqlite3.Connection, name: str) -> Iterator[str]:
    yield name
    yield from _closest(name, _neighbours(connection, name), _ALIKE)


def _neighbours(connection: sqlite3.Connection, name: str) -> list[str]:
    """A typo spares the start or the end of a name, so its neighbours in those two orders are enough."""
    near = set()
    for key in (name, _BACKWARDS + name[::-1]):
        for comparison, order in ((">", "ASC"), ("<", "DESC")):
            sql = f"SELECT DISTINCT name FROM link_names WHERE name {comparison} ? ORDER BY name {order} LIMIT ?"
            for (found,) in connection.execute(sql, (key, _NEIGHBOURS)):
                near.add(found[:0:-1] if found.startswith(_BACKWARDS) else found)
    # A date or a number that is one digit off names another note; it is not a typo.
    digits = _digits(name)
    return [each for each in near if _digits(each) == digits]


def _digits(name: str) -> str:
    return "".join(filter(str.isdigit, name))


def _nearest_anchor(check: LinkCheck, broken: Resolved) -> Suggestion | None:
    anchors = check.anchors(broken.path or "")
    if anchors is None:
        return None
    places = tuple(
        sorted(f"^{each}" for each in anchors.block_ids) if broken.missing == "block" else anchors.titles
    )
    if subpath := _nearest_subpath(broken.link.subpath, places):
        return Suggestion(broken.link._replace(subpath=subpath), "", f"the nearest {broken.missing}")
    return None


@lru_cache(maxsize=128)
def _nearest_subpath(subpath: str, places: tuple[str, ...]) -> str:
    """Remembered, because the check after each edit shows mostly the same rows again."""
    by_name = {name: place for place in reversed(places) if (name := _loose(place))}
    for name in _closest(_loose(subpath.rpartition("#")[2]), by_name, _HEADINGS_ALIKE):
        return by_name[name] if subpath.startswith("^") else _UNLINKABLE.sub(" ", by_name[name]).strip(" []")
    return ""


def _closest(name: str, names: Iterable[str], cutoff: float) -> list[str]:
    return get_close_matches(name, list(names), cutoff=cutoff)
