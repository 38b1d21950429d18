"""Runs first in each program of the bundle, so that git, the browser and Obsidian inherit none of it."""

import os
import sys

if sys.platform == "linux":
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", ""):
        os.environ["LD_LIBRARY_PATH"] = original

# Our own children then set themselves up from the start.
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"

# A windowed program on Windows has no streams, and libraries expect them.
for name in ("stdout", "stderr"):
    if getattr(sys, name) is None:
        setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
