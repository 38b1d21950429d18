"""The review inbox as one caller may see it: all of it for the owner, and their own part for anybody else."""

from collections.abc import Callable
from typing import Literal

from hive_desktop.base.errors import Conflict, NotFound
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.engine.review.rebasing import Rebased, Rebaser
from hive_desktop.state.journal import Origin
from hive_desktop.state.proposals import Proposal, ProposedFile
from hive_desktop.vault.access import Access


class VisibleProposals:
    def __init__(self, vault: OpenVault, author: Origin | None, access: Access) -> None:
        """`author` is None for the owner."""
        self._vault = vault
        self._table = vault.state.proposals
        self._rebaser = Rebaser(vault.state, vault.files)
        self._author = author
        self._access = access

    def pending(self) -> list[Proposal]:
        return list(filter(self._is_visible, self._table.pending(self._author)))

    def decided(self) -> list[Proposal]:
        return list(filter(self._is_visible, self._table.decided(self._author)))

    def take_untold(self) -> list[Proposal]:
        return list(filter(self._is_visible, self._table.take_untold(self._author))) if self._author else []

    def get(self, proposal_id: int) -> Proposal:
        if (proposal := self._table.get(proposal_id)) is None or not self._is_visible(proposal):
            raise NotFound(f"There is no proposal {proposal_id}.")
        return proposal

    def waiting(self, proposal_id: int) -> Proposal:
        """Refuses one that does not wait any more."""
        proposal = self.get(proposal_id)
        if proposal.state == "replaced":
            raise Conflict(
                f"{proposal.origin.actor} has built on proposal {proposal.id}, which is now part of proposal "
                f"{proposal.replaced_by}.",
                "Look at that one first.",
            )
        if proposal.state != "pending":
            raise Conflict(f"Proposal {proposal.id} has already been {proposal.state}.")
        return proposal

    def paths(self, proposal: Proposal) -> list[str]:
        """Where they are now, for as long as it waits."""
        if proposal.state != "pending":
            return list(proposal.plan.paths)
        return self._rebaser.paths(proposal)

    def as_proposed(self, proposal: Proposal) -> list[ProposedFile]:
        return self._table.files(proposal.id)

    def deletions(self, proposal: Proposal) -> int:
        return self._table.deletions(proposal.id)

    def rebased(self, proposal: Proposal, read: Callable[[str], bytes | None] | None = None) -> list[Rebased]:
        return self._rebaser.files(proposal, read)

    def annotate(self, proposal_id: int, comment: str, *, was_edited: bool = False) -> None:
        self._table.annotate(proposal_id, comment, was_edited=was_edited)

    def decide(self, proposal_id: int, verdict: Literal["accepted", "rejected"], comment: str) -> None:
        """For a verdict that changes no file."""
        with self._vault.writer.exclusive():
            self._vault.writer.recover()  # An acceptance that a crash cut short may turn out to stand.
            self.waiting(proposal_id)
            self._table.decide(proposal_id, verdict, comment)
        self._vault.changed.send()

    def reopen(self, proposal_id: int) -> None:
        with self._vault.writer.exclusive():
            if self.get(proposal_id).state != "rejected":
                raise Conflict(f"Proposal {proposal_id} is not a rejected one.")
            self._table.reopen(proposal_id)
        self._vault.changed.send()

    def _is_visible(self, proposal: Proposal) -> bool:
        if self._author is None:
            return True
        origin = proposal.origin
        if (origin.actor, origin.member) != (self._author.actor, self._author.member):
            return False
        return self._access.sees_everything or all(
            map(self._access.can_see, (*proposal.plan.paths, *self._rebaser.paths(proposal)))
        )
