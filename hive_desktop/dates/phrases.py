"""Finding every run of words that fits a pattern of the grammar within one language.

It works from the last word to the first, so what may follow a word is already known. No pattern contains itself, so
the time taken is in proportion to the text.
"""

from typing import NamedTuple

from hive_desktop.dates.grammar import ANY_LANGUAGE, LITERAL, Branch, grammar
from hive_desktop.dates.numerals import YEARS
from hive_desktop.dates.spans import Span
from hive_desktop.dates.words import Word, number_in

_NUMBERS = {"number": range(1, 1000), "to_12": range(1, 13), "to_31": range(1, 32), "year": YEARS}


class Phrase(NamedTuple):
    kind: str
    value: int
    start: int
    end: int
    """Counted in words, and exclusive."""
    languages: int = ANY_LANGUAGE
    parts: tuple["Phrase", ...] = ()
    spans: tuple[Span, ...] = ()
    """Of a numeric date."""

    def find(self, *kinds: str) -> "Phrase | None":
        """Itself or the first part, at any depth, of one of these kinds."""
        if self.kind in kinds:
            return self
        for part in self.parts:
            if found := part.find(*kinds):
                return found
        return None

    def value_of(self, *kinds: str) -> int:
        """Raises ValueError if there is no such part."""
        if found := self.find(*kinds):
            return found.value
        raise ValueError(f"no {kinds[0]}")


def phrases_in(words: list[Word]) -> list[list[Phrase]]:
    """By the word that they start at."""
    root = grammar().root
    chart: list[list[Phrase]] = [[] for _ in range(len(words) + 1)]

    def follow(branch: Branch, start: int, end: int, languages: int, parts: tuple[Phrase, ...]) -> None:
        for (kind, value), own in branch.ends.items():
            if own & languages:
                chart[start].append(Phrase(kind, value, start, end, own & languages, parts))
        if branch:
            for part in chart[end]:
                if part.kind in branch and (shared := languages & part.languages):
                    follow(branch[part.kind], start, part.end, shared, (*parts, part))

    for start in reversed(range(len(words))):
        chart[start] = _readings_of(words[start], start)
        for first in chart[start]:  # The list grows, so that a phrase may begin a longer one.
            if first.kind in root:
                follow(root[first.kind], start, first.end, first.languages, (first,))
    return chart[:-1]


def longest_first(phrases: list[Phrase], *kinds: str) -> list[Phrase]:
    return sorted((each for each in phrases if each.kind in kinds), key=lambda each: -each.end)


def _readings_of(word: Word, at: int) -> list[Phrase]:
    if word.spans:
        return [Phrase("numeric", 0, at, at + 1, spans=word.spans)]
    readings = [Phrase(LITERAL + word.folded, 0, at, at + 1)]
    if number := number_in(word.folded):
        readings += (Phrase(kind, number, at, at + 1) for kind, fits in _NUMBERS.items() if number in fits)
    elif ":" in word.folded[1:3]:
        readings.append(Phrase("clock", 0, at, at + 1))
    return readings
