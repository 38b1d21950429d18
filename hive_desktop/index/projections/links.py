"""The link graph: each note's links, where they lead, and which are broken.

A change marks the notes whose links it could affect as stale, and `catch_up` resolves only those.
Queries take `visible`, and then answer as if no other file existed.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterable

from hive_desktop.index.database import IndexDatabase
from hive_desktop.index.projections import link_suggestions
from hive_desktop.index.projections.link_check import (
    LinkCheck,
    Resolved,
    StoredLink,
    pack,
    pack_anchors,
    pack_links,
    unpack_links,
)
from hive_desktop.index.projections.link_suggestions import Suggestion
from hive_desktop.notes.relinking import PathStyle
from hive_desktop.notes.resolver import Candidates, Resolver, Visible, name_key
from hive_desktop.notes.summary import Summary
from hive_desktop.vault.paths import is_note, is_within

_NOTES_PER_TRANSACTION = 500
_MARK_STALE = "INSERT OR IGNORE INTO link_stale SELECT source FROM link_edges WHERE name = ?"


def _name(path_or_target: str) -> int:
    """A collision costs only a needless re-check."""
    return zlib.crc32(name_key(path_or_target).encode())


class Links:
    SCHEMA = f"""
    CREATE TABLE link_notes (file_id INTEGER PRIMARY KEY, anchors TEXT, links TEXT);
    CREATE TABLE link_stale (file_id INTEGER PRIMARY KEY);
    CREATE TABLE link_edges (
        source INTEGER, name INTEGER, target INTEGER, anchored INTEGER,
        PRIMARY KEY (source, name, target, anchored)
    ) WITHOUT ROWID;
    CREATE INDEX link_edges_by_name ON link_edges (name);
    CREATE TABLE link_faults (path TEXT PRIMARY KEY, count INTEGER, faults TEXT);
    CREATE INDEX link_fault_counts ON link_faults (path, count);
    {link_suggestions.SCHEMA}"""

    def __init__(self, database: IndexDatabase) -> None:
        self._database = database
        self.resolver = Resolver()
        self._ids: dict[str, int] = {}
        self._dropped: dict[str, str | None] = {}
        """Paths dropped in this transaction, with their anchors: most are about to be put again."""
        self._new_names: list[tuple[str, int, int]] = []
        self._come_or_gone: set[int] = set()
        self._candidates: dict[str, Candidates] = {}
        """Kept from one `catch_up` to the next, while no file changes."""

    def load(self, connection: sqlite3.Connection) -> None:
        self._ids = dict(connection.execute("SELECT path, id FROM files"))
        self.resolver = Resolver(self._ids)
        self._reset()

    def put(self, connection: sqlite3.Connection, file_id: int, path: str, summary: Summary | None) -> None:
        anchors = summary and pack_anchors(summary)
        if summary:
            connection.execute(
                "INSERT INTO link_notes VALUES (?, ?, ?)", (file_id, anchors, pack_links(summary))
            )
        if (summary and summary.links) or path in self._dropped:
            connection.execute("INSERT OR IGNORE INTO link_stale VALUES (?)", (file_id,))
        self._new_names += link_suggestions.names_of(file_id, path, summary)
        old_anchors = self._dropped.pop(path, None)
        if self._ids.get(path) != file_id:
            self._ids[path] = file_id
            self.resolver.add(path)
            self._come_or_gone.add(_name(path))
        elif anchors != old_anchors:
            connection.execute(f"{_MARK_STALE} AND target = ? AND anchored", (_name(path), file_id))

    def drop(self, connection: sqlite3.Connection, file_id: int, path: str) -> None:
        row = connection.execute("SELECT anchors FROM link_notes WHERE file_id = ?", (file_id,)).fetchone()
        self._dropped[path] = row[0] if row else None
        connection.execute("DELETE FROM link_notes WHERE file_id = ?", (file_id,))
        connection.execute("DELETE FROM link_names WHERE file_id = ?", (file_id,))

    def finish(self, connection: sqlite3.Connection) -> None:
        # A changed note keeps its old resolution until `catch_up`, so that no reader finds it without one.
        self._forget_resolution(connection, [(self._ids.pop(path), path) for path in self._dropped])
        for path in self._dropped:
            self.resolver.remove(path)
            self._come_or_gone.add(_name(path))
        connection.executemany(_MARK_STALE, [(name,) for name in self._come_or_gone])
        connection.executemany("INSERT INTO link_names VALUES (?, ?, ?)", self._new_names)
        self._reset()

    def _reset(self) -> None:
        self._dropped, self._new_names, self._come_or_gone, self._candidates = {}, [], set(), {}

    def catch_up(self, connection: sqlite3.Connection) -> bool:
        """Resolves the links of some stale notes. True when more are left."""
        sql = "SELECT id, path FROM link_stale JOIN files ON id = file_id ORDER BY file_id LIMIT ?"
        stale = connection.execute(sql, (_NOTES_PER_TRANSACTION,)).fetchall()
        check = LinkCheck(connection, self.resolver, self._ids, candidates=self._candidates)
        edges: set[tuple[int, int, int, bool]] = set()
        faulty = []
        for file_id, source in stale:
            resolved = check.links_of(source)
            leads = {(link.target, path, link.subpath != "") for _, link, path, _ in resolved if link.target}
            edges.update(
                (file_id, _name(target), self._ids[path] if path else 0, anchored)
                for target, path, anchored in leads
            )
            if faults := [each[1:] for each in resolved if each.missing and each.is_broken]:
                faulty.append((source, len(faults), pack(faults)))
        self._forget_resolution(connection, stale)
        connection.executemany("INSERT INTO link_edges VALUES (?, ?, ?, ?)", sorted(edges))
        connection.executemany("INSERT INTO link_faults VALUES (?, ?, ?)", faulty)
        if len(stale) < _NOTES_PER_TRANSACTION:
            self._reset()
        return len(stale) == _NOTES_PER_TRANSACTION

    def _forget_resolution(self, connection: sqlite3.Connection, files: list[tuple[int, str]]) -> None:
        ids, paths = [file[:1] for file in files], [file[1:] for file in files]
        connection.executemany("DELETE FROM link_stale WHERE file_id = ?", ids)
        connection.executemany("DELETE FROM link_edges WHERE source = ?", ids)
        connection.executemany("DELETE FROM link_faults WHERE path = ?", paths)

    def outgoing(self, path: str, visible: Visible | None = None) -> list[Resolved]:
        with self._database.reading() as connection:
            return self._check(connection, visible).links_of(path)

    def backlinks(self, path: str, visible: Visible | None = None) -> list[Resolved]:
        """Links from other files, in path order."""
        key = name_key(path)
        with self._database.reading() as connection:
            check = self._check(connection, visible)
            found = (
                check.resolve(source, link)
                for source, links in self._naming(connection, [path], visible)
                if source != path
                for link in unpack_links(links)
                if name_key(link.target) == key
            )
            return [each for each in found if each.path == path]

    def sources(self, paths: list[str]) -> dict[int, list[str]]:
        """The files, hidden ones too, that link to each of these, by its id."""
        sql = """SELECT target, json_group_array(DISTINCT path) FROM link_edges JOIN files ON id = source
                 WHERE name IN (SELECT value FROM json_each(?)) AND +target IN (SELECT value FROM json_each(?))
                 GROUP BY +target"""
        rows = self._database.rows(
            sql, (pack(list(map(_name, paths))), pack(list(map(self._ids.get, paths))))
        )
        return {target: json.loads(sources) for target, sources in rows}

    def redirected(self, visible: Visible) -> dict[str, list[str]]:
        """What `sources` lacks for this caller: a link to a hidden file leads to a visible namesake instead."""
        sources: dict[str, list[str]] = {}
        with self._database.reading() as connection:
            check = self._check(connection, visible)
            for source in self._linking_to_hidden(connection, visible):
                for each in check.links_of(source):
                    if each.path and each.link.target:
                        sources.setdefault(each.path, []).append(source)
        return sources

    def naming(self, paths: Iterable[str], visible: Visible | None = None) -> list[str]:
        """Every file with a link that could lead to a file of one of these names."""
        with self._database.reading() as connection:
            return [source for source, _ in self._naming(connection, paths, visible)]

    def broken(self, folder: str = "", visible: Visible | None = None) -> dict[str, int]:
        """How many broken links each file has, in path order."""
        low, high = (f"{folder}/", f"{folder}0") if folder else ("", "\U0010ffff")
        with self._database.reading() as connection:
            sql = "SELECT path, count FROM link_faults WHERE path >= ? AND path < ? ORDER BY path"
            counts = dict(connection.execute(sql, (low, high)))
            if visible is None:
                return counts
            check = self._check(connection, visible)
            for source in self._linking_to_hidden(connection, visible):
                if is_within(source, folder):
                    counts[source] = sum(each.is_broken for each in check.links_of(source))
        return {path: count for path, count in sorted(counts.items()) if count and visible(path)}

    def broken_in(self, path: str, visible: Visible | None = None) -> list[Resolved]:
        if visible is not None:
            return [each for each in self.outgoing(path, visible) if each.is_broken]
        rows = self._database.rows("SELECT faults FROM link_faults WHERE path = ?", (path,))
        faults = json.loads(rows[0][0]) if rows else ()
        return [Resolved(path, StoredLink._make(link), *rest) for link, *rest in faults]

    def suggestion(
        self, broken: Resolved, visible: Visible | None = None, style: PathStyle = "shortest"
    ) -> Suggestion | None:
        with self._database.reading() as connection:
            return link_suggestions.suggest(self._check(connection, visible), broken, style)

    def leading_to(
        self, broken: Resolved, path: str, visible: Visible | None, style: PathStyle
    ) -> StoredLink:
        with self._database.reading() as connection:
            return link_suggestions.leading_to(self._check(connection, visible), broken, path, style)

    def is_misspelt(self, link: StoredLink, visible: Visible | None, *, with_typos: bool) -> bool:
        with self._database.reading() as connection:
            return link_suggestions.is_misspelt(self._check(connection, visible), link, with_typos=with_typos)

    def orphans(self, folder: str = "", visible: Visible | None = None) -> list[str]:
        """Notes that no other file links to, in path order."""
        ids = {path: file_id for path, file_id in self._ids.copy().items() if not visible or visible(path)}
        sql = "SELECT DISTINCT target FROM link_edges WHERE source != target"
        with self._database.reading() as connection:
            if visible is None:
                linked = {target for (target,) in connection.execute(sql)}
            else:
                sql += " AND source IN (SELECT value FROM json_each(?))"
                linked = {target for (target,) in connection.execute(sql, (pack(list(ids.values())),))}
                check = self._check(connection, visible)
                for source in self._linking_to_hidden(connection, visible):
                    linked.update(
                        ids.get(each.path or "") for each in check.links_of(source) if each.path != source
                    )
        return sorted(
            path for path in ids if ids[path] not in linked and is_note(path) and is_within(path, folder)
        )

    def _check(self, connection: sqlite3.Connection, visible: Visible | None) -> LinkCheck:
        return LinkCheck(connection, self.resolver, self._ids, visible)

    def _naming(
        self, connection: sqlite3.Connection, paths: Iterable[str], visible: Visible | None
    ) -> list[tuple[str, str]]:
        sql = """SELECT path, links FROM files JOIN link_notes ON file_id = id WHERE id IN
                 (SELECT source FROM link_edges WHERE name IN (SELECT value FROM json_each(?))
                  UNION SELECT file_id FROM link_stale) ORDER BY path"""
        rows = connection.execute(sql, (pack(list(map(_name, paths))),))
        return [row for row in rows if not visible or visible(row[0])]

    def _linking_to_hidden(self, connection: sqlite3.Connection, visible: Visible) -> list[str]:
        """Visible files with a link that leads to a hidden one, whose stored results therefore do not hold."""
        unseen = {path: file_id for path, file_id in self._ids.copy().items() if not visible(path)}
        sql = """SELECT path FROM files WHERE id IN (SELECT source FROM link_edges
                 WHERE name IN (SELECT value FROM json_each(?)) AND +target IN (SELECT value FROM json_each(?)))"""
        rows = connection.execute(sql, (pack(list(map(_name, unseen))), pack(list(unseen.values()))))
        return [path for (path,) in rows if visible(path)]
