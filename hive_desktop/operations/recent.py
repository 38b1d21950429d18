"""Which notes changed lately, by git's history, the disk and their `created` property."""

import datetime
import re
import time

from hive_desktop.index.index import Index
from hive_desktop.operations.call import Call
from hive_desktop.vault.paths import is_note

_DAY_S = 86_400
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def recent_paths(call: Call, index: Index, folder: str, days: int) -> set[str]:
    """Deleted notes included. Nothing is hidden yet."""
    reconciler, now = call.vault.reconciler, time.time()
    cutoff = max(_DAY_S, now - min(days, 36_500) * _DAY_S)
    changed = list(reconciler.history.changed_since(days, folder))
    saved_since = cutoff
    if (backlog := reconciler.backlog()) is not None:
        changed += (
            entry.path
            for entry in backlog.entries
            if entry.since >= cutoff or _saved(index, entry.path) >= cutoff
        )
        # A fresh clone dates every file today, so with git a file's time counts only once we watch it.
        saved_since = max(cutoff, call.vault.opened_at)
    prefix = f"{folder}/" if folder else ""
    recent = {
        path for path in changed if path.startswith(prefix) and is_note(path) and "/." not in f"/{path}"
    }
    # Git also names files that are not indexed, such as symlinks, and those are not deleted.
    recent = {path for path in recent if index.catalog.get(path) or not call.vault.files.stat(path)}
    first_day, last_day = (datetime.date.fromtimestamp(at).isoformat() for at in (cutoff, now + _DAY_S))
    recent.update(
        note.path
        for note in index.catalog.notes(folder)
        if note.mtime >= saved_since
        or (first_day <= note.created[:10] <= last_day and _DATE.match(note.created))
    )
    return recent


def _saved(index: Index, path: str) -> float:
    note = index.catalog.get(path)
    return note.mtime if note else 0
