"""What the worker model has cost, by calendar month."""

import time
from dataclasses import dataclass

from hive_desktop.state.database import Database


@dataclass(frozen=True)
class ModelSpend:
    model: str
    requests: int
    tokens: int
    cost_usd: float


@dataclass(frozen=True)
class MonthSpend:
    period: str
    requests: int
    tokens: int
    cost_usd: float
    by_model: list[ModelSpend]


def _period() -> str:
    return time.strftime("%Y-%m", time.gmtime())


class Spend:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, model: str, tokens: int, cost_usd: float) -> None:
        self._database.rows(
            """INSERT INTO spend VALUES (?, ?, 1, ?, ?) ON CONFLICT DO UPDATE SET requests = requests + 1,
               tokens = tokens + excluded.tokens, cost_usd = cost_usd + excluded.cost_usd""",
            (_period(), model, tokens, cost_usd),
        )

    def month(self) -> MonthSpend:
        period = _period()
        rows = self._database.rows(
            "SELECT model, requests, tokens, cost_usd FROM spend WHERE period = ?", (period,)
        )
        models = [ModelSpend(*row) for row in rows]
        return MonthSpend(
            period,
            sum(model.requests for model in models),
            sum(model.tokens for model in models),
            sum(model.cost_usd for model in models),
            models,
        )
