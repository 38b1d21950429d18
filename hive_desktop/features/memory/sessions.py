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
    """Start a session, whose project later saves default to."""
    args = redacted(call, args)
    found = working.Working() if args.project.strip() else working.of_workplaces(call)
    project = args.project if args.project.strip() else found.project.label
    notices = store.near_miss(call, project)
    if not args.project.strip():
        notices += _where(call, found)
    session = new_session(call, store.home(call, project), args.goal, team=args.team)
    session = replace(session, country=args.country, agent=args.agent or session.agent)
    store.create(call, {session.path: note_of(call, session)}, f"vault: start {session.path}")
    call.caller.set_session(session.id)
    return SessionChanged(session.id, "started", notices)


class EndInput(Input):
    session_id: Short = ""
    summary: Text = ""
    project: Short = ""
    """If no session was started"""


@operation(writes=True)
def vault_session_end(call: Call, args: EndInput) -> SessionChanged:
    """Before you stop, leave the handover for the next briefing: what was done, and what is next."""
    args = redacted(call, args)
    if not (session_id := args.session_id.strip() or call.caller.session_id):
        return _hand_over_without_session(call, args)
    if (session := store.find_session(call, session_id)) is None:
        hint = store.session_hint(call.index().observations, session_id)
        raise NotFound(f"There is no session '{session_id}'.", hint)
    member = call.caller.member
    if member and session.author != member.name and not allows(call.caller.role, "admin"):
        raise Forbidden("That session is somebody else's.")
    ended_at = records.now()
    call.record.about(Place(call.projects.at(session.folder), session.path))
    call.write(
        lambda draft: draft.put(
            session.path, sessions.ended(draft.existing(session.path), session, args.summary, ended_at)
        ),
        subject=f"vault: end {session.path}",
    )
    if call.caller.session_id == session_id:
        call.caller.set_session("")
    return SessionChanged(session_id, "ended")


def new_session(call: Call, home: Home, goal: str, *, team: str = "") -> Session:
    session_id, started = records.new_id(), records.now()
    author, team = call.caller.signature(team=team)
    path = store.spelled(call, sessions.path_for(home.folder, session_id, started, goal))
    repository = redact(working.repository(call), call.settings.private_patterns)
    session = Session(session_id, home.name, goal, started, path, team)
    return replace(session, agent=call.caller.name, author=author, repository=repository)


def note_of(call: Call, session: Session) -> bytes:
    return sessions.render(session, store.links_from(call, session.path, session.folder))


def _hand_over_without_session(call: Call, args: EndInput) -> SessionChanged:
    if not args.summary.strip():
        raise Invalid(
            "This connection has started no session.",
            "Give the session_id, or a summary to leave as a handover.",
        )
    found = working.Working() if args.project.strip() else working.of_recent_work(call)
    project = args.project if args.project.strip() else found.project.label
    notices = store.near_miss(call, project) if args.project.strip() else _where(call, found)
    session = new_session(call, store.home(call, project), HANDOVER_GOAL)
    session = replace(session, summary=args.summary, ended_at=session.started_at)
    store.create(call, {session.path: note_of(call, session)}, f"vault: end {session.path}")
    return SessionChanged(session.id, "ended", notices)


def _where(call: Call, found: working.Working) -> list[str]:
    """For a session whose project was not named."""
    if found.reason:
        return [f"It is in the project {found.project.label}, since {found.reason}."]
    return [f"It has no project. {offer}"] if (offer := working.offer(call, found)) else []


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
