"""Which folders somebody meant by an entry that they typed in a list of folders."""

import os
import re
from collections.abc import Callable, Collection
from pathlib import Path

from hive_desktop.base import config
from hive_desktop.base.settings import is_absolute, split_names
from hive_desktop.vault import paths
from hive_desktop.vault.access import EVERYTHING

_ALL_INSIDE = re.compile(r"(^|/)\*+(/\*+)*(\.md|\.\*)?$")
_WRAPPED = re.compile(r"""\[\[(.+)\]\]|"(.+)"|'(.+)'""")
# In TOML's double quotes, the backslash of "Private\notes" makes a control character of the next letter.
_ESCAPES = str.maketrans({"\n": "/n", "\t": "/t", "\r": "/r", "\b": "/b", "\f": "/f"})


def names_in(
    entry: str, root: Path, is_known: Callable[[str], bool], other_vaults: Collection[Path] = ()
) -> list[str]:
    """Paths from the vault's root, or patterns. Empty for a folder of another vault.

    `is_known` says whether a folder has or had a name, which settles what could be read in two ways.
    """
    parts = split_names(entry.replace(";", ","))
    if parts != [entry]:
        if whole := next(filter(is_known, (entry, _plain(entry), _plain(entry.translate(_ESCAPES)))), None):
            return [whole]
        names = (name for part in parts for name in names_in(part, root, is_known, other_vaults))
        return list(dict.fromkeys(names)) or [entry]
    name = _plain(entry)
    is_from_outside = is_absolute(name) or name.startswith(("~/", f"{root.name}/"))
    if (name == entry and not is_from_outside) or is_known(entry):
        return [entry]
    if not is_from_outside or is_known(name):
        return [name]
    if os.path.isabs(os.path.expanduser(name)):
        location = config.canonical(name)
        if (inside := path_inside(root, location)) is not None:
            return [inside or EVERYTHING]
        if path_inside(location, root) is not None:
            return [EVERYTHING]
        if any(path_inside(other, location) is not None for other in other_vaults):
            return []
    # "/Journal", or a path from before the vault was moved, or from another computer.
    steps = name.split("/")
    return [next(filter(is_known, ("/".join(steps[n:]) for n in range(1, len(steps)))), name.lstrip("/"))]


def _plain(entry: str) -> str:
    """Without quotes, stray spaces, or a wildcard that only says "and all that is in it"."""
    name = entry.strip()
    if wrapped := _WRAPPED.fullmatch(name):
        name = next(filter(None, wrapped.groups()))
    name = "/".join(step.strip() for step in name.split("/")).rstrip("/")
    return (_ALL_INSIDE.sub("", name) or EVERYTHING) if name else entry


def path_inside(folder: Path, location: Path) -> str | None:
    """Blank for the folder itself, and None for a location outside it. Case does not count."""
    depth = len(folder.parts)
    if list(map(paths.name_key, location.parts[:depth])) != list(map(paths.name_key, folder.parts)):
        return None
    return "/".join(location.parts[depth:])
