"""Replies of vault_history and vault_restore."""

from datetime import datetime

from hive_desktop.calls.replies import saved_reply
from hive_desktop.features.history.changes import Change, History, RecordedEdit
from hive_desktop.features.history.undo import Restored

_EDITS_SHOWN = 5


def _edit(edit: RecordedEdit) -> str:
    verb = "created" if edit.before_hash is None else "removed" if edit.after_hash is None else "edited"
    return f"{verb} {edit.path}"


def _edits(change: Change) -> str:
    more = len(change.edits) - _EDITS_SHOWN
    return ", ".join(map(_edit, change.edits[:_EDITS_SHOWN])) + (f" and {more} more" if more > 0 else "")


def _row(change: Change) -> str:
    when = datetime.fromtimestamp(change.at).astimezone().isoformat(timespec="seconds")
    who = f"{change.member} ({change.actor})" if change.member else change.actor
    return f"- change_id={change.id} · {when} · {who} · {change.tool}: {_edits(change)}"


def history(history: History) -> str:
    rows = list(map(_row, history.changes)) or ["No changes by agents are on record."]
    lines = [f"# History: {history.within or 'the whole vault'}", "", *rows]
    if history.diff is not None:
        lines += ["", history.diff]
    if history.next_offset is not None:
        lines += ["", f"There are older changes. Go on with offset={history.next_offset}."]
    return "\n".join(lines)


def restored(result: Restored) -> str:
    undone = result.undone
    return saved_reply(
        f"Restored what was there before change {undone.id}, which {_edits(undone)}", result.saved
    )
