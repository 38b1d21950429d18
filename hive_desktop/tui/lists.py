"""The Explorer and Sessions tabs: a list, with the chosen row in full below it."""

from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import DataTable, Input, Static

from hive_desktop.formats import records
from hive_desktop.tui.pane import Fetch, Pane, Scrolling, literal

Row = dict[str, Any]
_HITS = 50
_SESSIONS = 20
_CELL_CHARS = 200
_DETAIL_CHARS = 50_000


class Rows(DataTable[Text]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "cursor_down", "Move", key_display="j/k"),
        Binding("k", "cursor_up", show=False),
        Binding("enter", "select_cursor", "Read"),
    ]


class Listing(Pane):
    COLUMNS: ClassVar[tuple[str, ...]]
    DEFAULT_CSS = """
    Listing Rows { height: 1fr; overflow-x: hidden; }
    Listing Scrolling { height: 1fr; border: round $foreground 30%; padding: 0 1; }
    Listing Scrolling:focus { height: 3fr; border: round $accent; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "back", "Back")]

    def __init__(self, title: str, fetch: Fetch) -> None:
        super().__init__(title, fetch)
        self._rows: list[Row] = []

    def compose(self) -> ComposeResult:
        yield Rows(cursor_type="row", classes="main")
        yield Scrolling(Static(classes="detail"))
        yield Static("Loading…", classes="status")

    def cells(self, row: Row) -> tuple[str, ...]:
        raise NotImplementedError

    def detail(self, row: Row) -> Text:
        raise NotImplementedError

    def fill(self, rows: list[Row]) -> None:
        self._rows = rows
        table = self.query_one(Rows).clear(columns=True)
        table.add_columns(*self.COLUMNS)
        table.add_rows(
            [literal(" ".join(cell[:_CELL_CHARS].split())) for cell in self.cells(row)] for row in rows
        )
        self._show_detail()

    def _show_detail(self) -> None:
        chosen = self._rows[self.query_one(Rows).cursor_row :][:1]
        self.query_one(".detail", Static).update(self.detail(chosen[0]) if chosen else "")
        self.query_one(Scrolling).scroll_home(animate=False)

    def on_data_table_row_highlighted(self) -> None:
        self._show_detail()

    def on_data_table_row_selected(self) -> None:
        self.query_one(Scrolling).focus()

    def action_back(self) -> None:
        self.take_focus()


class Explorer(Listing):
    COLUMNS = ("Saved", "Type", "Project", "Title")
    BINDINGS: ClassVar[list[BindingType]] = [
        # With priority, the keys typed straight after it already go to the search box.
        Binding("slash", "search", "Search", key_display="/", priority=True)
    ]

    _words = ""

    def compose(self) -> ComposeResult:
        yield Input(placeholder="Press / to search observations")
        yield from super().compose()

    def action_search(self) -> None:
        self.screen.set_focus(self.query_one(Input))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "search" or not self.query_one(Input).has_focus

    def on_input_changed(self, changed: Input.Changed) -> None:
        self._words = changed.value
        self.reload()

    def on_input_submitted(self) -> None:
        self.take_focus()

    def load(self) -> Any:
        return self.fetch("search_observations", query=self._words, limit=_HITS)

    def show(self, result: Any) -> str:
        self.fill(result["results"])
        if result["total"] is None:
            return f"Best matches: {result['count']}" if result["count"] else "No observation matches."
        return (
            f"Newest {result['count']} of {result['total']:,}" if result["total"] else "No observations yet."
        )

    def cells(self, row: Row) -> tuple[str, ...]:
        return (
            _local(row["created_at"]),
            row["type"],
            row["project"],
            _marked(row["title"], row.get("status", "")),
        )

    def detail(self, row: Row) -> Text:
        facts = [row["type"], row["project"], row["team"], row["author"], *(f"#{tag}" for tag in row["tags"])]
        return _described(_marked(row["title"], row.get("status", "")), facts, row["content"], row["path"])


class Sessions(Listing):
    COLUMNS = ("Started", "Project", "Agent", "State", "Goal")

    def load(self) -> Any:
        return self.fetch("list_sessions", limit=_SESSIONS)

    def show(self, result: Any) -> str:
        self.fill(result["sessions"])
        return (
            f"Latest {len(result['sessions'])} of {result['total']:,}"
            if result["total"]
            else "No sessions yet."
        )

    def cells(self, row: Row) -> tuple[str, ...]:
        state = row["retired"] or ("done" if row["ended_at"] else "open")
        return _local(row["started_at"]), row["project"], row["agent"], state, row["goal"]

    def detail(self, row: Row) -> Text:
        lasted = f"{row['duration_min']} min" if row["ended_at"] else "still open"
        facts = [row["project"], row["agent"], row["team"], lasted, f"observations: {row['obs_count']}"]
        return _described(
            _marked(row["goal"] or "(no goal)", row["retired"]), facts, row["summary"], row["path"]
        )


def _marked(title: str, retired: str) -> str:
    """The mark comes first, since a long title is cut."""
    return f"({retired}) {title}" if retired else title


def _described(title: str, facts: list[str], body: str, path: str) -> Text:
    if len(body) > _DETAIL_CHARS:
        body = f"{body[:_DETAIL_CHARS]}\n… The note has the rest."
    heading = [
        literal(title, "bold"),
        literal(" · ".join(filter(None, facts)), "italic"),
        literal(path, "dim"),
    ]
    return Text("\n").join([*heading, Text(), literal(body)])


def _local(stamp: str) -> str:
    return records.local_time(stamp) or stamp
