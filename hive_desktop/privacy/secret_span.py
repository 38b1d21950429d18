"""Where a secret lies in a text, and how to tell a real one from a word or a stand-in."""

import re
from typing import NamedTuple

REDACTED = "[REDACTED]"
# No judgement reads further into a value than this, which keeps the filter linear.
LOOK = 200

_REFERENCE = re.compile(
    r"\$[A-Z_][A-Z_]*\d?|\$\{[\w.]+\}|%[A-Z_]+%|\$?\{\{[\w .|-]+\}\}|\{[a-z_.]*\}|<[A-Za-z_ -]+>"
    r"|%s|\*+|\.{3}|…|\[REDACTED\]"
)
_STAND_IN = re.compile(
    r"example|your|sample|dummy|placeholder|change_?me|redacted|x{4}|\*{3}|\.{3}|…|<.*>"
    r"|^(?:my)?[_-]?(?:pass(?:word)?|secret|token|api[_-]?key)$",
    re.IGNORECASE,
)
_NOT_A_KEY = re.compile(r"\w+://|[/~.]|\[\[|\d[\d.,:/T-]*[A-Za-z]{0,7}$|v\d+\.\d")


class Span(NamedTuple):
    start: int
    end: int
    kind: str
    likely: bool = False
    """Whether it is probably a real secret, and so worth a warning in a note that is not filtered."""


def is_reference(value: str) -> bool:
    """Whether the value only says where a secret goes, as `${TOKEN}` and `<password>` do."""
    return len(value) <= LOOK and _REFERENCE.fullmatch(value) is not None


def is_stand_in(value: str) -> bool:
    return is_reference(value) or _STAND_IN.search(value[:LOOK]) is not None


def looks_generated(value: str) -> bool:
    """Letters mixed with digits, unlike a word, a number, a date, a path or a link."""
    value = value[:LOOK]
    return (
        len(value) >= 6
        and value.isascii()
        and any(map(str.isdigit, value))
        and any(map(str.isalpha, value))
        and not _NOT_A_KEY.match(value)
    )
