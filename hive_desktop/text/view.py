"""Text with some ranges replaced, and a map from its offsets back to the original."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class View:
    """Search in `text`, then edit the original at `origin(offset)`. Splices are in order and disjoint."""

    def __init__(self, original: str, splices: Iterable[Splice]) -> None:
        self._ends = array("q", [0])
        self._original_ends = array("q", [0])
        pieces = []
        length = position = 0
        for start, end, text in splices:
            pieces.append(original[position:start] + text)
            length += start - position + len(text)
            position = end
            self._ends.append(length)
            self._original_ends.append(end)
        self.text = "".join(pieces) + original[position:]

    @classmethod
    def replacing(cls, original: str, pattern: re.Pattern[str], replacement: Callable[[str], str]) -> "View":
        return cls(original, (Splice(*hit.span(), replacement(hit[0])) for hit in pattern.finditer(original)))

    def origin(self, offset: int) -> int:
        last = bisect_right(self._ends, offset) - 1
        return self._original_ends[last] + offset - self._ends[last]


def spliced(text: str, splices: Iterable[Splice]) -> str:
    return View(text, sorted(splices)).text


class LineCounter:
    """Line numbers of offsets, in linear time when they are asked for in order."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._offset = 0
        self._line = 1

    def at(self, offset: int) -> int:
        if offset >= self._offset:
            self._line += self._text.count("\n", self._offset, offset)
        else:
            self._line -= self._text.count("\n", offset, self._offset)
        self._offset = offset
        return self._line
