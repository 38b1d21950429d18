"""Saving a file only if nobody has changed it since it was loaded."""

from hive_desktop.base.errors import Conflict
from hive_desktop.calls.operation import Input
from hive_desktop.vault.files import digest


class Revised(Input):
    revision: str = ""
    """From when it was read: refuse if the file has changed since. `new` refuses if it exists."""


def revision_of(data: bytes | None) -> str:
    return "new" if data is None else digest(data)


def require_revision(path: str, data: bytes | None, expected: str) -> None:
    if expected == "new" and data is not None:
        raise Conflict(f"'{path}' already exists.", "Open it, or choose another name.")
    if expected not in ("", revision_of(data)):
        raise Conflict(
            f"'{path}' has changed since it was loaded, so nothing was changed.",
            "Copy your text, and load it again.",
        )
