"""Where a secret lies in a text, and how to tell a real one from a word or a placeholder."""

import re
from typing import NamedTuple

REDACTED = "[REDACTED]"
# No check reads more of a value than this, which keeps redaction linear in time.
MAX_VALUE_CHARS = 200

_REFERENCE = re.compile(
    r"\$[A-Z_][A-Z_]*\d?|\$\{[\w.]+\}|%[A-Z_]+%|\$?\{\{[\w .|-]+\}\}|\{[a-z_.]*\}|<[A-Za-z_ -]+>"
    r"|%s|\*+|\.{3}|…|\[REDACTED\]"
)
_PLACEHOLDER = re.compile(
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
    return len(value) <= MAX_VALUE_CHARS and _REFERENCE.fullmatch(value) is not None


def is_placeholder(value: str) -> bool:
    return is_reference(value) or _PLACEHOLDER.search(value[:MAX_VALUE_CHARS]) is not None


def looks_generated(value: str) -> bool:
    """Letters mixed with digits, unlike a word, a number, a date, a path or a link."""
    value = value[:MAX_VALUE_CHARS]
    return (
        len(value) >= 6
        and value.isascii()
        and any(map(str.isdigit, value))
        and any(map(str.isalpha, value))
        and not _NOT_A_KEY.match(value)
    )
