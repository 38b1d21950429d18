"""What tells an issue from others of its kind in the same note, however the rest of the note is edited.

So a dismissed secret does not hide the next one, and `state.db` stores neither.
"""

import contextlib

from hive_desktop.base.errors import HiveError
from hive_desktop.calls.call import Call
from hive_desktop.features.health.kinds import Kind
from hive_desktop.privacy.scanner import scan
from hive_desktop.text.encoding import decode, with_lf
from hive_desktop.vault.files import digest

_CHARS = 16


def of_text(text: str) -> str:
    return digest(text.encode(errors="replace"))[:_CHARS]


def of_lines(call: Call, kind: Kind, path: str, numbers: list[int]) -> list[str]:
    """Blank for a kind that a note has at most once."""
    if kind not in ("secret", "conflict"):
        return [""] * len(numbers)
    lines = text_of(call, path).split("\n")
    return [of_text(_secret(lines, number) if kind == "secret" else _conflicts(lines)) for number in numbers]


def text_of(call: Call, path: str) -> str:
    """Blank when it cannot be read, which the index will report."""
    with contextlib.suppress(HiveError):
        return with_lf(decode(call.files.read(path) or b""))
    return ""


def _secret(lines: list[str], number: int) -> str:
    """A private key starts like every other, and differs on its next line."""
    text = "\n".join(lines[number - 1 : number + 1])
    first_line = len(text.partition("\n")[0])
    return " ".join(text[span.start : span.end] for span in scan(text) if span.start <= first_line) or text


def _conflicts(lines: list[str]) -> str:
    """How each one starts."""
    starts = (number for number, line in enumerate(lines) if line.startswith("<<<<<<<"))
    return "\n".join(line for start in starts for line in lines[start : start + 2])
