"""A fresh copy of the sample vault, to try things on."""

import datetime
import itertools
import re
from pathlib import Path

from hive_desktop.base.config import canonical
from hive_desktop.base.errors import Unavailable
from hive_desktop.base.locations import bundled, ensure_home, in_home

_WRITTEN_ON = datetime.date(2026, 12, 25)
_DATE = re.compile(rb"\b20\d\d-\d\d-\d\d\b")


def copy_sample() -> Path:
    """A new folder under HIVE_HOME, with no repository yet. Earlier copies may hold edits, so they stay."""
    source = Path(bundled("assets", "sample-vault"))
    try:
        target = _new_folder(Path(ensure_home(), "samples"))
        for file in filter(Path.is_file, source.rglob("*")):
            name = _DATE.sub(_as_recent_as_when_written, file.relative_to(source).as_posix().encode())
            copy = target / name.decode()
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(_DATE.sub(_as_recent_as_when_written, file.read_bytes()))
    except OSError as error:
        raise Unavailable(f"The sample vault cannot be copied: {error}.", "Check HIVE_HOME.") from None
    return target


def is_sample(root: Path) -> bool:
    return root.parent == canonical(in_home("samples"))


def _as_recent_as_when_written(match: re.Match[bytes]) -> bytes:
    """Otherwise the whole sample would turn stale half a year after its release, and every task overdue."""
    age = _WRITTEN_ON - datetime.date.fromisoformat(match[0].decode())
    return (datetime.date.today() - age).isoformat().encode()


def _new_folder(parent: Path) -> Path:
    numbers = itertools.count(2)
    folder = parent / "Sample vault"
    while True:
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            folder = parent / f"Sample vault {next(numbers)}"
        else:
            return folder
