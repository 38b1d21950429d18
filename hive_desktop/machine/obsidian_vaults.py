"""The vaults that Obsidian knows on this computer."""

import json
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hive_desktop.machine.folders import app_settings

_LINUX_SANDBOXES = (
    ".var/app/md.obsidian.Obsidian/config",
    "snap/obsidian/current/.config",
    "snap/obsidian/common/.config",
)


@dataclass(frozen=True)
class ObsidianVault:
    name: str
    path: Path
    exists: bool
    """Obsidian keeps listing a vault that was moved, or whose disk is not mounted."""
    last_opened: float


def known_vaults(platform: str = sys.platform) -> list[ObsidianVault]:
    """Each vault once: the most recently opened first, and the missing ones last."""
    folders = [app_settings(platform)]
    if platform == "linux":
        folders += [Path.home() / sandbox for sandbox in _LINUX_SANDBOXES]
    listed = [vault for folder in folders for vault in _listed_in(folder / "obsidian" / "obsidian.json")]
    distinct: dict[str, ObsidianVault] = {}
    for vault in sorted(listed, key=lambda vault: (not vault.exists, -vault.last_opened)):
        distinct.setdefault(os.path.normcase(os.path.realpath(vault.path)), vault)
    return list(distinct.values())


def _listed_in(file: Path) -> Iterator[ObsidianVault]:
    # The format is Obsidian's own and undocumented, so whatever does not fit is passed over.
    try:
        entries = json.loads(file.read_bytes())["vaults"].values()
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return
    for entry in entries:
        location = entry.get("path") if isinstance(entry, dict) else None
        if isinstance(location, str) and os.path.isabs(location) and "\0" not in location:
            milliseconds = entry["ts"] if isinstance(entry.get("ts"), int | float) else 0
            path = Path(location)
            yield ObsidianVault(path.name, path, os.path.isdir(path), milliseconds / 1000)
