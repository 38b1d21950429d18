"""Starting, ending and listing agents' sessions."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from pydantic import Field

from hive_desktop.base.errors import Forbidden, Invalid, NotFound
from hive_desktop.base.profiles import allows
from hive_desktop.calls import paging
from hive_desktop.calls.call import Call
from hive_desktop.calls.fields import Short, Text, Title, redacted
from hive_desktop.calls.operation import Input, operation
from hive_desktop.features.memory import store
from hive_desktop.formats import records, sessions
from hive_desktop.formats.sessions import Session
from hive_desktop.index.projections.observations import Selection
from hive_desktop.notes import frontmatter
from hive_desktop.text.encoding import decode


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
    """Start a session, which later saves belong to."""
    args = redacted(call, args)
    home = store.home(call, args.project)
    notices = store.near_miss(call, args.project)
    session_id, started = records.new_id(), records.now()
    author, team = call.caller.signature(team=args.team)
    path = store.spelled(call, sessions.path_for(home.folder, session_id, started, args.goal))
    agent = args.agent or call.caller.name
    session = Session(session_id, home.name, args.goal, started, path, team, args.country, agent, author)
    store.create(call, {path: sessions.render(session)}, f"vault: start {path}")
    call.caller.set_session(session_id)
    return SessionChanged(session_id, "started", notices)


class EndInput(Input):
    session_id: Short = ""
    summary: Text = ""


@operation(writes=True)
def vault_session_end(call: Call, args: EndInput) -> SessionChanged:
    """End a session, by default the one started here."""
    args = redacted(call, args)
    if not (session_id := args.session_id.strip() or call.caller.session_id):
        raise Invalid("This connection has started no session.", "Give the session_id.")
    known = call.index().observations
    found = [each for each, _ in known.sessions(Selection(id=session_id), 1)] or _proposed(call, session_id)
    if not found:
        raise NotFound(f"There is no session '{session_id}'.", store.session_hint(known, session_id))
    session, member = found[0], call.caller.member
    if member and session.author != member.name and not allows(call.caller.role, "admin"):
        raise Forbidden("That session is somebody else's.")
    ended_at = records.now()
    call.write(
        lambda draft: draft.put(
            session.path, sessions.ended(draft.existing(session.path), session, args.summary, ended_at)
        ),
        subject=f"vault: end {session.path}",
    )
    if call.caller.session_id == session_id:
        call.caller.set_session("")
    return SessionChanged(session_id, "ended")


def _proposed(call: Call, session_id: str) -> list[Session]:
    """A session whose start still waits for review is not in the index."""
    notes = ((path, call.files.read(path)) for path in call.proposed_paths() if "/sessions/" in path)
    found = (sessions.read(path, frontmatter.parse(decode(data))) for path, data in notes if data)
    return [session for session in found if session and session.id == session_id]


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
