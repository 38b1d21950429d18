"""The notes' texts, and the full-text index over them."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence

from hive_desktop.index import words
from hive_desktop.index.catalog import Note
from hive_desktop.index.parsing import Text

SCHEMA = f"""
CREATE TABLE texts (
    id INTEGER PRIMARY KEY, names TEXT, tags TEXT, details TEXT, properties TEXT, headings TEXT,
    folded TEXT, body TEXT
);
CREATE VIRTUAL TABLE words USING fts5(names, tags, details, body, content='', tokenize="{words.TOKENIZER}");
INSERT INTO words (words, rank) VALUES ('hashsize', 8000000);
INSERT INTO words (words, rank) VALUES ('automerge', 8);
"""


def remove(connection: sqlite3.Connection, file_ids: Sequence[int]) -> None:
    for file_id in sorted(file_ids):
        row = connection.execute(
            "SELECT names, tags, details, folded FROM texts WHERE id = ?", (file_id,)
        ).fetchone()
        if row:
            # The index keeps no copy of what it was given, so it must be told the same words again.
            connection.execute(
                "INSERT INTO words (words, rowid, names, tags, details, body) VALUES ('delete',?,?,?,?,?)",
                (file_id, *map(words.spaced, row)),
            )
            connection.execute("DELETE FROM texts WHERE id = ?", (file_id,))


def add(connection: sqlite3.Connection, texts: Sequence[tuple[int, Text, str]]) -> list[int]:
    """Takes each note's id, text and spaced body. Returns the notes whose words may have been cut short."""
    connection.executemany(
        "INSERT INTO texts VALUES (?,?,?,?,?,?,?,?)", [(file_id, *text) for file_id, text, _ in texts]
    )
    # In id order, or FTS5 writes a segment for each note.
    rows = [
        (file_id, words.spaced(text.names), words.spaced(text.tags), words.spaced(text.details), body)
        for file_id, text, body in sorted(texts)
    ]
    connection.executemany("INSERT INTO words (rowid, names, tags, details, body) VALUES (?,?,?,?,?)", rows)
    return [row[0] for row in rows if any(map(words.may_overflow, row[1:]))]


def each(
    connection: sqlite3.Connection, notes: Iterable[Note], columns: str
) -> Iterator[tuple[Note, Sequence[str]]]:
    """One note's text at a time. The catalog may know of a note that this snapshot does not."""
    for note in notes:
        if row := connection.execute(f"SELECT {columns} FROM texts WHERE id = ?", (note.id,)).fetchone():
            yield note, row
