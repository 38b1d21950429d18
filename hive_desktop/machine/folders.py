"""Where other programs keep their settings."""

import os
import sys
from pathlib import Path


def from_variable(name: str, default: Path) -> Path:
    return Path(os.environ.get(name) or default).expanduser()


def app_settings(platform: str = sys.platform) -> Path:
    """The folder under which desktop apps keep per-user settings."""
    if platform == "win32":
        return from_variable("APPDATA", Path.home() / "AppData" / "Roaming")
    if platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    return from_variable("XDG_CONFIG_HOME", Path.home() / ".config")
