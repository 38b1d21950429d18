"""Where files have gone: the user's own renames, read together with the moves in the journal."""

import time
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from hive_desktop.base import limits
from hive_desktop.state.database import Database


class Step(NamedTuple):
    """One move or rename. Steps sort in the order in which they happened."""

    change_id: int
    """The change that made it or, for a rename, the last change before it."""
    rename_id: int
    """0 for a move of ours."""
    new: str


class Trail(NamedTuple):
    """What has become of a file."""

    path: str
    """Where it is now, or was last."""
    lost_in: int | None = None
    """The change that deleted it, or that made another file under its name."""


class _Event(NamedTuple):
    """A `Step` away from a path, or an edit that may have started or ended a file there."""

    change_id: int
    rename_id: int
    new: str = ""
    before_hash: str | None = None
    after_hash: str | None = None
    undoes: tuple[int, ...] = ()
    """Empty where the file came from another path, since that is another file."""
    restored_to: str = ""
    """Where an undo has put the file that was deleted here, if not here."""

    @property
    def is_an_edit(self) -> bool:
        return bool(self.before_hash or self.after_hash)

    def brings_back(self, lost: "_Event", change_id: int) -> bool:
        """Whether it restores the file that a change left here."""
        is_among = any(change_id <= each <= lost.change_id for each in self.undoes)
        return bool(self.undoes and self.after_hash) and (
            lost.change_id in self.undoes
            or (is_among and not self.before_hash)
            or self.after_hash == lost.before_hash
        )


Tracer = Callable[[str, int], Trail]


