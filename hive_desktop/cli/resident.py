"""Reaching the resident, and being it."""

import contextlib
from typing import Any

from hive_desktop.cli.plain import print_json
from hive_desktop.client.link import Link


def ask_running(request: str, /, **fields: object) -> Any:
    """Raises NotRunning rather than start a resident."""
    with contextlib.closing(Link()) as link:
        return link.ask(request, **fields)


def print_status_json() -> int:
    print_json(ask_running("status"))
    return 0


def serve_for_launcher() -> int:
    from hive_desktop.resident.claim import AlreadyRunning, become_resident, serve_until_stopped
    from hive_desktop.resident.options import Options

    with contextlib.suppress(AlreadyRunning):
        serve_until_stopped(become_resident(Options("launcher")))
    return 0
