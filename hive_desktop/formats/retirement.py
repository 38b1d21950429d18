"""Memory that no longer holds: it is kept, marked, ranked last and left out of briefings."""

import re
from typing import Literal

Retirement = Literal["", "superseded", "archived"]
"""Blank while an entry is current."""

_SUPERSEDED = re.compile(r"\W*super[sc]eded", re.IGNORECASE)
# The other words are those of architecture decision records.
_ARCHIVED = re.compile(r"\W*(?:archived|retired|deprecated|rejected|obsolete|withdrawn)", re.IGNORECASE)


def of_status(status: object) -> Retirement:
    """A status may go on, as in "Superseded by ADR 7", be a list of one, or follow one that is struck out."""
    text = re.sub("~~.*?~~", "", str(status))
    return "superseded" if _SUPERSEDED.match(text) else "archived" if _ARCHIVED.match(text) else ""
