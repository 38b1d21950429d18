"""Which copies and changes may go. Text that a change removed stays until git holds it, or the owner forgets it."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from hive_desktop.state.database import Database
from hive_desktop.state.undo.copies import Copies, Stored
from hive_desktop.state.undo.elsewhere import Elsewhere

_DAY_S = 86_400
# Age alone never expires the newest changes, or a clock jump would wipe the undo history.
_ALWAYS_KEPT = 1000
# An edit that removed text, in a change that has not been undone. NULL is an edit that is not yet upgraded.
_STILL_DISCARDED = """edits.discards IS NOT 0 AND NOT EXISTS (
    SELECT 1 FROM undone JOIN changes AS undo ON undo.id = undone.undo_id
    WHERE undone.change_id = edits.change_id AND undo.state = 'applied')"""


class _Plan:
    """Works out what letting go of copies would free. A base stays for as long as a copy builds on it."""

    def __init__(self, stored: Mapping[str, Stored]) -> None:
        self._stored = stored
        self._dependants = Counter(copy.base for copy in stored.values())
        self._released: set[str] = set()
        self.freed: list[str] = []
        self.remaining_bytes = sum(copy.length for copy in stored.values())

    def release(self, names: Iterable[str], down_to: float = -1) -> None:
        for name in names:
            if self.remaining_bytes <= down_to:
                return
            if name in self._stored and name not in self._released:
                self._released.add(name)
                self._free(name)

    def _free(self, name: str | None) -> None:
        while name is not None and name in self._released and not self._dependants[name]:
            self.freed.append(name)
            name, length = self._stored[name]
            self.remaining_bytes -= length
            self._dependants[name] -= 1


class Retention:
    def __init__(self, database: Database, copies: Copies, elsewhere: Elsewhere) -> None:
        self._database = database
        self._copies = copies
        self._elsewhere = elsewhere

    def make_room(self, limit: int) -> int:
        """Drops spare copies, oldest first, and returns the bytes that the others take.

        Spare copies may always use an eighth of the limit, so that a full store still has the latest ones.
        """
        names = self._copies.all().keys()
        in_git = self._elsewhere.in_git(names)
        on_disk = {name for name, _ in self._elsewhere.on_disk(names - in_git - self._pinned())}
        # Changes have gone on meanwhile, so what they need is read again.
        with self._database.transaction():
            stored = self._copies.all()
            redundant = (on_disk | self._elsewhere.insertions().keys()) - self._pinned()
            spare = [
                name for kind in (self._unused(stored), in_git, redundant) for name in stored if name in kind
            ]
            least, plan = _Plan(stored), _Plan(stored)
            least.release(spare)
            plan.release(spare, down_to=max(limit * 3 / 4, least.remaining_bytes + limit / 8))
            if plan.freed:
                self._copies.drop(plan.freed)
                self._dequeue(set(plan.freed) - in_git)
        self._database.shrink()
        return least.remaining_bytes

    def _pinned(self) -> set[str]:
        """The versions for which only git will do instead, since a file on the disk can change at any time."""
        # Undoing a change takes all of its versions. A file that it only moved has lost nothing, though.
        rows = self._database.rows(
            f"""SELECT before, after FROM edits
                WHERE change_id IN (SELECT id FROM changes WHERE state != 'applied')
                OR (change_id IN (SELECT change_id FROM edits WHERE {_STILL_DISCARDED})
                    AND NOT (discards IS 0 AND (after ISNULL OR moved_from NOTNULL)))
                UNION ALL
                SELECT NULL, target.after FROM edits AS target
                JOIN edits ON edits.change_id = target.change_id AND edits.path = target.moved_from
                WHERE {_STILL_DISCARDED}"""
        )
        pinned = {name for row in rows for name in row}
        return pinned | {name for path, name in self._queued() if self._elsewhere.can_be_committed(path)}

    def _queued(self) -> list[tuple[str, str]]:
        """Each queued path's last version. With no repository, a path stays queued for good."""
        rows = self._database.rows(
            "SELECT path, max(change_id), after FROM edits INDEXED BY edits_queued WHERE queued GROUP BY path"
        )
        return [(path, name) for path, _, name in rows]

    def _dequeue(self, dropped: set[str]) -> None:
        """So that a repository which is made later never waits for a version that is gone."""
        for path, name in self._queued():
            if name in dropped:
                self._database.rows("UPDATE edits SET queued = 0 WHERE queued AND path = ?", (path,))

    def _unused(self, stored: Collection[str]) -> set[str]:
        return set(stored).difference(*self._database.rows("SELECT before, after FROM edits"))

    def expire(self, max_days: float) -> None:
        """Removes old changes, but none that holds the only copy of what it removed."""
        old = self._ids(
            "at < ? AND id < (SELECT id FROM changes ORDER BY id DESC LIMIT 1 OFFSET ?)",
            (time.time() - max_days * _DAY_S, _ALWAYS_KEPT - 1),
        )
        if not old:
            return
        discarded = self._database.rows(
            f"SELECT change_id, before FROM edits WHERE change_id <= ? AND before NOTNULL AND {_STILL_DISCARDED}",
            (max(old),),
        )
        in_git = self._elsewhere.in_git({name for _, name in discarded})
        only_copies = {change_id for change_id, name in discarded if name not in in_git}
        queued = self._database.rows("SELECT max(change_id) FROM edits WHERE queued GROUP BY path")
        self._remove(old - only_copies - {change_id for (change_id,) in queued})

    def forget(self, older_than_days: float) -> int:
        """Removes changes whatever they hold, unless a commit awaits them. Returns how many."""
        old = self._ids("at <= ?", (time.time() - older_than_days * _DAY_S,))
        queued = self._database.rows("SELECT change_id, path FROM edits WHERE queued")
        return self._remove(old - {id_ for id_, path in queued if self._elsewhere.can_be_committed(path)})

    def _ids(self, condition: str, parameters: tuple[object, ...]) -> set[int]:
        rows = self._database.rows(
            f"SELECT id FROM changes WHERE state != 'intent' AND {condition}", parameters
        )
        return {change_id for (change_id,) in rows}

    def _remove(self, change_ids: set[int]) -> int:
        with self._database.transaction() as connection:
            if going := change_ids - self._explaining_others(change_ids):
                connection.executemany("DELETE FROM changes WHERE id = ?", [(id_,) for id_ in going])
                plan = _Plan(stored := self._copies.all())
                plan.release(self._unused(stored))
                self._copies.drop(plan.freed)
        self._database.shrink()
        return len(going)

    def _explaining_others(self, going: set[int]) -> set[int]:
        """A change that stays needs the later ones that say where its file went, and that it was undone."""
        rows = self._database.rows(
            """SELECT id, id IN (SELECT change_id FROM edits WHERE moved_from NOTNULL)
               FROM changes WHERE id <= ? ORDER BY id""",
            (max(going, default=0),),
        )
        undoes = defaultdict(set)
        for undo_id, change_id in self._database.rows("SELECT undo_id, change_id FROM undone"):
            undoes[undo_id].add(change_id)
        staying: set[int] = set()
        for change_id, is_move in rows:
            if change_id not in going or undoes[change_id] & staying or (is_move and staying):
                staying.add(change_id)
        return staying & going
