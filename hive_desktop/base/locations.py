"""Where our own files are. Paths are strings: importing pathlib would slow the launcher's start."""

import os
import sys


def hive_home() -> str:
    """Derived from the home folder alone, since MCP hosts drop XDG_* and APPDATA."""
    if chosen := os.environ.get("HIVE_HOME"):
        return os.path.abspath(os.path.expanduser(chosen))
    home = os.path.expanduser("~")
    if sys.platform == "win32":
        return os.path.join(home, "AppData", "Local", "hive-desktop")
    if sys.platform == "darwin":
        return os.path.join(home, "Library", "Application Support", "hive-desktop")
    return os.path.join(home, ".local", "share", "hive-desktop")


def in_home(*names: str) -> str:
    return os.path.join(hive_home(), *names)


def ensure_home() -> str:
    home = hive_home()
    os.makedirs(home, mode=0o700, exist_ok=True)
    return home


def bundled(folder: str, *names: str) -> str:
    """A file of `webui` or `assets`: inside the package once installed, beside it in a checkout."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    inside = os.path.join(package, folder)
    return os.path.join(
        inside if os.path.isdir(inside) else os.path.join(os.path.dirname(package), folder), *names
    )
