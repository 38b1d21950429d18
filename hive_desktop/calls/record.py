"""What the usage table and the audit log will say about one call."""

from hive_desktop.calls.views.files import Place
from hive_desktop.state.journal import Change
from hive_desktop.vault.projects import ROOT


class CallRecord:
    """Operations add to it, and the dispatcher stores it. Nothing that an operation does depends on it."""

    def __init__(self) -> None:
        self.target = Place(ROOT, "")
        self.last_change: Change | None = None
        self.proposal_id: int | None = None
        self.warnings: list[str] = []
        """The guards' on that proposal."""
        self.saved_lines = 0
        self.audit_detail = ""
        self.detail_names_paths = False

    def about(self, place: Place) -> None:
        """`Call.project` and `Call.place` do this, so the last place looked up is the one recorded."""
        self.target = place

    def wrote(self, change: Change) -> None:
        self.last_change = change

    def proposed(self, proposal_id: int, warnings: list[str]) -> None:
        self.proposal_id, self.warnings = proposal_id, warnings

    def left_out(self, lines: int) -> None:
        """Lines of the notes consulted that the agent does not have to read."""
        self.saved_lines += lines

    def audit(self, detail: str, *, names_paths: bool = False) -> None:
        """For an operation that changes something other than notes, whose changes audit themselves."""
        self.audit_detail, self.detail_names_paths = detail, names_paths
