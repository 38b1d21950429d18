"""The first stage of ranked search: notes in the rough order that FTS5's own BM25 gives."""

import contextlib
import itertools
import json
import sqlite3
from collections.abc import Iterable, Iterator

from hive_desktop.index.catalog import Catalog, Note
from hive_desktop.index.search.query import Query, Term
from hive_desktop.index.search.scoring import folder_words, presence
from hive_desktop.index.search.selection import Selection
from hive_desktop.index.words import quoted
from hive_desktop.vault.paths import parent

_WINDOW = 4000
"""The most notes that one FTS5 query scores. Only very common words are in more."""
_SMALL_VAULT = 1000
_RANKED = """SELECT json_group_array(id) FROM (SELECT id FROM (
    SELECT rowid AS id, bm25(words, 4, 3, 2, 1) AS score FROM words WHERE words MATCH ?1 AND rowid < ?2 {}
    ORDER BY rowid DESC LIMIT ?3) ORDER BY score)"""
_AMONG = "AND +rowid IN (SELECT value FROM json_each(?4))"


class Candidates:
    """Its methods are streams of notes. A note that one has yielded is skipped by all the others."""

    def __init__(self, catalog: Catalog, connection: sqlite3.Connection, selection: Selection) -> None:
        self._catalog = catalog
        self._connection = connection
        self._selection = selection
        self._offered: set[int] = set()
        self._among: tuple[str, ...] = ()
        if (few := selection.few_ids(catalog, _WINDOW)) is not None:
            self._among = (json.dumps(few),)

    def exact(self, query: Query) -> Iterator[Note]:
        expressions = [each.expression for each in query.exact]
        if expressions:
            rest = f" AND ({' OR '.join(expressions + [term.expression for term in query.terms])})"
            for joiner in (" AND ", " OR ")[: len(expressions)]:
                holding = f"({joiner.join(expressions)}){rest}"
                yield from self._matching(f"{holding} AND names : ({' OR '.join(expressions)})")
                yield from self._matching(holding)

    def likely(self, terms: list[Term]) -> Iterator[Note]:
        """The notes that hold the terms with a high IDF. Common terms cost the most to score and add the least."""
        notes = self._catalog.count()
        selective = [
            term for term in terms if notes < _SMALL_VAULT or term.document_frequency < notes / 2
        ] or terms
        selective = sorted(selective, key=lambda term: term.document_frequency)
        totals = list(itertools.accumulate(term.document_frequency for term in selective))
        if not selective or totals[-1] <= _WINDOW:
            return self.remaining(selective)
        affordable = [term for term, total in zip(selective, totals, strict=True) if total <= _WINDOW]
        all_of = " AND ".join(term.expression for term in selective[:4])
        streams = [self._matching(all_of, _WINDOW // 3), self.remaining(affordable)]
        if selective[0].document_frequency > _WINDOW:
            streams.append(self._matching(f"names : ({all_of})", _WINDOW // 3))
        return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*streams)))

    def remaining(self, terms: list[Term]) -> Iterator[Note]:
        return self._matching(" OR ".join(term.expression for term in terms)) if terms else iter(())

    def among(self, notes: Iterable[Note]) -> Iterator[Note]:
        return filter(None, (self._take(note.id) for note in notes))

    def at(self, paths: Iterable[str]) -> Iterator[Note]:
        return self.among(filter(None, map(self._catalog.get, paths)))

    def holding(self, terms: list[Term], notes: Iterable[Note]) -> Iterator[Note]:
        """Those of `notes` that hold any term."""
        expression, ids = " OR ".join(term.expression for term in terms), [note.id for note in notes]
        return self._matching(expression, among=(json.dumps(ids),)) if terms else iter(())

    def all_holding(self, terms: list[Term], folders: Iterable[str]) -> list[Note]:
        """Every note with each term in its text or its folder's name. This is no stream, and skips none."""
        notes = self._catalog.notes(self._selection.folder)
        for term in terms:
            sql = "SELECT json_group_array(rowid) FROM words WHERE words MATCH ?"
            ids = set(json.loads(self._connection.execute(sql, (term.expression,)).fetchone()[0]))
            named = {folder for folder in folders if presence(folder_words(folder), term)}
            notes = [note for note in notes if note.id in ids or parent(note.path) in named]
        return list(filter(self._selection.admits, notes))

    def with_phrase(self, tokens: list[str], most: int, column: str = "") -> list[Note]:
        """Up to so many notes with these words in a row. This is no stream either."""
        phrase = f"{column and column + ' : '}{quoted(' '.join(tokens))}"
        rows = self._connection.execute("SELECT rowid FROM words WHERE words MATCH ?", (phrase,))
        notes = filter(None, (self._catalog.by_id(file_id) for (file_id,) in rows))
        with contextlib.closing(rows):
            return list(itertools.islice(filter(self._selection.admits, notes), most))

    def _take(self, file_id: int) -> Note | None:
        note = None if file_id in self._offered else self._catalog.by_id(file_id)
        self._offered.add(file_id)
        return note if note and self._selection.admits(note) else None

    def _matching(self, expression: str, window: int = 0, among: tuple[str, ...] = ()) -> Iterator[Note]:
        """The newest window of matches first, and older ones for as long as more are wanted."""
        among = among or self._among
        sql, below = _RANKED.format(_AMONG if among else ""), 2**62
        window = _WINDOW + 1 if among or not window else window
        while True:
            row = self._connection.execute(sql, (expression, below, window, *among)).fetchone()
            ids = json.loads(row[0])
            yield from filter(None, map(self._take, ids))
            if len(ids) < window:
                return
            below, window = min(ids), window * 4
