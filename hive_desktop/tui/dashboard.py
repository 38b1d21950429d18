"""The Dashboard tab: three totals, and observations by type, project and team."""

from typing import Any

from rich.bar import Bar
from rich.table import Column, Table
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Digits, Static

from hive_desktop.tui.pane import Pane, Scrolling, literal

_TOTALS = ("observations", "sessions", "prompts")
_TALLIES = ("type", "project", "team")
_BARS = 12
_AMBER = "#e0a030"


class Dashboard(Pane):
    DEFAULT_CSS = """
    Dashboard Horizontal { height: auto; }
    Dashboard Digits, Dashboard .bars {
        border: round $foreground 30%; border-title-color: $foreground; padding: 0 1; width: 1fr;
    }
    Dashboard Digits { text-align: center; }
    """

    def compose(self) -> ComposeResult:
        with Scrolling(classes="main"):
            with Horizontal():
                for name in _TOTALS:
                    yield (total := Digits("", id=name))
                    total.border_title = name.capitalize()
            for name in _TALLIES:
                yield (bars := Static(id=name, classes="bars"))
                bars.border_title = f"By {name}"
        yield Static("Loading…", classes="status")

    def load(self) -> Any:
        return self.fetch("memory_stats")

    def show(self, result: Any) -> str:
        for name in _TOTALS:
            self.query_one(f"#{name}", Digits).update(f"{result[f'total_{name}']:,}")
        for name in _TALLIES:
            counts, bars = result[f"by_{name}"], self.query_one(f"#{name}", Static)
            bars.display = bool(counts)
            bars.update(_bars(counts))
        return "" if result["total_observations"] else "Nothing yet. Agents add observations with vault_save."


def _bars(counts: dict[str, int]) -> Table:
    largest = sorted(counts.items(), key=lambda item: -item[1])[:_BARS]
    names = Column(width=20, no_wrap=True, overflow="ellipsis")
    table = Table.grid(names, Column(width=7, justify="right"), Column(ratio=1), padding=(0, 1), expand=True)
    for name, count in largest:
        table.add_row(literal(name or "(none)"), f"{count:,}", Bar(largest[0][1], 0, count, color=_AMBER))
    if len(counts) > _BARS:
        table.add_row(literal(f"and {len(counts) - _BARS} more", "dim"))
    return table
