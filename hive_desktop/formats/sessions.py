"""An agent's working session as a note: its goal is the title and its summary the text."""

from dataclasses import dataclass

from hive_desktop.formats import records
from hive_desktop.notes import edits
from hive_desktop.notes.frontmatter import Frontmatter
from hive_desktop.notes.properties import set_properties

_TYPE = "agent-session"


@dataclass(frozen=True)
class Session:
    id: str
    project: str
    goal: str
    started_at: str
    path: str
    team: str = ""
    country: str = ""
    agent: str = ""
    author: str = ""
    summary: str = ""
    ended_at: str | None = None


def path_for(folder: str, session_id: str, started_at: str, goal: str) -> str:
    return records.path_for(folder, "sessions", started_at, f"{started_at[:10]} {goal}", session_id)


def render(session: Session) -> bytes:
    properties = {
        "id": session.id,
        "type": _TYPE,
        "status": "completed" if session.ended_at else "active",
        "project": session.project,
        "agent": session.agent,
        "author": session.author,
        "team": session.team,
        "country": session.country,
        "created": session.started_at,
        "ended": session.ended_at,
    }
    return records.render(properties, session.goal, session.summary)


def ended(data: bytes, session: Session, summary: str, ended_at: str) -> bytes:
    """The summary goes below whatever the note already says, so ending a session twice loses nothing."""
    if summary.strip() and summary.strip() not in session.summary:
        data = edits.append(data, f"\n{summary}\n")
    return set_properties(data, {"status": "completed", "ended": session.ended_at or ended_at})


def read(path: str, block: Frontmatter) -> Session | None:
    properties = block.properties
    if properties.get("type") != _TYPE or not records.text(properties, "id"):
        return None
    goal, summary = records.untitled(block.body, path)
    return Session(
        project=records.project_of(path, records.text(properties, "project"))[1],
        goal=goal,
        summary=summary,
        started_at=records.read_stamp(properties.get("created")),
        ended_at=records.read_stamp(properties.get("ended")) or None,
        path=path,
        **{key: records.text(properties, key) for key in ("id", "team", "country", "agent", "author")},
    )
