"""The obsidian-git plugin, as its files in the vault describe it."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hive_desktop.base.problems import Problem
from hive_desktop.vault.obsidian import read_json

PLUGIN_ID = "obsidian-git"


@dataclass(frozen=True)
class ObsidianGit:
    enabled: bool = False
    interval_min: float = 0
    """Between its own commits; 0 when it makes none."""
    only_staged: bool = False
    waits_for_quiet: bool = False
    counts_from_last_commit: bool = False
    pull_interval_min: float = 0
    push_interval_min: float = 0
    """These two are 0 as well when no timer of its own does that."""
    resets: bool = False
    squashes: bool = False
    merge_strategy: str = ""
    base_path: str = ""
    git_dir: str = ""

    @property
    def commits_our_paths(self) -> bool:
        return self.interval_min > 0 and not self.only_staged

    def warnings(self) -> list[Problem]:
        timed = self.interval_min > 0
        risks = {
            "reset": (
                self.resets,
                "is set to 'Other sync service' (reset), so each pull drops unpushed commits. "
                "The notes stay, and agents' changes can still be undone.",
                "Set its merge strategy to 'Merge'.",
            ),
            "squash": (
                self.squashes,
                "squashes commits before it pushes, so a short-lived note leaves no trace in history.",
                "Turn squashing off in its settings.",
            ),
            "strategy": (
                self.merge_strategy in ("ours", "theirs"),
                f"settles conflicts silently in favour of '{self.merge_strategy}', which can drop text.",
                "Set its strategy on conflicts to 'None'.",
            ),
            "only-staged": (
                timed and self.only_staged,
                "commits only staged files, so Hive Desktop commits too, and the two may collide.",
                "Turn off committing only staged files in its settings.",
            ),
            "last-commit": (
                timed and self.counts_from_last_commit,
                "counts its interval from the latest commit, so agents' commits postpone your backup.",
                "Turn off 'after latest commit' in its settings.",
            ),
            "quiet": (
                timed and self.waits_for_quiet,
                "waits for edits to stop, so steady writes by agents postpone your backup.",
                "Turn off 'after stopping file edits' in its settings.",
            ),
        }
        return [
            Problem(f"obsidian-git-{key}", "warning", f"obsidian-git {message}", fix)
            for key, (applies, message, fix) in risks.items()
            if applies
        ]


def _minutes(value: Any) -> float:
    try:
        minutes = float(value)
    except (TypeError, ValueError, OverflowError):
        return 0  # unset, or not a number
    return minutes if math.isfinite(minutes) and minutes > 0 else 0


def _text(value: Any) -> str:
    return value if isinstance(value, str) and "\0" not in value else ""


def read_plugin(config_folder: Path) -> ObsidianGit:
    folder = config_folder / "plugins" / PLUGIN_ID
    data = read_json(folder / "data.json")
    data = data if isinstance(data, dict) else {}
    # These say where the repository is, even while the plugin is disabled.
    base_path, git_dir = _text(data.get("basePath")), _text(data.get("gitDir"))
    enabled = read_json(config_folder / "community-plugins.json")
    if not (isinstance(enabled, list) and PLUGIN_ID in enabled and folder.is_dir()):
        return ObsidianGit(base_path=base_path, git_dir=git_dir)

    interval = _minutes(data.get("autoSaveInterval"))
    if data.get("differentIntervalCommitAndPush"):
        # The first timer then only commits, and the timer for pushing takes no notice of disablePush.
        pull, push = 0.0, _minutes(data.get("autoPushInterval"))
    else:
        pull = interval if data.get("pullBeforePush", True) else 0
        push = 0 if data.get("disablePush") else interval
    return ObsidianGit(
        enabled=True,
        interval_min=interval,
        only_staged=bool(data.get("autoCommitOnlyStaged")),
        waits_for_quiet=bool(data.get("autoBackupAfterFileChange")),
        counts_from_last_commit=bool(data.get("setLastSaveToLastCommit")),
        pull_interval_min=min(filter(None, (pull, _minutes(data.get("autoPullInterval")))), default=0),
        push_interval_min=push,
        resets=data.get("syncMethod") == "reset" and data.get("mergeOnPull") is None,
        squashes=bool(data.get("squashCommitsBeforePush")),
        merge_strategy=_text(data.get("mergeStrategy")),
        base_path=base_path,
        git_dir=git_dir,
    )
