"""Embeddings of the notes' passages, in a file of their own so that they outlive a rebuilt index."""

import json
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hive_desktop.index.database import IndexDatabase, Rebuilding
from hive_desktop.vault.files import digest

_SCHEMA = """
CREATE TABLE vectors (path TEXT PRIMARY KEY, hash TEXT, passages TEXT, data BLOB);
CREATE INDEX vectors_by_hash ON vectors (hash)
"""
_PASSAGE_CHARS = 400
_MAX_PASSAGES = 2000
_ROWS_AT_ONCE = 2048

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


class _Embedded(NamedTuple):
    hash: str
    offsets: list[int]
    rows: Quantized


class Closeness(NamedTuple):
    similarity: float
    z_score: float
    """Against the other notes, since every model has a scale of its own."""
    position: int


class Nearness:
    """The cosine similarity of each note's best passage to one query."""

    def __init__(self, notes: dict[str, _Embedded], starts: dict[str, int], scores: Vectors) -> None:
        self._notes, self._starts, self._scores = notes, starts, scores
        self._best = np.maximum.reduceat(scores, list(starts.values()))
        self._mean, self._spread = float(self._best.mean()), max(float(self._best.std()), 1e-6)

    def nearest(self) -> Iterator[str]:
        paths = list(self._starts)
        return (paths[number] for number in np.argsort(-self._best))

    def of(self, path: str) -> Closeness | None:
        if (start := self._starts.get(path)) is None:
            return None
        offsets = self._notes[path].offsets
        scores = self._scores[start : start + len(offsets)]
        best = float(scores.max())
        return Closeness(best, (best - self._mean) / self._spread, offsets[int(scores.argmax())])


class VectorStore:
    def __init__(self, path: Path, model: str) -> None:
        self.database = IndexDatabase(path, lambda: None)
        self._lock = threading.Lock()
        self._notes: dict[str, _Embedded] = {}
        self._stacked: tuple[dict[str, _Embedded], dict[str, int], Quantized, Vectors] | None = None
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
        with self.database.reading() as connection:
            rows = connection.execute("SELECT path, hash, passages, data FROM vectors")
            self._notes = {path: _embedded(*rest) for path, *rest in rows}

    def hashes(self) -> dict[str, str]:
        return {path: note.hash for path, note in self._notes.items()}

    def put(
        self, path: str, content_hash: str, body: str, embed: Callable[[list[str]], list[Vectors]]
    ) -> None:
        """Only passages that are new are embedded, so an edit or a move costs little."""
        known: dict[str, Quantized] = {}
        earlier = "SELECT passages, data FROM vectors WHERE path = ? OR hash = ? LIMIT 2"
        for listed, data in self.database.rows(earlier, (path, content_hash)):
            keys = [key for _, key in json.loads(listed)]
            known |= zip(keys, _embedded("", listed, data).rows, strict=True)
        pieces = [(offset, digest(text.encode())[:16], text) for offset, text in passages(body)]
        if missing := {key: text for _, key, text in pieces if key not in known}:
            known |= zip(missing, _quantized(np.stack(embed(list(missing.values())))), strict=True)
        data = b"".join(known[key].tobytes() for _, key, _ in pieces)
        row = (content_hash, json.dumps([piece[:2] for piece in pieces]), data)
        with self.database.writing() as connection:
            connection.execute("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", (path, *row))
        with self._lock:
            self._notes[path], self._stacked = _embedded(*row), None

    def remove(self, paths: list[str]) -> None:
        with self.database.writing() as connection:
            connection.executemany("DELETE FROM vectors WHERE path = ?", [(path,) for path in paths])
        with self._lock:
            for path in paths:
                del self._notes[path]
                self._stacked = None

    def nearness(self, query: Vectors) -> Nearness | None:
        with self._lock:
            self._stacked = stacked = self._stacked or self._stack(len(query))
        if stacked is None or stacked[2].shape[1] != len(query):
            return None
        notes, starts, matrix, lengths = stacked
        unit = query / max(float(np.linalg.norm(query)), 1e-9)
        return Nearness(notes, starts, np.concatenate([part @ unit for part in _parts(matrix)]) / lengths)

    def _stack(self, width: int) -> tuple[dict[str, _Embedded], dict[str, int], Quantized, Vectors] | None:
        notes = {path: note for path, note in self._notes.items() if note.rows.shape[1] == width}
        if not notes:
            return None
        matrix = np.concatenate([note.rows for note in notes.values()])
        starts, start = {}, 0
        for path, note in notes.items():
            starts[path], start = start, start + len(note.rows)
            # A view, so that the numbers are held once.
            notes[path] = self._notes[path] = note._replace(rows=matrix[starts[path] : start])
        lengths = np.concatenate([np.linalg.norm(part, axis=1) for part in _parts(matrix)])
        return notes, starts, matrix, np.maximum(lengths, 1)


def _parts(matrix: Quantized) -> Iterator[Vectors]:
    return (matrix[at : at + _ROWS_AT_ONCE].astype(np.float32) for at in range(0, len(matrix), _ROWS_AT_ONCE))


def _embedded(content_hash: str, listed: str, data: bytes) -> _Embedded:
    offsets = [offset for offset, _ in json.loads(listed)]
    shape = (len(offsets), -1 if offsets else 0)
    return _Embedded(content_hash, offsets, np.frombuffer(data, np.int8).reshape(shape))
