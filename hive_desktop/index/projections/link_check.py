"""Stored links, and where each leads in one snapshot of the index."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import Literal, NamedTuple

from hive_desktop.formats import related
from hive_desktop.notes.headings import Anchors
from hive_desktop.notes.links import Form
from hive_desktop.notes.resolver import Candidates, Resolver, Visible
from hive_desktop.notes.summary import Summary
from hive_desktop.vault.paths import is_note

Missing = Literal["", "file", "heading", "block"]


class StoredLink(NamedTuple):
    target: str
    subpath: str
    line: int
    form: Form
    embed: bool
    commented: bool
    display: str | None
    obsidian_target: str

    @property
    def written(self) -> str:
        """The link without its display text."""
        destination = f"{self.target}#{self.subpath}" if self.subpath else self.target
        if self.form == "card":
            return f"card '{destination[1:]}'"
        return "!" * self.embed + (f"[[{destination}]]" if self.form == "wiki" else f"[…]({destination})")


class Resolved(NamedTuple):
    source: str
    link: StoredLink
    path: str | None
    missing: Missing

    @property
    def is_broken(self) -> bool:
        """Links in comments, templates' placeholders and memory's links to its project need not lead anywhere yet."""
        if not self.missing or self.link.commented or self.link.target == related.CONTEXT_NOTE:
            return False
        return not any(mark in self.link.target + self.link.subpath for mark in ("{{", "<%"))


pack = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode
_stored_fields = attrgetter(*StoredLink._fields)


def pack_anchors(summary: Summary) -> str:
    headings = summary.headings
    return pack([[each.level for each in headings], [each.text for each in headings], summary.block_ids])


def pack_links(summary: Summary) -> str:
    return pack(list(map(_stored_fields, summary.links)))


def unpack_links(packed: str) -> Iterable[StoredLink]:
    return map(StoredLink._make, json.loads(packed))


class LinkCheck:
    """Remembers what it looks up, so it must not outlive its transaction."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        resolver: Resolver,
        ids: Mapping[str, int],
        visible: Visible | None = None,
        candidates: dict[str, Candidates] | None = None,
    ) -> None:
        self.connection = connection
        self.resolver = resolver
        self.visible = visible
        self._ids = ids
        self._candidates = {} if candidates is None else candidates
        self._anchors: dict[str, Anchors | None] = {}

    def links_of(self, source: str) -> list[Resolved]:
        packed = self._column("links", source)
        return [self.resolve(source, link) for link in unpack_links(packed or "[]")]

    def resolve(self, source: str, link: StoredLink) -> Resolved:
        path = self._path(link.target, source) if link.target else source
        missing: Missing = "" if path else "file"
        # `#[^1]` names a footnote, and a fragment on an attachment is no heading.
        if path and link.subpath and is_note(path) and not link.subpath.startswith("[^"):
            anchors = self.anchors(path)
            if anchors and not anchors.has(link.subpath):
                missing = "block" if link.subpath.startswith("^") else "heading"
        return Resolved(source, link, path, missing)

    def anchors(self, path: str) -> Anchors | None:
        """None for a note that could not be read."""
        if path not in self._anchors:
            self._anchors[path] = None
            if packed := self._column("anchors", path):
                self._anchors[path] = Anchors(*json.loads(packed))
        return self._anchors[path]

    def _path(self, target: str, source: str) -> str | None:
        if target not in self._candidates:
            self._candidates[target] = self.resolver.candidates(target, self.visible)
        return self._candidates[target].resolve(source)

    def _column(self, column: Literal["links", "anchors"], path: str) -> str | None:
        sql = f"SELECT {column} FROM link_notes WHERE file_id = ?"
        row = self.connection.execute(sql, (self._ids.get(path),)).fetchone()
        return str(row[0]) if row else None
