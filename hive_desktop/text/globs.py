"""Matching paths against glob patterns, whatever their case and however their accents are composed."""

import functools
import re
from collections.abc import Callable

from hive_desktop.text.folding import fold

# Our patterns have no backslash escapes, no `[^a]` and no `[[:alpha:]]`: these characters stand for themselves.
_LITERAL = re.compile(r"[\\^:]")
# A wildcard skips "", "." and ".." in wcmatch, and callers' paths may have them. So every name gets a prefix.
_PREFIX = "_"


def matches(pattern: str, path: str) -> bool:
    """As in `.gitignore`: a pattern with no inner slash matches at any depth, and a folder holds all below it."""
    pattern = pattern.removeprefix("./").rstrip("/")
    if not pattern:
        return False
    anchored = pattern if "/" in pattern else f"**/{pattern}"
    return _compile(f"{anchored}/**")(path.replace("\\", "/"))


def file_matcher(pattern: str) -> Callable[[str], bool]:
    """A test of whether a relative path ends in `pattern`, at any depth."""
    return _compile("/".join(["**", *(part for part in pattern.split("/") if part != ".")]))


@functools.lru_cache(maxsize=1024)
def _compile(pattern: str) -> Callable[[str], bool]:
    from wcmatch import glob  # Slow to import, and not needed at start-up.

    flags = glob.GLOBSTAR | glob.FORCEUNIX | glob.CASE
    parts = filter(None, _LITERAL.sub(r"\\\g<0>", fold(pattern)).split("/"))
    matcher = glob.compile("/".join(part if part == "**" else _PREFIX + part for part in parts), flags=flags)
    # The closing slash lets `a/**` match `a` itself.
    return lambda path: matcher.match(_PREFIX + fold(path).replace("/", f"/{_PREFIX}") + "/")
