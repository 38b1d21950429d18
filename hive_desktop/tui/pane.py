"""What the tabs share: asking the resident off the event loop, and showing notes' text as it is."""

import asyncio
from collections.abc import Callable
from typing import Any, ClassVar

from rich.text import Text
from textual import work
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static, TabPane

from hive_desktop.base.errors import HiveError
from hive_desktop.base.terminal import printable

Fetch = Callable[..., Any]
"""Takes an operation's name and arguments, and returns its result as JSON has it."""


def literal(value: object, style: str = "") -> Text:
    """Textual reads a plain string as markup."""
    return Text(printable(str(value)), style)


class Scrolling(VerticalScroll):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "scroll_down", "Scroll", key_display="j/k"),
        Binding("k", "scroll_up", show=False),
    ]


class Pane(TabPane):
    """Each has one `.status` line, and one widget with the class `main`, which takes the keys."""

    DEFAULT_CSS = """
    Pane { height: 1fr; padding: 0 1; }
    Pane .status { color: $text-muted; height: auto; }
    """

    def __init__(self, title: str, fetch: Fetch) -> None:
        super().__init__(title, id=type(self).__name__.lower())
        self.fetch = fetch

    def load(self) -> Any:
        """Runs on another thread."""
        raise NotImplementedError

    def show(self, result: Any) -> str:
        """Returns the status line."""
        raise NotImplementedError

    def take_focus(self) -> None:
        self.query_one(".main").focus()

    @work(exclusive=True)
    async def reload(self) -> None:
        status = self.query_one(".status", Static)
        try:
            status.update(literal(self.show(await asyncio.to_thread(self.load))))
        except HiveError as refusal:
            status.update(literal(f"{refusal} Press r to try again.", "red"))
