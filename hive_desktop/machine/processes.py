"""Telling which host a launcher or a hook belongs to, and whether a launcher is still there."""

import contextlib

import psutil


def identity(pid: int) -> str:
    """Unlike an id alone, never that of a later process. Blank for one that has ended."""
    with contextlib.suppress(psutil.Error, ValueError):
        if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
            return f"{pid}@{process.create_time():.0f}"
    return ""


def is_running(process: str) -> bool:
    pid, _, started = process.partition("@")
    now = identity(int(pid)).partition("@")[2] if pid else ""
    # The start time is worked out from the system's clock, which may have been corrected since.
    return bool(now) and abs(int(now) - int(started)) < 60


def host_of(pid: int) -> str:
    """The first process above a `hive-mcp` that is not a shell or a wrapper which only runs it."""
    with contextlib.suppress(psutil.Error, ValueError):
        process = psutil.Process(pid).parent()
        while process and "hive-mcp" in " ".join(process.cmdline()):
            process = process.parent()
        return identity(process.pid) if process else ""
    return ""
