"""Printing that needs no library."""

import json
import sys

from hive_desktop.base.terminal import printable


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def remark(text: str) -> None:
    """One line on standard error, so that standard output holds only the answer."""
    print(printable(" ".join(text.splitlines())), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    # Whatever JSON does not know is a dataclass or a path.
    print(
        json.dumps(value, indent=2, default=lambda other: getattr(other, "__dict__", str(other))), flush=True
    )
