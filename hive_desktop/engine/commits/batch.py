"""Turning queued paths into one commit that holds the bytes we wrote, and none that came after."""

import functools
import logging
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from hive_desktop.base.errors import HiveError
from hive_desktop.base.failures import log_throttled
from hive_desktop.engine.commits import messages
from hive_desktop.engine.commits.repositories import Mount
from hive_desktop.git import entries, staging
from hive_desktop.git.committing import Check, Commit, commit_staged, transact
from hive_desktop.git.dot_git import stamp
from hive_desktop.git.log import was_committed
from hive_desktop.git.repository import Repository
from hive_desktop.git.scratch import Scratch
from hive_desktop.git.trouble import GitTrouble, Overtaken
from hive_desktop.git.versions import CommittedFile
from hive_desktop.state.journal import Change, Journal, QueuedPath, RecordedEdit
from hive_desktop.vault.access import missing
from hive_desktop.vault.files import file_digest, read_file
from hive_desktop.vault.paths import folders_above

log = logging.getLogger(__name__)

QueuedEdits = dict[str, list[tuple[Change, RecordedEdit]]]
"""Each queued path's uncommitted changes, oldest first."""


def queued_edits(journal: Journal, queue: Collection[QueuedPath]) -> QueuedEdits:
    edits: QueuedEdits = defaultdict(list)
    incomplete = {entry.path: entry for entry in queue}
    for change in journal.newest_first(before_id=max(entry.change_id for entry in queue) + 1):
        for edit in change.edits:
            if (entry := incomplete.get(edit.path)) and change.id <= entry.change_id:
                edits[edit.path].insert(0, (change, edit))
                if change.at == entry.since:
                    del incomplete[edit.path]
        if not incomplete:
            break
    return edits


def with_whole_changes(
    journal: Journal, queue: Sequence[QueuedPath], paths: Collection[str]
) -> list[QueuedPath]:
    """The entries for `paths`, and for every path that shares an uncommitted change with one of them."""
    chosen = {entry.path for entry in queue} & set(paths)
    if 0 < len(chosen) < len(queue):
        edits, pending, seen = queued_edits(journal, queue), list(chosen), set[int]()
        while pending:
            for change, _ in edits[pending.pop()]:
                if change.id not in seen:
                    seen.add(change.id)
                    pending += (more := {edit.path for edit in change.edits} - chosen)
                    chosen |= more
    return [entry for entry in queue if entry.path in chosen]


def paths_to_preserve(journal: Journal, queue: Collection[QueuedPath]) -> set[str]:
    """Deleted paths whose bytes may not be in git yet. Another program's commit would not put them there."""
    edits = queued_edits(journal, queue) if queue else {}
    return {path for path, made in edits.items() if any(edit.keep_in_git for _, edit in made)}


def was_discarded(root: Path, journal: Journal, entry: QueuedPath) -> bool:
    """Whether none of the lines that our queued writes added is in the note any more."""
    edits = queued_edits(journal, [entry])[entry.path]
    if not (edits and entry.content_hash):
        return False
    try:
        before = journal.content(first) if (first := edits[0][1].before_hash) else b""
        added = _lines(journal.content(entry.content_hash)) - _lines(before)
        return bool(added) and added.isdisjoint(_lines(read_file(str(root / entry.path), entry.path) or b""))
    except HiveError as error:
        log_throttled(log, f"{root / entry.path} was not checked for discarded writes", error)
        return False


def _lines(data: bytes) -> set[bytes]:
    return set(filter(None, data.splitlines()))


def is_gone(root: Path, path: str) -> bool:
    """On a case-insensitive disk, a note or folder renamed only in case still exists under its old name."""
    parts = (root / each for each in (path, *folders_above(path)))
    try:
        return not os.path.lexists(root / path) or any(p.name not in os.listdir(p.parent) for p in parts)
    except OSError:
        return False  # it exists, in a folder that cannot be listed


def untrackable(root: Path, mount: Mount, git: Repository, paths: Collection[str]) -> set[str]:
    """The paths that git ignores or does not look at, or that lie beyond a symlink."""
    real = root.resolve()
    linked = {path for path in paths if Path(os.path.realpath(real / path)) != real / path}
    names = {mount.to_repository(path): path for path in paths if path not in linked}
    return linked | {names[name] for name in git.ignored(names) | entries.skipped(git, names)}


