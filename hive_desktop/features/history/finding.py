"""Finding the changes that a path means, and their files, among renames that may be only a moment old."""

from collections.abc import Iterable

from hive_desktop.base.errors import HiveError
from hive_desktop.calls.call import Call
from hive_desktop.calls.views.history import VisibleHistory
from hive_desktop.features.history.choosing import is_sdd_step
from hive_desktop.state.journal import Change
from hive_desktop.vault import paths
from hive_desktop.vault.files import digest
from hive_desktop.vault.paths import folders_above


def as_recorded(call: Call, path: str) -> str:
    """Once a note is gone, only the journal knows the case and accents of its name."""
    if not path or call.files.stat(path) or next(call.history.newest_first(path), None):
        return path
    nearby = next((folder for folder in folders_above(path) if call.files.is_folder(folder)), "")
    recorded = (edit.path for change in call.history.newest_first(nearby) for edit in change.edits)
    return next((each for each in recorded if paths.name_key(each) == paths.name_key(path)), path)


def latest_change(call: Call, path: str) -> Change | None:
    """To the file that is at `path`. Failing that, to one that was. For a folder, its move."""
    by_name, is_there = None, bool(call.files.stat(path))
    for change in call.history.newest_first(path):
        if path in (change.folder or ()):
            return change
        trails = call.history.trails(change)
        if is_there and (path, None) in trails.values():
            return change
        if by_name is None and (path in trails or any(trail.path == path for trail in trails.values())):
            by_name = change
            if not is_there:
                break
    return by_name


def is_as_journalled(call: Call, path: str) -> bool:
    """If not, the user may have renamed a file to or from this path."""
    latest = next(call.history.newest_first(path), None)
    if latest is None:
        return False
    trails = call.history.trails(latest)
    edits = [edit for edit in latest.edits if edit.path == path]
    edits = edits or [edit for edit in latest.edits if trails[edit.path].path == path and edit.after_hash]
    try:
        data = call.files.read(path)
    except HiveError:  # a folder, or unreadable
        return False
    return bool(edits) and edits[0].after_hash == (None if data is None else digest(data))


def is_in_place(call: Call, change: Change) -> bool:
    """For a folder's move it is quicker to assume not, and scan."""
    return not change.folder and all(
        call.files.is_folder(paths.parent(trail.path)) and is_as_journalled(call, trail.path)
        for trail in set(call.history.trails(change).values())
    )


def has_missing_files(call: Call, changes: Iterable[Change]) -> bool:
    trails = {trail for change in changes for trail in call.history.trails(change).values()}
    return any(not (trail.lost_in or call.files.stat(trail.path)) for trail in trails)


def may_undo(call: Call, history: VisibleHistory, change: Change) -> bool:
    """False where an undo is sure to be refused, whatever has become of the text."""
    trails = history.trails(change)
    places = {*change.moved_from.values(), *(trail.path for trail in trails.values())}
    return not is_sdd_step(change) and all(map(call.files.can_write, places))
