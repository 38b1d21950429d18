"""Path patterns as `.gitignore` writes them, without regard to case."""

from fnmatch import fnmatchcase

from hive_desktop.text.folding import fold


def matches(pattern: str, path: str) -> bool:
    """`**` spans folders, a pattern with no inner slash matches at any depth, and a folder holds all below it."""
    pattern = fold(pattern).removeprefix("./").rstrip("/")
    names = fold(path).replace("\\", "/").split("/")
    # Every position that the pattern can have reached, so that no pattern takes exponential time.
    reached = {0} if "/" in pattern else set(range(len(names)))
    for part in filter(None, pattern.split("/")):
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
        if not reached:
            return False
    return bool(pattern)
