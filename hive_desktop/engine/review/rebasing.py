"""A proposed file, carried over the edits and renames that others have made since it was proposed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from hive_desktop.base.errors import HiveError
from hive_desktop.base.plurals import listed
from hive_desktop.engine.merging.files import Unmergeable, merged
from hive_desktop.state.proposals import Proposal, ProposedFile
from hive_desktop.state.store import State
from hive_desktop.text.aligning import shortest_hunks
from hive_desktop.text.encoding import decode
from hive_desktop.vault import paths
from hive_desktop.vault.files import VaultFiles


@dataclass(frozen=True)
class Rebased:
    file: ProposedFile
    """At its present path, with the present bytes as `before`. Where the edits conflict, `after` has the agent's."""
    conflict: str = ""
    """In a sentence, for people and agents alike."""
    is_merged: bool = False
    """Whether the file has changed since."""


class Rebaser:
    def __init__(self, state: State, files: VaultFiles) -> None:
        self._state = state
        self._files = files

    def paths(self, proposal: Proposal) -> list[str]:
        """Those of its plan, as they are now."""
        if proposal.plan.is_move:
            old, new = proposal.plan.paths
            return [self._path_now(proposal, old), self._with_its_folder(proposal, new)]
        return [self._path_now(proposal, path) for path in proposal.plan.paths]

    def _path_now(self, proposal: Proposal, path: str) -> str:
        now = self._state.renames.follow(path, *proposal.since)
        return now if now != path else self._with_its_folder(proposal, path)

    def _with_its_folder(self, proposal: Proposal, path: str) -> str:
        """A file that does not exist yet goes where its folder has gone."""
        for folder in (path, *paths.folders_above(path)):
            if self._files.stat(folder):
                break
            if moved := self._state.renames.follow_folder(folder, proposal.since[0]):
                return moved + path.removeprefix(folder)
        return path

    def files(self, proposal: Proposal, read: Callable[[str], bytes | None] | None = None) -> list[Rebased]:
        moves = self._state.renames.moves(proposal.since[0])
        found = []
        for file in self._state.proposals.files(proposal.id):
            path = self._files.spelling(self._path_now(proposal, file.path))
            found.append(rebased(replace(file, path=path), (read or self._files.read)(path), moves))
        return found

    def clean_files(self, proposal: Proposal) -> list[ProposedFile] | None:
        """None if any of them conflicts, or cannot be read."""
        try:
            found = self.files(proposal)
        except HiveError:
            return None
        return None if any(each.conflict for each in found) else [each.file for each in found]


def rebased(file: ProposedFile, current: bytes | None, moves: Sequence[tuple[str, str]] = ()) -> Rebased:
    """`moves` are those made since, which may have rewritten the file's links."""
    name, base, proposed = f"'{file.path}'", file.before, file.after

    def result(after: bytes | None, conflict: str = "") -> Rebased:
        return Rebased(replace(file, before=current, after=after), conflict, current != base)

    if current in (base, proposed):
        return result(proposed)
    if proposed is None:
        return result(None, f"{name} has been edited since it was proposed for deletion.")
    if current is None:
        return result(proposed, f"{name} has been deleted since, or renamed and rewritten.")
    try:
        start = _shared_lines(proposed, current) if base is None else base
        # To apply an edit is to take back its reverse. Each side is tried as the one that is taken back, since
        # that alone does not mind words which the other has added to a line that goes.
        after, clashes = merged(file.path, proposed, start, current, moves=moves, is_new=True)
        if not clashes and merged(file.path, current, start, proposed).conflicts:
            clashes = ["text that the proposal removes"]
    except Unmergeable as reason:
        return result(proposed, f"{name} has changed since, and the two cannot be merged: {reason}.")
    if clashes:
        return result(
            after, f"{name} has been edited since, in the same words: {listed(list(dict.fromkeys(clashes)))}."
        )
    if base is None and not file.may_join and current.strip():
        return result(after, f"{name} was to be a new note, and another of that name has been made since.")
    return result(after)


def _shared_lines(one: bytes, other: bytes) -> bytes:
    """What two notes that were made apart have in common, such as their template."""
    lines, others = (decode(data).splitlines(keepends=True) for data in (one, other))
    for hunk in reversed(shortest_hunks(lines, others)):
        del lines[hunk.start : hunk.end]
    return "".join(lines).encode()
