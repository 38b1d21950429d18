"""The append-only record of changes, refusals and administration. It holds hashes, never content."""

import contextlib
import json
import logging
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from hive_desktop.base import limits
from hive_desktop.base.failures import logged_failure
from hive_desktop.state.database import Database
from hive_desktop.text.folding import fold
from hive_desktop.vault.access import Access

log = logging.getLogger(__name__)

Outcome = Literal["changed", "refused", "admin"]

_INSERT = "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)"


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
        hidden_from_actor: Sequence[str] | None = None,
        at: float | None = None,
    ) -> None:
        """A lost entry is logged, and fails nothing. Give `hidden_from_actor` if `detail` may name a note."""
        hidden = None if hidden_from_actor is None else json.dumps(hidden_from_actor)
        with logged_failure(log, f"The audit entry for {action} by {actor} ({outcome}) was lost"):
            self._database.rows(
                _INSERT, (at or time.time(), actor, action, outcome, target, *hashes, detail, hidden)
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
        hidden_from_reader: Sequence[str] = (),
    ) -> list[AuditEntry]:
        """`actor` and `target` match any part, and case is ignored. A blank filter matches everything.

        A detail that may name notes is blank for a reader who sees less than its actor did.
        """
        filters = {
            "id < ?": before_id,
            "instr(fold(actor), ?)": fold(actor),
            "lower(action) = ?": fold(action),
            "outcome = ?": outcome,
            "instr(fold(target), ?)": fold(target),
            "at >= ?": since,
            "at <= ?": until,
        }
        given = {condition: value for condition, value in filters.items() if value not in (None, "")}
        rows = self._database.rows(
            f"SELECT * FROM audit WHERE {' AND '.join(given) or 1} ORDER BY id DESC LIMIT ?",
            [*given.values(), limit],
        )
        entries = [(AuditEntry(*row[:-1]), row[-1]) for row in rows]
        return [
            replace(entry, detail="") if _saw_more(hidden, hidden_from_reader) else entry
            for entry, hidden in entries
        ]

    def prune(self) -> None:
        self._database.rows(
            "DELETE FROM audit WHERE id <= (SELECT max(id) FROM audit) - ?", (limits.AUDIT_ROWS,)
        )


def record_in_closed(path: Path, actor: str, action: str, outcome: Outcome, detail: str) -> None:
    """In the `state.db` of a vault that is not open. It is never made here."""
    try:
        with (
            contextlib.closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True)) as state,
            state,
        ):
            state.execute("PRAGMA synchronous = NORMAL")
            state.execute(_INSERT, (time.time(), actor, action, outcome, "", None, None, detail, None))
    except sqlite3.Error as error:
        log.warning("The audit entry for %s by %s (%s) was lost: %s", action, actor, outcome, error)


def _saw_more(hidden_from_actor: str | None, hidden_from_reader: Sequence[str]) -> bool:
    if hidden_from_actor is None:
        return False
    return any(map(Access(json.loads(hidden_from_actor)).can_see, hidden_from_reader))
