"""What a vault held when it was last indexed, read before a scan has brought the index up to date."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

_FILES_BELOW = """
SELECT substr(path, length(?1) + 1), size, mtime, substr(ifnull(body, ''), 1, ?2)
FROM files LEFT JOIN texts USING (id) WHERE substr(path, 1, length(?1)) = ?1 COLLATE NOCASE
"""


def some_hashes(index_file: Path, limit: int) -> dict[str, str]:
    """By path. Ordering by hash spreads them over the vault."""
    query = "SELECT path, hash FROM files WHERE hash != '' AND size > 0 ORDER BY hash LIMIT ?"
    return dict(_rows(index_file, query, limit))


def files_below(index_file: Path, folder: str, chars: int) -> list[tuple[str, int, float, str]]:
    """Each file's path inside the folder, its size and time, and the start of its text."""
    return _rows(index_file, _FILES_BELOW, f"{folder}/", chars)


def _rows(index_file: Path, query: str, *values: object) -> list[Any]:
    """Empty if the index is absent or unreadable."""
    try:
        with closing(sqlite3.connect(f"{index_file.absolute().as_uri()}?mode=ro", uri=True)) as connection:
            return connection.execute(query, values).fetchall()
    except sqlite3.Error:
        return []
