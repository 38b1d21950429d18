"""Starting, ending and listing agents' sessions."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from pydantic import Field

from hive_desktop.base.errors import Forbidden, Invalid, NotFound
from hive_desktop.base.profiles import allows
from hive_desktop.calls import paging
from hive_desktop.calls.call import Call
from hive_desktop.calls.fields import Short, Text, Title, redacted
from hive_desktop.calls.operation import Input, operation
from hive_desktop.calls.views.files import Place
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.memory import store, working
from hive_desktop.features.memory.store import Home
from hive_desktop.formats import records, sessions
from hive_desktop.formats.sessions import Session
from hive_desktop.privacy.redaction import redact

HANDOVER_GOAL = "Handover"


class StartInput(Input):
    project: Short = ""
    team: Short = ""
    country: Short = ""
    agent: Short = ""
    goal: Title = ""


@dataclass(frozen=True)
class SessionChanged:
    session_id: str
    status: Literal["started", "ended"]
    notices: list[str] = field(default_factory=list)


@operation(writes=True)
def vault_session_start(call: Call, args: StartInput) -> SessionChanged:
    """Start a session, which later saves go to."""
    args = redacted(call, args)
    if args.project.strip():
        project, notices = args.project, store.near_miss(call, args.project)
    else:
        found = working.without_session(call)
        project, notices = found.project.label, _where(call, found)
    session = new_session(call, store.home(call, project), args.goal, team=args.team)
    session = replace(session, country=args.country, agent=args.agent or session.agent)
    store.create(call, {session.path: note_of(call, session)}, f"vault: start {session.path}")
    call.caller.set_session(session.id)
    return SessionChanged(session.id, "started", notices)


class EndInput(Input):
    session_id: Short = ""
    summary: Text = ""
    project: Short = ""


@operation(writes=True)
def vault_session_end(call: Call, args: EndInput) -> SessionChanged:
    """Before you stop, leave the next briefing a handover: what was done, and what is next."""
    args = redacted(call, args)
    session = _to_end(call, args)
    handover, notices = _handover(call, args, session)
    note, ended_at = note_of(call, handover) if handover else b"", records.now()
    if not (ending := session or handover):
        raise Invalid(
            "This connection has started no session, or its note is gone.",
            "Give the session_id, or a summary to leave as a handover.",
        )

    def plan(draft: Draft) -> None:
        if session:
            draft.put(
                session.path, sessions.ended(draft.existing(session.path), session, args.summary, ended_at)
            )
        if handover:
            store.put_new(draft, handover.path, note)

    call.record.about(Place(call.projects.at((handover or ending).folder), ending.path))
    call.write(plan, subject=f"vault: end {ending.path}")
    if args.session_id.strip() in ("", call.caller.session_id):
        call.caller.set_session("")
    return SessionChanged(ending.id, "ended", notices)


def _to_end(call: Call, args: EndInput) -> Session | None:
    """None if this connection has none, or the user has deleted its note."""
    session_id = args.session_id.strip() or call.caller.session_id
    session, member = store.find_session(call, session_id), call.caller.member
    if session is None and session_id not in ("", call.caller.session_id):
        hint = store.session_hint(call.index().observations, session_id)
        raise NotFound(f"There is no session '{session_id}'.", hint)
    if session and member and session.author != member.name and not allows(call.caller.role, "admin"):
        raise Forbidden("That session is somebody else's.")
    return session


def _handover(call: Call, args: EndInput, session: Session | None) -> tuple[Session | None, list[str]]:
    """A note for a summary that would not reach its project's briefing in `session`; and notices."""
    is_settled = session and (session.folder or session.id != call.caller.session_id)
    if not args.summary.strip() or (is_settled and not args.project.strip()):
        return None, []
    if args.project.strip():
        home, notices = store.home(call, args.project), store.near_miss(call, args.project)
    else:
        found = working.without_session(call)
        if not found.reason:
            changes = call.history.of_connection(call.caller.connection, call.caller.connected_at)
            found = working.of_writes(call, [*call.history.present_paths(changes), *call.proposed_paths()])
        home, notices = store.home(call, found.project.label), _where(call, found)
    if session and session.folder == home.folder:
        return None, []
    handover = new_session(call, home, HANDOVER_GOAL)
    return replace(handover, summary=args.summary, ended_at=handover.started_at), notices


def new_session(call: Call, home: Home, goal: str, *, team: str = "") -> Session:
    session_id, started = records.new_id(), records.now()
    author, team = call.caller.signature(team=team)
    path = store.spelled(call, sessions.path_for(home.folder, session_id, started, goal))
    repository = redact(working.repository(call), call.settings.private_patterns)
    session = Session(session_id, home.name, goal, started, path, team)
    return replace(session, agent=call.caller.name, author=author, repository=repository)


def note_of(call: Call, session: Session) -> bytes:
    return sessions.render(session, store.links_from(call, session.path, session.folder))


def _where(call: Call, found: working.Working) -> list[str]:
    """For a session whose project was not named."""
    if found.reason:
        return [f"It is in the project {found.project.label}, since {found.reason}."]
    return working.without_project(call, found)


class ListInput(Input):
    project: str = ""
    """Blank lists every project's"""
    limit: int = Field(default=50, ge=1)
    offset: int = Field(default=0, ge=0)


@dataclass(frozen=True)
class SessionRow(Session):
    obs_count: int = 0
    duration_min: int = 0


@dataclass(frozen=True)
class SessionList:
    sessions: list[SessionRow]
    total: int
    next_offset: int | None
    notices: list[str]


@operation("readonly", tool=False)
def list_sessions(call: Call, args: ListInput) -> SessionList:
    """Sessions, newest first, at most 200 at a time."""
    known, chosen = call.index().observations, store.optional_filters(call, args.project)
    rows = [
        SessionRow(**vars(session), obs_count=count, duration_min=_minutes(session))
        for session, count in known.sessions(chosen, min(args.limit, store.PAGE_ROWS), args.offset)
    ]
    span = paging.Span(args.offset, args.offset + len(rows), known.count("sessions", chosen))
    return SessionList(rows, span.total, span.next_offset, store.missing_project(call, args.project))


def _minutes(session: Session) -> int:
    if not (session.started_at and session.ended_at):
        return 0
    lasted = datetime.fromisoformat(session.ended_at) - datetime.fromisoformat(session.started_at)
    return max(0, int(lasted.total_seconds() // 60))
