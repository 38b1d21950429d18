"""The dates that notes give themselves: in their names, their properties and their headings."""

import itertools
import json
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Literal, NamedTuple

from hive_desktop.dates.mentions import dates_in
from hive_desktop.dates.spans import Span
from hive_desktop.index.database import IndexDatabase
from hive_desktop.index.parsing import scalars
from hive_desktop.notes.summary import Summary

_VALUE_CHARS = 60
"""A longer value is prose that mentions a date, or an address."""
_MOST_PER_NOTE = 5000
_COLUMNS = "file_id, first, last, source, name, line, lines"

Source = Literal["name", "property", "heading", "history"]


class NoteDate(NamedTuple):
    span: Span
    source: Source
    name: str = ""
    """The property's."""
    line: int = 0
    """Where the section that a heading dates starts. 0 for a date of the whole note."""
    lines: int | None = None
    """Up to the next dated heading, if there is one."""


class Dates:
    SCHEMA = """
    CREATE TABLE dates (
        file_id INTEGER, first INTEGER, last INTEGER, source TEXT, name TEXT, line INTEGER, lines INTEGER
    );
    CREATE INDEX dates_by_file ON dates (file_id);
    CREATE INDEX dates_by_day ON dates (last, first)
    """

    def __init__(self, database: IndexDatabase) -> None:
        self._database = database

    def load(self, connection: sqlite3.Connection) -> None:
        pass

    def put(self, connection: sqlite3.Connection, file_id: int, path: str, summary: Summary | None) -> None:
        found = list(_dates_of(path, summary))[:_MOST_PER_NOTE] if summary else []
        rows = [(file_id, span.first.toordinal(), span.last.toordinal(), *rest) for span, *rest in found]
        connection.executemany("INSERT INTO dates VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def drop(self, connection: sqlite3.Connection, file_id: int, path: str) -> None:
        connection.execute("DELETE FROM dates WHERE file_id = ?", (file_id,))

    def finish(self, connection: sqlite3.Connection) -> None:
        pass

    def overlapping(self, span: Span) -> list[tuple[int, NoteDate]]:
        """Each with its note's id."""
        return self._select("last >= ? AND first <= ?", span.first.toordinal(), span.last.toordinal())

    def of(self, file_ids: Iterable[int]) -> list[tuple[int, NoteDate]]:
        return self._select("file_id IN (SELECT value FROM json_each(?))", json.dumps(list(file_ids)))

    def _select(self, condition: str, *values: object) -> list[tuple[int, NoteDate]]:
        rows = self._database.rows(f"SELECT {_COLUMNS} FROM dates WHERE {condition} ORDER BY rowid", values)
        return [
            (file_id, NoteDate(Span(date.fromordinal(first), date.fromordinal(last)), *rest))
            for file_id, first, last, *rest in rows
        ]


def _dates_of(path: str, summary: Summary) -> Iterator[NoteDate]:
    name = path.rpartition(".")[0]
    # A folder's date is the note's only if its own name has none, as in 2026/06/30.md.
    for span in dates_in(name.rpartition("/")[2]) or dates_in(name):
        yield NoteDate(span, "name")
    for key, values in summary.frontmatter.properties.items():
        for value in scalars(values):
            if len(value) <= _VALUE_CHARS and "://" not in value:
                yield from (NoteDate(span, "property", key) for span in dates_in(value))
    dated = [(heading, spans) for heading in summary.headings if (spans := dates_in(heading.text))]
    for (heading, spans), following in itertools.zip_longest(dated, dated[1:]):
        if heading.text == summary.title:
            yield from (NoteDate(span, "heading") for span in spans)
        else:
            lines = following[0].line - heading.line if following else None
            yield from (NoteDate(span, "heading", "", heading.line, lines) for span in spans)
