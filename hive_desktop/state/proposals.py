"""Writes that wait for the owner's review, and the verdicts on them."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from hive_desktop.base import limits
from hive_desktop.base.errors import TooLarge
from hive_desktop.state.call_keys import CallKey
from hive_desktop.state.database import Database
from hive_desktop.state.journal import Origin

ProposalState = Literal["pending", "accepted", "rejected", "replaced", "withdrawn"]
"""`replaced`: its author built on it, and a later proposal holds both. `withdrawn`: they took it all back."""

_COLUMNS = """id, coalesce(first_id, id), at, tool, actor, member, subject, connection, plan, after_change,
              after_rename, state, decided_at, replaced_by, change_id, comment, was_edited"""
_DECIDED = "state IN ('accepted', 'rejected')"


@dataclass(frozen=True)
class ProposedFile:
    path: str
    before: bytes | None
    after: bytes | None
    mode: int | None = None
    keep_in_git: bool = False
    may_join: bool = False
    """A new file that was meant as an addition. If somebody makes the file first, the text is added to theirs."""


@dataclass(frozen=True)
class Plan:
    """What a proposal does, beside its files' bytes."""

    paths: Sequence[str]
    """Those of its files. For a move, the old and the new path."""
    is_move: bool = False
    """A move has no files. It is worked out again when it is accepted, so that links made since follow too."""
    commit: bool = False
    undoes: Sequence[int] = ()


@dataclass(frozen=True)
class Proposal:
    """What it proposes never changes, so its id names exactly what the owner saw."""

    id: int
    first_id: int
    """Of the earliest proposal that it has taken in, or its own."""
    at: float
    origin: Origin
    plan: Plan
    since: tuple[int, int]
    """The last change and the last rename before it. Its files are followed from there."""
    state: ProposalState
    decided_at: float | None
    replaced_by: int | None
    change_id: int | None
    comment: str
    was_edited: bool


