"""What the owner is told of writes that failed or were cut short, and for how long."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hive_desktop.base.errors import Unavailable
from hive_desktop.base.problems import Problem
from hive_desktop.state.journal import Change
from hive_desktop.vault.files import VaultFiles
from hive_desktop.vault.replacing import Edit, Replacement, has_room

_FAILURE_SHOWN_S = 600
_CUT_SHORT_SHOWN_S = 3600


@dataclass(frozen=True)
class _Notice:
    problem: Problem
    until: float
    still_applies: Callable[[], bool] = lambda: True


class Notices:
    def __init__(self, files: VaultFiles, journal_folder: Path, touched: Callable[[set[str]], None]) -> None:
        self._files = files
        self._journal_folder = journal_folder
        self._touched = touched
        self._notices: dict[str, _Notice] = {}

    def problems(self) -> list[Problem]:
        return [notice.problem for notice in self._notices.copy().values()]

    def expire(self) -> None:
        for key, notice in self._notices.copy().items():
            if time.monotonic() > notice.until or not notice.still_applies():
                self._withdraw(key)

    def write_failed(self, failure: Unavailable, edits: Sequence[Edit]) -> None:
        size = sum(len(edit.before or b"") + len(edit.after or b"") for edit in edits)

        def is_blocked() -> bool:
            replacements = (Replacement(self._files, edit) for edit in edits)
            return not has_room(self._journal_folder, size) or any(r.is_blocked() for r in replacements)

        if self._files.online():  # the indexer reports an offline vault
            message = f"An agent's write failed. {failure.cause}"
            paths = tuple(edit.path for edit in edits)
            problem = Problem("write-failed", "error", message, failure.hint, paths, failure.local)
            # If permissions and free space do not explain the failure, the notice stays until it expires.
            still_applies = is_blocked if is_blocked() else lambda: True
            self._notices[problem.key] = _Notice(problem, time.monotonic() + _FAILURE_SHOWN_S, still_applies)

    def write_worked(self) -> None:
        self._notices.pop("write-failed", None)

    def recovery_failed(self, failure: Unavailable, change: Change) -> None:
        paths = tuple(edit.path for edit in change.edits)
        problem = Problem("recovery", "error", failure.cause, failure.hint, paths, failure.local)
        self._notices[problem.key] = _Notice(problem, time.monotonic() + _FAILURE_SHOWN_S)

    def recovery_worked(self) -> None:
        self._withdraw("recovery")

    def cut_short(self, change: Change) -> None:
        """One for each change, since a kill can cut several short."""
        notice = _Notice(_cut_short(change), time.monotonic() + _CUT_SHORT_SHOWN_S)
        self._notices[f"{notice.problem.key} {change.id}"] = notice

    def _withdraw(self, key: str) -> None:
        if notice := self._notices.pop(key, None):
            self._touched(set(notice.problem.paths))  # so that the tray drops the notice


def _cut_short(change: Change) -> Problem:
    named = f"'{change.folder[1]}'" if change.folder else "files where it would have moved them"
    outcome, hint = (
        ("so it was taken back in all but that one", f"Check its links, which may name {named}.")
        if change.renamed_from
        else (
            "so they were all left as they are",
            f"Check them against change {change.id} in the history, and commit what you want to keep.",
        )
    )
    return Problem(
        "change-cut-short",
        "warning",
        f"A restart cut short an agent's change ({change.subject.removeprefix('vault: ')}), and one of its "
        f"files has been edited since, {outcome}.",
        hint,
        tuple(edit.path for edit in change.edits),
    )
