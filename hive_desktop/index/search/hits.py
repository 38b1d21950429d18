"""What a search found in one note."""

import bisect
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from hive_desktop.index.catalog import Note
from hive_desktop.index.projections.dates import NoteDate

LINE_CHARS = 240


@dataclass(frozen=True)
class Passage:
    line: int
    """Counted from the top of the file; 0 when the match is in the note's name, aliases, tags or several properties."""
    heading: str
    """In an attachment, `page 3` or `card ID`. Its `line` is one of the text that was extracted."""
    text: str
    is_shortened: bool = False
    """Whether it is only a part of a matching line."""


class Hit(NamedTuple):
    note: Note
    passages: list[Passage]
    score: float | None = None
    has_query_word: bool = True
    corrections: tuple[tuple[str, str], ...] = ()
    """Each word of the query that it holds only in another spelling, and that spelling."""
    date: NoteDate | None = None
    copies: tuple[str, ...] = ()


class Outline:
    """The headings of one note, as the index stores them."""

    def __init__(self, stored: str) -> None:
        self._headings: list[tuple[int, str]] = json.loads(stored)

    def lines_under_heading(self, line: int) -> int | None:
        """From `line` up to the next heading. None when there is none."""
        return next((start - line for start, _ in self._headings if start > line), None)

    def passage(self, line: int, text: str, is_shortened: bool = False) -> Passage:
        above = bisect.bisect_right(self._headings, line, key=lambda heading: heading[0])
        return Passage(line, self._headings[above - 1][1] if above else "", text, is_shortened)


def place_of(text: str, position: int) -> tuple[int, int]:
    """The line, counted from 0, and the column."""
    return text.count("\n", 0, position), position - text.rfind("\n", 0, position) - 1


def column_before(change: Callable[[str], str], line: str, column: int) -> int:
    """Where in `line` a column of `change(line)` comes from. Folding can lengthen or shorten a text."""
    if len(change(line[:column])) == column:
        return column
    return bisect.bisect_left(range(len(line)), column, key=lambda end: len(change(line[:end])))


def excerpt(text: str, column: int, width: int = LINE_CHARS) -> str:
    """On one line, and around `column` when it is too long."""
    return " ".join(excerpt_lines(text, column, width).split())


def excerpt_lines(text: str, column: int, width: int) -> str:
    """As `excerpt`, with its line breaks and indentation."""
    start = max(0, min(column - width // 4, len(text) - width))
    end = start + width
    if start:
        start = text.find(" ", start, min(column, start + 20)) + 1 or start
    if end < len(text) and (space := text.rfind(" ", end - 20, end)) > 0:
        end = space
    lines = "\n".join(line.rstrip() for line in text[start:end].strip().splitlines())
    return ("…" if start else "") + lines + ("…" if end < len(text) else "")
