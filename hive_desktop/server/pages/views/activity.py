"""The Activity page: each session's work, each write and each call, with a diff and Undo for the first two."""

import re
from collections import defaultdict
from datetime import date, datetime
from functools import partial
from typing import NamedTuple

from hive_desktop.base.actors import author_name
from hive_desktop.base.plurals import plural
from hive_desktop.features.history.activity import agent_activity, usage_totals
from hive_desktop.features.history.changes import Change, vault_history
from hive_desktop.features.history.diffs import RENAMED, WITHHELD
from hive_desktop.features.history.reverting import NeedsForce
from hive_desktop.features.history.stories import Story, session_stories
from hive_desktop.features.history.undo import Restored, vault_restore
from hive_desktop.server.pages import charts
from hive_desktop.server.pages.routing import action, page, part
from hive_desktop.server.pages.visit import PAGE_ROWS, Done, View, Visit

_DAYS = 30
_STORIES = 10
_DIFF_REPLIES = 6


class Deed(NamedTuple):
    """What a write did, as its row says it."""

    verb: str
    paths: list[str]
    moved_from: str = ""
    relinked: int = 0


def activity(visit: Visit) -> View:
    usage = visit.run(usage_totals, days=_DAYS)
    chart = charts.by_day({day.name: (day.calls, day.writes) for day in usage.by_day}, _DAYS)
    actor, offset = visit.text("actor"), visit.number("offset")
    stories = calls = writes = None
    if visit.text("show") == "writes":
        writes = visit.run(vault_history, session=visit.text("session"), offset=offset, limit=PAGE_ROWS)
    elif visit.text("show") == "calls" or actor:
        calls = visit.run(agent_activity, actor=actor, before_id=visit.number("before"), limit=PAGE_ROWS)
    else:
        stories = visit.run(session_stories, offset=offset, limit=_STORIES)
    return View(
        "activity.html",
        usage=usage,
        chart=chart,
        days=_DAYS,
        stories=stories,
        stories_per_page=_STORIES,
        calls=calls,
        writes=writes,
        who=partial(_who, visit),
        address_of=partial(_address_of, visit),
        clock=_clock,
        deed_of=_deed_of,
    )


def _who(visit: Visit, author: Story | Change) -> str:
    viewer = visit.identity.member
    if author.is_by_owner:
        return "The owner" if viewer else "You"
    if author.member and author.actor == "window":
        return "You" if viewer and viewer.name == author.member else author.member
    return author_name(author.actor, author.member)


def _address_of(visit: Visit, path: str) -> str:
    """Blank for what is no longer there."""
    name, files = path.removesuffix("/"), visit.vault.files
    if not (name and visit.access.can_see(name) and files.is_listed(name) and files.stat(name)):
        return ""
    if files.is_folder(name):
        return visit.url("/search", mode="obsidian", q=f'path:"{name}/"')
    return visit.url("/note", path=name)


def _clock(at: float) -> str:
    then = datetime.fromtimestamp(at)
    return f"{then:%H:%M}" if then.date() == date.today() else f"{then.day} {then:%b %H:%M}"


def _deed_of(change: Change) -> Deed:
    edits = change.edits_by_file
    moved = [edit for edit in edits if edit.moved_from]
    paths = [edit.now or edit.path for edit in edits]
    if change.undoes:
        verb = f"undid {plural(len(change.undoes_all), 'change')}:"
    elif moved:
        verb = "moved"
    elif all(edit.before_hash is None for edit in edits):
        verb = "created"
    else:
        verb = "deleted" if all(edit.after_hash is None for edit in edits) else "edited"
    if change.folder:
        return Deed(verb, [f"{change.folder[1]}/"], f"{change.folder[0]}/", len(edits) - len(moved))
    if len(moved) == 1 and not change.is_combined:
        return Deed(verb, [moved[0].now or moved[0].path], moved[0].moved_from or "", len(edits) - 1)
    return Deed(verb, paths)


def diff(visit: Visit) -> View:
    text = _diff_text(visit)
    return View(
        "parts/change_diff.html",
        diff=text,
        moves=_by_folder(RENAMED.findall(text)),
        withheld=WITHHELD.findall(text),
        has_lines=bool(re.search("^@@ ", text, re.MULTILINE)),
    )


def _diff_text(visit: Visit) -> str:
    """A reply is cut to suit an agent, and a person can scroll through several."""
    chosen = {"change_id": visit.number("change"), "session": visit.text("session")}
    text, offset = "", 0
    for _ in range(_DIFF_REPLIES):
        found = visit.run(vault_history, diff=True, offset=offset, **chosen)
        text = text[:offset] + (found.diff or "")
        if found.next_offset is None:
            break
        offset = found.next_offset
    return text


def _by_folder(renames: list[tuple[str, str]]) -> list[tuple[str, str, int]]:
    """From where to where, and how many files. Those that went together make one line."""
    groups = defaultdict[tuple[str, str], list[tuple[str, str]]](list)
    for old, new in renames:
        folders, was, now = ("", ""), old.split("/"), new.split("/")
        while min(len(was), len(now)) > 1 and was.pop() == now.pop():
            folders = "/".join([*was, ""]), "/".join([*now, ""])
        groups[folders if all(folders) else (old, new)].append((old, new))
    return [(*(places if len(files) > 1 else files[0]), len(files)) for places, files in groups.items()]


def undo(visit: Visit) -> Done | View:
    change, session = visit.number("change"), visit.text("session")
    try:
        restored = visit.run(
            vault_restore, change_id=change, session=session, force=bool(visit.text("force"))
        )
    except NeedsForce as refusal:
        chosen = {"change": change, "session": session}
        return View("dialogs/force_undo.html", chosen=chosen, cause=refusal.cause, effect=refusal.effect)
    if not isinstance(restored, Restored):
        done = f"Undid {plural(len(restored.change_ids), 'change')}"
    elif restored.undone.undoes:
        done = "Took that undo back"
    else:
        done = f"Undid the change to {restored.undone.extent or restored.paths[0]}"
    kept = f", and kept {'the other ' * restored.was_forced}later edits" if restored.kept_later_edits else ""
    said = " ".join([f"{done}{kept}.", *restored.saved.warnings])
    return Done(said, undo=visit.undo_url(restored.saved.change_id))


ROUTES = [
    page("/activity", activity),
    part("/activity/diff", diff),
    action("/activity/undo", undo, "agent"),
]
