"""The write path as one caller may use it: access, guards and review, and then the commit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from hive_desktop.base.errors import Conflict
from hive_desktop.calls.writing import Guard, Saved
from hive_desktop.engine.commits.status import CommitStatus
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.engine.review.gate import Gate
from hive_desktop.engine.review.outbox import Outbox
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.engine.writing.writer import Plan, Value
from hive_desktop.formats.skills import is_skill
from hive_desktop.state.call_keys import CallKey
from hive_desktop.state.journal import Origin
from hive_desktop.state.proposals import Proposal
from hive_desktop.vault.access import Access
from hive_desktop.vault.replacing import Edit

if TYPE_CHECKING:
    from hive_desktop.calls.call import Call


class Writes:
    def __init__(
        self,
        call: "Call",
        vault: OpenVault,
        access: Access,
        author: Origin,
        key: CallKey | None,
        guards: Sequence[Guard],
    ) -> None:
        self._call = call
        self._vault = vault
        self._access = access
        self._author = author
        self._key = key
        self._guards = guards
        self._outboxes: list[Outbox] = []
        self.is_planning = False
        self.located: set[str] = set()
        """The paths that the call has resolved, each as the disk spelt it then."""

    def write(
        self,
        plan: Plan[Value],
        *,
        subject: str,
        commit: bool = False,
        bypass: Guard | None = None,
        is_addition: bool = False,
    ) -> tuple[Value, Saved]:
        """Applies all of a plan's edits or none, and returns what the plan did with what was saved.

        If they are held for review, nothing is saved, and the dispatcher answers in the operation's place.

        `subject` names the change, and its commit if `commit` makes that at once. `bypass` is for the feature
        that keeps the files which that guard protects. `is_addition` says that a file which the plan makes
        could as well have been there already.
        """
        origin = replace(self._author, subject=" ".join(subject.split()))
        gate = Gate(
            lambda: self.outbox(origin),
            self._key,
            asks_first=self._call.caller.asks_first,
            commit=commit,
            may_join=is_addition,
        )
        return self._write(plan, origin, commit, bypass, None if self._call.caller.role == "owner" else gate)

    def accept(self, proposal: Proposal, plan: Plan[Value]) -> tuple[Value, Saved]:
        """For the owner. It is journalled as its author's change, which marks it as accepted."""

        def accepting(draft: Draft) -> Value:
            draft.mark_accepting(proposal.id)
            for change_id in proposal.plan.undoes:
                draft.mark_undoing(change_id)
            self._call.proposals.waiting(proposal.id)
            if self._call.history.undone_by(proposal.plan.undoes).keys() & proposal.plan.undoes:
                raise Conflict("This takes back a change that has been undone since.", "Reject it.")
            return plan(draft)

        written = self._write(accepting, proposal.origin, proposal.plan.commit)
        self._vault.changed.send()
        return written

    def _write(
        self,
        plan: Plan[Value],
        origin: Origin,
        commit: bool,
        bypass: Guard | None = None,
        gate: Gate | None = None,
    ) -> tuple[Value, Saved]:
        self._call.require_writes_allowed()
        self._vault.reconciler.wait_until_writable()

        def checked(draft: Draft) -> tuple[Value, list[str], Draft]:
            value, warnings = self._run_plan(plan, draft, bypass)
            self._call.require_not_cancelled()
            self._call.require_same_access()
            return value, [*self._call.by_name.notices, *warnings], draft

        (value, warnings, draft), change = self._vault.writer.write(
            checked, origin, self._access, key=self._key, review=gate
        )
        if gate and gate.proposal_id:
            self._call.record.proposed(gate.proposal_id, warnings)
            if not draft.intent().moved_from:
                self._call.caller.reads.proposed(draft.edits())
            self._vault.changed.send()
            return value, Saved(None, [], CommitStatus("clean"), warnings)
        written = [edit.path for edit in change.edits] if change else []
        if change:
            self._call.record.wrote(change)
            self._call.caller.reads.wrote(change.edits, draft.edits())
        # A skill's versions are its commits, so two saves must not share a tick.
        commit = commit or (len(written) == 1 and is_skill(written[0]))
        # When nothing changed, an earlier write of the same text may still be waiting for its commit.
        status = (
            self._call.git.commit_queued(written or draft.opened(), origin.subject)
            if commit
            else self._call.git.leave_queued(written)
        )
        return value, Saved(change.id if change else None, written, status, warnings)

    def rehearse(self, plan: Plan[object]) -> list[Edit]:
        """The edits that `write` would make, or its refusal. Nothing is written."""
        self._call.require_writes_allowed()
        files = self._vault.files if self._call.caller.role == "owner" else self.outbox(self._author).files
        self._run_plan(plan, draft := Draft(files, self._access))
        return draft.edits()

    def _run_plan(
        self, plan: Plan[Value], draft: Draft, bypass: Guard | None = None
    ) -> tuple[Value, list[str]]:
        """The plan's value, and the guards' warnings."""
        self.is_planning = True
        try:
            value = plan(draft)
            edits, intent = draft.edits(), draft.intent()
            for outbox in self._outboxes:
                outbox.refuse_old_names(draft)
            for edit in edits:
                self._access.check_write(edit.path)
                self._refuse_another_spelling(edit)
                self._vault.reconciler.check_writable(edit.path)
            # A proposal met the guards when it was made, as its author's write.
            guards = [] if intent.accepts else [each for each in self._guards if each is not bypass]
            warnings = (
                warning
                for edit in edits
                for guard in guards
                for warning in guard(self._call, edit, intent) or ()
            )
            return value, list(dict.fromkeys(warnings))
        finally:
            self.is_planning = False

    def _refuse_another_spelling(self, edit: Edit) -> None:
        """A disk that tells `Note.md` from `note.md` would keep both."""
        is_new = edit.before is None and edit.path in self.located
        if is_new and self._vault.files.spelling(edit.path) != edit.path:
            raise Conflict(
                f"'{edit.path}' or its folder was made just now in another spelling, so nothing was written.",
                "Try again.",
            )

    def outbox(self, author: Origin) -> Outbox:
        """As it stands now."""
        self._outboxes.append(Outbox(self._vault.state, self._vault.files, author, self._access))
        return self._outboxes[-1]

    def reminders(self) -> list[str]:
        """For an agent whose call saw its own proposals, in a read or in a plan that came to nothing."""
        return list(dict.fromkeys(each for outbox in self._outboxes for each in outbox.reminders()))
