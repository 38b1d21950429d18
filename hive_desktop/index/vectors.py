"""Embeddings of the notes' passages, in a file of their own so that they outlive a rebuilt index."""

import itertools
import json
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hive_desktop.base.errors import Unavailable
from hive_desktop.index.database import IndexDatabase, Rebuilding
from hive_desktop.vault.files import digest

_SCHEMA = """
CREATE TABLE vectors (path TEXT PRIMARY KEY, hash TEXT, passages TEXT, data BLOB);
CREATE INDEX vectors_by_hash ON vectors (hash)
"""
_PASSAGE_CHARS = 400
_MAX_PASSAGES = 2000
_ROWS_AT_ONCE = 1024
_NAME_WEIGHT = 0.4
"""In a note's vector, beside 1 for each passage."""
_LEAST_SPREAD = 0.1
"""Where most notes are about as far, as in another language, small differences must not be blown up."""

Vectors = NDArray[np.float32]
Quantized = NDArray[np.int8]


def passages(body: str) -> Iterator[tuple[int, str]]:
    """Pieces of a note, each with its offset, cut at the end of a line or a word where there is one."""
    start = 0
    for _ in range(_MAX_PASSAGES):
        while start < len(body) and body[start].isspace():
            start += 1
        if start >= len(body):
            return
        end = start + _PASSAGE_CHARS
        if end < len(body):
            cuts = (body.rfind(mark, start + _PASSAGE_CHARS // 3, end) + 1 for mark in ("\n", ". ", " "))
            end = next(filter(None, cuts), end)
        yield start, body[start:end]
        start = end


def _quantized(vectors: Vectors) -> Quantized:
    """To int8, which keeps the direction and is a quarter of the size."""
    largest = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
    quantized: Quantized = np.rint(vectors * 127 / largest).astype(np.int8)
    return quantized


def _unit(vectors: Vectors) -> Vectors:
    unit: Vectors = vectors / np.sqrt(np.vecdot(vectors, vectors) + 1e-12)[..., None]
    return unit


def _passage_vectors(data: bytes, count: int) -> Vectors:
    return _unit(np.frombuffer(data, np.int8).reshape(count, -1).astype(np.float32))


def _note_vectors(passage_vectors: Vectors, starts: list[int]) -> Vectors:
    """`starts` has the row of each note's first passage, which is its name."""
    return _unit(np.add.reduceat(passage_vectors, starts) - (1 - _NAME_WEIGHT) * passage_vectors[starts])


class Closeness(NamedTuple):
    similarity: float
    """The cosine: half of the whole note, and half of its best passage."""
    z_score: float
    """Against the other notes, since every model has a scale of its own."""
    position: int | None
    """Of the best passage. None when that is the note's name."""


class Nearness:
    """How near the notes are to one vector. Only those that are asked for have their passages read."""

    def __init__(self, database: IndexDatabase, unit: Vectors, paths: list[str], scores: Vectors) -> None:
        self._database, self._unit, self._paths, self._scores = database, unit, paths, scores
        self._mean, self._spread = float(scores.mean()), max(float(scores.std()), _LEAST_SPREAD)

    def nearest(self) -> Iterator[tuple[str, float]]:
        """Whole notes, with their cosines."""
        return ((self._paths[row], float(self._scores[row])) for row in np.argsort(-self._scores))

    def of(self, paths: list[str]) -> dict[str, Closeness]:
        """Without the notes that have no vectors yet."""
        stored = [(path, json.loads(listed), data) for path, listed, data in _stored(self._database, paths)]
        stored = [each for each in stored if 0 < len(each[2]) == len(each[1]) * len(self._unit)]
        if not stored:
            return {}
        counts = [len(listed) for _, listed, _ in stored]
        starts = [0, *itertools.accumulate(counts[:-1])]
        vectors = _passage_vectors(b"".join(data for _, _, data in stored), sum(counts))
        passage_scores, note_scores = vectors @ self._unit, _note_vectors(vectors, starts) @ self._unit
        found = {}
        for (path, listed, _), start, whole in zip(stored, starts, note_scores, strict=True):
            best = int(passage_scores[start : start + len(listed)].argmax())
            similarity = float(passage_scores[start + best] + whole) / 2
            found[path] = Closeness(similarity, (similarity - self._mean) / self._spread, listed[best][0])
        return found


def _stored(database: IndexDatabase, paths: list[str]) -> list[tuple[str, str, bytes]]:
    """Nothing while the file is closed or damaged, so that a search goes on by words alone."""
    sql = "SELECT path, passages, data FROM vectors WHERE path IN (SELECT value FROM json_each(?))"
    try:
        return database.rows(sql, (json.dumps(paths),))
    except Unavailable:
        return []


class _NoteVectors:
    """One row for each note, in a matrix that grows in place."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._paths: list[str] = []
        self._rows: dict[str, int] = {}
        self._matrix = np.empty((0, 0), np.float32)

    def put(self, path: str, vector: Vectors) -> None:
        with self._lock:
            if self._matrix.shape[1] != len(vector):  # The first, or an endpoint now serves another model.
                self._paths, self._rows = [], {}
                self._matrix = np.empty((0, len(vector)), np.float32)
            row = self._rows.setdefault(path, len(self._paths))
            if row == len(self._paths):
                self._paths.append(path)
            if row == len(self._matrix):
                self._matrix.resize((row + _ROWS_AT_ONCE, len(vector)), refcheck=False)
            self._matrix[row] = vector

    def remove(self, path: str) -> None:
        with self._lock:
            if (row := self._rows.pop(path, None)) is not None and (last := self._paths.pop()) != path:
                self._paths[row], self._rows[last] = last, row
                self._matrix[row] = self._matrix[len(self._paths)]

    def get(self, path: str) -> Vectors | None:
        with self._lock:
            return self._matrix[self._rows[path]].copy() if path in self._rows else None

    def cosines(self, unit: Vectors) -> tuple[list[str], Vectors] | None:
        with self._lock:
            if not self._paths or self._matrix.shape[1] != len(unit):
                return None
            return self._paths.copy(), self._matrix[: len(self._paths)] @ unit


class VectorStore:
    def __init__(self, path: Path, model: str, on_damage: Callable[[], None]) -> None:
        self.database = IndexDatabase(path, on_damage)
        self.versions: dict[str, str] = {}
        """Of each note, as `put` was given it."""
        try:
            self._load(model)
        except Exception as error:
            self.database.close()
            if not (self.database.is_damage(error) or isinstance(error, Rebuilding | ValueError | TypeError)):
                raise
            self.database.discard()
            self._load(model)

    def _load(self, model: str) -> None:
        self.database.open(_SCHEMA, model)
        self.versions, self._notes = {}, _NoteVectors()
        with self.database.reading() as connection:
            for path, version, listed, data in connection.execute("SELECT * FROM vectors"):
                self._hold(path, version, data, len(json.loads(listed)))

    def _hold(self, path: str, version: str, data: bytes, count: int) -> None:
        self.versions[path] = version
        if count:
            self._notes.put(path, _note_vectors(_passage_vectors(data, count), [0])[0])

    def put(
        self, path: str, version: str, name: str, body: str, embed: Callable[[list[str]], Vectors]
    ) -> None:
        """Only passages that are new are embedded, so an edit or a move costs little."""
        known: dict[str, bytes] = {}
        earlier = "SELECT passages, data FROM vectors WHERE path = ? OR hash = ? LIMIT 2"
        for listed, data in self.database.rows(earlier, (path, version)):
            keys = [key for _, key in json.loads(listed)]
            width = len(data) // max(1, len(keys))
            known |= {key: data[number * width : (number + 1) * width] for number, key in enumerate(keys)}
        pieces = [
            (offset, digest(text.encode())[:16], text) for offset, text in [(None, name), *passages(body)]
        ]
        if missing := {key: text for _, key, text in pieces if key not in known}:
            known |= zip(missing, map(bytes, _quantized(embed(list(missing.values())))), strict=True)
        data = b"".join(known[key] for _, key, _ in pieces)
        row = (path, version, json.dumps([piece[:2] for piece in pieces]), data)
        with self.database.writing() as connection:
            connection.execute("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", row)
        self._hold(path, version, data, len(pieces))

    def remove(self, paths: list[str]) -> None:
        with self.database.writing() as connection:
            connection.executemany("DELETE FROM vectors WHERE path = ?", [(path,) for path in paths])
        for path in paths:
            del self.versions[path]
            self._notes.remove(path)

    def near(self, vector: Vectors) -> Nearness | None:
        unit = _unit(vector)
        cosines = self._notes.cosines(unit)
        return cosines and Nearness(self.database, unit, *cosines)

    def near_note(self, path: str) -> Nearness | None:
        return None if (vector := self._notes.get(path)) is None else self.near(vector)
