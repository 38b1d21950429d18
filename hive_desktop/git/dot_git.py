"""What the files in `.git` show without running git: locks, what stops a commit, and whether HEAD moved."""

import os
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hive_desktop.git.operations import open_operation
from hive_desktop.git.repository import Repository
from hive_desktop.git.trouble import GitTrouble, TroubleKind, format_duration

FETCH_TO_MERGE_S = 0.5

Stamp = tuple[int, int, int] | None
"""A file's inode, mtime and size, to tell cheaply whether it changed. None if it is not there."""


@dataclass(frozen=True)
class Lock:
    file: Path
    age_s: float

    def trouble(self) -> GitTrouble:
        return GitTrouble(
            TroubleKind.LOCKED,
            f"Git is locked by another program: {self.file.name} has been there for {format_duration(self.age_s)}.",
            f"If no git program is running, delete {self.file}. Commits then resume by themselves.",
            location=self.file,
        )


def stamp(file: str | Path) -> Stamp:
    try:
        found = os.stat(file)
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size


def branch_ref(repository: Repository) -> str | None:
    """None on a detached HEAD. A reftable repository names a placeholder here, whatever its HEAD is."""
    try:
        head = os.fsdecode((repository.git_dir / "HEAD").read_bytes())
    except OSError:
        return None  # the repository has gone, which the next discovery reports
    return head.removeprefix("ref:").strip() if head.startswith("ref:") else None


def held_lock(repository: Repository) -> Lock | None:
    files = [repository.git_dir / "index.lock", repository.git_dir / "HEAD.lock"]
    if branch := branch_ref(repository):
        files.append(repository.common_dir / f"{branch}.lock")
    for file in files:
        if found := stamp(file):
            return Lock(file, time.time() - found[1] / 1e9)
    return None


def just_fetched(repository: Repository) -> bool:
    """A merge usually follows a fetch at once."""
    found = stamp(repository.git_dir / "FETCH_HEAD")
    return found is not None and 0 <= time.time() - found[1] / 1e9 < FETCH_TO_MERGE_S


def conflict(repository: Repository, paths: Iterable[str]) -> GitTrouble:
    finish = "stage and commit it with git or obsidian-git"
    if (operation := open_operation(repository)) and operation.replays:
        finish = f"stage it with 'git add' and run {operation.how_to_continue()}"
    return GitTrouble(
        TroubleKind.CONFLICT,
        "Git could not combine two versions of some notes, and commits wait until you choose.",
        "Open each one, keep the text you want between the <<<<<<< and >>>>>>> marks, delete the marks, "
        f"then {finish}.",
        repository_paths=paths,
    )


def unfinished_or_detached(repository: Repository) -> GitTrouble | None:
    """The states in which a commit of ours would spoil the user's operation, or be easy to lose."""
    if operation := open_operation(repository):
        return GitTrouble(
            TroubleKind.UNFINISHED,
            f"A git {operation.name} is unfinished, and commits wait for it.",
            f"If git has stopped, finish it with {operation.how_to_continue()}, or undo it with "
            f"'git {operation.name} --abort', which can discard what has been written to notes since it began.",
        )
    if branch_ref(repository) is None:
        return detached(repository)
    return None


def detached(repository: Repository) -> GitTrouble:
    return GitTrouble(
        TroubleKind.DETACHED,
        "Git is not on a branch (detached HEAD), where a commit would be easy to lose.",
        f"Run 'git switch' with your branch's name in {repository.top}.",
        location=repository.top,
    )


def history_stamp(repository: Repository) -> tuple[object, ...]:
    """Changes whenever HEAD may have moved."""
    own, common, branch = repository.git_dir, repository.common_dir, branch_ref(repository)
    files = ["packed-refs", "reftable/tables.list", branch or "HEAD"]
    return (branch, stamp(own / "HEAD"), stamp(own / files[1]), *(stamp(common / file) for file in files))


def remotes_stamp(repository: Repository) -> tuple[object, ...]:
    """Changes with a fetch or a push, and when a remote is added."""
    common = repository.common_dir
    return tuple(map(stamp, [common / "config", *sorted(common.glob("refs/remotes/*"))]))


def setup_stamp(repository: Repository) -> tuple[object, ...]:
    """Changes with the usual places of configuration, hooks and ignore rules."""
    home = os.path.expanduser("~")
    users: list[str | Path] = [
        os.environ.get("GIT_CONFIG_GLOBAL") or f"{home}/.gitconfig",
        f"{home}/.config/git/config",
    ]
    own = [repository.common_dir / name for name in ("config", "hooks", "hooks/pre-commit", "info/exclude")]
    return (*map(stamp, users), *map(stamp, own))
