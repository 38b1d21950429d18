"""The only part of this package that runs before a write, usually under the write lock."""

import logging
import threading

from hive_desktop.base.atomic import TEMP_GLOB
from hive_desktop.base.errors import Conflict
from hive_desktop.base.failures import log_throttled
from hive_desktop.engine.commits.backlog import BacklogTracker
from hive_desktop.engine.commits.path_warnings import PathWarnings
from hive_desktop.engine.commits.repositories import Mount, Repositories
from hive_desktop.git import dot_git
from hive_desktop.git.trouble import GitTrouble

log = logging.getLogger(__name__)


class WriteCheck:
    def __init__(self, repositories: Repositories, backlog: BacklogTracker, warnings: PathWarnings) -> None:
        self._repositories = repositories
        self._backlog = backlog
        self._warnings = warnings
        self._lock = threading.Lock()
        self._excluded_in: set[Mount] = set()

    def check(self, path: str) -> None:
        if (mount := self._repositories.containing(path)) is None:
            return
        self._exclude_temp_files(mount)
        if is_merging := dot_git.unfinished_operation(mount.repository):
            self._warnings.written_during_merge(path)
        if (is_merging or path in self._backlog.conflicts(mount)) and _is_unmerged(mount, path):
            raise Conflict(
                f"'{path}' holds two versions that git could not combine (a merge conflict).",
                f"It was not changed. Ask the vault's owner to choose. {dot_git.conflict([]).hint}",
            )

    def _exclude_temp_files(self, mount: Mount) -> None:
        """So that another program's `git add -A` never takes the write's temporary file."""
        with self._lock:
            if mount in self._excluded_in:
                return
        try:
            mount.repository.exclude(TEMP_GLOB)
        except OSError as error:
            log_throttled(log, f"Temporary files were not excluded in {mount.repository.top}", error)
        else:
            with self._lock:
                self._excluded_in.add(mount)


def _is_unmerged(mount: Mount, path: str) -> bool:
    try:
        return mount.to_repository(path) in mount.repository.unmerged()
    except GitTrouble as trouble:
        # A broken git must not stop notes from being saved.
        log_throttled(log, f"A write was not checked for conflicts in {mount.repository.top}", trouble)
        return False
