"""The repository's hooks, run as `git commit` would run them."""

import os
from collections.abc import Mapping
from pathlib import Path

from hive_desktop.git.repository import Repository
from hive_desktop.git.trouble import GitTrouble, TroubleKind


def hooks_folder(repository: Repository, config: Mapping[str, str] | None = None) -> Path:
    chosen = (repository.config() if config is None else config).get("core.hookspath")
    return repository.top / os.path.expanduser(chosen) if chosen else repository.common_dir / "hooks"


def is_installed(hook: Path) -> bool:
    return os.access(hook, os.X_OK) and hook.is_file()


def run_hook(repository: Repository, hook: Path, *arguments: str) -> None:
    if not is_installed(hook):
        return
    # `git hook run` needs git 2.36. A shell alias runs it with git's own sh and PATH on any version.
    finished = repository.attempt(
        *("-c", "alias.hive-hook=!true && exec", "hive-hook", hook.as_posix(), *arguments),
        doing=f"The {hook.name} hook",
        may_hang=True,
    )
    if finished.code:
        raise GitTrouble(
            TroubleKind.HOOK,
            f"The {hook.name} hook refused the commit.",
            f"Fix what it objects to, or change {hook}.",
            location=hook,
            output=finished.out.decode(errors="replace") + finished.errors,
        )
