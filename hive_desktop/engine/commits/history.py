"""A vault's git history, in vault paths. Without a repository, or without git, it is empty."""

import bisect
import functools
import logging
import re
import time
from dataclasses import dataclass, replace
from datetime import date, timedelta

from hive_desktop.base import limits
from hive_desktop.base.errors import TooLarge
from hive_desktop.base.failures import log_throttled
from hive_desktop.dates.spans import Span
from hive_desktop.engine.commits import messages
from hive_desktop.engine.commits.repositories import Mount, Repositories
from hive_desktop.git import dot_git
from hive_desktop.git.log import LoggedCommit, commits_beyond, read_log
from hive_desktop.git.repository import literal
from hive_desktop.git.trouble import GitTrouble
from hive_desktop.vault.paths import folders_above, is_within

log = logging.getLogger(__name__)

_SHA = re.compile(r"[0-9a-f]{7,64}")
_DAY_S = 86_400
_HORIZON_DAYS = (32, 400)
_ALL_DAYS = 36_500
_MOST_COMMITS = 2000
_EARLIEST, _LATEST = date(1971, 1, 1), date(2999, 1, 1)
"""Windows has no local time outside these."""


@dataclass(frozen=True)
class _Dates:
    """When each path was last committed, as of one HEAD."""

    stamp: object
    head: str | None
    since: int
    at: dict[str, float]
    paths: list[str]


