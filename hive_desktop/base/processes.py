"""What it takes to start a child process, from a bundle or on Windows."""

import os
import sys

FROZEN = bool(getattr(sys, "frozen", False))

# CREATE_NO_WINDOW, spelt out since importing subprocess would slow the launcher's start.
# Without it, Windows opens a console for each child of a windowed program.
NO_CONSOLE = 0x08000000 if sys.platform == "win32" else 0


def own_command(*arguments: str) -> list[str]:
    """The command line that runs `hive-desktop` from this very installation."""
    if FROZEN:
        name = "hive-desktop.exe" if sys.platform == "win32" else "hive-desktop"
        return [os.path.join(os.path.dirname(sys.executable), name), *arguments]
    # -P keeps the working folder, which an MCP host chooses, off the import path.
    return [sys.executable, "-P", "-m", "hive_desktop", *arguments]
