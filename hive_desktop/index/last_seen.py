"""What a vault held when it was last indexed, read without opening the vault."""

import sqlite3
from contextlib import closing
from pathlib import Path


def some_hashes(index_file: Path, limit: int) -> dict[str, str]:
    """By path. Ordering by hash spreads them over the vault. Empty if the index is absent or unreadable."""
    query = "SELECT path, hash FROM files WHERE hash != '' AND size > 0 ORDER BY hash LIMIT ?"
    try:
        with closing(sqlite3.connect(f"{index_file.as_uri()}?mode=ro", uri=True)) as connection:
            return dict(connection.execute(query, (limit,)))
    except sqlite3.Error:
        return {}
