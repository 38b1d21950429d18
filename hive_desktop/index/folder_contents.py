"""What the index holds of a folder, read before the first scan has brought it up to date."""

import contextlib
import sqlite3
from pathlib import Path

_QUERY = """
SELECT substr(path, length(?1) + 1), size, mtime, substr(ifnull(body, ''), 1, ?2)
FROM files LEFT JOIN texts USING (id) WHERE substr(path, 1, length(?1)) = ?1 COLLATE NOCASE
"""


def files_below(database: Path, folder: str, chars: int) -> list[tuple[str, int, float, str]]:
    """Each file's path inside the folder, its size and time, and the start of its text. Empty with no index."""
    try:
        with contextlib.closing(
            sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True)
        ) as index:
            return index.execute(_QUERY, (f"{folder}/", chars)).fetchall()
    except sqlite3.Error:
        return []
