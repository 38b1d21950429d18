"""Which notes changed lately, by git's history, the disk and their `created` property."""

import datetime
import re
import time

from hive_desktop.calls.call import Call
from hive_desktop.calls.views.index import VisibleIndex
from hive_desktop.vault.paths import has_dot_name, is_note, is_within

_DAY_S = 86_400
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def recent_paths(call: Call, index: VisibleIndex, folder: str, days: int) -> list[str]:
    """In order, deleted notes included."""
    now = time.time()
    saved_since = cutoff = max(_DAY_S, now - min(days, 36_500) * _DAY_S)
    changed = call.git.changed_since(days, folder)
    if (backlog := call.git.backlog_once_known()) is not None:
        changed.update(
            entry.path
            for entry in backlog.entries
            if is_within(entry.path, folder) and max(entry.since, _saved_at(index, entry.path)) >= cutoff
        )
        # A fresh clone gives every file today's time, so with git only times after the vault was opened count.
        saved_since = max(cutoff, call.info.opened_at)
    first_day, last_day = (datetime.date.fromtimestamp(at).isoformat() for at in (cutoff, now + _DAY_S))
    recent = [
        note.path
        for note in index.notes(folder, with_dependencies=True)
        if note.path in changed
        or note.mtime >= saved_since
        or (first_day <= note.created[:10] <= last_day and _DATE.match(note.created))
    ]
    # Git also names files that exist and are not indexed, such as symlinks.
    deleted = [
        path
        for path in changed.difference(recent)
        if is_note(path) and not has_dot_name(path) and not call.files.is_taken(path)
    ]
    return sorted(recent + deleted) if deleted else recent


def _saved_at(index: VisibleIndex, path: str) -> float:
    note = index.note(path)
    return note.mtime if note else 0
