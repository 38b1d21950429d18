"""What one vault's protected folders are called in a vault that lies inside it, or around it."""

from pathlib import Path

from hive_desktop.engine.protection.entries import path_inside
from hive_desktop.text import globs
from hive_desktop.vault import paths
from hive_desktop.vault.access import EVERYTHING, is_pattern


def overlap(one: Path, other: Path) -> bool:
    return one != other and (path_inside(one, other) is not None or path_inside(other, one) is not None)


def translate(name: str, theirs: Path, ours: Path) -> str | None:
    """A folder or pattern of their vault, as ours knows it. None if it is no part of ours."""
    if (their_place := path_inside(ours, theirs)) is not None:
        return their_place if name == EVERYTHING else paths.join(their_place, name)
    our_place, steps = path_inside(theirs, ours) or "", name.split("/")
    if is_pattern(name) and globs.matches(f"/{name}", our_place):
        return EVERYTHING
    for folder in our_place.split("/"):
        if not steps or steps[0] == "**":
            break
        step = steps.pop(0)
        if not (
            globs.matches(step, folder)
            if is_pattern(step)
            else paths.name_key(step) == paths.name_key(folder)
        ):
            return None
    return "/".join(steps) or EVERYTHING
