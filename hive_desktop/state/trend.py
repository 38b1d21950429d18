"""A vault's health figures, one set a day."""

import json
from collections.abc import Mapping
from datetime import date

from hive_desktop.state.database import Database


class Trend:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, figures: Mapping[str, int], day: date | None = None) -> None:
        """The day's latest figures replace its earlier ones of the same names."""
        row = ((day or date.today()).isoformat(), json.dumps(dict(figures)))
        self._database.rows(
            """INSERT INTO trend VALUES (?, ?)
               ON CONFLICT (day) DO UPDATE SET figures = json_patch(figures, excluded.figures)""",
            row,
        )

    def series(self, days: int = 90) -> list[tuple[str, dict[str, int]]]:
        """Oldest first."""
        rows = self._database.rows("SELECT day, figures FROM trend ORDER BY day DESC LIMIT ?", (days,))
        return [(day, json.loads(figures)) for day, figures in reversed(rows)]