class Renames:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, renames: Iterable[tuple[str, str]]) -> None:
        """Takes each file's old and new path."""
        with self._database.transaction() as connection:
            connection.executemany(
                """INSERT INTO renames (at, old, new, after_change)
                   SELECT ?, ?, ?, coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'changes'""",
                [(time.time(), old, new) for old, new in renames],
            )

    def departures(self, path: str) -> list[Step]:
        """Each time that a file left this path, oldest first."""
        rows = self._database.rows(
            """SELECT after_change, id, new FROM renames WHERE old = ?1
               UNION ALL
               SELECT change_id, 0, path FROM edits JOIN changes ON id = change_id
               WHERE moved_from = ?1 AND state != 'intent'""",
            (path,),
        )
        return sorted(Step(*row) for row in rows)

    def has_arrived(self, path: str, within_s: float) -> bool:
        """Whether the user has just renamed a file to this path."""
        query = "SELECT 1 FROM renames WHERE new = ? AND at > ?"
        return bool(self._database.rows(query, (path, time.time() - within_s)))

    def follow(self, path: str, change_id: int, rename_id: int = 0) -> str:
        """The present path of the file that was at `path` just after a change, or after a `Step`."""
        since = change_id, rename_id
        while step := next((step for step in self.departures(path) if step[:2] > since), None):
            since, path = step[:2], step.new
        return path

    def tracer(self) -> Tracer:
        """Takes a path and a change to it. Unlike `follow`, it tells the file from later ones of the same name.

        It remembers what it has looked up, so it is for one question about many changes.
        """
        events = cache(self._events)

        def trace(path: str, change_id: int) -> Trail:
            since, lost = (change_id, -1), None
            while True:
                for event in (event for event in events(path) if event[:2] > since):
                    is_own = event[:2] == (change_id, 0)
                    if new := event.restored_to if lost else event.new:
                        if is_own and event.after_hash:
                            continue  # The change moved another file away, and left this one.
                        since, path, lost = event[:2], new, None
                        break
                    if lost:
                        lost = None if event.brings_back(lost, change_id) else lost
                    elif event.is_an_edit and not (event.after_hash and (event.undoes or is_own)):
                        lost = event
                else:
                    return Trail(path, lost.change_id if lost else None)

        return trace

    def _events(self, path: str) -> list[_Event]:
        rows = self._database.rows(
            """SELECT change_id, before, after, coalesce(moved_from, restored_from),
                      (SELECT group_concat(undone.change_id) FROM undone WHERE undo_id = id) AS undone_ids
               FROM edits JOIN changes ON id = change_id
               WHERE path = ? AND state != 'intent' AND (before ISNULL OR after ISNULL OR undone_ids NOTNULL)""",
            (path,),
        )
        by_time = {}
        for change_id, before, after, source, ids in rows:
            undoes = tuple(map(int, ids.split(","))) if ids and not source else ()
            by_time[change_id, 0] = _Event(change_id, 0, "", before, after, undoes)
        for step in self.departures(path):
            by_time[step[:2]] = by_time.get(step[:2], _Event(*step))._replace(new=step.new)
        for change_id, new in self._database.rows(
            """SELECT change_id, path FROM edits JOIN changes ON id = change_id
               WHERE restored_from = ? AND state != 'intent'""",
            (path,),
        ):
            by_time[change_id, 0] = by_time.get((change_id, 0), _Event(change_id, 0))._replace(
                restored_to=new
            )
        return [by_time[when] for when in sorted(by_time)]

    def edited_paths(self, within: str) -> list[tuple[int, str]]:
        """Each change and path of an edit to a file or below a folder."""
        # "0" is the character after "/".
        where = "AND (path = ?1 OR (path > ?1 || '/' AND path < ?1 || '0'))" if within else ""
        query = f"SELECT change_id, path FROM edits JOIN changes ON id = change_id WHERE state != 'intent' {where}"
        return self._database.rows(query, (within,) if within else ())

    def earlier_names(self, within: str) -> set[str]:
        """Each path from which a file came to this one or into this folder, at once or by way of others."""
        query = """SELECT old FROM renames WHERE new = ?1 OR (new > ?1 || '/' AND new < ?1 || '0')
                   UNION SELECT coalesce(moved_from, restored_from) AS old FROM edits
                   WHERE (path = ?1 OR (path > ?1 || '/' AND path < ?1 || '0')) AND old NOTNULL"""
        names, waiting = set[str](), [within]
        while waiting:
            earlier = {name for (name,) in self._database.rows(query, (waiting.pop(),))} - names
            names |= earlier
            waiting += earlier
        return names

    def since(self, at: float) -> list[tuple[str, str]]:
        return self._database.rows("SELECT old, new FROM renames WHERE at > ? ORDER BY id", (at,))

    def moves(self, after_change: int = 0) -> list[tuple[str, str]]:
        """The old and new path of every move and rename since a change."""
        return self._database.rows(
            """SELECT old, new FROM renames WHERE after_change >= ?1
               UNION SELECT moved_from, path FROM edits WHERE moved_from NOTNULL AND change_id > ?1
               UNION SELECT restored_from, path FROM edits WHERE restored_from NOTNULL AND change_id > ?1""",
            (after_change,),
        )

    def follow_folder(self, folder: str, change_id: int) -> str | None:
        """Where the user, or a folder's move, has taken its files since a change, if they all went to one place."""
        rows = self._database.rows(
            """SELECT old, new, after_change, id FROM renames
               WHERE after_change >= ?2 AND old > ?1 || '/' AND old < ?1 || '0'
               UNION ALL
               SELECT moved_from, path, change_id, 0 FROM edits
               WHERE change_id > ?2 AND moved_from > ?1 || '/' AND moved_from < ?1 || '0' AND after NOTNULL
               AND change_id IN (SELECT change_id FROM edits WHERE moved_from LIKE '%/'
                                 UNION SELECT id FROM changes WHERE combined_folders != '[]')""",
            (folder, change_id),
        )
        ends = ((old.removeprefix(folder), self.follow(*step)) for old, *step in rows)
        places = {now.removesuffix(rest) for rest, now in ends if now.endswith(rest)}
        return places.pop() if len(places) == 1 else None

    def prune(self) -> None:
        """A rename stays for as long as a change from before it can be undone."""
        self._database.rows(
            """DELETE FROM renames
               WHERE at < ? AND after_change < coalesce((SELECT min(id) FROM changes), after_change + 1)""",
            (time.time() - limits.UNDO_DAYS * 86_400,),
        )
