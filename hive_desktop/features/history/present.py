"""Where an undo finds the files: on the disk, or as the undos before it in the same change would leave them."""

import os

from hive_desktop.base.errors import Forbidden
from hive_desktop.calls.call import Call
from hive_desktop.engine.writing.combining import Combination, PlannedFile
from hive_desktop.state.journal import Change
from hive_desktop.state.renames import Trail
from hive_desktop.vault import paths


class Present:
    """For one question, since it remembers where files have gone."""

    def __init__(self, call: Call) -> None:
        self._files = call.files
        self.history = call.history.snapshot()

    def stat(self, path: str) -> os.stat_result | None:
        return self._files.stat(path)

    def has_file(self, path: str) -> bool:
        return self.stat(path) is not None

    def is_folder(self, folder: str) -> bool:
        return self._files.is_folder(folder)

    def moves_since(self, change_id: int) -> list[tuple[str, str]]:
        return self.history.moves_since(change_id)

    def trails(self, change: Change) -> dict[str, Trail]:
        """A note that was much edited as its folder was renamed is not recognised, but its neighbours are."""
        return {
            path: trail
            if trail.lost_in or self.stat(trail.path)
            else Trail(self.former_place(trail.path, change.id))
            for path, trail in self.history.trails(change).items()
        }

    def former_place(self, path: str, change_id: int) -> str:
        """Where to bring back a file that a change took from `path`. Its folder may have been renamed since."""
        for folder in paths.folders_above(path):
            if self.is_folder(folder):
                break
            if (now := self._folder_now(folder, change_id)) is None:
                raise Forbidden(
                    f"The folder of '{path}' is closed to you now.", "Ask the vault's owner to undo this."
                )
            if now != folder:
                return now + path.removeprefix(folder)
        return path

    def _folder_now(self, folder: str, change_id: int) -> str | None:
        return self.history.folder_whereabouts(folder, change_id)

    def may_be_hidden(self, trail: Trail, change_id: int) -> bool:
        """A note that is rewritten as it goes into a hidden folder looks like one that the user deleted.

        So a caller from whom anything is hidden gets the text of neither.
        """
        if self.history.is_complete:
            return False
        try:
            place = self.former_place(trail.path, change_id)
        except Forbidden:
            return True
        if trail.lost_in:
            return not self.history.was_deleted(trail)
        return not (self.has_file(trail.path) or self.has_file(place))


class Planned(Present):
    def __init__(self, call: Call, combination: Combination) -> None:
        super().__init__(call)
        self._disk = Present(call)
        self._combination = combination
        self._restored: dict[Trail, PlannedFile] = {}

    def stat(self, path: str) -> os.stat_result | None:
        """None for a file that is not on the disk yet."""
        if path not in self._combination.files:
            return super().stat(path)
        file = self._combination.files[path]
        return super().stat(file.origin) if file and file.origin else None

    def has_file(self, path: str) -> bool:
        return bool(self._combination.files.get(path)) or super().has_file(path)

    def is_folder(self, folder: str) -> bool:
        planned = self._combination.is_folder(folder)
        return super().is_folder(folder) if planned is None else planned

    def moves_since(self, change_id: int) -> list[tuple[str, str]]:
        return super().moves_since(change_id) + self._combination.moves

    def trails(self, change: Change) -> dict[str, Trail]:
        def planned(trail: Trail) -> Trail:
            file = self._restored.get(trail)
            if not (file or trail.lost_in):
                file = self._combination.by_origin.get(trail.path)
                if not file and trail.path in self._combination.files:  # Another has taken its empty place.
                    return Trail(trail.path, change.id)
            return trail if not file else Trail(file.path) if file.path else Trail(trail.path, change.id)

        return {path: planned(trail) for path, trail in self._disk.trails(change).items()}

    def _folder_now(self, folder: str, change_id: int) -> str | None:
        now = super()._folder_now(folder, change_id)
        for move in self._combination.folder_moves:
            if now and paths.is_within(now, move.old):
                now = move.moved(now)
        return now

    def restored(self, change: Change, deleted: str, path: str) -> None:
        """Has earlier changes find the file that `change` deleted at the path where it is back."""
        if file := self._combination.files.get(path):
            # Where the change put another file in its place, the trail is that one's.
            is_replaced = deleted in change.moved_from
            trail = Trail(deleted, change.id) if is_replaced else self._disk.trails(change)[deleted]
            self._restored[trail] = file
            if trail.lost_in and not file.origin:
                file.restored_from = trail.path
