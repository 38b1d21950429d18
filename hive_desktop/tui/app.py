"""A read-only view of agents' memory, with Korva's tabs and keys."""

from typing import ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Footer, TabbedContent

from hive_desktop.tui.dashboard import Dashboard
from hive_desktop.tui.lists import Explorer, Sessions
from hive_desktop.tui.pane import Fetch, Pane


class MemoryBrowser(App[None]):
    TITLE = "Hive Desktop"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    CSS = "TabbedContent, TabbedContent > ContentSwitcher { height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("1", "show(0)", show=False),
        Binding("2", "show(1)", show=False),
        Binding("3", "show(2)", show=False),
        Binding("tab", "step(1)", "Next tab", priority=True),
        Binding("shift+tab", "step(-1)", show=False, priority=True),
        Binding("r", "reload", "Reload"),
        Binding("q", "quit", "Quit"),
        Binding("ctrl+c", "quit", show=False, priority=True),
    ]

    def __init__(self, fetch: Fetch) -> None:
        super().__init__()
        self._panes: list[Pane] = [
            Dashboard("1 Dashboard", fetch),
            Explorer("2 Explorer", fetch),
            Sessions("3 Sessions", fetch),
        ]

    def compose(self) -> ComposeResult:
        with TabbedContent():
            yield from self._panes
        yield Footer()

    @property
    def pane(self) -> Pane:
        active = self.query_one(TabbedContent).active
        return next((pane for pane in self._panes if pane.id == active), self._panes[0])

    def on_tabbed_content_tab_activated(self) -> None:
        self.pane.take_focus()
        self.pane.reload()

    def action_show(self, number: int) -> None:
        if self._panes[number] is not self.pane:
            # Focus left in the old pane would bring that pane back.
            self.set_focus(None)
            self.query_one(TabbedContent).active = self._panes[number].id or ""

    def action_step(self, steps: int) -> None:
        self.action_show((self._panes.index(self.pane) + steps) % len(self._panes))

    def action_reload(self) -> None:
        self.pane.reload()
