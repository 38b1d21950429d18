"""The append-only record of changes, refusals and administration. It holds hashes, never content."""

import time
from dataclasses import dataclass
from typing import Literal

from hive_desktop.base import limits
from hive_desktop.state.database import Database

Outcome = Literal["changed", "refused", "admin"]


@dataclass(frozen=True)
class AuditEntry:
    id: int
    at: float
    actor: str
    action: str
    outcome: Outcome
    target: str
    before_hash: str | None
    after_hash: str | None
    detail: str


class Audit:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(
        self,
        actor: str,
        action: str,
        outcome: Outcome,
        target: str = "",
        hashes: tuple[str | None, str | None] = (None, None),
        detail: str = "",
    ) -> None:
        self._database.rows(
            "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (time.time(), actor, action, outcome, target, *hashes, detail),
        )

    def newest_first(
        self,
        limit: int,
        *,
        before_id: int | None = None,
        actor: str = "",
        action: str = "",
        outcome: str = "",
        target: str = "",
        since: float | None = None,
        until: float | None = None,
    ) -> list[AuditEntry]:
        """`actor` and `target` match any part; a blank filter matches everything."""
        filters = {
            "id < ?": before_id,
            "instr(actor, ?)": actor,
            "action = ?": action,
            "outcome = ?": outcome,
            "instr(target, ?)": target,
            "at >= ?": since,
            "at <= ?": until,
        }
        given = {condition: value for condition, value in filters.items() if value not in (None, "")}
        rows = self._database.rows(
            f"SELECT * FROM audit WHERE {' AND '.join(given) or 1} ORDER BY id DESC LIMIT ?",
            [*given.values(), limit],
        )
        return [AuditEntry(*row) for row in rows]

    def prune(self) -> None:
        self._database.rows(
            "DELETE FROM audit WHERE id <= (SELECT max(id) FROM audit) - ?", (limits.AUDIT_ROWS,)
        )
