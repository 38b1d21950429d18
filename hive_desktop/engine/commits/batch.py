"""Turning queued paths into one commit that holds the bytes we wrote, and none that came after."""

import functools
import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hive_desktop.base.errors import HiveError
from hive_desktop.engine.commits.repositories import Mount
from hive_desktop.git import entries
from hive_desktop.git.committing import Commit, commit_staged, transact
from hive_desktop.git.condition import stamp
from hive_desktop.git.log import was_committed
from hive_desktop.git.repository import Repository
from hive_desktop.git.scratch import Scratch
from hive_desktop.git.trouble import Overtaken
from hive_desktop.state.journal import Change, Journal, QueuedPath, RecordedEdit
from hive_desktop.vault.files import digest, read_file

Steps = dict[str, list[tuple[Change, RecordedEdit]]]
"""Each queued path's uncommitted changes, oldest first."""


def queued_steps(journal: Journal, queue: Collection[QueuedPath]) -> Steps:
    steps: Steps = defaultdict(list)
    open_paths = {entry.path: entry for entry in queue}
    for change in journal.newest_first(before_id=max(entry.change_id for entry in queue) + 1):
        for edit in change.edits:
            if (entry := open_paths.get(edit.path)) and change.id <= entry.change_id:
                steps[edit.path].insert(0, (change, edit))
                if change.at == entry.since:
                    del open_paths[edit.path]
        if not open_paths:
            break
    return steps


def with_companions(
    journal: Journal, queue: Sequence[QueuedPath], paths: Collection[str]
) -> list[QueuedPath]:
    """The entries for `paths`, and for every path that shares an uncommitted change with one of them."""
    chosen = {entry.path for entry in queue} & set(paths)
    if 0 < len(chosen) < len(queue):
        steps, pending = queued_steps(journal, queue), list(chosen)
        while pending:
            for change, _ in steps[pending.pop()]:
                pending += (more := {edit.path for edit in change.edits} - chosen)
                chosen |= more
    return [entry for entry in queue if entry.path in chosen]


def was_discarded(root: Path, journal: Journal, entry: QueuedPath) -> bool:
    """Whether none of the lines that our queued writes added is in the note any more."""
    steps = queued_steps(journal, [entry])[entry.path]
    if not (steps and entry.content_hash):
        return False
    try:
        before = journal.content(first) if (first := steps[0][1].before_hash) else b""
        added = _lines(journal.content(entry.content_hash)) - _lines(before)
        return bool(added) and added.isdisjoint(_lines(read_file(str(root / entry.path), entry.path) or b""))
    except HiveError:
        return False


def _lines(data: bytes) -> set[bytes]:
    return set(filter(None, data.splitlines()))


def with_members(subject: str, members: Collection[str]) -> str:
    trailers = "\n".join(f"Hive-Member: {' '.join(name.split())}" for name in sorted(members) if name)
    return f"{subject}\n\n{trailers}".strip()


def is_gone(location: Path) -> bool:
    """On a case-blind disk, a note renamed only in case still answers to its old name."""
    try:
        return not os.path.lexists(location) or location.name not in os.listdir(location.parent)
    except OSError:
        return False


def out_of_reach(root: Path, mount: Mount, git: Repository, paths: Collection[str]) -> set[str]:
    """The paths that git ignores or does not look at, or that lie beyond a symlink."""
    real = root.resolve()
    linked = {path for path in paths if Path(os.path.realpath(real / path)) != real / path}
    names = {mount.to_repository(path): path for path in paths if path not in linked}
    return linked | {names[name] for name in git.ignored(names) | entries.unwatched(git, names)}


@dataclass
class Outcome:
    commits: list[Commit] = field(default_factory=list)
    head: str | None = None
    unreachable: set[str] = field(default_factory=set)
    edited: set[str] = field(default_factory=set)
    """Changed by somebody else since we wrote them."""
    left_out: set[str] = field(default_factory=set)
    """Of those, the ones whose bytes of ours were not committed either."""


