"""How the files on disk differ from the last commit. This never takes index.lock."""

from collections.abc import Collection
from typing import Literal

from hive_desktop.git.repository import Repository, literal, nul_split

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


def uncommitted(repository: Repository, within: Collection[str]) -> dict[str, Status]:
    """A name that ends in a slash is an untracked repository inside this one."""
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
    entries = nul_split(repository.run("status", *options, *literal(within)))
    return {entry[3:]: _status(entry[:2]) for entry in entries}
