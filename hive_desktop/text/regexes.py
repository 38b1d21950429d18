"""Compiling a user's or an agent's regex, with limits on its size."""

import math
import re

import regex

from hive_desktop.base.errors import Invalid, TooLarge

_MAX_REPEATS = 100_000
_REPEAT = re.compile(r"([)}]?)\{(\d+)")


def compile_bounded(pattern: str, flags: int, most_chars: int, hint: str = "") -> regex.Pattern[str]:
    """The caller still has to give each search a timeout. `hint` goes with a syntax error."""
    if len(pattern) > most_chars:
        raise TooLarge(f"The regex is longer than {most_chars} characters.", "Shorten it.")
    # Compiling unrolls counted repeats, and no timeout covers that.
    repeats = [(bool(nested), int(count) or 1) for nested, count in _REPEAT.findall("".join(pattern.split()))]
    innermost = max((count for nested, count in repeats if not nested), default=1)
    if innermost * math.prod(count for nested, count in repeats if nested) > _MAX_REPEATS:
        raise TooLarge("The regex repeats something too many times.", "Use + or * in place of a count.")
    try:
        return regex.compile(pattern, flags, cache_pattern=False)
    except Exception as error:  # Besides its own error, the parser lets KeyError and others through.
        raise Invalid(f"Invalid regex: {error}.", hint) from None
