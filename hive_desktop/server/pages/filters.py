"""The templates' filters: numbers, times, paths and diffs as people read them."""

import json
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from hive_desktop.notes.tags import read_tags

_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_WIKILINK = re.compile(r"!?\[\[(?:[^\[\]|]*+\|)?([^\[\]]*+)\]\]")
_MARKS = re.compile(r"^ *(?:#+|[-*>]+(?: \[.\])?) |\[!\w+\][+-]?|\*\*|`", re.MULTILINE)
_DIFF_ROWS = 2000
_LINE_CHARS = 4000
_MARKED_WORDS = 12


def count(number: int, noun: str = "", plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or (noun and noun + 's')}".strip()


def moment(when: float | str) -> datetime | None:
    """From a timestamp or an ISO string. None for what a hand-edited note may hold instead."""
    try:
        found = datetime.fromisoformat(when) if isinstance(when, str) else datetime.fromtimestamp(when, UTC)
        return found.astimezone()
    except (ValueError, OverflowError, OSError):
        return None


def duration(seconds: float) -> str:
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= size:
            return count(int(seconds // size), unit)
    return "under a minute"


def from_home(path: Path | str) -> str:
    path = Path(path)
    return str("~" / path.relative_to(Path.home())) if path.is_relative_to(Path.home()) else str(path)


def property_values(value: object) -> list[str]:
    values = value if isinstance(value, list) else [] if value is None else [value]
    return [each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in values]


def property_tags(value: object, name: str) -> tuple[str, ...]:
    """As the index reads them, and none for a property that holds no tags."""
    return read_tags({str(name): value}, "")


def as_prose(markdown: str) -> str:
    """An excerpt without the marks that only get in the way of skimming it."""
    return _MARKS.sub("", _WIKILINK.sub(r"\1", markdown))


def split_at_words(text: str, query: str) -> list[str]:
    """Every second piece is a word of the query."""
    words = query.replace('"', " ").split()[:_MARKED_WORDS]
    # In a question, marking every "a" and "of" would hide the words that matter.
    telling = [word for word in words if len(word) > 2 or not word.isascii()] or words
    pattern = "|".join(map(re.escape, sorted(telling, key=len, reverse=True)))
    return re.split(f"({pattern})", text, flags=re.IGNORECASE) if pattern else [text]


class DiffRow(NamedTuple):
    kind: str
    """file, gap, same, added, removed, or cut."""
    text: str
    old: int = 0
    new: int = 0


def diff_rows(diff: str) -> Iterator[DiffRow]:
    old = new = old_left = new_left = 0
    name = ""
    for number, line in enumerate(diff.removesuffix("\n").split("\n")):
        mark, text = line[:1], line[1:_LINE_CHARS] + "…" * (len(line) > _LINE_CHARS)
        if number == _DIFF_ROWS or line == "[... cut]":
            yield DiffRow("cut", "The rest of this change is too long to show.")
            return
        # Counting a hunk's lines is what tells a removed "-- note" from the next file's header.
        if old_left > 0 or new_left > 0:
            kind = {"+": "added", "-": "removed"}.get(mark, "same")
            in_old, in_new = mark != "+", mark != "-"
            yield DiffRow(kind, text, old * in_old, new * in_new)
            old, old_left, new, new_left = old + in_old, old_left - in_old, new + in_new, new_left - in_new
        elif hunk := _HUNK.match(line):
            old, old_left, new, new_left = (int(figure or 1) for figure in hunk.groups())
            yield DiffRow("file", name) if name else DiffRow("gap", "")
            name = ""
        elif line.startswith(("--- a/", "+++ b/")):
            name = line[6:]


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each
    for each in (
        count,
        moment,
        duration,
        from_home,
        property_values,
        property_tags,
        as_prose,
        split_at_words,
        diff_rows,
    )
}
