"""The folder that a host is working in, and the names that its project may go by."""

import configparser
import contextlib
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

_PART_OF_A_CODE_BASE = re.compile(
    "apps?|backend|bin|client|cmd|docs?|frontend|internal|lib|packages|pkg|scripts|server|src|tests?|tools|web",
    re.IGNORECASE,
)
"""Names of folders inside a code base, which say nothing about which one it is."""


@dataclass(frozen=True)
class Workplace:
    folder: str
    names: tuple[str, ...]
    """The likeliest first: the folder's own, those above it in its repository, and the repository's."""
    repository: str = ""
    """Blank outside one."""


def on_this_machine(folder: str) -> Workplace:
    """Git's files are read, since git may be missing, and a hook has no time to start it."""
    try:
        path = Path(folder).resolve()
        upwards = [each for each in (path, *path.parents) if each.name and each != Path.home()]
        top = next((each for each in upwards if (each / ".git").exists()), None)
    except (OSError, ValueError, RuntimeError):
        return Workplace(folder, ())
    if top is None:
        own = [each.name for each in upwards if not _PART_OF_A_CODE_BASE.fullmatch(each.name)][:1]
        names = [] if path == Path.home() else dict.fromkeys([path.name, *own])
        return Workplace(str(path), tuple(filter(None, names)))
    inner = [
        each.name for each in upwards[: upwards.index(top)] if not _PART_OF_A_CODE_BASE.fullmatch(each.name)
    ]
    checkout, origin = _checkout_and_origin(top)
    return Workplace(
        str(path), tuple(dict.fromkeys(filter(None, [*inner, top.name, checkout, origin]))), checkout
    )


def elsewhere(folder: str) -> Workplace:
    """For a host that may be on another machine, and has no business with this one's disk."""
    return Workplace("", tuple(filter(None, [PurePosixPath(folder.replace("\\", "/")).name])))


def _checkout_and_origin(top: Path) -> tuple[str, str]:
    """The names of the main checkout, which is not `top` in a linked worktree, and of its `origin`."""
    git, checkout = top / ".git", top.name
    with contextlib.suppress(OSError, ValueError, configparser.Error):
        if git.is_file():
            git = top / git.read_text("utf-8").removeprefix("gitdir:").strip()
        if (git / "commondir").is_file():
            git = (git / (git / "commondir").read_text("utf-8").strip()).resolve()
            checkout = git.parent.name if git.name.startswith(".") else git.stem
        config = configparser.ConfigParser(strict=False, allow_no_value=True, interpolation=None)
        config.read(git / "config", "utf-8")
        url = config.get('remote "origin"', "url", fallback="") or ""
        return checkout, re.split(r"[/\\:]", url.strip('"').rstrip("/"))[-1].removesuffix(".git")
    return checkout, ""
