"""What is dismissed on the Health page, as one caller may see it."""

from hive_desktop.state.dismissals import Dismissal, Dismissals
from hive_desktop.vault.access import Access


class VisibleDismissals:
    def __init__(self, dismissals: Dismissals, access: Access) -> None:
        self._dismissals = dismissals
        self._access = access

    def all(self) -> set[Dismissal]:
        """A subject may come from a hidden note: compare it with the caller's own issues, and never list it."""
        return {each for each in self._dismissals.all() if not each.path or self._access.can_see(each.path)}

    def add(self, dismissal: Dismissal) -> None:
        self._dismissals.add(dismissal)

    def remove(self, dismissal: Dismissal) -> None:
        self._dismissals.remove(dismissal)