@dataclass
class Batch:
    root: Path
    journal: Journal
    mount: Mount
    queue: Sequence[QueuedPath]
    subject: str
    """Blank for a tick's."""
    verify: bool
    inherited_until: int
    """Changes up to this id were made before the last restart."""
    outcome: Outcome = field(default_factory=Outcome)

    def commit(self, deadline: float) -> None:
        repository = self.mount.repository.until(deadline)
        self._steps = queued_steps(self.journal, self.queue)
        skipped = out_of_reach(self.root, self.mount, repository, [entry.path for entry in self.queue])
        self.outcome.unreachable = skipped
        self._names = {self.mount.to_repository(e.path): e for e in self.queue if e.path not in skipped}

        for name, entry in self._names.items():
            for change, edit in self._steps[entry.path]:
                if edit.keep_in_git:
                    transact(repository, functools.partial(self._preserve, name, change, edit))
        if self._names:
            transact(repository, self._commit)

    def _preserve(self, name: str, change: Change, edit: RecordedEdit, copy: Scratch) -> None:
        entry = self._names[name]
        if edit.before_hash is None or not (self._is_intact(entry) or self._later_edits(entry)):
            return
        blob = entries.store(copy.next, name, self.journal.content(edit.before_hash))
        if copy.head and was_committed(copy.repository, copy.head, name, blob, change.at):
            return
        entries.put_blob(copy.next, name, blob)
        message = with_members(f"vault: preserve {entry.path} before deleting it", [change.member])
        self._record(copy, commit_staged(copy, name.__eq__, lambda _: message, verify=self.verify))

    def _commit(self, copy: Scratch) -> None:
        self.outcome.edited, self.outcome.left_out = set(), set()
        stamps = {name: stamp(self.root / entry.path) for name, entry in self._names.items()}
        intact = {name: entry for name, entry in self._names.items() if self._is_intact(entry)}
        entries.remove(copy.next, (name for name, entry in intact.items() if entry.content_hash is None))
        # Taking them from the disk gives git's own handling of modes, filters and line ends in one process.
        entries.add_from_disk(copy.next, (name for name, entry in intact.items() if entry.content_hash))

        ours = set(self._names)
        for name, entry in self._names.items():
            if name in intact and stamps[name] == stamp(self.root / entry.path) and self._is_intact(entry):
                continue
            if self._may_commit_our_copy(copy, name, entry):
                self._stage_our_copy(copy, name, entry)
            elif name in intact:
                raise Overtaken
            else:
                ours.remove(name)
        self._record(copy, commit_staged(copy, ours.__contains__, self._message, verify=self.verify))

    def _record(self, copy: Scratch, commit: Commit | None) -> None:
        self.outcome.head = commit.sha if commit else copy.head
        self.outcome.commits += [commit] if commit else []

    def _on_disk(self, path: str) -> str | None:
        try:
            return _hash(read_file(str(self.root / path), path))
        except HiveError:
            return "unreadable"

    def _is_intact(self, entry: QueuedPath) -> bool:
        if entry.content_hash is None:
            return is_gone(self.root / entry.path)
        return self._on_disk(entry.path) == entry.content_hash

    def _later_edits(self, entry: QueuedPath) -> list[RecordedEdit]:
        """Our writes since the queue was read. The unfinished are asked for first, so none is missed."""
        later = self.journal.unfinished()
        for change in self.journal.newest_first(entry.path):
            if change.id <= entry.change_id:
                break
            later.append(change)
        return [edit for change in later for edit in change.edits if edit.path == entry.path]

    def _may_commit_our_copy(self, copy: Scratch, name: str, entry: QueuedPath) -> bool:
        """The disk has moved on. Our bytes may go in only if that takes back nothing committed or staged."""
        committed = _hash(copy.repository.file_at(copy.head, name)) if copy.head else None
        if later := self._later_edits(entry):
            newer = {version for edit in later for version in (edit.before_hash, edit.after_hash)}
            built_on = {edit.before_hash for _, edit in self._steps[entry.path]}
            return committed in built_on or committed not in newer
        self.outcome.edited.add(entry.path)
        allowed = (
            entry.change_id > self.inherited_until
            and committed != self._on_disk(entry.path)
            and any(edit.before_hash == committed for _, edit in self._steps[entry.path])
            and name not in entries.staged(copy.repository, copy.head)
        )
        if not allowed:
            self.outcome.left_out.add(entry.path)
        return allowed

    def _stage_our_copy(self, copy: Scratch, name: str, entry: QueuedPath) -> None:
        if entry.content_hash is None:
            entries.remove(copy.next, [name])
        else:
            blob = entries.store(copy.next, name, self.journal.content(entry.content_hash))
            entries.put_blob(copy.next, name, blob)

    def _message(self, names: list[str]) -> str:
        paths = [self._names[name].path for name in names]
        what = paths[0] if len(paths) == 1 else f"({len(paths)} paths)"
        members = {change.member for path in paths for change, _ in self._steps[path]}
        return with_members(self.subject or f"vault: deferred commit {what}", members)


def _hash(data: bytes | None) -> str | None:
    return None if data is None else digest(data)
