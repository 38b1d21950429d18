"""The journal as one file sees it: who wrote each of its versions."""

from collections.abc import Iterator
from typing import NamedTuple

from hive_desktop.state.database import Database

_PAGE = 50
_WRITES = """
    SELECT id, at, actor, member, own.queued, own.after,
           iif(own.moved_from ISNULL, own.before, old.before), coalesce(own.moved_from, own.path)
    FROM edits AS own JOIN changes ON id = own.change_id
    LEFT JOIN edits AS old ON old.change_id = id AND old.path = own.moved_from
    WHERE own.path = ? AND own.change_id < ? AND state != 'intent' ORDER BY own.change_id DESC LIMIT ?
"""


class PathWrite(NamedTuple):
    change_id: int
    at: float
    actor: str
    member: str
    is_queued: bool
    after: str | None
    before: str | None
    path_before: str
    """Differs from the file's path after the write if that moved it. `before` is of this path."""


class PathWrites:
    def __init__(self, database: Database) -> None:
        self._database = database

    def paths(self) -> set[str]:
        """Every path that has any."""
        return {path for (path,) in self._database.rows("SELECT DISTINCT path FROM edits")}

    def newest_first(self, path: str) -> Iterator[PathWrite]:
        """It goes on under the earlier name of a file that was moved."""
        below = 2**62
        while rows := self._database.rows(_WRITES, (path, below, _PAGE)):
            for write in map(PathWrite._make, rows):
                yield write
                below = write.change_id
                if write.path_before != path:
                    path = write.path_before
                    break
