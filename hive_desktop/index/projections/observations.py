"""Observations, sessions and SDD steps, projected from their notes into tables."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

from hive_desktop.formats import observations, records, sdd, sessions
from hive_desktop.formats.observations import Observation
from hive_desktop.formats.sessions import Session
from hive_desktop.index.database import IndexDatabase
from hive_desktop.notes.summary import Summary
from hive_desktop.vault.projects import loose_name

Table = Literal["observations", "sessions"]
Grouping = Literal["type", "project", "team", "country", "substr(created_at, 1, 10)"]

TAGGED_LATELY = 1000
_BY_RANK = "is_current DESC, created_at DESC, id DESC"
_OBSERVATION = [field.name for field in fields(Observation)]
_SESSION = [field.name for field in fields(Session)]


@dataclass(frozen=True)
class Selection:
    """None matches anything."""

    id: str | None = None
    path: str | None = None
    folder: str | None = None
    session_id: str | None = None
    team: str | None = None
    country: str | None = None
    type: str | None = None
    topic_key: str | None = None
    normalized_hash: str | None = None
    since: str | None = None
    until: str | None = None
    """Inclusive, like `since`."""
    before: str | None = None
    is_current: bool | None = None
    saved_in: str | None = None
    """The project's name when the note was written, as `loose_name` gives it."""
    repository: str | None = None
    types_left_out: str | None = None
    """A JSON list."""


_CONDITIONS = {
    "types_left_out": "type NOT IN (SELECT value FROM json_each(?))",
    "since": "created_at >= ?",
    "until": "created_at <= ?",
    # A note with an unreadable date must not count as old, or a purge would take it.
    "before": "created_at < ? AND created_at != ''",
}


class ObservationTables:
    """The projection that fills the tables."""

    # `content` is last, so that counting never reads a long text's overflow pages.
    SCHEMA = """
        CREATE TABLE observations (
            file_id INTEGER PRIMARY KEY, id TEXT, path TEXT, folder TEXT, project TEXT, session_id TEXT,
            team TEXT, country TEXT, type TEXT, title TEXT, tags TEXT, author TEXT, created_at TEXT,
            topic_key TEXT, working_dir TEXT, status TEXT, supersedes TEXT, superseded_by TEXT, saved_in TEXT,
            content_hash TEXT, normalized_hash TEXT, content TEXT, is_current INTEGER AS (status = ''));
        CREATE INDEX observations_by_id ON observations (id);
        CREATE INDEX observations_by_time ON observations (created_at, id);
        CREATE INDEX observations_by_rank ON observations (is_current, created_at, id);
        CREATE INDEX observations_by_project_rank ON observations (folder, is_current, created_at, id);
        CREATE INDEX observations_by_saved_in ON observations (saved_in, created_at);
        CREATE INDEX observations_by_project ON observations (folder, created_at, id);
        CREATE INDEX observations_by_type ON observations (folder, type, is_current, created_at, id);
        CREATE INDEX observations_by_topic ON observations (folder, topic_key, is_current, created_at, id);
        CREATE INDEX observations_by_text ON observations (normalized_hash, is_current, created_at, id);
        CREATE INDEX observations_by_session ON observations (session_id);
        CREATE TABLE sessions (
            file_id INTEGER PRIMARY KEY, id TEXT, path TEXT, folder TEXT, project TEXT, team TEXT,
            country TEXT, agent TEXT, author TEXT, goal TEXT, started_at TEXT, ended_at TEXT, repository TEXT,
            retired TEXT, saved_in TEXT, summary TEXT, created_at TEXT AS (started_at));
        CREATE INDEX sessions_by_id ON sessions (id);
        CREATE INDEX sessions_by_path ON sessions (path);
        CREATE INDEX sessions_by_time ON sessions (created_at, id);
        CREATE TABLE sdd_steps (
            file_id INTEGER PRIMARY KEY, id TEXT, path TEXT, folder TEXT, number INTEGER, is_checkpoint INTEGER,
            created_at TEXT, step TEXT);
        CREATE INDEX sdd_steps_in_order ON sdd_steps (folder, number)
    """

    def load(self, connection: sqlite3.Connection) -> None:
        """Nothing is held in memory."""

    def finish(self, connection: sqlite3.Connection) -> None:
        """Nothing is put off."""

    def put(self, connection: sqlite3.Connection, file_id: int, path: str, summary: Summary | None) -> None:
        if summary is None or "id" not in summary.frontmatter.properties:
            return
        block = summary.frontmatter
        row: dict[str, object]
        if step := sdd.read(path, block):
            table, is_checkpoint = "sdd_steps", isinstance(step, sdd.Checkpoint)
            row = {"id": step.id, "number": step.number, "is_checkpoint": is_checkpoint}
            row |= {"created_at": step.created_at, "step": json.dumps(asdict(step))}
        elif session := sessions.read(path, block):
            table, row = "sessions", asdict(session)
        elif observation := observations.read(path, block):
            table, row = "observations", {name: getattr(observation, name) for name in _OBSERVATION}
            row["tags"] = json.dumps(observation.tags, ensure_ascii=False)
            row["content_hash"] = observations.stored_hash(observation)
            row["normalized_hash"] = observations.normalized_hash(observation)
        else:
            return
        saved_in = records.text(block.properties, "project")
        row |= {"file_id": file_id, "path": path, "folder": records.project_of(path, saved_in)[0]}
        if not step:
            row["saved_in"] = loose_name(saved_in)
        connection.execute(
            f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
        )

    def drop(self, connection: sqlite3.Connection, file_id: int, path: str) -> None:
        for table in ("observations", "sessions", "sdd_steps"):
            connection.execute(f"DELETE FROM {table} WHERE file_id = ?", (file_id,))