class Proposals:
    """The journal marks one as accepted, in the transaction that records its change."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.are_used = bool(database.rows("SELECT 1 FROM proposals LIMIT 1"))
        """Spares every call a query in a vault that reviews nothing."""

    def add(
        self,
        origin: Origin,
        plan: Plan,
        files: Sequence[ProposedFile],
        replacing: Sequence[Proposal],
        key: CallKey | None,
    ) -> int:
        """With no paths, it is withdrawn at once. It is fsynced, as the agent's text is nowhere else."""
        self._database.save_again_if_gone()
        self.are_used, now = True, time.time()
        with self._database.transaction(durable=True) as connection:
            cursor = connection.execute(
                """INSERT INTO proposals
                   (at, tool, actor, member, subject, connection, plan, first_id, after_change, after_rename)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?,
                           (SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'changes'),
                           (SELECT coalesce(max(id), 0) FROM renames))""",
                (
                    now,
                    origin.tool,
                    origin.actor,
                    origin.member,
                    origin.subject,
                    origin.connection,
                    json.dumps(asdict(plan)),
                    min((each.first_id for each in replacing), default=None),
                ),
            )
            new = cursor.lastrowid or 0
            for old in replacing:
                self._close(old.id, "replaced")
                connection.execute("UPDATE proposals SET replaced_by = ?1 WHERE id = ?2", (new, old.id))
                connection.execute(
                    "UPDATE proposals SET replaced_by = ?1 WHERE replaced_by = ?2", (new, old.id)
                )
                connection.execute("DELETE FROM proposed_files WHERE proposal_id = ?", (old.id,))
            connection.executemany(
                "INSERT INTO proposed_files VALUES (?, ?, ?, ?, ?, ?, ?)",
                [(new, f.path, f.mode, f.keep_in_git, f.may_join, f.before, f.after) for f in files],
            )
            if plan.paths:
                self._require_room()
            else:
                self._close(new, "withdrawn")
            if key is not None:
                connection.execute(
                    "INSERT OR IGNORE INTO call_keys (key, fingerprint, at, proposal_id) VALUES (?, ?, ?, ?)",
                    (key.key, key.fingerprint, now, new),
                )
        return new

    def _require_room(self) -> None:
        ((size,),) = self._database.rows(
            """SELECT total(length(before)) + total(length(after))
               FROM proposals JOIN proposed_files ON proposal_id = id WHERE state = 'pending'"""
        )
        if self.count() > limits.PROPOSALS or size > limits.PROPOSAL_BYTES:
            raise TooLarge(
                f"The review inbox is full, at {limits.PROPOSALS:,} proposals or "
                f"{limits.PROPOSAL_BYTES // limits.MIB} MiB, so nothing was proposed.",
                "Ask the vault's owner to review what waits in Hive Desktop.",
            )

    def get(self, proposal_id: int) -> Proposal | None:
        return next(iter(self._select("id = ?", (proposal_id,))), None)

    def files(self, proposal_id: int) -> list[ProposedFile]:
        """In the order of its plan's paths."""
        rows = self._database.rows(
            """SELECT path, before, after, mode, keep_in_git, may_join FROM proposed_files
               WHERE proposal_id = ? ORDER BY rowid""",
            (proposal_id,),
        )
        return [
            ProposedFile(path, before, after, mode, bool(keep_in_git), bool(may_join))
            for path, before, after, mode, keep_in_git, may_join in rows
        ]

    def deletions(self, proposal_id: int) -> int:
        query = "SELECT count(*) FROM proposed_files WHERE proposal_id = ? AND after IS NULL"
        return int(self._database.rows(query, (proposal_id,))[0][0])

    def count(self) -> int:
        """Of those that wait."""
        query = "SELECT count(*) FROM proposals WHERE state = 'pending'"
        return int(self._database.rows(query)[0][0]) if self.are_used else 0

    def pending(self, author: Origin | None = None) -> list[Proposal]:
        """Oldest first."""
        return self._select("state = 'pending'", (), author)

    def decided(self, author: Origin | None = None) -> list[Proposal]:
        """The latest verdict first."""
        return sorted(self._select(_DECIDED, (), author), key=lambda each: -(each.decided_at or 0))

    def take_untold(self, author: Origin) -> list[Proposal]:
        """Verdicts that this connection is due. The one that proposed is told even if another was told first."""
        connection = author.connection
        untold = f"{_DECIDED} AND (told_to ISNULL OR (connection = ? AND told_to != connection))"
        if found := self._select(untold, (connection,), author):
            with self._database.transaction() as writing:
                writing.executemany(
                    "UPDATE proposals SET told_to = ? WHERE id = ?", [(connection, each.id) for each in found]
                )
        return found

    def annotate(self, proposal_id: int, comment: str, *, was_edited: bool = False) -> None:
        """Ahead of the verdict, so that no crash leaves that without its comment."""
        self._database.rows(
            "UPDATE proposals SET comment = ?, was_edited = ? WHERE id = ? AND state = 'pending'",
            (comment, was_edited, proposal_id),
        )

    def decide(self, proposal_id: int, state: Literal["accepted", "rejected"], comment: str) -> None:
        """For a verdict that changes no file."""
        with self._database.transaction(durable=True):
            self.annotate(proposal_id, comment)
            self._close(proposal_id, state)

    def reopen(self, proposal_id: int) -> None:
        self._database.rows(
            """UPDATE proposals SET state = 'pending', decided_at = NULL, comment = '', told_to = NULL
               WHERE id = ? AND state = 'rejected'""",
            (proposal_id,),
        )

    def _close(self, proposal_id: int, state: ProposalState) -> None:
        self._database.rows(
            "UPDATE proposals SET state = ?, decided_at = ? WHERE id = ? AND state = 'pending'",
            (state, time.time(), proposal_id),
        )

    def changed_since(self, when: float) -> bool:
        query = "SELECT 1 FROM proposals WHERE coalesce(decided_at, at) > ? LIMIT 1"
        return bool(self._database.rows(query, (when,)))

    def prune(self) -> None:
        """One that waits never expires. An accepted one's text is in the journal."""
        with self._database.transaction() as connection:
            connection.execute(
                "DELETE FROM proposed_files WHERE proposal_id IN (SELECT id FROM proposals WHERE state = 'accepted')"
            )
            connection.execute(
                f"""DELETE FROM proposals WHERE state != 'pending' AND (decided_at < ? OR id IN (
                        SELECT id FROM proposals WHERE {_DECIDED} ORDER BY decided_at DESC LIMIT -1 OFFSET ?))""",
                (time.time() - limits.UNDO_DAYS * 86_400, limits.PROPOSALS),
            )

    def _select(
        self, condition: str, values: Sequence[object], author: Origin | None = None
    ) -> list[Proposal]:
        if not self.are_used:
            return []
        if author:
            condition, values = (
                f"{condition} AND actor = ? AND member = ?",
                (*values, author.actor, author.member),
            )
        rows = self._database.rows(f"SELECT {_COLUMNS} FROM proposals WHERE {condition} ORDER BY id", values)
        return list(map(_proposal, rows))


def _proposal(row: Any) -> Proposal:
    number, first, at, *origin, plan, change, rename, state, decided, successor, applied, comment, edited = (
        row
    )
    return Proposal(
        number,
        first,
        at,
        Origin(*origin),
        Plan(**json.loads(plan)),
        (change, rename),
        state,
        decided,
        successor,
        applied,
        comment,
        bool(edited),
    )
