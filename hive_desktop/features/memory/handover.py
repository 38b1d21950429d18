"""Closing sessions that their agents left open, and recording what was written for the next briefing."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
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
from hive_desktop.notes import frontmatter
from hive_desktop.state.journal import Change
from hive_desktop.text.encoding import decode
from hive_desktop.vault import paths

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
        own = {change.id: found for change in changes if (found := _session_of(call, index, change))}
        work = _since_last_handover(call, changes, own)
        still_open = {each.id: each for each in own.values() if not each.ended_at}
        holder = _holder(own, still_open)
        if holder is None and work and args.occasion != "host gone":
            return _in_a_new_note(call, index, work)
        log = _log(call, index, work, holder) if holder else []
        closing = {} if args.occasion == "compaction" else still_open
        ended_at = _stamp(changes[-1].at) if changes else ""

        def plan(draft: Draft) -> None:
            for each in closing.values():
                _finish(draft, each.path, [], ended_at, closes=True)
            if holder:
                _finish(draft, holder.path, log, ended_at, closes=False)

        if not (closing or log):
            return HandedOver([])
        return HandedOver(call.write(plan, subject="vault: record a handover")[1].paths)


class SweepInput(Input):
    connected: list[str] = Field(default=[])
    """The connections that are still there"""


@operation("owner", writes=True, tool=False)
def close_abandoned_sessions(call: Call, args: SweepInput) -> HandedOver:
    """Close the sessions that were started on this computer, and have had no work for a day."""
    known, open_to_agents, last_work = call.index().observations, call.as_agent().files, {}
    for session in [] if call.settings.paused else known.open_sessions():
        changes = list(call.history.newest_first(session.path))
        if (
            not changes
            or changes[-1].tool != "vault_session_start"
            or changes[-1].connection in args.connected
        ):
            continue
        later = (
            call.history.of_connection(changes[-1].connection, changes[-1].at)
            if changes[-1].connection
            else []
        )
        saves = [each.created_at for each in known.select(Selection(session_id=session.id), 1)]
        at = max([_stamp(changes[0].at), *(_stamp(each.at) for each in later[-1:]), *saves])
        if at < _stamp(time.time() - _ABANDONED_AFTER_S) and open_to_agents.can_write(session.path):
            last_work[session.path] = at

    def plan(draft: Draft) -> None:
        for path, at in last_work.items():
            _finish(draft, path, [], at, closes=True)

    return HandedOver(
        call.write(plan, subject="vault: close abandoned sessions")[1].paths if last_work else []
    )


def _session_of(call: Call, index: VisibleIndex, change: Change) -> Session | None:
    """The session that a change started, ended or recorded, as it is now."""
    if change.tool not in ("vault_session_start", "vault_session_end", "record_handover"):
        return None
    for path in call.history.present_paths([change])[-1:]:
        for session, _ in index.observations.sessions(Selection(path=path), 1):
            return session
    return None


def _since_last_handover(call: Call, changes: list[Change], own: dict[int, Session]) -> list[Change]:
    """Without what has been undone, and without the session notes themselves."""
    handed_over = (each.id for each in changes if each.tool == "vault_session_end" and each.id in own)
    last = max((each for each in handed_over if own[each].own_words), default=0)
    undone, ids = call.history.undone_by(each.id for each in changes), {each.id for each in changes}
    return [
        each
        for each in changes
        if each.id > last
        and each.id not in own
        and each.id not in undone
        and not ids.intersection(each.undoes)
    ]


def _holder(own: dict[int, Session], still_open: dict[str, Session]) -> Session | None:
    """The note that the log goes in: the open session, or else the last one if its agent said nothing in it."""
    last = [*own.values(), *still_open.values()][-1:]
    return next((each for each in last if not (each.retired or (each.ended_at and each.own_words))), None)


def _in_a_new_note(call: Call, index: VisibleIndex, work: list[Change]) -> HandedOver:
    home = store.home(call, working.of_recent_work(call).project.label)
    session = replace(
        new_session(call, home, HANDOVER_GOAL), started_at=_stamp(work[0].at), ended_at=records.now()
    )
    session = replace(session, summary="\n".join([sessions.LOG_LEAD, *_log(call, index, work, session)]))
    return HandedOver(
        store.create(call, {session.path: note_of(call, session)}, f"vault: end {session.path}").paths
    )


def _finish(draft: Draft, path: str, log: list[str], ended_at: str, *, closes: bool) -> None:
    """The note is read again, since the user may just have edited or removed it."""
    data = draft.read(path) or b""
    if session := sessions.read(path, frontmatter.parse(decode(data))):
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
        elif (note := index.note(path)) and "content_hash" in note.property_names:
            verb = "Retired" if note.retired else "Saved" if path in made else "Updated"
            yield f"- {verb} the {note.type} {related.by_name(path)}"
        else:
            yield f"- {'Created' if path in made else 'Edited'} {related.relative(path, holder.path)}"


def _stamp(at: float) -> str:
    return records.stamp(datetime.fromtimestamp(at, UTC))
