"""Closing sessions that their agents left open, and recording what was written for the next briefing."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import Field

from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.calls.views.index import VisibleIndex
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.memory import store, working
from hive_desktop.features.memory.sessions import HANDOVER_GOAL, new_session, note_of
from hive_desktop.formats import records, related, sessions
from hive_desktop.formats.sessions import Session
from hive_desktop.index.projections.observations import Selection
from hive_desktop.state.journal import Change
from hive_desktop.vault import paths
from hive_desktop.vault.projects import Project

_SESSION_TOOLS = ("vault_session_start", "vault_session_end", "record_handover")
_LOG_LINES = 20
_ABANDONED_AFTER_S = 86_400


class HandoverInput(Input):
    occasion: Literal["compaction", "end", "host gone"]
    """A compaction leaves sessions open. A host that has gone gets no note that it had not started"""


@dataclass(frozen=True)
class HandedOver:
    paths: list[str]
    """Of the session notes that were written."""


@operation(writes=True, tool=False)
def record_handover(call: Call, args: HandoverInput) -> HandedOver:
    """List what this connection has written since its own last handover, and close its sessions."""
    with store.locked(call):
        index = call.index()
        changes = call.history.of_connection(call.caller.connection, call.caller.connected_at)
        own = [(change, session) for change in changes for session in _sessions_of(call, index, change)]
        work = _not_handed_over(call, changes, own)
        written, ended_at = (
            call.history.present_paths(work),
            records.stamp_at(changes[-1].at) if changes else "",
        )
        still_open = {session.id: session for _, session in own if not session.ended_at}
        closing = [] if args.occasion == "compaction" else list(still_open.values())
        # The log goes in the open session, or else in the last one if its agent said nothing in it.
        holder = next(reversed([*(session for _, session in own), *still_open.values()]), None)
        if holder and (holder.retired or (holder.ended_at and holder.own_words)):
            holder = None
        new = None
        if written and args.occasion != "host gone":
            project = working.of_writes(call, written).project
            if not (holder and _is_about(holder, project.folder, written)):
                holder, new = None, _new_handover(call, index, work, project)
        log, note = _log(call, index, work, holder) if holder else [], note_of(call, new) if new else b""

        def plan(draft: Draft) -> None:
            for session in closing:
                _finish(draft, session.path, [], ended_at, closes=True)
            if holder:
                _finish(draft, holder.path, log, ended_at, closes=False)
            if new:
                store.put_new(draft, new.path, note)

        if not (closing or log or new):
            return HandedOver([])
        return HandedOver(call.write(plan, subject="vault: record a handover")[1].paths)


class SweepInput(Input):
    connected: list[str] = Field(default=[])
    """The connections that are still there"""


@operation("owner", writes=True, tool=False)
def close_abandoned_sessions(call: Call, args: SweepInput) -> HandedOver:
    """Close the sessions that were started on this computer, and have had no work for a day."""
    open_to_agents, limit = call.as_agent().files, records.stamp_at(time.time() - _ABANDONED_AFTER_S)
    abandoned = {
        session.path: at
        for session in ([] if call.settings.paused else call.index().observations.open_sessions())
        if (at := _last_work(call, session, args.connected))
        and at < limit
        and open_to_agents.can_write(session.path)
    }

    def plan(draft: Draft) -> None:
        for path, at in abandoned.items():
            _finish(draft, path, [], at, closes=True)

    if not abandoned:
        return HandedOver([])
    return HandedOver(call.write(plan, subject="vault: close abandoned sessions")[1].paths)


def _last_work(call: Call, session: Session, connected: list[str]) -> str:
    """Blank for a session that was not started on this computer, or whose connection is still there."""
    changes = list(call.history.newest_first(session.path))
    start = changes[-1] if changes else None
    if start is None or start.tool != "vault_session_start" or start.connection in connected:
        return ""
    if start.connection:  # format 1 recorded none
        changes += call.history.of_connection(start.connection, start.at)
    saves = call.index().observations.select(Selection(session_id=session.id), 1)
    return max([*(records.stamp_at(each.at) for each in changes), *(each.created_at for each in saves)])


def _sessions_of(call: Call, index: VisibleIndex, change: Change) -> list[Session]:
    """Those that a change started, ended or recorded, as they are now."""
    written = call.history.present_paths([change]) if change.tool in _SESSION_TOOLS else []
    return [
        session for path in written for session, _ in index.observations.sessions(Selection(path=path), 1)
    ]


def _not_handed_over(call: Call, changes: list[Change], own: list[tuple[Change, Session]]) -> list[Change]:
    """The work that stands. An agent's own handover covers what it did before, except in other projects."""
    handovers = [
        (change.id, each.folder)
        for change, each in own
        if change.tool == "vault_session_end" and each.own_words
    ]
    ids = {change.id for change in changes}
    undone = call.history.undone_by(ids)

    def is_covered(change: Change) -> bool:
        later = [folder for change_id, folder in handovers if change_id > change.id]
        return bool(later) and all(
            not working.project_folder(call, path) or any(paths.is_within(path, each) for each in later)
            for path in call.history.present_paths([change])
        )

    return [
        change
        for change in changes
        if not (change.tool in _SESSION_TOOLS or change.id in undone or ids.intersection(change.undoes))
        if not is_covered(change)
    ]


