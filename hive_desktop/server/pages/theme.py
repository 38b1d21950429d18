"""The owner's choice of light or dark. It is a file, since the window forgets its cookies when it closes."""

from pathlib import Path

from hive_desktop.base import atomic, locations
from hive_desktop.base.errors import Invalid, Unavailable

THEMES = ("system", "light", "dark")
_FILE = "theme"


def chosen() -> str:
    try:
        theme = Path(locations.in_home(_FILE)).read_text(errors="replace").strip()
    except OSError:
        return "system"
    return theme if theme in THEMES else "system"


def choose(theme: str) -> None:
    if theme not in THEMES:
        raise Invalid("There is no such theme.", f"Choose one of {', '.join(THEMES)}.")
    try:
        atomic.write_file(locations.in_home(_FILE), theme.encode(), 0o600)
    except OSError as error:
        raise Unavailable(f"The theme cannot be saved: {error.strerror}.") from None
