"""The queued paths that git refuses one by one, and when to try them again. Nothing here runs git."""

import threading
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from hive_desktop.git.trouble import GitTrouble
from hive_desktop.state.journal import QueuedPath

_MAX_BACKOFF_S = 60


@dataclass(frozen=True)
class _Refusal:
    trouble: GitTrouble
    """Its paths are those that git refuses. Another path of the same change waits with them."""
    change_id: int
    since: float
    retry_at: float


class Refusals:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_path: dict[str, _Refusal] = {}

    def hold(self, queue: Iterable[QueuedPath], troubles: Mapping[str, GitTrouble]) -> None:
        """Records those of the entries that have a trouble. The pause doubles with each attempt."""
        now = time.monotonic()
        with self._lock:
            for entry in queue:
                if trouble := troubles.get(entry.path):
                    since = earlier.since if (earlier := self._by_path.get(entry.path)) else now
                    retry_at = now + min(now - since, _MAX_BACKOFF_S)
                    self._by_path[entry.path] = _Refusal(trouble, entry.change_id, since, retry_at)

    def dequeued(self, paths: Collection[str]) -> None:
        with self._lock:
            for path in paths:
                self._by_path.pop(path, None)

    def is_due(self, entry: QueuedPath) -> bool:
        """False for a refused path whose pause is not over, unless it has been written again."""
        with self._lock:
            refusal = self._by_path.get(entry.path)
        return not refusal or refusal.change_id != entry.change_id or time.monotonic() >= refusal.retry_at

    def troubles(self, paths: Collection[str] | None = None) -> list[GitTrouble]:
        """What holds up these paths, or any."""
        with self._lock:
            held = [refusal for path, refusal in self._by_path.items() if paths is None or path in paths]
        return by_cause(refusal.trouble for refusal in held)


def by_cause(troubles: Iterable[GitTrouble]) -> list[GitTrouble]:
    """One trouble for each cause, which lists all of that cause's paths."""
    first: dict[str, GitTrouble] = {}
    paths: dict[str, set[str]] = {}
    lines: dict[str, dict[str, int]] = {}
    for trouble in troubles:
        lines.setdefault(trouble.cause, {}).update(trouble.lines)
        first.setdefault(trouble.cause, trouble)
        paths.setdefault(trouble.cause, set()).update(trouble.paths)
    return [
        trouble.with_vault_paths(
            sorted(paths[cause].difference(trouble.paths)), trouble.also_about, lines[cause]
        )
        for cause, trouble in first.items()
    ]
