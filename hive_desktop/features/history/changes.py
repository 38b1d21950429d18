"""Which agent changed what, from the write journal."""

import itertools
from dataclasses import dataclass

from pydantic import Field

from hive_desktop.base import limits
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.git.entries import folders_above
from hive_desktop.state import journal
from hive_desktop.text.diffing import file_diff
from hive_desktop.vault import paths

_DIFF_CHARS = limits.REPLY_CHARS // 2


class HistoryInput(Input):
    project: str = ""
    path: str = ""
    """A file or folder; blank is the whole project"""
    change_id: int = Field(default=0, ge=0)
    """Show this change's diff"""
    limit: int = Field(default=20, ge=1, le=200)
    offset: int = Field(default=0, ge=0)


@dataclass(frozen=True)
class RecordedEdit:
    path: str
    before_hash: str | None
    after_hash: str | None
    mode: int | None


@dataclass(frozen=True)
class Change:
    """The part of the journal's record that replies give."""

    id: int
    at: float
    tool: str
    actor: str
    member: str
    subject: str
    edits: tuple[RecordedEdit, ...]
    undoes: int | None = None
    """The change that this one took back."""

    @classmethod
    def of(cls, change: journal.Change) -> "Change":
        edits = tuple(RecordedEdit(e.path, e.before_hash, e.after_hash, e.mode) for e in change.edits)
        return cls(
            change.id,
            change.at,
            change.tool,
            change.actor,
            change.member,
            change.subject,
            edits,
            change.undoes,
        )


@dataclass(frozen=True)
class History:
    within: str
    changes: list[Change]
    diff: str | None = None
    next_offset: int | None = None


@operation("readonly")
def vault_history(call: Call, args: HistoryInput) -> History:
    """Which agent changed what and when, newest first."""
    within = as_recorded(call, call.locate(args.project, args.path).path)
    if args.change_id:
        change = call.history.change(args.change_id)
        diff = "".join(file_diff(e.path, e.before, e.after) for e in call.history.edits(change.id))
        return History(
            within,
            [Change.of(change)],
            diff if len(diff) <= _DIFF_CHARS else f"{diff[:_DIFF_CHARS]}\n[... cut]\n",
        )
    end = args.offset + args.limit
    found = list(itertools.islice(call.history.newest_first(within), args.offset, min(end + 1, 2**31)))
    return History(
        within,
        list(map(Change.of, found[: args.limit])),
        next_offset=end if len(found) > args.limit else None,
    )


def as_recorded(call: Call, path: str) -> str:
    """Once a note is gone, only the journal knows the case and accents of its name."""
    if not path or call.files.stat(path) or next(call.history.newest_first(path), None):
        return path
    nearby = next((folder for folder in folders_above(path) if call.files.is_folder(folder)), "")
    recorded = (edit.path for change in call.history.newest_first(nearby) for edit in change.edits)
    return next((each for each in recorded if paths.name_key(each) == paths.name_key(path)), path)
