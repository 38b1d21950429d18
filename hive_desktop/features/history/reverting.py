"""The plan of an undo: what becomes of each file of a change, as it stands now."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial

from hive_desktop.base.errors import Conflict, NotFound
from hive_desktop.base.plurals import listed
from hive_desktop.calls.call import Call
from hive_desktop.calls.views.links import VisibleLinks
from hive_desktop.engine.merging.files import Unmergeable, merged
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.history.finding import former_place
from hive_desktop.features.history.moves import MovingBack
from hive_desktop.state.journal import Change
from hive_desktop.state.renames import Trail
from hive_desktop.text.encoding import decode
from hive_desktop.vault.replacing import Edit

_STAYS_ON_RECORD = "The present text then stays in vault_history."


class NeedsForce(Conflict):
    """`force` would get past this, at the cost that `effect` names."""

    def __init__(self, cause: str, effect: str, hint: str) -> None:
        super().__init__(cause, hint)
        self.effect = effect


@dataclass
class Outcome:
    paths: list[str] = field(default_factory=list)
    """Where each file that was undone is now."""
    is_exact: bool = True
    """Whether those are as they were before the change, with no later edit in them."""
    forced: list[str] = field(default_factory=list)
    """What `force` did, in sentences."""
    gone: list[str] = field(default_factory=list)
    """The edited files that were left out, since they are no longer there."""
    folder: tuple[str, str] | None = None
    """From where to where a folder went back."""


class Reverting:
    """Fills in one draft."""

    def __init__(self, call: Call, draft: Draft, change: Change, *, force: bool) -> None:
        self._call = call
        self._draft = draft
        self._change = change
        self._force = force
        self._trails = {path: self._checked(trail) for path, trail in call.history.trails(change).items()}
        self._outcome = Outcome()

    def _checked(self, trail: Trail) -> Trail:
        """A note that was much edited as its folder was renamed is not recognised, but its neighbours are."""
        if trail.lost_in or self._call.files.stat(trail.path):
            return trail
        return Trail(former_place(self._call, trail.path, self._change.id))

    def of_edits(self, edits: list[Edit]) -> Outcome:
        self._refuse_if_undone(edits)
        for edit in edits:
            self._call.files.check_write(self._trails[edit.path].path)
        gone = self._gone_among_others(edits)
        for edit in edits:
            trail = self._trails[edit.path]
            if edit.path in gone:
                self._outcome.gone.append(trail.path)
                self._outcome.is_exact = False
            elif edit.after is None:
                self._bring_back(edit)
            else:
                self._take_out(edit, edit.after, trail)
        if not self._draft.edits():
            places = listed([f"'{trail.path}'" for trail in self._trails.values()])
            raise self._already_undone(f"by a later edit, which removed or rewrote all of it in {places}")
        return self._outcome

    def _gone_among_others(self, edits: list[Edit]) -> set[str]:
        """The edited files that are gone, provided that another is left to undo."""
        edited = {edit.path for edit in edits if edit.before is not None and edit.after is not None}
        gone = {path for path in edited if self._current(self._trails[path]) is None}
        return set() if gone == edited else gone

    def _current(self, trail: Trail) -> bytes | None:
        return None if trail.lost_in else self._draft.read(trail.path)

    def of_move(self, edits: list[Edit], links: VisibleLinks) -> Outcome:
        self._refuse_if_undone(edits)
        back = MovingBack(self._call, links, self._draft, self._change, edits, self._trails)
        if self._change.folder:
            return self._of_folder(back, *self._change.folder)
        ((new, old),) = self._change.moved_from.items()
        trail, home = self._trails[new], former_place(self._call, old, self._change.id)
        for path in (home, trail.path):
            self._call.files.check_write(path)
        if self._current(trail) is None:
            self._recreate(home, next(edit for edit in edits if edit.path == old), trail)
            self._outcome.is_exact = len(edits) == 2
        elif trail.path == home:
            raise self._already_undone(f"by a later move, which took the file back to '{home}'")
        else:
            self._outcome = Outcome([home], back.of_file(trail.path, home))
        return self._outcome

    def _of_folder(self, back: MovingBack, old: str, new: str) -> Outcome:
        now, home = back.folder_now(new), former_place(self._call, old, self._change.id)
        if now is None:
            raise Conflict(
                f"The files that went to '{new}' have since been deleted, or moved to different places.",
                "Undo those changes first, or move the files back with vault_move.",
            )
        if now == home:
            raise self._already_undone(f"by a later move, which took the folder back to '{home}'")
        return Outcome([home], back.of_folder(now, home), folder=(now, home))

    def _refuse_if_undone(self, edits: list[Edit]) -> None:
        """Under the write lock, or two agents could both undo it."""
        if not (undo := self._call.history.undone_by([self._change.id]).get(self._change.id)):
            return
        refusal = self._already_undone(f"by change {undo}", f"vault_restore(change_id={undo}) redoes it.")
        trails = self._trails.values()
        # Our copy may be the only one of a note that the user has deleted again.
        if any(edit.after for edit in edits) or any(
            t.lost_in or self._call.files.stat(t.path) for t in trails
        ):
            raise refusal
        if not self._force:
            raise NeedsForce(
                f"{refusal.cause} What that brought back has been deleted again.",
                "it is brought back once more",
                "Pass force=true to bring it back once more.",
            )

    def _already_undone(self, how: str, hint: str = "") -> Conflict:
        return Conflict(f"Already undone: change {self._change.id} has already been undone {how}.", hint)

    def _bring_back(self, edit: Edit) -> None:
        path = former_place(self._call, edit.path, self._change.id)
        current = self._draft.read(path)
        if current not in (None, edit.before):
            self._overrule(
                f"'{path}' has been edited since: another file has that name now, and undoing this would lose it.",
                "the deleted file replaces it",
                f"Move or rename that one first, or pass force=true to replace it. {_STAYS_ON_RECORD}",
                f"The other '{path}' was replaced.",
            )
        self._put(path, edit.before, edit)

    def _take_out(self, edit: Edit, after: bytes, trail: Trail) -> None:
        path, current = trail.path, self._current(trail)
        if current is None:
            if edit.before is not None:
                self._recreate(path, edit, trail)
        elif current == after:
            self._put(path, edit.before, edit)
        else:
            self._put(path, self._merged(edit, after, path, current), edit)

    def _merged(self, edit: Edit, after: bytes, path: str, current: bytes) -> bytes | None:
        moves = self._call.history.moves_since(self._change.id)
        merge = partial(merged, path, edit.before, after, current, moves=moves)
        try:
            data, conflicts = merge()
            if data == current and not conflicts and self._is_intact(edit, path, current):
                data, conflicts = merge(is_intact=True)
        except Unmergeable as reason:
            effect = "the whole file goes back" if edit.before is not None else "the file is removed"
            self._overrule(
                f"'{path}' has been edited since, and that edit cannot be kept: {reason}.",
                effect,
                f"With force=true {effect}. {_STAYS_ON_RECORD}",
                f"Every later edit to '{path}' was dropped, because {reason}.",
            )
            return edit.before
        if conflicts and data != current:  # or its text has been rewritten whole, and force would find none
            where = listed(list(dict.fromkeys(conflicts)))
            self._overrule(
                f"'{path}' has been edited since, within what this change wrote: {where}. "
                "Undoing it would lose that edit.",
                "only that edit is dropped",
                f"Undo the later change first, or patch the note. force=true drops only that edit. {_STAYS_ON_RECORD}",
                f"In '{path}', later edits were dropped at {where}.",
            )
        return data

    def _is_intact(self, edit: Edit, path: str, current: bytes) -> bool:
        """Whether undos of other changes account for each of its lines that is gone, as among a log's repeats."""
        history = self._call.history

        def lines(data: bytes | None) -> Counter[str]:
            return Counter(decode(data or b"").splitlines())

        left = lines(current)
        undos = (history.change(each) for each in history.change_ids(path) if each > self._change.id)
        for undo in (each for each in undos if each.undoes):
            trails = history.trails(undo)
            try:
                other = next(e for e in history.edits(undo.id) if trails[e.path] == (path, None))
            except (NotFound, StopIteration):
                continue  # Its copies have expired, or it was to another file of this name.
            left.update(lines(other.before))
            left.subtract(lines(other.after))
        written = lines(edit.after)
        added = written - lines(edit.before)
        return bool(added) and all(left[line] >= written[line] for line in added)

    def _recreate(self, path: str, edit: Edit, trail: Trail) -> None:
        gone = f"'{trail.path}' has been deleted since"
        if self._draft.read(path) is not None:
            raise Conflict(
                f"{gone}, and the '{path}' that is there now is another file.",
                f"vault_history(change_id={self._change.id}) shows what the change did.",
            )
        effect = "it comes back as it was before this change"
        self._overrule(
            f"{gone}." if trail.lost_in else f"{gone}, or renamed and rewritten.",
            effect,
            f"Bring it back first, or pass force=true, and {effect}.",
            f"'{path}' was gone, and has been made again.",
        )
        self._put(path, edit.before, edit)

    def _overrule(self, cause: str, effect: str, hint: str, done: str) -> None:
        if not self._force:
            raise NeedsForce(cause, effect, hint)
        self._outcome.forced.append(done)

    def _put(self, path: str, data: bytes | None, edit: Edit) -> None:
        current = self._draft.read(path)
        if data is not None:
            self._draft.put(path, data, edit.mode)
        elif current is not None:
            # What the agent wrote may go uncommitted, but not what somebody has added to it since.
            self._draft.remove(path, keep_in_git=current != edit.after)
        self._outcome.paths.append(path)
        self._outcome.is_exact &= data == edit.before
