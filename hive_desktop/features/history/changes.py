"""What agents did, and undoing it from our own copies, with or without git."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import Field

from hive_desktop.base import limits
from hive_desktop.base.errors import Conflict, Invalid, NotFound
from hive_desktop.calls.call import Call, Saved
from hive_desktop.calls.operation import Input, operation
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.links.moving import catch_up_with_links, move_with_links
from hive_desktop.git.entries import folders_above
from hive_desktop.state.journal import Change
from hive_desktop.text import diffing
from hive_desktop.text.encoding import decode
from hive_desktop.text.undoing import without_edit
from hive_desktop.vault import paths
from hive_desktop.vault.replacing import Edit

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
class History:
    within: str
    changes: list[Change]
    diff: str | None = None
    next_offset: int | None = None


@operation("readonly")
def vault_history(call: Call, args: HistoryInput) -> History:
    """Which agent changed what and when, newest first."""
    within = _as_recorded(call, call.locate(args.project, args.path).path)
    if args.change_id:
        change = _visible_change(call, args.change_id)
        diff = "".join(map(unified_diff, call.vault.state.journal.edits(change)))
        return History(
            within, [change], diff if len(diff) <= _DIFF_CHARS else f"{diff[:_DIFF_CHARS]}\n[... cut]\n"
        )
    end = args.offset + args.limit
    found = list(itertools.islice(_visible_changes(call, within), args.offset, min(end + 1, 2**31)))
    return History(within, found[: args.limit], next_offset=end if len(found) > args.limit else None)


def unified_diff(edit: Edit) -> str:
    def side(data: bytes | None, prefix: str) -> tuple[list[str], str]:
        text = decode(data or b"")
        lines = ["(binary)"] if "\0" in text else text.removesuffix("\n").split("\n") if text else []
        return lines, "/dev/null" if data is None else f"{prefix}/{edit.path}"

    (old, old_name), (new, new_name) = side(edit.before, "a"), side(edit.after, "b")
    return "".join(f"{line}\n" for line in diffing.unified(old, new, old_name, new_name))


def _as_recorded(call: Call, path: str) -> str:
    """Once a note is gone, only the journal knows the case and accents of its name."""
    if not path or call.vault.files.stat(path) or next(_visible_changes(call, path), None):
        return path
    nearby = next((folder for folder in folders_above(path) if call.vault.files.is_folder(folder)), "")
    recorded = (edit.path for change in _visible_changes(call, nearby) for edit in change.edits)
    return next((each for each in recorded if paths.name_key(each) == paths.name_key(path)), path)


def _is_visible(call: Call, change: Change) -> bool:
    return all(call.access.can_see(edit.path) for edit in change.edits)


def _visible_changes(call: Call, within: str) -> Iterator[Change]:
    return (change for change in call.vault.state.journal.newest_first(within) if _is_visible(call, change))


def _visible_change(call: Call, change_id: int) -> Change:
    change = call.vault.state.journal.change(change_id)
    if change is None or not _is_visible(call, change):
        raise NotFound(f"There is no change {change_id}.", "vault_history lists the ones that can be undone.")
    return change


class RestoreInput(Input):
    project: str = ""
    path: str = ""
    """Undo the latest change to this file"""
    change_id: int = Field(default=0, ge=0)
    """Or this one, from vault_history"""
    force: bool = False
    """Go back even over later edits to the same lines"""
    idempotency_key: str = ""


@dataclass(frozen=True)
class Restored:
    undone: Change
    saved: Saved


@operation(writes=True, destructive=True)
def vault_restore(call: Call, args: RestoreInput) -> Restored:
    """Undo a write, move or delete, keeping later edits. A restore can itself be undone."""
    change = _chosen(call, args)
    edits = call.vault.state.journal.edits(change)
    if move := _as_move(edits):
        catch_up_with_links(call)

    def plan(draft: Draft) -> None:
        for edit in edits:
            call.access.check_write(edit.path)
        if move and _can_move_back(draft, *move):
            _move_back(call, draft, change, edits, *move)
        else:
            for edit in edits:
                _undo(draft, edit, force=args.force)

    removes = any(edit.before is None or edit.after is None for edit in edits)
    saved = call.write(
        plan, subject=f"vault: undo change {change.id} to {edits[0].path}", commit=removes, undoes=change.id
    )
    if saved.change_id is None:
        raise Conflict(f"Change {change.id} has already been undone.")
    return Restored(change, saved)


def _chosen(call: Call, args: RestoreInput) -> Change:
    if not (args.path or args.change_id):
        raise Invalid("Nothing says what to undo.", "Give a path, or a change_id from vault_history.")
    path = _as_recorded(call, call.locate(args.project, args.path).path)
    change = (
        _visible_change(call, args.change_id) if args.change_id else next(_visible_changes(call, path), None)
    )
    if change is None or (args.path and all(edit.path != path for edit in change.edits)):
        raise NotFound(f"No such change to '{path}' is on record.", "vault_history lists what can be undone.")
    return change


def _as_move(edits: list[Edit]) -> tuple[Edit, Edit] | None:
    removed, created = [e for e in edits if e.after is None], [e for e in edits if e.before is None]
    return (removed[0], created[0]) if len(removed) == len(created) == 1 else None


def _can_move_back(draft: Draft, source: Edit, target: Edit) -> bool:
    is_respelt = paths.name_key(source.path) == paths.name_key(target.path)
    return draft.read(target.path) is not None and (is_respelt or draft.read(source.path) is None)


def _move_back(
    call: Call, draft: Draft, change: Change, edits: list[Edit], source: Edit, target: Edit
) -> None:
    """Untouched files get their old bytes. The others keep what was added, and their links follow the note."""
    untouched = {e.path: e for e in edits if e is not source and draft.read(e.path) == e.after}
    edited = {edit.path for edit in edits} - untouched.keys()

    def saved_since(path: str) -> bool:
        """An older link to the new name was written with another note, or none yet, in mind."""
        found = None if path in untouched else call.vault.files.stat(path)
        return path in edited or bool(found and found.st_mtime > change.at)

    move_with_links(call, draft, target.path, source.path, relinks=saved_since)
    for edit in untouched.values():
        original = source if edit is target else edit
        draft.put(original.path, original.before or b"")


def _undo(draft: Draft, edit: Edit, *, force: bool) -> None:
    current, restored = draft.read(edit.path), edit.before
    if current not in (edit.after, edit.before):
        merged = None
        if not (current is None or edit.before is None or edit.after is None):
            merged = without_edit(edit.before, edit.after, current)
        if merged is None and not force:
            raise Conflict(
                f"'{edit.path}' has been edited since, and undoing this would lose that edit.",
                "Undo the later changes first, or pass force=true; the present text then stays in vault_history.",
            )
        restored = edit.before if merged is None else merged
    if restored is not None:
        draft.put(edit.path, restored, edit.mode)
    elif current is not None:
        # What the agent wrote may go uncommitted, but not what somebody has added to it since.
        draft.remove(edit.path, keep_in_git=current != edit.after)
