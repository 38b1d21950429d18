"""Undoing a change from our own copies, with or without git."""

from dataclasses import dataclass, field

from pydantic import Field

from hive_desktop.base.errors import Invalid, NotFound
from hive_desktop.base.plurals import listed
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.calls.views.links import VisibleLinks
from hive_desktop.calls.writing import Saved
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.history import finding
from hive_desktop.features.history.changes import EDITS_LISTED, Change, described
from hive_desktop.features.history.reverting import Outcome, Reverting
from hive_desktop.features.links import mentions
from hive_desktop.features.links.moving import with_current_links
from hive_desktop.state import journal


class RestoreInput(Input):
    project: str = ""
    path: str = ""
    """Undo the latest change to this file"""
    change_id: int = Field(default=0, ge=0)
    """Or this one, from vault_history"""
    force: bool = False
    """Drop later edits to the same words"""
    idempotency_key: str = ""


@dataclass(frozen=True)
class Restored:
    undone: Change
    saved: Saved
    paths: list[str] = field(default_factory=list)
    """Where the files that were undone are now."""
    kept_later_edits: bool = False
    was_forced: bool = False
    """Whether it took `force`. A warning then says what that did."""


@operation(writes=True, destructive=True)
def vault_restore(call: Call, args: RestoreInput) -> Restored:
    """Undo a write, move or delete, keeping later edits. A restore can itself be undone."""
    change = _chosen(call, args)
    is_move = bool(change.moved_from)  # which is always undone after a scan
    if not (is_move or finding.is_in_place(call, change)):
        call.notice_renames(partial_ok=not finding.has_missing_files(call, [change]))
    edits = call.history.edits(change.id)

    def write(links: VisibleLinks | None) -> tuple[Change, Outcome, Saved]:
        def plan(draft: Draft) -> Outcome:
            draft.mark_undoing(change.id)
            reverting = Reverting(call, draft, change, force=args.force)
            return reverting.of_move(edits, links) if links else reverting.of_edits(edits)

        (undone,) = described(call, [change])
        removes = any(edit.before is None or edit.after is None for edit in edits)
        what = change.folder[0] if change.folder else undone.edits[0].now or undone.edits[0].path
        subject = f"vault: undo change {change.id} to {what}"
        return undone, *call.write(plan, subject=subject, commit=removes)

    undone, outcome, saved = with_current_links(call, write)[0] if is_move else write(None)
    if outcome.folder:
        saved = saved.with_warnings(mentions.of_folder(call, *outcome.folder))
    if is_move:
        saved = saved.with_warnings(mentions.of_unread_files(call))
    if outcome.gone:
        why = "Not undone, as deleted since, or renamed and rewritten"
        saved = saved.with_warnings([f"{why}: {listed(outcome.gone, EDITS_LISTED)}."])
    if outcome.forced:
        way_back = f"vault_restore(change_id={saved.change_id}) takes this back."
        saved = saved.with_warnings([" ".join([*outcome.forced, way_back])])
    return Restored(undone, saved, outcome.paths, not outcome.is_exact, bool(outcome.forced))


def _chosen(call: Call, args: RestoreInput) -> journal.Change:
    if not (args.path or args.change_id):
        raise Invalid("Nothing says what to undo.", "Give a path, or a change_id from vault_history.")
    (place := call.locate(args.project, args.path)).require_whole()
    path = finding.as_recorded(call, place.path)
    if not args.path:
        return call.history.change(args.change_id)
    if not finding.is_as_journalled(call, path):
        call.notice_renames()
    change = call.history.change(args.change_id) if args.change_id else finding.latest_change(call, path)
    if change is None or not _is_about(call, change, path):
        raise NotFound(f"No such change to '{path}' is on record.", "vault_history lists what can be undone.")
    return change


def _is_about(call: Call, change: journal.Change, path: str) -> bool:
    names = {name for then, trail in call.history.trails(change).items() for name in (then, trail.path)}
    return path in (*names, *(change.folder or ())) or call.history.moved_to(path) in names
