"""Printing that needs no library, and that never lets a note's text drive the terminal."""

import json
import re
import sys

# Control characters but tab and line feed, and the marks that reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def complain(text: str) -> None:
    """One line on standard error."""
    print(printable(" ".join(text.splitlines())), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2), flush=True)
