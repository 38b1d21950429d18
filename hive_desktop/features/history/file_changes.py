"""A change by file, where the journal has it by path."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from hive_desktop.calls.views.history import VisibleHistory
from hive_desktop.state.journal import Change, RecordedEdit
from hive_desktop.state.renames import Trail


class FileChange(NamedTuple):
    old: str | None
    """None if the change made the file."""
    new: str | None
    """None if it removed the file."""
    before_hash: str | None
    after_hash: str | None

    @property
    def path(self) -> str:
        """The one that its trail starts from."""
        return self.new or self.old or ""

    @property
    def is_move(self) -> bool:
        return bool(self.old and self.new and self.old != self.new)


def file_changes(edits: Sequence[RecordedEdit], moved_from: Mapping[str, str]) -> Iterator[FileChange]:
    """One path can have two: the file that left it, and the one that took its place."""
    before, vacated = {edit.path: edit.before_hash for edit in edits}, set(moved_from.values())
    for edit in edits:
        was_there = edit.before_hash is not None and edit.path not in vacated
        if was_there and (edit.after_hash is None or edit.path in moved_from):
            yield FileChange(edit.path, None, edit.before_hash, None)
        if edit.after_hash is not None:
            old = moved_from.get(edit.path, edit.path if was_there else None)
            yield FileChange(old, edit.path, before[old] if old else None, edit.after_hash)


def cancel_out(steps: Sequence[FileChange]) -> bool:
    """Whether these changes to one file, oldest first, leave it as they found it, with no edit between them."""
    return all(
        (earlier.new, earlier.after_hash) == (later.old, later.before_hash)
        for earlier, later in pairwise([*steps, steps[0]])
    )


def by_file(
    history: VisibleHistory, changes: Sequence[Change]
) -> dict[Trail, list[tuple[Change, FileChange]]]:
    """Takes changes newest first, and gives each file's part in them oldest first."""
    files: dict[Trail, list[tuple[Change, FileChange]]] = {}
    for change in reversed(changes):
        trails, moved_from = history.trails(change), change.moved_from
        for file in file_changes(change.edits, moved_from):
            # A file that is moved into a removed one's place takes over the trail of that path.
            is_replaced = file.new is None and file.path in moved_from
            trail = Trail(file.path, change.id) if is_replaced else trails[file.path]
            files.setdefault(trail, []).append((change, file))
    return files