def _is_about(session: Session, folder: str, written: list[str]) -> bool:
    has_some = bool(session.folder) and any(paths.is_within(path, session.folder) for path in written)
    return has_some or session.folder == folder


def _new_handover(call: Call, index: VisibleIndex, work: list[Change], project: Project) -> Session:
    """Dated by the work, since it may be recorded much later."""
    session = new_session(call, store.home(call, project.label), HANDOVER_GOAL)
    summary = "\n".join([sessions.LOG_LEAD, *_log(call, index, work, session)])
    return replace(
        session,
        summary=summary,
        started_at=records.stamp_at(work[0].at),
        ended_at=records.stamp_at(work[-1].at),
    )


def _finish(draft: Draft, path: str, log: list[str], ended_at: str, *, closes: bool) -> None:
    """The note is read again, since the user may just have edited or removed it."""
    data = draft.read(path) or b""
    if session := sessions.from_bytes(path, data):
        logged = sessions.logged(data, session, log)
        has_ended = closes or (session.ended_at and logged != data)
        draft.put(path, sessions.ended(logged, session, "", ended_at) if has_ended else logged)


def _log(call: Call, index: VisibleIndex, work: list[Change], holder: Session) -> list[str]:
    """Memory first. Each line stays the same as more is written, so that a later log only adds to this one."""
    lines = sorted(
        dict.fromkeys(_log_lines(call, index, work, holder)), key=lambda each: "- Saved" not in each
    )
    return lines[:_LOG_LINES] + ["- Changed more files, which vault_history lists."] * (
        len(lines) > _LOG_LINES
    )


def _log_lines(call: Call, index: VisibleIndex, work: list[Change], holder: Session) -> Iterator[str]:
    made = set(call.history.present_paths(work, made_only=True))
    for path in call.history.present_paths(work):
        # Whoever may read this project need not be allowed to know the names in another.
        if not paths.is_within(path, holder.folder):
            yield "- Changed files outside this project."
        elif not call.files.stat(path):
            yield "- Deleted files, which vault_history lists."
        elif (note := index.note(path)) and note.is_observation:
            verb = "Retired" if note.retired else "Saved" if path in made else "Updated"
            yield f"- {verb} the {note.type} {related.labelled(related.by_name(path), note.title)}"
        else:
            link = related.labelled(
                related.relative(path, holder.path), paths.relative_to(path, holder.folder)
            )
            yield f"- {'Created' if path in made else 'Edited'} {link}"
