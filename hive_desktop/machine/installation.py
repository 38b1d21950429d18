"""The programs of this installation, by absolute path, since hosts and login sessions have their own PATH."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from hive_desktop.base.errors import NotFound
from hive_desktop.base.locations import own_command

FROZEN = bool(getattr(sys, "frozen", False))

# Without it, Windows opens a console for each child of a windowed program.
NO_CONSOLE: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def launcher_path() -> Path:
    name = "hive-mcp.exe" if sys.platform == "win32" else "hive-mcp"
    folders = [os.path.dirname(sys.executable)]
    if not FROZEN:
        user_scheme = sysconfig.get_preferred_scheme("user")
        folders += [sysconfig.get_path("scripts"), sysconfig.get_path("scripts", user_scheme)]
    for folder in folders:
        if (path := Path(folder, name)).is_file():
            return path.absolute()
    raise NotFound(f"The launcher {name} is not in {folders[0]}.", "Install Hive Desktop again.")


def windowed_command(*arguments: str) -> list[str]:
    """`hive-desktop`, through its twin that has no console where there is one (pythonw.exe on Windows)."""
    program, *rest = own_command(*arguments)
    twin = Path(program).with_stem(Path(program).stem + "w")
    return [str(twin) if sys.platform == "win32" and twin.is_file() else program, *rest]