@dataclass(frozen=True)
class Outcome:
    committed: bool = False
    head: str | None = None
    """None if no path of the batch could be tracked."""
    untrackable: frozenset[str] = frozenset()
    edited: frozenset[str] = frozenset()
    """Changed by somebody else since we wrote them."""
    left_out: frozenset[str] = frozenset()
    """Those of `edited` whose version by us was not committed either."""


class Batch:
    """One attempt to commit some queued paths of one repository."""

    def __init__(
        self,
        root: Path,
        journal: Journal,
        mount: Mount,
        queue: Sequence[QueuedPath],
        subject: str,
        *,
        verify: bool,
        check: Check | None,
        last_change_before_start: int,
        on_commit: Callable[[Commit], None],
    ) -> None:
        """A tick's `subject` is blank. `on_commit` is told of each commit, even if a later one fails."""
        self._root = root
        self._journal = journal
        self._mount = mount
        self._queue = queue
        self._subject = subject
        self._verify = verify
        self._check = check
        self._last_change_before_start = last_change_before_start
        self._on_commit = on_commit
        self._edits = queued_edits(journal, queue)
        self._names: dict[str, QueuedPath] = {}
        """The entries that git can track, by their path in the repository."""
        self._committed = False
        self._head: str | None = None
        self._edited: set[str] = set()
        self._left_out: set[str] = set()
        self._superseded: set[str] = set()
        """Edited since, and our own version fails the check."""

    def commit(self, deadline: float) -> Outcome:
        """Raises PathsRefused if it has to be tried again without some of the paths."""
        repository = self._mount.repository.until(deadline)
        skipped = untrackable(self._root, self._mount, repository, [entry.path for entry in self._queue])
        self._names = {self._mount.to_repository(e.path): e for e in self._queue if e.path not in skipped}

        refusals: dict[str, GitTrouble] = {}
        for name, entry in self._names.items():
            for change, edit in self._edits[entry.path]:
                try:
                    if edit.keep_in_git:
                        transact(repository, functools.partial(self._preserve, name, change, edit))
                except staging.PathsRefused as refused:
                    refusals |= refused.refusals
        if refusals:
            raise staging.PathsRefused(refusals)
        if self._names:
            transact(repository, self._commit)
        return Outcome(
            self._committed,
            self._head,
            frozenset(skipped),
            frozenset(self._edited),
            frozenset(self._left_out),
        )

    def _preserve(self, name: str, change: Change, edit: RecordedEdit, copy: Scratch) -> None:
        """Commits the bytes that a delete removed, unless git has them or the file has been put back.

        They are not checked: nobody could mend them, and git may be the only place that keeps them.
        """
        entry = self._names[name]
        if edit.before_hash is None:
            return
        if not (self._is_intact(entry) or self._later_edits(entry)):
            # Somebody has put a file there. If git has it, our commit would take the place of theirs.
            in_git = copy.next.resolve(f":0:{name}") or copy.repository.resolve(f"HEAD:{name}")
            if in_git or self._on_disk(entry.path) == edit.before_hash:
                return
        blob = staging.store(copy.next, name, self._journal.content(edit.before_hash))
        if copy.head and was_committed(copy.repository, copy.head, name, blob, change.at):
            return
        entries.put_blob(copy.next, name, blob)
        message = messages.compose(f"vault: preserve {entry.path} before deleting it", [change])
        self._record(copy, commit_staged(copy, name.__eq__, lambda _: message, verify=self._verify))

    def _commit(self, copy: Scratch) -> None:
        self._edited, self._left_out = set(), set()
        stamps = {name: stamp(self._root / entry.path) for name, entry in self._names.items()}
        intact = {name: entry for name, entry in self._names.items() if self._is_intact(entry)}
        entries.remove(copy.next, (name for name, entry in intact.items() if entry.content_hash is None))
        # Taking them from the disk gives git's own handling of modes, filters and line ends in one process.
        staging.add_from_disk(copy.next, (name for name, entry in intact.items() if entry.content_hash))

        # A file that changed before or while git read it is staged from the journal instead, or left out.
        ours = set(self._names)
        for name, entry in self._names.items():
            if name in intact and stamps[name] == stamp(self._root / entry.path) and self._is_intact(entry):
                continue
            if self._may_commit_our_copy(copy, name, entry):
                self._stage_our_copy(copy, name, entry)
            elif name in intact:
                raise Overtaken  # the user's edit may have been staged, so start again
            else:
                ours.remove(name)
        try:
            commit = commit_staged(
                copy, ours.__contains__, self._message, verify=self._verify, check=self._check
            )
        except staging.PathsRefused as refused:
            # No edit can mend a version that is gone from the disk, so it must not wait in the queue for one.
            if not (edited := {self._names[name].path for name in refused.refusals} & self._edited):
                raise
            self._superseded |= edited
            raise Overtaken from None
        self._record(copy, commit)

    def _record(self, copy: Scratch, commit: Commit | None) -> None:
        self._head = commit.sha if commit else copy.head
        if commit:
            self._committed = True
            self._on_commit(commit)

    def _on_disk(self, path: str) -> str | None:
        try:
            return file_digest(str(self._root / path), path)
        except HiveError:
            return "unreadable"  # equals no hash, so the file counts as edited

    def _bytes(self, path: str) -> bytes:
        try:
            return read_file(str(self._root / path), path) or b""
        except HiveError:
            raise missing(path) from None

    def _is_intact(self, entry: QueuedPath) -> bool:
        """Whether the file is still as our last write left it."""
        if entry.content_hash is None:
            return is_gone(self._root, entry.path)
        return self._on_disk(entry.path) == entry.content_hash

    def _later_edits(self, entry: QueuedPath) -> list[RecordedEdit]:
        """Our writes since the queue was read. Unfinished ones are read first, in case one finishes between."""
        later = self._journal.unfinished()
        for change in self._journal.newest_first(entry.path):
            if change.id <= entry.change_id:
                break
            later.append(change)
        return [edit for change in later for edit in change.edits if edit.path == entry.path]

    def _may_commit_our_copy(self, copy: Scratch, name: str, entry: QueuedPath) -> bool:
        """For a file that has changed since: committing our version must not revert a commit or staging."""
        committed, load = CommittedFile(copy.repository, copy.head, name), self._journal.content
        edits = [edit for _, edit in self._edits[entry.path]]
        built_on = {edit.before_hash for edit in edits}
        not_ours = built_on - {edit.after_hash for edit in edits}
        is_built_on_head = committed.is_plainly(built_on) or committed.is_one_of(not_ours, load)
        if later := self._later_edits(entry):
            # We wrote it again. This version is safe unless HEAD already has a later one.
            newer = {version for edit in later for version in (edit.before_hash, edit.after_hash)}
            return is_built_on_head or not committed.is_one_of(newer, load)
        self._edited.add(entry.path)
        allowed = (
            entry.change_id > self._last_change_before_start
            and entry.path not in self._superseded
            # Our write holds no uncommitted edit of the user's.
            and is_built_on_head
            # The user has not committed or reverted it.
            and not committed.is_one_of([self._on_disk(entry.path)], lambda _: self._bytes(entry.path))
            and name not in entries.staged(copy.repository, copy.head)
        )
        if not allowed:
            self._left_out.add(entry.path)
        return allowed

    def _stage_our_copy(self, copy: Scratch, name: str, entry: QueuedPath) -> None:
        if entry.content_hash is None:
            entries.remove(copy.next, [name])
        else:
            blob = staging.store(copy.next, name, self._journal.content(entry.content_hash))
            entries.put_blob(copy.next, name, blob)

    def _message(self, names: list[str]) -> str:
        paths = [self._names[name].path for name in names]
        what = paths[0] if len(paths) == 1 else f"({len(paths)} paths)"
        edits = {path: self._edits[path] for path in paths}
        authors = (change for made in edits.values() for change, _ in made)
        body = "" if self._subject and len(paths) == 1 else messages.what_changed(edits)
        return messages.compose(self._subject or f"vault: deferred commit {what}", authors, body)
