"""How the files on disk differ from the last commit. This never takes index.lock."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from hive_desktop.git.repository import Repository, failure, literal, nul_split

Status = Literal["added", "modified", "deleted", "conflicted"]

# Past this, a status of everything is quicker, and Windows limits a command line to 32,767 characters.
_MAX_PATH_CHARS = 16_000


def _status(code: str) -> Status:
    if "U" in code or code in ("AA", "DD"):
        return "conflicted"
    if "D" in code:
        return "deleted"
    return "added" if code == "??" or "A" in code else "modified"


def fits_command_line(paths: Collection[str]) -> bool:
    return sum(len(path) + 64 for path in paths) <= _MAX_PATH_CHARS


@dataclass(frozen=True)
class Survey:
    uncommitted: dict[str, Status]
    """A name that ends in a slash is an untracked repository inside this one."""
    ignored: list[str]
    """Files and whole folders."""


def survey(repository: Repository, within: Collection[str]) -> Survey:
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
    command = ("status", *options, "--ignored=matching", *literal(within))
    finished = repository.attempt(*command)
    if finished.filter_failed:
        # With filters off, a file that needs one may count as modified, but the others get their answer.
        filters = (
            key for key in repository.config() if re.fullmatch(r"filter\..+\.(clean|process|required)", key)
        )
        off = (word for key in filters for word in ("-c", f"{key}="))
        finished = repository.attempt(*off, *command, doing="The command 'git status'")
    if finished.code:
        raise failure("status", finished)
    listed = [(entry[:2], entry[3:]) for entry in nul_split(finished.out)]
    return Survey(
        {name: _status(code) for code, name in listed if code != "!!"},
        [name.rstrip("/") for code, name in listed if code == "!!"],
    )
