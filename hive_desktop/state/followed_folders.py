"""What we know of the folders that settings and members name, by which to find them after a rename."""

import contextlib
import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from hive_desktop.state.database import Database

Purpose = Literal["config", "environment", "nested", "member", "project"]
"""Who gave a name. Each keeps its own record of it, since they may have meant different folders."""
Key = tuple[Purpose, str]

_SELECT = "SELECT purpose, name, record FROM followed_folders"


class Fingerprint(NamedTuple):
    size: int
    mtime: float
    lines: tuple[int, ...] = ()
    """Checksums of a note's longest lines. Empty for a file that was not read."""


@dataclass
class Folder:
    """One folder on the disk, as it was last seen."""

    path: str
    inode: int = 0
    created_at: float = 0
    listed_at: float = 0
    files: dict[str, Fingerprint] = field(default_factory=dict)
    """By their paths inside it."""
    left_at: dict[str, float] = field(default_factory=dict)
    """Those of `files` that have lately left it."""
    gone_at: float = 0
    suspects: list[str] = field(default_factory=list)
    """Where its notes may be now, while the owner has yet to say."""


@dataclass
class Record:
    """All that one name has led to."""

    folders: list[Folder] = field(default_factory=list)
    former_paths: list[str] = field(default_factory=list)
    was_seen: bool = False
    dropped_at: float = 0
    """When the name was taken out of its list."""


class FollowedFolders:
    def __init__(self, database: Database) -> None:
        self._database = database

    def load(self) -> dict[Key, Record]:
        return _decoded(self._database.rows(_SELECT))

    def save(self, key: Key, record: Record) -> None:
        text = json.dumps(record, default=vars)
        self._database.rows("INSERT OR REPLACE INTO followed_folders VALUES (?, ?, ?)", (*key, text))

    def forget(self, key: Key) -> None:
        self._database.rows("DELETE FROM followed_folders WHERE purpose = ? AND name = ?", key)


def peek(path: Path) -> dict[Key, Record]:
    """The records in the `state.db` of a vault that is not open. Empty if it has none."""
    try:
        with contextlib.closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as other:
            return _decoded(other.execute(_SELECT))
    except sqlite3.Error:
        return {}


def _decoded(rows: Iterable[tuple[Purpose, str, str]]) -> dict[Key, Record]:
    records = {}
    for purpose, name, text in rows:
        stored = json.loads(text)
        for folder in stored["folders"]:
            folder["files"] = {
                path: Fingerprint(size, mtime, tuple(lines))
                for path, (size, mtime, lines) in folder["files"].items()
            }
        records[purpose, name] = Record(
            **stored | {"folders": [Folder(**each) for each in stored["folders"]]}
        )
    return records
