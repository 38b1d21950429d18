"""A vault's git history, in vault paths. Without a repository, or without git, it is empty."""

import functools
import re
import time
from dataclasses import replace

from hive_desktop.base import limits
from hive_desktop.base.errors import TooLarge
from hive_desktop.engine.commits.repositories import Mount, Repositories
from hive_desktop.git import condition
from hive_desktop.git.log import LoggedCommit, read_log
from hive_desktop.git.trouble import GitTrouble
from hive_desktop.vault.paths import is_within

_SHA = re.compile(r"[0-9a-f]{7,64}")
_DAY_S = 86_400


class History:
    def __init__(self, repositories: Repositories) -> None:
        self._repositories = repositories
        self._read_cached = functools.lru_cache(maxsize=32)(_read)

    def _log(self, mount: Mount | None, within: str, *bounds: str) -> list[LoggedCommit]:
        if mount is None:
            return []
        within = within if is_within(within, mount.folder) else mount.folder
        try:
            return list(self._read_cached(mount, condition.history_stamp(mount.repository), within, *bounds))
        except GitTrouble:
            return []

    def recent(self, count: int = 5, within: str = "") -> list[LoggedCommit]:
        """Newest first: the commits that touched a file or a folder. Each names its paths there."""
        mount = self._repositories.owner(f"{within}/") if within else self._repositories.main
        return self._log(mount, within, f"--max-count={count}")

    def changed_since(self, days: float) -> dict[str, float]:
        """Each path committed in the last `days`, deleted ones included, with when it last was."""
        cutoff = max(0.0, time.time() - min(days, 36_500) * _DAY_S)
        # Git is asked from a whole hour, so that its answer can be kept.
        asked = f"--max-age={int(cutoff // 3600 * 3600)}"
        changed: dict[str, float] = {}
        for mount in self._repositories.all():
            for commit in reversed(self._log(mount, mount.folder, asked)):
                if commit.at >= cutoff:
                    changed.update(dict.fromkeys(commit.paths, commit.at))
        return changed

    def content(self, path: str, sha: str | None = None) -> bytes | None:
        """A file as a commit has it, by default the last; None if it is not there."""
        mount = self._repositories.owner(path)
        if mount is None or (sha is not None and not _SHA.fullmatch(sha)):
            return None
        commit, name = sha or "HEAD", mount.to_repository(path)
        if int(mount.repository.attempt("cat-file", "-s", f"{commit}:{name}").out or 0) > limits.NOTE_BYTES:
            raise TooLarge(f"'{path}' is too large to show.")
        return mount.repository.file_at(commit, name)


def _read(mount: Mount, _stamp: object, within: str, *bounds: str) -> list[LoggedCommit]:
    if (head := mount.repository.head()) is None:
        return []
    return [
        replace(commit, paths=tuple(filter(None, map(mount.to_vault, commit.paths))))
        for commit in read_log(mount.repository, head, mount.to_repository(within), *bounds)
    ]
