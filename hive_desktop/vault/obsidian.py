"""What Obsidian's own settings say about a vault."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import regex

from hive_desktop.base.settings import Settings
from hive_desktop.vault.paths import name_key

DEFAULT_CONFIG_FOLDER = ".obsidian"
_PATTERN_TIMEOUT_S = 0.05


def config_folder(root: Path, settings: Settings) -> str:
    """Obsidian keeps the choice out of our sight, so the folder with the freshest workspace is taken."""
    if settings.obsidian_config_folder:
        return settings.obsidian_config_folder
    try:
        names = [name for name in os.listdir(root) if name.startswith(".")]
    except OSError:
        names = []
    for marker in ("workspace.json", "app.json", "community-plugins.json"):
        used = [(mtime, name) for name in names if (mtime := _mtime(root / name / marker))]
        if used:
            return max(used)[1]
    return DEFAULT_CONFIG_FOLDER


def _mtime(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def read_json(path: Path) -> Any:
    """None for a file that is absent or half-written."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None


def excluded_filter(root: Path, settings: Settings) -> Callable[[str], bool]:
    """Obsidian's "Excluded files": each entry is a path prefix or a /regex/."""
    app = read_json(root / config_folder(root, settings) / "app.json")
    entries = app.get("userIgnoreFilters") if isinstance(app, dict) else None
    prefixes: list[str] = []
    patterns: list[regex.Pattern[str]] = []
    for entry in entries if isinstance(entries, list) else ():
        if not isinstance(entry, str) or not (entry := entry.strip()):
            continue
        if len(entry) > 2 and entry[0] == entry[-1] == "/":
            try:
                patterns.append(regex.compile(entry[1:-1], regex.IGNORECASE))
            except regex.error:
                continue
        else:
            prefixes.append(name_key(entry))
    starts = tuple(prefixes)

    def is_excluded(path: str) -> bool:
        if starts and name_key(path).startswith(starts):
            return True
        try:
            return any(pattern.search(path, timeout=_PATTERN_TIMEOUT_S) for pattern in patterns)
        except TimeoutError:
            return False

    return is_excluded
