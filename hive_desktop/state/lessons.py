"""How often each lesson has been surfaced, and the confidence that this has earned it."""

import time
from collections.abc import Iterable
from dataclasses import astuple, dataclass

from hive_desktop.state.database import Database

STARTING_CONFIDENCE = 0.7
_LEARNING_RATE = 0.1


@dataclass(frozen=True)
class Reinforcement:
    project: str
    """The project's folder, so that every spelling of a project counts together."""
    heading: str
    reinforcements: int
    confidence: float
    first_seen: float
    last_referenced: float | None


class Lessons:
    def __init__(self, database: Database) -> None:
        self._database = database

    def seed(self, project: str, heading: str, confidence: float = STARTING_CONFIDENCE) -> None:
        self._database.rows(
            "INSERT OR IGNORE INTO lessons VALUES (?, ?, 0, ?, ?, NULL)",
            (project, heading, confidence, time.time()),
        )

    def reinforce(self, project: str, headings: Iterable[str]) -> None:
        with self._database.transaction() as connection:
            for heading in set(headings):
                self.seed(project, heading)
                connection.execute(
                    """UPDATE lessons SET reinforcements = reinforcements + 1, last_referenced = ?,
                       confidence = confidence + ? * (1 - confidence) WHERE project = ? AND heading = ?""",
                    (time.time(), _LEARNING_RATE, project, heading),
                )

    def adopt(self, rows: Iterable[Reinforcement]) -> None:
        """Takes counters from elsewhere unless ours are already as high, so an import can be repeated."""
        with self._database.transaction() as connection:
            connection.executemany(
                """INSERT INTO lessons VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
               reinforcements = excluded.reinforcements, confidence = excluded.confidence,
               first_seen = min(first_seen, excluded.first_seen), last_referenced = excluded.last_referenced
               WHERE excluded.reinforcements > reinforcements""",
                map(astuple, rows),
            )

    def counters(self, project: str | None = None) -> list[Reinforcement]:
        rows = self._database.rows("SELECT * FROM lessons WHERE coalesce(project = ?, 1)", (project,))
        return [Reinforcement(*row) for row in rows]