class Observations:
    """Queries, which answer as if only the `visible` notes existed. None is all of them."""

    def __init__(self, database: IndexDatabase, visible: Callable[[str], bool] | None) -> None:
        self._database = database
        self._visible = visible

    def select(
        self, selection: Selection, limit: int = -1, offset: int = 0, *, oldest_first: bool = False
    ) -> list[Observation]:
        """The newest first, and retired ones after all others; or else strictly by time."""
        order = "created_at, id" if oldest_first else _BY_RANK
        rows = self._rows(
            f"SELECT {', '.join(_OBSERVATION)} FROM observations",
            selection,
            f"ORDER BY {order}",
            limit,
            offset,
        )
        return [_observation(row) for row in rows]

    def at(self, file_ids: Sequence[int]) -> list[Observation]:
        """In the order given."""
        columns = ", ".join(f"observations.{name}" for name in _OBSERVATION)
        query = f"SELECT {columns} FROM json_each(?) JOIN observations ON file_id = value ORDER BY key"
        found = map(_observation, self._database.rows(query, (json.dumps(file_ids),)))
        return [each for each in found if self._visible is None or self._visible(each.path)]

    def texts(self, selection: Selection, limit: int) -> list[tuple[str, str, str]]:
        """The id, title and opening of the newest: much cheaper than whole observations."""
        query = f"SELECT id, title, substr(content, 1, {observations.COMPARED_CHARS}) FROM observations"
        return self._rows(query, selection, f"ORDER BY {_BY_RANK}", limit)

    def paths(self, selection: Selection) -> list[str]:
        return [path for (path,) in self._rows("SELECT path FROM observations", selection)]

    def sessions(self, selection: Selection, limit: int, offset: int = 0) -> list[tuple[Session, int]]:
        """Newest first and retired ones last, each with the number of its observations."""
        seen = " AND visible(saved.path)" if self._visible else ""
        count = f"SELECT count(*) FROM observations AS saved WHERE saved.session_id = sessions.id{seen}"
        query = f"SELECT {', '.join(_SESSION)}, ({count}) FROM sessions"
        rows = self._rows(query, selection, "ORDER BY retired != '', created_at DESC, id DESC", limit, offset)
        return [(Session(*row[:-1]), row[-1]) for row in rows]

    def handovers(self, folder: str, limit: int) -> list[Session]:
        """The sessions that have a summary and are not retired, the last to end first."""
        rest = "AND summary != '' AND retired = '' ORDER BY coalesce(ended_at, created_at) DESC, id DESC"
        return self._sessions(Selection(folder=folder), rest, limit)

    def open_sessions(self) -> list[Session]:
        return self._sessions(Selection(), "AND ended_at ISNULL")

    def folder_known_as(self, name: str) -> str | None:
        """Where memory is now that was saved in a project of this name, or else from a repository of it."""
        newest = "AND folder != '' ORDER BY created_at DESC"
        for table, selection in (
            ("observations", Selection(saved_in=loose_name(name))),
            ("sessions", Selection(saved_in=loose_name(name))),
            ("sessions", Selection(repository=name)),
        ):
            for (folder,) in self._rows(f"SELECT folder FROM {table}", selection, newest, 1):
                return str(folder)
        return None

    def _sessions(self, selection: Selection, rest: str, limit: int = -1) -> list[Session]:
        rows = self._rows(f"SELECT {', '.join(_SESSION)} FROM sessions", selection, rest, limit)
        return [Session(*row) for row in rows]

    def count(self, table: Table, selection: Selection) -> int:
        return int(self._rows(f"SELECT count(*) FROM {table}", selection)[0][0])

    def tally(self, grouping: Grouping, selection: Selection) -> dict[str, int]:
        query = f"SELECT {grouping}, count(*) FROM observations"
        return dict(self._rows(query, selection, f"AND {grouping} != '' GROUP BY 1 ORDER BY 2 DESC, 1"))

    def content_length(self, selection: Selection) -> int:
        return int(self._rows("SELECT total(length(content)) FROM observations", selection)[0][0])

    def top_tags(self, selection: Selection, limit: int) -> list[str]:
        query = "SELECT value FROM (SELECT tags FROM observations"
        rest = f"""ORDER BY created_at DESC, id DESC LIMIT {TAGGED_LATELY}), json_each(tags)
                   GROUP BY value ORDER BY count(*) DESC, value"""
        return [tag for (tag,) in self._rows(query, selection, rest, limit)]

    def has(self, table: Table | Literal["sdd_steps"], record_id: str) -> bool:
        return bool(self._rows(f"SELECT 1 FROM {table}", Selection(id=record_id), limit=1))

    def sdd_steps(self, selection: Selection) -> list[sdd.Step]:
        """Oldest first."""
        rows = self._rows(
            "SELECT is_checkpoint, step FROM sdd_steps", selection, "ORDER BY number, created_at, id"
        )
        return [_step(is_checkpoint, json.loads(step)) for is_checkpoint, step in rows]

    def sdd_folders(self, selection: Selection) -> list[str]:
        return [folder for (folder,) in self._rows("SELECT folder FROM sdd_steps", selection, "GROUP BY 1")]

    def _rows(
        self, query: str, selection: Selection, rest: str = "", limit: int = -1, offset: int = 0
    ) -> list[Any]:
        given = {key: value for key, value in vars(selection).items() if value is not None}
        conditions = [_CONDITIONS.get(key, f"{key} = ?") for key in given]
        with self._database.reading() as connection:
            if self._visible:
                connection.create_function("visible", 1, self._visible)
                conditions.append("visible(path)")
            statement = f"{query} WHERE {' AND '.join(conditions) or 'true'} {rest} LIMIT ? OFFSET ?"
            return connection.execute(statement, (*given.values(), limit, offset)).fetchall()


def _observation(row: Sequence[Any]) -> Observation:
    values = dict(zip(_OBSERVATION, row, strict=True))
    return Observation(**values | {"tags": json.loads(values["tags"])})


def _step(is_checkpoint: bool, values: dict[str, Any]) -> sdd.Step:
    if is_checkpoint:
        return sdd.Checkpoint(findings=sdd.read_findings(values.pop("findings")), **values)
    return sdd.Step(**values)
