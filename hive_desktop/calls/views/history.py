"""The write journal as one caller may see it. A change to a file that is or was hidden is not in it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property

from hive_desktop.base.errors import NotFound
from hive_desktop.state.journal import Change, Heading, QueuedPath
from hive_desktop.state.renames import Tracer, Trail
from hive_desktop.state.store import State
from hive_desktop.state.undo.ledger import Ledger
from hive_desktop.vault import paths
from hive_desktop.vault.access import Access
from hive_desktop.vault.replacing import Edit


class VisibleHistory:
    def __init__(self, state: State, access: Access, tracer: Tracer | None = None) -> None:
        self._state = state
        self._journal = state.journal
        self._undo = state.undo
        self._renames = state.renames
        self._access = access
        self._tracer: Callable[[], Tracer] = (lambda: tracer) if tracer else state.renames.tracer
        self.is_complete = access.sees_everything

    def snapshot(self) -> "VisibleHistory":
        """For one question about many changes. It does not learn of later moves."""
        return VisibleHistory(self._state, self._access, self._renames.tracer())

    def headings(self, within: str = "") -> list[Heading]:
        """Of the changes that `newest_first` gives."""
        ids = set(self.change_ids(within)) if within or not self.is_complete else None
        return [heading for heading in self._journal.headings() if ids is None or heading.id in ids]

    def newest_first(self, within: str = "") -> Iterator[Change]:
        """The changes that touched a file or anything below a folder, under this name or an earlier one."""
        changes = map(self._journal.change, sorted(self._touching(within), reverse=True))
        return (change for change in changes if change and self._is_visible(change))

    def of_connection(self, connection: str, since: float) -> list[Change]:
        """Oldest first."""
        return list(filter(self._is_visible, self._journal.of_connection(connection, since)))

    def change_ids(self, within: str = "") -> list[int]:
        """Of the changes that `newest_first` gives, without loading each."""
        return sorted(self._touching(within) - self._hidden_changes(), reverse=True)

    def _touching(self, within: str) -> set[int]:
        found = {change_id for change_id, _ in self._renames.edited_paths(within)}
        trace = self._tracer()
        for name in self._renames.earlier_names(within) if within else ():
            for change_id, path in self._renames.edited_paths(name):
                if paths.is_within(trace(path, change_id).path, within):
                    found.add(change_id)
        return found

    def _hidden_changes(self) -> set[int]:
        if self._access.sees_everything:
            return set()
        can_see, trace = cache(self._access.can_see), self._tracer()
        moved = {old for old, _ in self._renames.moves()}
        return {
            change_id
            for change_id, path in self._renames.edited_paths("")
            if not can_see(path) or (path in moved and not can_see(trace(path, change_id).path))
        }

    def change(self, change_id: int) -> Change:
        change = self._journal.change(change_id)
        if change is None or not self._is_visible(change):
            raise _no_such_change(change_id)
        if len(change.undoes) > 1 and not self.is_complete:
            return replace(change, undoes=self._visible_among(change.undoes))
        return change

    def _visible_among(self, change_ids: Iterable[int]) -> tuple[int, ...]:
        changes = map(self._journal.change, change_ids)
        return tuple(change.id for change in changes if change and self._is_visible(change))

    def edits(self, change_id: int) -> list[Edit]:
        """With the bytes before and after."""
        return self._journal.edits(self.change(change_id))

    def loaded(self, change: Change) -> list[Edit]:
        """As `edits`, for a change that this view gave, or that was put together from several."""
        return self._journal.edits(change)

    def content(self, version: str | None) -> bytes | None:
        """Of a version that one of this view's changes names."""
        return None if version is None else self._journal.content(version)

    def whereabouts(self, path: str, change_id: int) -> str | None:
        """The present path of the file that was at `path` just after a change. None if that is hidden."""
        now = self._tracer()(path, change_id).path
        return now if self._access.can_see(now) else None

    def present_paths(self, changes: Iterable[Change], *, made_only: bool = False) -> list[str]:
        """Where the files that they touched are now, or were last; each once, in the order first touched."""
        trace = self._tracer()
        now = (
            trace(edit.path, change.id).path
            for change in changes
            for edit in change.edits
            if not (made_only and (edit.before_hash or edit.moved_from))
        )
        return list(filter(self._access.can_see, dict.fromkeys(now)))

    def trails(self, change: Change) -> dict[str, Trail]:
        """What has become of each file of a change, by the path that it had then."""
        trace = self._tracer()
        trails = {edit.path: trace(edit.path, change.id) for edit in change.edits}
        if not all(self._access.can_see(trail.path) for trail in trails.values()):
            raise _no_such_change(change.id)
        return trails

    def folder_whereabouts(self, folder: str, change_id: int) -> str | None:
        """The name that the user has given a folder since a change, or else its old one. None if it is hidden."""
        now = self._renames.follow_folder(folder, change_id) or folder
        return now if self._access.can_enter(now) else None

    def edited_paths(self) -> list[str]:
        """Each path that a change has touched, the latest last."""
        latest_first = dict.fromkeys(path for _, path in sorted(self._renames.edited_paths(""), reverse=True))
        return list(filter(self._access.can_see, reversed(latest_first)))

    def moves_since(self, change_id: int) -> list[tuple[str, str]]:
        """The old and new path of each."""
        return [move for move in self._renames.moves(change_id) if all(map(self._access.can_see, move))]

    def renamed_since(self, at: float) -> list[tuple[str, str]]:
        """The old and new path of each file that the user has renamed."""
        return [move for move in self._renames.since(at) if all(map(self._access.can_see, move))]

    def ledger(self) -> Ledger:
        """It knows only ids, hidden changes' too."""
        return Ledger(self._journal.undos())

    def undone_by(self, change_ids: Iterable[int]) -> dict[int, int]:
        """For each of these that is undone now, the change that undid it. An undo that was undone counts for none."""
        ledger = self.ledger()
        return {each: undo for each in change_ids if (undo := ledger.undone_by(each))}

    @cached_property
    def first_seen(self) -> Mapping[str, float]:
        """By a version's hash, which names no file."""
        return self._journal.first_seen()

    def was_deleted(self, trail: Trail) -> bool:
        """Whether a change removed the lost file. If not, it was already gone when one made another there."""
        change = self._journal.change(trail.lost_in or 0)
        return bool(change and any(edit.path == trail.path and edit.before_hash for edit in change.edits))

    def moved_to(self, path: str) -> str | None:
        """The present path of the last file that was moved away from `path`, unless that is hidden."""
        for step in self._renames.departures(path)[-1:]:
            now = self._renames.follow(step.new, step.change_id, step.rename_id)
            return now if self._access.can_see(now) else None
        return None

    def earlier_names(self, path: str) -> list[str]:
        """Those whose last file is now the one at `path`."""
        return [name for name in self._renames.earlier_names(path) if self.moved_to(name) == path]

    def has_arrived(self, path: str, within_s: float) -> bool:
        return self._access.can_see(path) and self._renames.has_arrived(path, within_s)

    def forget(self, older_than_days: int) -> tuple[int, int]:
        """For the owner only, since it takes hidden changes too. Returns how many went, and the bytes freed."""
        return self._undo.forget(older_than_days)

    def queued(self) -> list[QueuedPath]:
        """The paths that await a commit."""
        return [entry for entry in self._journal.queued() if self._access.can_see(entry.path)]

    def _is_visible(self, change: Change) -> bool:
        return self._access.sees_everything or all(
            self._access.can_see(edit.path) and self.whereabouts(edit.path, change.id)
            for edit in change.edits
        )


def _no_such_change(change_id: int) -> NotFound:
    return NotFound(
        f"There is no change {change_id}.",
        "vault_history lists the ones that can be undone.",
        for_people=f"Change {change_id} is not on record. It may have expired.",
    )
