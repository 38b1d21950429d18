"""Idempotency keys: which calls have already been applied, and what they answered."""

import time
from dataclasses import dataclass

from hive_desktop.base import limits
from hive_desktop.state.database import Database

RELAY_PREFIX = "relay:"
# Age alone never expires this many, or a clock jump would let a retry apply twice.
_ALWAYS_KEPT = 20_000


@dataclass(frozen=True)
class CallKey:
    key: str
    fingerprint: str
    """Of the tool and its arguments."""


@dataclass(frozen=True)
class EarlierCall:
    fingerprint: str
    result: str | None
    """None when the resident died between the write and the reply."""
    change_id: int | None
    unsure: bool
    proposal_id: int | None
    """Set when the call was held for review."""


class CallKeys:
    """`Journal.begin` spends a key together with the intent, so no crash can separate the two."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, key: str) -> EarlierCall | None:
        rows = self._database.rows(
            """SELECT fingerprint, result, change_id, state IS NOT 'applied', proposal_id
               FROM call_keys LEFT JOIN changes ON changes.id = change_id WHERE key = ?""",
            (key,),
        )
        for fingerprint, result, change_id, unsure, proposal_id in rows:
            return EarlierCall(fingerprint, result, change_id, bool(unsure), proposal_id)
        return None

    def record(self, key: CallKey, result: str) -> None:
        self._database.rows(
            """INSERT INTO call_keys (key, fingerprint, at, result) VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT DO UPDATE SET result = ?4""",
            (key.key, key.fingerprint, time.time(), result),
        )

    def prune(self) -> None:
        # A launcher resends within a minute, so its own keys need not last.
        self._drop_oldest("key GLOB ?", f"{RELAY_PREFIX}*", _ALWAYS_KEPT)
        self._drop_oldest("key NOT GLOB ?", f"{RELAY_PREFIX}*", limits.IDEMPOTENCY_KEYS)
        self._drop_oldest("at < ?", time.time() - limits.UNDO_DAYS * 86_400, _ALWAYS_KEPT)

    def _drop_oldest(self, condition: str, value: object, keep: int) -> None:
        """Oldest by the order of the changes, which no clock can disturb. Proposals have an order of their own."""
        for kind in ("proposal_id ISNULL", "proposal_id NOTNULL"):
            self._database.rows(
                f"""DELETE FROM call_keys WHERE key IN (
                        SELECT key FROM call_keys WHERE {condition} AND {kind}
                        ORDER BY change_id DESC, proposal_id DESC, at DESC LIMIT -1 OFFSET ?)""",
                (value, keep),
            )
