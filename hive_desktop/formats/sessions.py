"""An agent's working session as a note: its goal is the title and its summary the text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hive_desktop.formats import records, related, retirement
from hive_desktop.formats.retirement import Retirement
from hive_desktop.notes import edits, frontmatter
from hive_desktop.notes.frontmatter import Frontmatter
from hive_desktop.notes.properties import set_properties
from hive_desktop.text.encoding import decode

TYPE = "agent-session"
LOG_LEAD = "Recorded by Hive Desktop, from what the agent wrote in the vault:"
_LOG = re.compile(rf"{re.escape(LOG_LEAD)}\n((?:- .*\n?)*)")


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
    repository: str = ""
    """The name of the code repository that the host was working in."""
    retired: Retirement = ""

    @property
    def folder(self) -> str:
        """The folder of its project."""
        return records.project_of(self.path, self.project)[0]

    @property
    def own_words(self) -> str:
        """The summary without its log."""
        return _LOG.sub("", self.summary).strip()

    @property
    def log(self) -> list[str]:
        """The lines that Hive Desktop added, each a list item."""
        return [line for block in _LOG.findall(self.summary) for line in block.splitlines()]


def path_for(folder: str, session_id: str, started_at: str, goal: str) -> str:
    return records.path_for(folder, "sessions", started_at, f"{started_at[:10]} {goal}", session_id)


def render(session: Session, links: Sequence[str] = ()) -> bytes:
    properties = {
        "id": session.id,
        "type": TYPE,
        "status": "completed" if session.ended_at else "active",
        "project": session.project,
        "agent": session.agent,
        "author": session.author,
        "team": session.team,
        "country": session.country,
        "repository": session.repository,
        "created": session.started_at,
        "ended": session.ended_at,
        related.PROPERTY: list(links),
    }
    return records.render(properties, session.goal, session.summary)


def ended(data: bytes, session: Session, summary: str, ended_at: str) -> bytes:
    """The summary goes below whatever the note already says, so ending a session twice loses nothing."""
    if summary.strip() and summary.strip() not in session.summary:
        data = edits.append(data, f"\n{summary}\n")
    # With no word from the agent, it may have been closed in its place while it was still at work.
    ended_at = (session.own_words and session.ended_at) or ended_at
    return set_properties(data, {"status": session.retired or "completed", "ended": ended_at})


def logged(data: bytes, session: Session, lines: Sequence[str]) -> bytes:
    """Adds the lines that its log lacks. Nothing is replaced, since the user may have edited the note."""
    if not (new := [line for line in lines if line not in session.log]):
        return data
    goes_on = session.log and session.summary.rstrip().endswith(session.log[-1])
    return edits.append(data, "\n".join([*([] if goes_on else ["", LOG_LEAD]), *new, ""]))


def from_bytes(path: str, data: bytes) -> Session | None:
    return read(path, frontmatter.parse(decode(data)))


def read(path: str, block: Frontmatter) -> Session | None:
    properties = block.properties
    if properties.get("type") != TYPE or not records.text(properties, "id"):
        return None
    goal, summary = records.untitled(block.body, path)
    texts = ("id", "team", "country", "agent", "author", "repository")
    return Session(
        project=records.project_of(path, records.text(properties, "project"))[1],
        goal=goal,
        summary=summary,
        started_at=records.read_stamp(properties.get("created")),
        ended_at=records.read_stamp(properties.get("ended")) or None,
        path=path,
        retired=retirement.of_status(properties.get("status")),
        **{key: records.text(properties, key) for key in texts},
    )
