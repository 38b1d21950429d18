"""Which tool sets an entry gets."""

import itertools
import os
from collections import deque
from collections.abc import Collection, Iterator
from pathlib import Path

from hive_desktop.base import config, settings, vault_records
from hive_desktop.base.errors import HiveError, Invalid
from hive_desktop.base.profiles import TOOL_SETS, TOOLS_VARIABLE, tool_sets_from
from hive_desktop.formats import sdd

HOOKS_NEED = "memory"
"""Hooks bring back what these tools saved, and their briefing tells the agent to use them."""

_MOST_FOLDERS = 5000
_MOST_NAMES_IN_A_FOLDER = 2000


def parse(typed: str) -> tuple[str, ...]:
    """As the variable is read, except that naming none is a mistake."""
    choices = f"Choose from {', '.join(TOOL_SETS)}, or all."
    if not any(map(str.isalnum, typed)):
        raise Invalid("A host needs at least one tool set.", choices)
    try:
        return tool_sets_from({TOOLS_VARIABLE: typed})
    except Invalid:
        raise Invalid(f"'{typed[:80]}' is not a list of tool sets.", choices) from None


def as_variable(sets: Collection[str]) -> str | None:
    """None for all of them, which is said by leaving the variable out."""
    return None if set(sets) == set(TOOL_SETS) else ",".join(name for name in TOOL_SETS if name in sets)


def suited_to(vault: str) -> tuple[str, ...]:
    """For a new entry. Blank is the default vault."""
    root = config.canonical(vault) if vault else None
    try:
        chosen = config.load()
        root = root or vault_records.default_root(chosen)
        values = chosen.values_for(root) if root else chosen.shared
        has_worker = settings.validate(values | settings.from_environment(os.environ)).has_worker
    except HiveError:  # the app itself reports a config that it cannot read
        has_worker = False
    wanted = {"sdd": root is not None and _has_sdd_notes(root), "worker": has_worker}
    return tuple(name for name in TOOL_SETS if wanted.get(name, True))


def _has_sdd_notes(root: Path) -> bool:
    return any(map(sdd.is_own_path, itertools.islice(_folders(root), _MOST_FOLDERS)))


def _folders(root: Path) -> Iterator[str]:
    """From the top down, since projects lie near the top of even a huge vault."""
    pending = deque([""])
    while pending:
        parent = pending.popleft()
        try:
            with os.scandir(root / parent) as listing:
                entries = itertools.islice(listing, _MOST_NAMES_IN_A_FOLDER)
                names = [each.name for each in entries if each.is_dir(follow_symlinks=False)]
        except OSError:
            continue
        folders = [f"{parent}{name}/" for name in names if not name.startswith(".")]
        yield from folders
        pending += folders
