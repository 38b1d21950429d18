"""Undoing a move: the file or folder goes back from wherever it is now, and the links to it follow."""

import math
from collections import Counter
from collections.abc import Collection, Mapping

from hive_desktop.base.errors import Conflict
from hive_desktop.calls.call import Call
from hive_desktop.calls.views.links import VisibleLinks
from hive_desktop.calls.views.planned_links import PlannedLinks
from hive_desktop.engine.writing.combining import Combination
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.history.file_changes import FileChange
from hive_desktop.features.history.present import Present
from hive_desktop.features.links.moving import move_folder, relink
from hive_desktop.index.parsing import has_text
from hive_desktop.state.journal import Change, Combined
from hive_desktop.state.renames import Trail
from hive_desktop.vault import paths
from hive_desktop.vault.folders import FolderMove
from hive_desktop.vault.replacing import Edit


class MovingBack:
    """Fills in one draft. Untouched files get their old bytes. The others keep what was added."""

    def __init__(
        self,
        call: Call,
        present: Present,
        links: VisibleLinks,
        draft: Draft,
        change: Change,
        edits: list[Edit],
        trails: dict[str, Trail],
    ) -> None:
        self._call = call
        self._present = present
        self._links = links
        self._draft = draft
        self._change = change
        self._edits = {edit.path: edit for edit in edits}
        self._written = [edit for edit in change.edits if edit.after_hash]
        self._surviving = {trails[e.path].path: e for e in self._written if not trails[e.path].lost_in}
        """What the change wrote, by where each file is now."""

    def of_file(self, now: str, home: str) -> bool:
        """Returns whether all is as it was before the change."""
        if paths.name_key(home) != paths.name_key(now) and self._draft.read(home) is not None:
            raise Conflict(
                f"'{now}' cannot go back, because there is another '{home}' now, and a move never overwrites.",
                "Move or rename that one first.",
            )
        self._draft.move(now, home)
        return self._restore_links(now, home)

    def folder_now(self, new: str) -> str | None:
        """The folder that was moved to `new`, going by where its files are. None if they are gone or scattered."""
        moved = {
            path: e for path, e in self._surviving.items() if e.moved_from and self._present.has_file(path)
        }
        if any(paths.is_within(path, new) for path in moved):
            return new
        ends = ((path, edit.path.removeprefix(new)) for path, edit in moved.items())
        places = Counter(path.removesuffix(rest) for path, rest in ends if path.endswith(rest))
        return next((place for place, count in places.most_common(1) if 2 * count > len(moved)), None)

    def of_folder(self, now: str, home: str) -> bool:
        """Files that were added to it go along, unless it has been merged with a folder that was already there."""
        contents = self._draft.folder_contents(now)
        others = contents.sizes.keys() - {path for path, edit in self._surviving.items() if edit.moved_from}
        arrived = {new for _, new in self._present.moves_since(self._change.id)}
        is_shared = any(
            path in self._surviving or not self._was_placed_since(path) for path in others - arrived
        )
        move_folder(self._call, self._draft, contents, home, staying=others if is_shared else ())
        return self._restore_links(now, home)

    def of_files(self, places: Mapping[FileChange, tuple[str, str]], refilled: Collection[str]) -> bool:
        """For a combined change. Takes where each file is and is to be, and leaves their text to the caller."""
        draft = self._draft
        if not (moved_from := {home: now for now, home in places.values() if home != now}):
            return True
        untouched = {
            now
            for file, (now, _) in places.items()
            if not has_text(now) or draft.version(now) == file.after_hash
        }
        going = {now: home for home, now in moved_from.items()}
        removed = {edit.path for edit in draft.edits() if edit.after is None}
        folders = tuple(map(self._reversed, reversed(self._change.combined_folders or ())))
        draft.move_files(moved_from, refilled)
        draft.mark_combined(Combined(folders, {}))

        def saved_since(path: str) -> bool:
            return path not in untouched and path not in removed and self._is_newer(path, going)

        links = self._links
        links = links if isinstance(links, PlannedLinks) else PlannedLinks(links, Combination(draft))
        home, now = min(moved_from.items())
        return not relink(self._call, links, draft, now, home, may_relink=saved_since)

    def _reversed(self, move: FolderMove) -> FolderMove:
        for folder in (move.old, *move.subfolders):
            self._call.files.check_write(folder)
            self._call.files.check_write(move.moved(folder))
        return FolderMove(move.new, move.old, subfolders=tuple(map(move.moved, move.subfolders)))

    def _restore_links(self, now: str, home: str) -> bool:
        draft, moved_from = self._draft, self._draft.intent().moved_from
        going = {old: new for new, old in moved_from.items()}
        put_there = {edit.path for edit in self._written if edit.moved_from}
        is_as_moved = going.keys() == put_there
        # The old bytes have links that lead to and from the old paths.
        is_going_home = any(e.moved_from in moved_from for e in self._written)
        untouched = {
            path: self._edits[original]
            for path, edit in self._surviving.items()
            if is_going_home
            and (original := edit.moved_from or edit.path) == going.get(path, path)
            and draft.version(original) == edit.after_hash
        }

        def saved_since(path: str) -> bool:
            """A link to the new name from before the move meant another note, so it stays."""
            if path in self._surviving:
                return path not in untouched
            return not is_as_moved or self._is_newer(path, going)

        relink(self._call, self._links, draft, now, home, may_relink=saved_since)
        for edit in untouched.values():
            if not edit.unread:
                draft.put(edit.path, edit.before or b"")
        return len(untouched) == len(self._written) and len(going) == len(put_there)

    def _is_newer(self, path: str, going: Mapping[str, str]) -> bool:
        """Judged by its text too, which an undo may have put back. `going` is where the draft has moved files."""
        found, at = self._present.stat(path), self._change.at
        if found and found.st_mtime <= at:
            return False
        version = self._draft.version(going.get(path, path))
        return version is not None and self._present.history.first_seen.get(version, math.inf) > at

    def _was_placed_since(self, path: str) -> bool:
        """A file that is copied in can keep its date, but not its ctime."""
        found, at = self._present.stat(path), self._change.at
        return not found or max(found.st_mtime, found.st_ctime) > at
