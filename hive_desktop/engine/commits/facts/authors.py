"""Who made a file's uncommitted changes.

The journal's writes to it are followed back from the disk to the last commit. Wherever one version does not
lead to the next, the file was edited outside Hive Desktop, which is taken to be the owner's doing.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass

from hive_desktop.base import limits
from hive_desktop.base.actors import author_name
from hive_desktop.base.errors import HiveError
from hive_desktop.engine.commits.history import History
from hive_desktop.engine.commits.messages import is_agent
from hive_desktop.engine.commits.repositories import Mount, Repositories
from hive_desktop.git.versions import last_committed
from hive_desktop.state.journal import Journal
from hive_desktop.state.path_writes import PathWrite, PathWrites
from hive_desktop.vault.files import digest, read_file
from hive_desktop.vault.paths import is_note


@dataclass(frozen=True)
class Authors:
    others: tuple[str, ...] = ()
    """The agents and team members, earliest first."""
    owner: bool = True
    """Whether the owner is among them, by a draft or by a change made in Hive Desktop."""
    has_draft: bool = True
    """Whether the file holds edits that were made outside Hive Desktop."""
    draft_is_queued: bool = False
    """Whether a queued write was built on such edits, so that its commit will hold them."""


class Authorship:
    def __init__(self, repositories: Repositories, journal: Journal, history: History) -> None:
        self._repositories = repositories
        self._journal = journal
        self._history = history

    def of(
        self, uncommitted: Collection[str], writes: PathWrites, can_see: Callable[[str], bool]
    ) -> dict[str, Authors]:
        found = dict.fromkeys(uncommitted, Authors())
        if not uncommitted:
            return found

        def visible(path: str) -> Iterator[PathWrite]:
            return itertools.takewhile(lambda write: can_see(write.path_before), writes.newest_first(path))

        compared = []
        for path in writes.paths().intersection(uncommitted):
            if (last := next(visible(path), None)) is None:
                continue
            if not is_note(path) and last.is_queued and (last.after is None or last.path_before != path):
                # Moving a folder can queue thousands of photos, which are not worth reading.
                found[path] = _authors([last], has_draft=False, draft_is_queued=False)
            else:
                compared.append(path)
        committed = self._committed(compared)
        dates = functools.cache(lambda: self._history.last_commits(limits.UNDO_DAYS))
        return found | {path: self._trace(path, visible(path), committed, dates) for path in compared}

    def _committed(self, paths: Collection[str]) -> dict[str, bytes]:
        names: dict[Mount, dict[str, str]] = defaultdict(dict)
        for path in paths:
            if mount := self._repositories.containing(path):
                names[mount][mount.to_repository(path)] = path
        return {
            by_name[name]: data
            for mount, by_name in names.items()
            for name, data in last_committed(mount.repository, by_name).items()
        }

    def _trace(
        self,
        path: str,
        writes: Iterator[PathWrite],
        committed: Mapping[str, bytes],
        dates: Callable[[], Mapping[str, float]],
    ) -> Authors:
        try:
            on_disk = read_file(str(self._repositories.root / path), path)
        except HiveError:
            on_disk = b""  # too large, or no longer a file: neither is a write of ours
        version = None if on_disk is None else digest(on_disk)
        in_git, made, gaps = _versions(committed.get(path)), list[PathWrite](), list[int]()
        for write in writes:
            if write.after in in_git:
                break
            # A write leaves the queue uncommitted if the owner edits the note again before the tick.
            if not write.is_queued and (
                write.at < dates().get(path, 0) or not self._survives(write, committed.get(path), on_disk)
            ):
                break
            if write.after != version:
                gaps.append(len(made))
            made.append(write)
            version = write.before
            if write.path_before != path:
                path, in_git = write.path_before, _versions(committed.get(write.path_before))
        if version not in in_git or not made:
            gaps.append(len(made))
        # A tick never commits a draft that the owner has gone on editing since the last write.
        is_queued = bool(gaps) and gaps[0] > 0 and bool(made[0].is_queued)
        return _authors(made, has_draft=bool(gaps), draft_is_queued=is_queued)

    def _survives(self, write: PathWrite, committed: bytes | None, on_disk: bytes | None) -> bool:
        """Whether a line that it added or removed is still part of what differs from the last commit."""
        try:
            versions = (write.before, write.after)
            before, after = (_lines(self._journal.content(each) if each else None) for each in versions)
        except HiveError:
            return False  # our copies have expired
        old, new = _lines(committed), _lines(on_disk)
        return bool((after - before) & (new - old) or (before - after) & (old - new))


def _lines(data: bytes | None) -> set[bytes]:
    return set(filter(None, (data or b"").splitlines()))


def _versions(committed: bytes | None) -> set[str | None]:
    """The hashes that a committed file can have on disk, since git may convert its line ends."""
    if committed is None:
        return {None}
    with_lf = committed.replace(b"\r\n", b"\n")
    return set(map(digest, {committed, with_lf, with_lf.replace(b"\n", b"\r\n")}))


def _authors(newest_first: list[PathWrite], *, has_draft: bool, draft_is_queued: bool) -> Authors:
    names = [_name(write) for write in reversed(newest_first)]
    return Authors(
        tuple(dict.fromkeys(filter(None, names))), has_draft or "" in names, has_draft, draft_is_queued
    )


def _name(write: PathWrite) -> str:
    """Blank for the owner."""
    return author_name(write.actor, write.member) if is_agent(write.actor) else write.member
