"""One author's proposals that still wait: what they see of them, and how a new write joins them."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from hive_desktop.base.errors import Conflict
from hive_desktop.engine.review.overlay import Overlay
from hive_desktop.engine.review.rebasing import Rebaser
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.state.call_keys import CallKey
from hive_desktop.state.journal import Intent, Origin
from hive_desktop.state.proposals import Plan, Proposal, ProposedFile
from hive_desktop.state.store import State
from hive_desktop.vault import paths
from hive_desktop.vault.access import Access
from hive_desktop.vault.files import VaultFiles


class Outbox:
    """As they stood when it was made. An author is an agent's name, with its member, so it outlasts a connection."""

    def __init__(self, state: State, disk: VaultFiles, author: Origin, access: Access) -> None:
        self._proposals = state.proposals
        self._disk = disk
        self._author = author
        self._access = access
        self._by_path: dict[str, Proposal] = {}
        self._moves: list[tuple[Proposal, str, str]] = []
        rebaser = Rebaser(state, disk)
        for proposal in state.proposals.pending(author):
            now = rebaser.paths(proposal)
            if not all(map(access.can_see, now)):
                continue
            if proposal.plan.is_move:
                self._moves.append((proposal, now[0], now[1]))
            else:
                self._by_path |= dict.fromkeys(now, proposal)
        self._overlay = Overlay(disk, self._by_path, rebaser.clean_files)
        self.files = self._overlay if self._by_path else disk
        self._followed: set[tuple[int, str, str]] = set()
        self._by_old_name: dict[str, tuple[int, str]] = {}
        """The files that were asked for by a path which a move gives up, with its number and their new path."""

    def proposed_paths(self) -> list[str]:
        """With the new path of each move."""
        return [*self._by_path, *(new for _, _, new in self._moves)]

    def proposed_with(self, paths: Collection[str]) -> list[str]:
        """Every file of the proposals that have one of these. A write that builds on one takes in all of it."""
        ids = {proposal.id for path, proposal in self._by_path.items() if path in paths}
        return [path for path, proposal in self._by_path.items() if proposal.id in ids]

    def before_moves(self, path: str) -> str:
        """A file stays where it is until its move is accepted, but its author may already use the new path."""
        for proposal, old, new in self._moves:
            if paths.is_within(path, new) and not self.files.stat(new):
                self._followed.add((proposal.id, old, new))
                return old + path.removeprefix(new)
        return path

    def after_moves(self, path: str) -> str:
        return next((new + path.removeprefix(old) for _, old, new in self._moves_of(path)), path)

    def _moves_of(self, path: str) -> Iterator[tuple[int, str, str]]:
        """But for one that cannot be made any more."""
        for proposal, old, new in self._moves:
            if paths.is_within(path, old) and self._disk.stat(old) and not self.files.stat(new):
                yield proposal.id, old, new

    def asked_for(self, path: str) -> None:
        """Takes each path that the call has resolved."""
        for number, old, new in self._moves_of(path):
            if (number, old, new) not in self._followed:
                self._by_old_name[path] = number, new + path.removeprefix(old)

    def refuse_old_names(self, draft: Draft) -> None:
        """Text that is meant for a new file under the old name would go into the file that is to be moved."""
        if not self._by_old_name or draft.intent().moved_from:
            return
        for edit in draft.edits():
            if edit.path in self._by_old_name:
                number, new = self._by_old_name[edit.path]
                raise Conflict(
                    f"Your proposal {number} moves '{edit.path}' to '{new}', so nothing was written.",
                    "To change that file, use its new path. Another can take the old one once the owner accepts.",
                )

    def reminders(self) -> Iterator[str]:
        """Of what this call was shown as if it had been accepted."""
        for number in sorted(self._overlay.shown):
            yield f"This includes your proposal {number}, which still waits for the owner's review."
        for number in sorted(self._overlay.left_out):
            yield (
                f"Your proposal {number} conflicts with a later edit, so this leaves it out. "
                "It still waits for the owner's review."
            )
        for number, old, new in sorted(self._followed):
            yield f"'{new}' is still '{old}' until the owner accepts your proposal {number}."
        for path, (number, new) in sorted(self._by_old_name.items()):
            yield f"'{path}' becomes '{new}' when the owner accepts your proposal {number}."

    def must_hold(self, draft: Draft, *, asks_first: bool) -> bool:
        """Also true of an edit that builds on a proposal, even if its folder is no longer reviewed."""
        edited = (edit.path for edit in draft.edits())
        return any(
            asks_first or self._access.needs_review(path) or self._overlay.proposal_at(path)
            for path in edited
        )

    def hold(self, draft: Draft, key: CallKey | None, *, commit: bool, may_join: bool) -> int:
        """Stores a draft that was made on `files`, and whose paths are claimed. Returns the proposal's id."""
        intent = draft.intent()
        if any(map(self._disk.stat, intent.moved_from.values())):
            return self._hold_move(intent, key, commit)
        edits = draft.edits()
        earlier = {found.id: found for edit in edits if (found := self._overlay.proposal_at(edit.path))}
        files = {
            path: file for each in earlier.values() for path, file in self._overlay.files_of(each).items()
        }
        for edit in edits:
            new = ProposedFile(edit.path, edit.before, None, edit.mode, may_join=may_join)
            is_kept = edit.path in intent.keep_in_git
            files[edit.path] = replace(files.get(edit.path, new), after=edit.after, keep_in_git=is_kept)
        changed = [files[path] for path in sorted(files) if files[path].before != files[path].after]
        taken_in = list(earlier.values())
        # What a change removed is let go once it counts as undone, and any other edit may remove that again.
        undoes = [number for each in taken_in for number in each.plan.undoes] if intent.undoes else []
        plan = Plan(
            [file.path for file in changed],
            commit=commit or any(each.plan.commit for each in taken_in),
            undoes=[*undoes, *intent.undoes],
        )
        return self._proposals.add(self._author, plan, changed, taken_in, key)

    def _hold_move(self, intent: Intent, key: CallKey | None, commit: bool) -> int:
        if intent.undoes:
            raise Conflict(
                "This undo would move files, and needs the owner's review, so nothing was changed.",
                "Propose the move back with vault_move, or ask the owner to undo it in Hive Desktop.",
            )
        new, old = (intent.folder.new, intent.folder.old) if intent.folder else min(intent.moved_from.items())
        earlier = [proposal for proposal, source, _ in self._moves if source == old]
        return self._proposals.add(
            self._author, Plan([old, new], is_move=True, commit=commit), [], earlier, key
        )
