"""One vault's index: the database, the catalog in memory, and the projections, changed together."""

import json
import sqlite3
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from hive_desktop import __version__
from hive_desktop.index import texts, vocabulary
from hive_desktop.index.bulk import bulk_work
from hive_desktop.index.catalog import Catalog, Entry, Note
from hive_desktop.index.database import IndexDatabase
from hive_desktop.index.projections.dates import Dates
from hive_desktop.index.projections.links import Links
from hive_desktop.index.projections.observations import ObservationTables
from hive_desktop.index.projections.projection import Projection
from hive_desktop.index.projections.property_kinds import PropertyKinds
from hive_desktop.index.projections.property_values import PropertyValues
from hive_desktop.index.projections.tasks import Tasks
from hive_desktop.index.reading import Change
from hive_desktop.index.words import Tokenizer
from hive_desktop.privacy.redaction import Secret

# Raise the number when the same bytes would be indexed differently.
_SCHEMA = f"""
-- 9 {Note._fields}
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL UNIQUE,
    stamp INTEGER, mtime REAL, size INTEGER, hash TEXT, facts TEXT, created REAL
);
"""
_ROWS_AT_ONCE = 1000
_FIRST_FACT = Note._fields.index("lines")
"""The fields from here on are stored as one JSON list."""


class TextIndex:
    """Files and their searchable text. PDFs and canvases have one to themselves."""

    def __init__(self, path: Path, on_damage: Callable[[], None]) -> None:
        self.database = IndexDatabase(path, on_damage)
        self.catalog = Catalog()
        self.tokenizer = Tokenizer()
        self._projections: tuple[Projection, ...] = ()
        self._shared: dict[object, Any] = {}

    def properties(self, path: str) -> dict[str, Any]:
        """Empty for a note with none, and for one that is not indexed."""
        rows = self.database.rows(
            "SELECT properties FROM files JOIN texts USING (id) WHERE path = ?", (path,)
        )
        return json.loads(rows[0][0]) if rows else {}

    def hashes(self, paths: Sequence[str]) -> dict[str, str]:
        known = [entry.id for path in paths if (entry := self.catalog.entry(path))]
        query = "SELECT path, hash FROM files WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self.database.rows(query, (json.dumps(known),))) if known else {}

    def open(self) -> None:
        schemas = (_SCHEMA, texts.SCHEMA, vocabulary.SCHEMA, *(each.SCHEMA for each in self._projections))
        self.database.open(";\n".join(schemas), f"{__version__} {unicodedata.unidata_version}")
        self._shared.clear()
        with bulk_work(), self.database.writing() as connection:
            self.catalog.replace_all(self._stored_entries(connection))
            for projection in self._projections:
                projection.load(connection)

    def _stored_entries(self, connection: sqlite3.Connection) -> Iterator[tuple[str, Entry]]:
        cursor = connection.execute("SELECT id, path, mtime, size, stamp, coalesce(facts, 'null') FROM files")
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            decoded = json.loads(f"[{','.join(row[5] for row in rows)}]")
            for row, facts in zip(rows, decoded, strict=True):
                yield row[1], Entry(row[0], row[4], facts and self._note(row[:4], facts))

    def close(self) -> None:
        self.database.close()
        self.tokenizer.close()

    def _note(self, head: Sequence[Any], facts: Sequence[Any]) -> Note:
        """Most notes repeat each other's types, dates, tags and property names, which are then held once."""
        lines, title, kind, status, team, created, updated, tags, aliases, names, *rest, secrets = facts
        shape = (kind, status, team, tuple(names))
        kind, status, team, names = self._shared.setdefault(shape, shape)
        labels = (created, updated, tuple(tags))
        labels = self._shared.setdefault(labels, labels)
        found = tuple(Secret(*each) for each in secrets) if secrets else ()
        return Note._make(
            (*head, lines, title, kind, status, team, *labels, tuple(aliases), names, *rest, found)
        )

    def apply(self, changes: Sequence[Change], removed: Sequence[str] = ()) -> None:
        """One transaction. When it fails, nothing has changed."""
        try:
            with self.database.writing() as connection:
                entries = self._write(connection, changes, removed)
        except Exception:
            with self.database.reading() as connection:
                for projection in self._projections:
                    projection.load(connection)
            raise
        self.catalog.apply(entries.items())
        if len(self._shared) > 10 * self.catalog.count():
            self._shared.clear()

    def _write(
        self, connection: sqlite3.Connection, changes: Sequence[Change], removed: Sequence[str]
    ) -> dict[str, Entry | None]:
        entries: dict[str, Entry | None] = dict.fromkeys(removed)
        dropped = []
        for path in (*removed, *(change.path for change in changes if change.parsed)):
            if old := self.catalog.entry(path):
                dropped.append(old.id)
                for projection in self._projections:
                    projection.drop(connection, old.id, path)
        connection.executemany("DELETE FROM files WHERE path = ?", [(path,) for path in removed])
        added = []
        for change in changes:
            entry = entries[change.path] = self._write_file(connection, change)
            if parsed := change.parsed:
                for projection in self._projections:
                    projection.put(connection, entry.id, change.path, parsed.summary)
                if parsed.text:
                    added.append((entry.id, parsed.text, parsed.spaced_body))
        texts.remove(connection, dropped)
        overflowing = texts.add(connection, added)
        sizes = {file_id: len(text.folded) for file_id, text, _ in added}
        vocabulary.note_changes(connection, dropped, sizes, overflowing)
        for projection in self._projections:
            projection.finish(connection)
        return entries

    def _write_file(self, connection: sqlite3.Connection, change: Change) -> Entry:
        old = self.catalog.entry(change.path)
        note = change.parsed.note if change.parsed else old and old.note
        facts = note and [*note[_FIRST_FACT:-1], [(secret.line, secret.kind) for secret in note.secrets]]
        values = (
            change.stamp,
            change.mtime,
            change.size,
            change.hash,
            facts and json.dumps(facts),
            change.created,
            change.path,
        )
        if old:
            file_id = old.id
            connection.execute(
                "UPDATE files SET stamp = ?, mtime = ?, size = ?, hash = ?, facts = ?, created = ? WHERE path = ?",
                values,
            )
        else:
            insert = "INSERT INTO files (stamp, mtime, size, hash, facts, created, path) VALUES (?, ?, ?, ?, ?, ?, ?)"
            file_id = connection.execute(insert, values).lastrowid or 0
        head = (file_id, change.path, change.mtime, change.size)
        return Entry(file_id, change.stamp, self._note(head, facts) if facts else None)


class Index(TextIndex):
    """Every file of the vault, with the text of its notes and all that is derived from them."""

    def __init__(self, path: Path, on_damage: Callable[[], None]) -> None:
        super().__init__(path, on_damage)
        self.links = Links(self.database)
        self.tasks = Tasks(self.database)
        self.dates = Dates(self.database)
        self.property_kinds = PropertyKinds(self.database)
        self.property_values = PropertyValues(self.database)
        self._projections = (
            self.links,
            ObservationTables(),
            self.tasks,
            self.dates,
            self.property_kinds,
            self.property_values,
        )

    def catch_up(self) -> bool:
        """Does some of the work that is put off until every changed file is in. True when more is left."""
        with self.database.writing() as connection:
            return self.links.catch_up(connection)
