"""What a feature needs to write: the guards that every write passes, and what it gets back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from hive_desktop.base.errors import Conflict
from hive_desktop.engine.commits.status import CommitStatus
from hive_desktop.state.journal import Intent
from hive_desktop.state.proposals import ProposalState
from hive_desktop.vault.replacing import Edit

if TYPE_CHECKING:
    from hive_desktop.calls.call import Call

Guard = Callable[["Call", Edit, Intent], Sequence[str] | None]
"""A check on each edit of a change, as part of its plan. It raises to refuse, or returns warnings."""


@dataclass(frozen=True)
class Saved:
    change_id: int | None
    """What `vault_restore` takes. None when the note already read that way."""
    paths: list[str]
    commit: CommitStatus
    warnings: list[str] = field(default_factory=list)

    def with_warnings(self, warnings: Iterable[str]) -> "Saved":
        return replace(self, warnings=list(dict.fromkeys([*self.warnings, *warnings])))


@dataclass(frozen=True)
class AlreadyApplied:
    """The answer to a retry whose first attempt was written, but died before it had a result."""

    subject: str
    saved: Saved


@dataclass(frozen=True)
class Proposed:
    """The answer, in place of the operation's own, to a write that was held for the owner's review."""

    proposal_id: int
    state: ProposalState
    """Other than `pending` for a retry that comes after the verdict, and for a write that takes a proposal back."""
    paths: list[str]
    is_move: bool
    builds_on_earlier: bool
    warnings: list[str] = field(default_factory=list)


class AwaitingReview(Conflict):
    """`Proposed`, for a page that needs its operation's own result."""

    def __init__(self, proposed: Proposed) -> None:
        super().__init__(
            "This was sent to the vault's owner for review, and changes nothing until they accept it."
            if proposed.state == "pending"
            else "That takes back what you had sent for review."
        )
