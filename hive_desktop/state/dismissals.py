"""What the owner has dismissed on the Health page."""

from typing import NamedTuple

from hive_desktop.state.database import Database
from hive_desktop.state.renames import Renames

# A move that is still under way does not count as past. Moves take turns, so no later one has been made.
_LAST_CHANGE_AND_RENAME = """
SELECT coalesce((SELECT min(id) - 1 FROM changes WHERE state = 'intent'
                 AND EXISTS (SELECT 1 FROM edits WHERE change_id = id AND moved_from NOTNULL)),
                (SELECT seq FROM sqlite_sequence WHERE name = 'changes'), 0),
       coalesce((SELECT max(id) FROM renames), 0)"""


class Dismissal(NamedTuple):
    """With neither a path nor a subject, it stands for the whole kind."""

    kind: str
    path: str = ""
    subject: str = ""


class Dismissals:
    """A row holds the path that its note had at some point, and the renames since then are followed."""

    def __init__(self, database: Database, renames: Renames) -> None:
        self._database = database
        self._renames = renames

    def all(self) -> set[Dismissal]:
        return set(self._by_id().values())

    def add(self, dismissal: Dismissal) -> None:
        if dismissal not in self.all():
            self._database.rows(
                "INSERT INTO dismissals VALUES (NULL, ?, ?, ?, ?, ?)", (*dismissal, *self._now())
            )

    def remove(self, dismissal: Dismissal) -> None:
        ids = [(number,) for number, each in self._by_id().items() if each == dismissal]
        with self._database.transaction() as connection:
            connection.executemany("DELETE FROM dismissals WHERE id = ?", ids)

    def prune(self) -> None:
        """Stores each note's present path. Call it before the renames that lead there are pruned."""
        now = self._now()
        rows = [(each.path, *now, number) for number, each in self._by_id().items() if each.path]
        with self._database.transaction() as connection:
            connection.executemany(
                "UPDATE dismissals SET path = ?, after_change = ?, after_rename = ? WHERE id = ?", rows
            )

    def _now(self) -> tuple[int, int]:
        [(change_id, rename_id)] = self._database.rows(_LAST_CHANGE_AND_RENAME)
        return change_id, rename_id

    def _by_id(self) -> dict[int, Dismissal]:
        rows = self._database.rows(
            "SELECT id, kind, path, subject, after_change, after_rename FROM dismissals"
        )
        return {
            number: Dismissal(kind, path and self._renames.follow(path, *since), subject)
            for number, kind, path, subject, *since in rows
        }
