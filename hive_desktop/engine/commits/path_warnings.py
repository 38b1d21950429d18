"""Warnings about agents' writes that left the queue without reaching git."""

import threading
import time
from collections.abc import Collection

from hive_desktop.engine.commits.backlog import BacklogTracker
from hive_desktop.git.trouble import GitTrouble, TroubleKind

_SHOWN_S = 3600


class PathWarnings:
    def __init__(self, backlog: BacklogTracker) -> None:
        self._backlog = backlog
        self._lock = threading.Lock()
        self._untrackable_at: dict[str, float] = {}
        self._discarded_at: dict[str, float] = {}
        self._edited: set[str] = set()
        self._written_during_merge: set[str] = set()

    def processed(
        self, paths: Collection[str], *, untrackable: Collection[str], edited: Collection[str] = ()
    ) -> None:
        """Replaces what was known of these queued paths. `edited` were changed by the user after the agent."""
        with self._lock:
            earlier = list(self._edited)
        done = {*paths, *(path for path in earlier if not self._backlog.contains(path))}
        with self._lock:
            kept = {path: at for path, at in _recent(self._untrackable_at).items() if path not in done}
            self._untrackable_at = kept | dict.fromkeys(untrackable, time.monotonic())
            self._edited = (self._edited - done) | set(edited)

    def written_during_merge(self, path: str) -> None:
        """Or during a rebase, cherry-pick or revert. Aborting one can discard the write."""
        with self._lock:
            self._written_during_merge.add(path)

    def take_written_during_merge(self, paths: Collection[str]) -> set[str]:
        """Those of `paths` that were, which are then forgotten."""
        with self._lock:
            found = self._written_during_merge.intersection(paths)
            self._written_during_merge -= found
            return found

    def discarded(self, path: str) -> None:
        with self._lock:
            self._discarded_at = _recent(self._discarded_at) | {path: time.monotonic()}

    def is_untrackable(self, path: str) -> bool:
        with self._lock:
            return path in self._untrackable_at

    def troubles(self) -> list[GitTrouble]:
        with self._lock:
            edited = list(self._edited)
            untrackable, discarded = list(_recent(self._untrackable_at)), list(_recent(self._discarded_at))
        edited = list(filter(self._backlog.contains, edited))
        found = ((_edited_since, edited), (_untrackable, untrackable), (_discarded, discarded))
        return [trouble(sorted(paths)) for trouble, paths in found if paths]


def _recent(noticed_at: dict[str, float]) -> dict[str, float]:
    now = time.monotonic()
    return {path: at for path, at in noticed_at.items() if now - at < _SHOWN_S}


def _edited_since(paths: list[str]) -> GitTrouble:
    return GitTrouble(
        TroubleKind.EDITED_SINCE,
        "Edited after an agent wrote to it, and left for you to commit.",
        "Commit it on the Changes page, or with the tray's Commit now.",
        paths=paths,
        severity="warning",
    )


def _untrackable(paths: list[str]) -> GitTrouble:
    return GitTrouble(
        TroubleKind.IGNORED,
        "Agents wrote to files that git ignores or that lie outside the repository, so they have no history.",
        "What they deleted or replaced is kept for undo. To have them committed, see why git passes them over, "
        "which is usually .gitignore.",
        paths=paths,
        severity="warning",
    )


def _discarded(paths: list[str]) -> GitTrouble:
    return GitTrouble(
        TroubleKind.DISCARDED,
        "What agents wrote during a git merge or rebase has gone from these notes, as it does on an abort.",
        "The Activity page shows the text, so that it can be written again.",
        paths=paths,
        severity="warning",
    )
