"""The stored bytes of versions, each whole or as a delta from an earlier one."""

import contextlib
import hashlib
import json
import zlib
from collections.abc import Collection, Iterable
from typing import NamedTuple

from hive_desktop.state.database import Database
from hive_desktop.state.undo import deltas
from hive_desktop.vault.files import digest

# Skip deltas, as in Subversion: every 16th version builds on the one 16 before it, every 256th on the one 256
# before it, and so on. Any of 4,096 versions is then at most 45 steps from a whole copy.
_SKIP = 16


class _Link(NamedTuple):
    hash: str
    base: str | None
    generation: int
    """How many versions came between the whole copy and this one, plus one. 0 for the whole copy."""
    size: int
    checksum: int
    encoded: bytes


class Stored(NamedTuple):
    base: str | None
    length: int


class Copies:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.bytes_added = 0
        """Since the vault was opened."""

    def read(self, name: str) -> bytes | None:
        """None if the copy is gone or damaged."""
        data = _rebuild(chain) if (chain := self._chain(name)) else self._read_zlib(name)
        return data if data is not None and digest(data) == name else None

    def _read_zlib(self, name: str) -> bytes | None:
        """Formats 1 and 2 stored every copy whole, with no row in `versions`."""
        sql = "SELECT deflated FROM copies LEFT JOIN versions USING (hash) WHERE hash = ? AND size ISNULL"
        for (deflated,) in self._database.rows(sql, (name,)):
            with contextlib.suppress(zlib.error, TypeError):  # damage, which the caller reports
                return zlib.decompress(deflated)
        return None

    def _chain(self, name: str) -> list[_Link]:
        """From a version back to its whole copy. Empty unless every link is there and undamaged."""
        rows = self._database.rows(
            """WITH RECURSIVE chain (hash) AS (SELECT ? UNION SELECT base FROM versions JOIN chain USING (hash))
               SELECT hash, base, generation, size, checksum, CAST(deflated AS BLOB)
               FROM chain CROSS JOIN versions USING (hash) CROSS JOIN copies USING (hash)""",
            (name,),
        )
        links = {row[0]: _Link(*row) for row in rows}
        chain: list[_Link] = []
        while (link := links.pop(name, None)) and link.checksum == _checksum(link):
            chain.append(link)
            if link.base is None:
                return chain
            name = link.base
        return []

    def keep(self, data: bytes, like: str | None = None, like_data: bytes | None = None) -> str:
        """Returns the version's hash. A copy that is there but damaged is replaced.

        `like` is the hash of a version that probably differs little. Its bytes, if at hand, save rebuilding it.
        """
        name = digest(data)
        if self._chain(name):
            return name
        link = self._as_delta(name, data, self._chain(like) if like else [], like_data)
        if link is None or len(link.encoded) > len(data) // 16:
            # A whole copy starts a new chain, which bounds what damage to one can cost. It is worth twice the room.
            encoded = deltas.whole(data)
            if link is None or len(encoded) <= 2 * len(link.encoded):
                link = _Link(name, None, 0, len(data), 0, encoded)
        self._database.rows("INSERT OR REPLACE INTO copies VALUES (?, ?)", (name, link.encoded))
        self._database.rows(
            "INSERT OR REPLACE INTO versions VALUES (?, ?, ?, ?, ?, ?, ?)",
            (name, link.base, link.generation, link.size, _checksum(link), *blob_ids(data)),
        )
        self.bytes_added += len(link.encoded)
        return name

    def _as_delta(self, name: str, data: bytes, chain: list[_Link], newest: bytes | None) -> _Link | None:
        if not chain:
            return None
        generation, skip = chain[0].generation + 1, 1
        while generation % (skip * _SKIP) == 0:
            skip *= _SKIP
        start = next(at for at, link in enumerate(chain) if link.generation <= generation - skip)
        if chain[start].size > 2 * len(data):  # a small version must not keep a large base from expiring
            return None
        base = newest if start == 0 and newest is not None else _rebuild(chain[start:])
        return _Link(name, chain[start].hash, generation, len(data), 0, deltas.delta(base, data))

    def has_all(self, names: Collection[str]) -> bool:
        sql = "SELECT count(*) FROM json_each(?) WHERE value IN (SELECT hash FROM copies)"
        return bool(self._database.rows(sql, (json.dumps(sorted(names)),))[0][0] == len(names))

    def total_bytes(self) -> int:
        return int(self._database.rows("SELECT total(length(deflated)) FROM copies")[0][0])

    def all(self) -> dict[str, Stored]:
        """By hash, oldest first."""
        rows = self._database.rows(
            "SELECT hash, base, length(deflated) FROM copies LEFT JOIN versions USING (hash) ORDER BY copies.rowid"
        )
        return {name: Stored(base, length) for name, base, length in rows}

    def drop(self, names: Iterable[str]) -> None:
        """No copy that stays may build on these. A version's row stays while a change names it."""
        with self._database.transaction() as connection:
            connection.executemany("DELETE FROM copies WHERE hash = ?", [(name,) for name in names])
            connection.execute(
                """DELETE FROM versions WHERE hash NOT IN (
                       SELECT hash FROM copies UNION SELECT before FROM edits WHERE before NOTNULL
                       UNION SELECT after FROM edits WHERE after NOTNULL)"""
            )


def _rebuild(chain: list[_Link]) -> bytes:
    return deltas.rebuild(chain[-1].encoded, (link.encoded for link in reversed(chain[:-1])))


def _checksum(link: _Link) -> int:
    """SQLite has none of its own. It finds damage without rebuilding the version."""
    fields = f"{link.hash} {link.base or ''} {link.generation} {link.size} "
    return zlib.crc32(link.encoded or b"", zlib.crc32(fields.encode()))


def blob_ids(data: bytes) -> list[str]:
    """What git calls these bytes, in a SHA-1 and in a SHA-256 repository."""
    hashes = [
        hashlib.new(name, b"blob %d\0" % len(data), usedforsecurity=False) for name in ("sha1", "sha256")
    ]
    for each in hashes:
        each.update(data)
    return [each.hexdigest() for each in hashes]
