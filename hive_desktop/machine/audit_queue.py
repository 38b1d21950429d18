"""Audit rows from commands that run without the resident. Each waits in a file until its vault is open."""

import json
import os
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from hive_desktop.base import atomic, locations
from hive_desktop.base.errors import Unavailable


@dataclass(frozen=True)
class QueuedRow:
    at: float
    vault: str
    """Blank for the default vault."""
    action: str
    detail: str


def _folder() -> Path:
    return Path(locations.in_home("audit-queue"))


def add(vault: str, action: str, detail: str) -> None:
    row = QueuedRow(time.time(), vault, action, detail)
    try:
        locations.ensure_home()
        file = _folder() / f"{time.time_ns()}-{os.urandom(4).hex()}.json"
        atomic.write_file(file, json.dumps(asdict(row)).encode(), 0o600)
    except OSError as error:
        raise Unavailable(f"The change was made, but is not in the audit log: {error}.") from error


def deliver(take: Callable[[QueuedRow], bool]) -> None:
    """Oldest first. A row that is not taken stays."""
    for file in sorted(_folder().glob("*.json")):
        try:
            row = QueuedRow(**json.loads(file.read_bytes()))
        except (OSError, ValueError, TypeError):
            continue
        if take(row):
            atomic.discard(str(file))
