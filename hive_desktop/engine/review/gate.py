"""Between one write and the disk: it lets the write through, or holds it as a proposal."""

from collections.abc import Callable, Collection

from hive_desktop.engine.review.outbox import Outbox
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.state.call_keys import CallKey
from hive_desktop.vault.files import VaultFiles


class Gate:
    def __init__(
        self,
        outbox: Callable[[], Outbox],
        key: CallKey | None,
        *,
        asks_first: bool,
        commit: bool,
        may_join: bool,
    ) -> None:
        self._current_outbox = outbox
        self._key = key
        self._asks_first = asks_first
        self._commit = commit
        self._may_join = may_join
        self.proposal_id: int | None = None

    def files(self) -> VaultFiles:
        self._outbox = self._current_outbox()  # The owner may have decided while the write waited its turn.
        return self._outbox.files

    def proposed_with(self, paths: Collection[str]) -> list[str]:
        return self._outbox.proposed_with(paths)

    def holds(self, draft: Draft) -> bool:
        if self._outbox.must_hold(draft, asks_first=self._asks_first):
            self.proposal_id = self._outbox.hold(
                draft, self._key, commit=self._commit, may_join=self._may_join
            )
        return self.proposal_id is not None