class History:
    def __init__(self, repositories: Repositories) -> None:
        self._repositories = repositories
        self._read_cached = functools.lru_cache(maxsize=32)(_read)
        # No lock: each value is immutable and carries its stamp, so a race costs only a second `git log`.
        self._dates: dict[Mount, _Dates] = {}

    def _log(self, mount: Mount | None, within: str, *bounds: str) -> list[LoggedCommit]:
        if mount is None:
            return []
        within = within if is_within(within, mount.folder) else mount.folder
        try:
            return list(self._read_cached(mount, dot_git.history_stamp(mount.repository), within, *bounds))
        except GitTrouble as trouble:
            log_throttled(log, f"History was not read in {mount.repository.top}", trouble)
            return []

    def recent(self, count: int = 5, within: str = "") -> list[LoggedCommit]:
        """The newest commits to a file or folder. Each lists its paths within it."""
        mount = self._repositories.containing(f"{within}/") if within else self._repositories.main
        return self._log(mount, within, f"--max-count={count}")

    def editors(self, count: int, path: str) -> dict[str, str]:
        """By commit, the members or agents who changed a file. Blank where it names none."""
        commits = self._log(self._repositories.containing(path), path, f"--max-count={count}", "--full-diff")
        return {commit.sha: messages.editors(commit, path) for commit in commits}

    def last_commits(self, days: float) -> dict[str, float]:
        """When each path was last committed. One that has had no commit in the last `days` may be absent."""
        return {path: at for m in self._repositories.all() for path, at in self._dates_in(m, days).at.items()}

    def changed_since(self, days: float, folder: str = "") -> set[str]:
        """Each path committed in the last `days`, deleted ones included."""
        days = min(days, _ALL_DAYS)
        cutoff, changed = time.time() - days * _DAY_S, set[str]()
        prefix = f"{folder}/" if folder else ""
        for mount in self._repositories.all():
            try:
                dates = self._dates_in(mount, days)
            except GitTrouble as trouble:
                log_throttled(log, f"History was not read in {mount.repository.top}", trouble)
                continue
            first = bisect.bisect_left(dates.paths, prefix)
            # "0" is the character after "/".
            end = bisect.bisect_left(dates.paths, f"{folder}0") if folder else None
            changed.update([path for path in dates.paths[first:end] if dates.at[path] >= cutoff])
        return changed

    def change_days(self, span: Span) -> dict[str, date]:
        """Each path that was committed in the span, with the last such day. Only its newest commits are read."""
        first, last = (min(max(day, _EARLIEST), _LATEST) for day in span)
        since, until = (int(time.mktime(day.timetuple())) for day in (first, last + timedelta(1)))
        bounds = f"--max-age={since}", f"--min-age={until - 1}", f"--max-count={_MOST_COMMITS}"
        commits = [each for mount in self._repositories.all() for each in self._log(mount, "", *bounds)]
        commits.sort(key=lambda commit: commit.at)
        return {path: date.fromtimestamp(commit.at) for commit in commits for path in commit.paths}

    def _dates_in(self, mount: Mount, days: float) -> _Dates:
        git, known = mount.repository, self._dates.get(mount)
        stamp, now = dot_git.history_stamp(git), time.time()
        if known and known.since > max(0, now - days * _DAY_S):
            known = None
        if known and known.stamp == stamp:
            return known
        # The period is rounded up, so that the cached answer also serves other values of `days`.
        horizon = next((horizon for horizon in _HORIZON_DAYS if days <= horizon), _ALL_DAYS)
        since = known.since if known else max(0, int(now - horizon * _DAY_S))
        head, at, bounds = git.head(), dict[str, float](), [f"--max-age={since}"]
        # If HEAD only moved forward, only the new commits are read.
        if known and known.head and head and not commits_beyond(git, known.head, head):
            at, bounds = dict(known.at), [*bounds, f"^{known.head}"]
        for commit in read_log(git, head, mount.prefix, *bounds) if head else ():
            for path in filter(None, map(mount.to_vault, commit.paths)):
                at[path] = max(commit.at, at.get(path, 0))
        self._dates[mount] = dates = _Dates(stamp, head, since, at, sorted(at))
        return dates

    def content(self, path: str, sha: str | None = None) -> bytes | None:
        """A file as a commit has it, by default the last; None if it is not there."""
        mount = self._repositories.containing(path)
        if mount is None or (sha is not None and not _SHA.fullmatch(sha)):
            return None
        commit, name = sha or "HEAD", mount.to_repository(path)
        if int(mount.repository.attempt("cat-file", "-s", f"{commit}:{name}").out or 0) > limits.NOTE_BYTES:
            raise TooLarge(f"'{path}' is too large to show.")
        return mount.repository.file_at(commit, name)

    def is_committed(self, path: str) -> bool:
        """Whether the last commit has it. Unlike `content` this runs no filter, which for LFS may download."""
        if (mount := self._repositories.containing(path)) is None:
            return False
        return mount.repository.resolve(f"HEAD:{mount.to_repository(path)}") is not None

    def exposed_by_move(self, old: str, new: str, files: list[str]) -> list[str]:
        """Those of a folder's files that git ignores, and would not once it has moved."""

        def ignored(paths: list[str], folder: str) -> set[str] | None:
            if (mount := self._repositories.containing(folder)) is None:
                return None
            by_name = {mount.to_repository(path): path for path in paths}
            return {by_name[name] for name in mount.repository.ignored(by_name)}

        def has_own_rules(path: str) -> bool:
            """They move with it, and git cannot be asked about them there yet."""
            inside = (folder for folder in folders_above(path) if is_within(folder, old))
            return any((self._repositories.root / folder / ".gitignore").exists() for folder in inside)

        moved = {
            new + path[len(old) :]: path for path in ignored(files, old) or () if not has_own_rules(path)
        }
        if (still := ignored(list(moved), new)) is None:
            return []
        return sorted(moved[path] for path in moved.keys() - still)

    def is_stored_with_lf(self, path: str) -> bool:
        if (mount := self._repositories.containing(path)) is None:
            return False
        return mount.repository.line("ls-files", "--eol", *literal([mount.to_repository(path)])).startswith(
            "i/lf"
        )


def _read(mount: Mount, _stamp: object, within: str, *bounds: str) -> list[LoggedCommit]:
    """`_stamp` is there for the cache's key."""
    if (head := mount.repository.head()) is None:
        return []
    return [
        replace(commit, paths=tuple(filter(None, map(mount.to_vault, commit.paths))))
        for commit in read_log(mount.repository, head, mount.to_repository(within), *bounds)
    ]
