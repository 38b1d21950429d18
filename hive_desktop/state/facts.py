"""Small JSON values that must outlast a restart."""

import json
from typing import Any

from hive_desktop.state.database import Database


class Facts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str, default: Any = None) -> Any:
        rows = self._database.rows("SELECT value FROM facts WHERE key = ?", (key,))
        return json.loads(rows[0][0]) if rows else default

    def set(self, key: str, value: object) -> None:
        self._database.rows("INSERT OR REPLACE INTO facts VALUES (?, ?)", (key, json.dumps(value)))
