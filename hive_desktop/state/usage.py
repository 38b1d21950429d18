"""A bounded record of calls: which agent used which tool on what. It holds no query or note text."""

import logging
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from hive_desktop.base import limits
from hive_desktop.base.errors import Unavailable
from hive_desktop.base.failures import log_throttled
from hive_desktop.state.database import Database

log = logging.getLogger(__name__)

TOKENS_PER_LINE = 10
_BATCH = 256
_PAGE = 200
_SEARCHED_FOR_A_VISIT = 50_000


class Use(NamedTuple):
    at: float
    tool: str
    actor: str
    project: str
    path: str
    refused: bool
    reply_lines: int
    saved_lines: int
    """Lines of the notes consulted that the agent did not have to read."""
    change_id: int | None
    proposal_id: int | None = None
    """Of a write that was held for review."""


@dataclass(frozen=True)
class UsageTotal:
    name: str
    calls: int
    reply_lines: int
    saved_lines: int
    writes: int


class Usage:
    """Rows wait in memory and are stored in batches, which keeps the database off the read path."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting = deque[Use](maxlen=16 * _BATCH)

    def record(self, use: Use) -> None:
        self._waiting.append(use)
        if len(self._waiting) >= _BATCH:
            self.flush()

    def flush(self) -> None:
        if not self._waiting:
            return
        try:
            with self._database.transaction() as connection:
                batch = [self._waiting.popleft() for _ in range(len(self._waiting))]
                connection.executemany("INSERT INTO usage VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", batch)
        except Unavailable as error:  # statistics are not worth failing a call for when the disk is full
            log_throttled(log, f"Usage was not recorded in {self._database.path}", error)

    def totals(self, by: Literal["tool", "project", "actor", "day"], since: float) -> list[UsageTotal]:
        """Most calls first; days in their own order. A project is named by its folder."""
        self.flush()
        column, order = ("date(at, 'unixepoch', 'localtime')", "1") if by == "day" else (by, "2 DESC, 1")
        rows = self._database.rows(
            f"""SELECT {column}, count(*), sum(reply_lines), sum(saved_lines), count(change_id)
                FROM usage WHERE at >= ? GROUP BY 1 ORDER BY {order}""",
            (since,),
        )
        return [UsageTotal(*row) for row in rows]

    def newest_first(self, before_id: int | None = None) -> Iterator[tuple[int, Use]]:
        self.flush()
        sql = "SELECT * FROM usage WHERE id < ? ORDER BY id DESC LIMIT ?"
        while page := self._database.rows(sql, (before_id or 2**62, _PAGE)):
            for row in page:
                use = Use._make(row[1:])
                yield row[0], use._replace(refused=bool(use.refused))
            before_id = page[-1][0]

    def last_visit(self, actor: str, folder: str, connected_at: float) -> float | None:
        """When an agent last made a call in a folder before it connected, or was last briefed there."""
        self.flush()
        rows = self._database.rows(
            """SELECT at FROM usage WHERE id > (SELECT max(id) FROM usage) - ?4 AND actor = ?1 AND NOT refused
               AND (project = ?2 OR (path > ?2 || '/' AND path < ?2 || '0'))
               AND (at < ?3 OR tool = 'session_briefing') ORDER BY id DESC LIMIT 1""",
            (actor, folder, connected_at, _SEARCHED_FOR_A_VISIT),
        )
        return rows[0][0] if rows else None

    def prune(self, keep: int = limits.USAGE_ROWS) -> None:
        self._database.rows("DELETE FROM usage WHERE id <= (SELECT max(id) FROM usage) - ?", (keep,))
