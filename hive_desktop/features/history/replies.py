"""Replies of vault_history and vault_restore."""

from datetime import datetime

from hive_desktop.base.actors import author_name
from hive_desktop.base.plurals import listed, plural
from hive_desktop.calls import paging
from hive_desktop.calls.replies import saved_reply
from hive_desktop.features.history.changes import EDITS_LISTED, Change, History, RecordedEdit
from hive_desktop.features.history.undo import Restored, RestoredSeveral


def _edit(edit: RecordedEdit) -> str:
    verb = "created" if edit.before_hash is None else "removed" if edit.after_hash is None else "edited"
    return f"{verb} {edit.path}" + (f" (now {edit.now})" if edit.now else "")


def _edits(change: Change) -> str:
    if change.folder:
        old, new = change.folder
        files = sum(edit.after_hash is None for edit in change.edits)
        return f"moved the folder {old} ({plural(files, 'file')}) to {new}"
    if change.is_combined:
        parts = [
            f"moved {edit.moved_from} to {edit.path}" if edit.moved_from else _edit(edit)
            for edit in change.edits_by_file
        ]
        return listed(parts, EDITS_LISTED)
    return listed(list(map(_edit, change.edits)), EDITS_LISTED)


def _row(change: Change, own_session: str) -> str:
    when = datetime.fromtimestamp(change.at).astimezone().isoformat(timespec="seconds")
    who = author_name(change.actor, change.member)
    session = f" · session={change.session}{' (current)' * (change.session == own_session)}" * bool(
        change.session
    )
    ids = listed(list(map(str, change.undoes_all)), EDITS_LISTED)
    undoes = f" · undoes change{'s' * (len(change.undoes_all) > 1)} {ids}" if ids else ""
    undone = f" · undone by change {change.undone_by}" if change.undone_by else ""
    return (
        f"- change_id={change.id} · {when}{session} · {who} · {change.tool}: {_edits(change)}{undoes}{undone}"
    )


def history(history: History) -> str:
    shown = history.shown or paging.Span(0, 0, 0)
    title = f"changes {history.chosen}" if history.chosen else history.within or "the whole vault"
    rows = [_row(change, history.own_session) for change in history.changes]
    lines = [f"# History: {title}", "", *rows, *[f"In all: {history.summary}."] * bool(history.summary)]
    if history.diff is not None:
        footer = paging.footer(shown, "character", lines=history.diff_lines_left)
        return "\n".join([*lines, "", history.diff + footer.removeprefix("\n")])
    if not shown.total:
        return "\n".join([*lines, f"No changes {history.chosen or 'by agents'} are on record."])
    if any(len(change.edits) > EDITS_LISTED for change in history.changes):
        lines += ["", "With a change_id, the diff shows all of that change's files."]
    if position := paging.position(shown, "change"):
        lines += ["", f"There are older changes. {position}" if shown.left else position]
    return "\n".join(lines)


def restored(result: Restored) -> str:
    undone = result.undone
    what = f"change {undone.id}, which {_edits(undone)}"
    named = {name for edit in undone.edits for name in (edit.path, edit.now)}.union(undone.folder or ())
    elsewhere = [path for path in result.paths if path not in named]
    if result.kept_later_edits:
        headline = f"Undid {what}, and kept {'the other ' * result.was_forced}later edits"
    else:
        headline = f"Restored what was there before {what}"
    if elsewhere:
        headline += f". Its folder has been renamed, so it is now {listed(elsewhere)}"
    return saved_reply(headline, result.saved)


def restored_several(result: RestoredSeveral) -> str:
    headline = f"Undid {plural(len(result.change_ids), 'change')} {result.chosen}, which {result.summary}"
    if result.kept_later_edits:
        headline += f". {'The other later' if result.was_forced else 'Later'} edits were kept"
    if result.saved.change_id:
        headline += f". vault_restore(change_id={result.saved.change_id}) redoes all of it"
    return saved_reply(headline, result.saved)
