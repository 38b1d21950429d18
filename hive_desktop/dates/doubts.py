"""Telling from its surroundings that a phrase which fits the grammar is not about time after all."""

import re
from functools import cached_property

from hive_desktop.dates.grammar import grammar
from hive_desktop.dates.phrases import Phrase
from hive_desktop.dates.words import UNSPACED, Word

_LETTER = rf"(?:(?![{UNSPACED}])[^\W_])"
_JOINED_BEFORE = re.compile(rf"(?<=[^\W_][-_/:.@=])|(?<=[$€£#])|(?<={_LETTER})(?={_LETTER})")
_JOINED_AFTER = re.compile(rf"[-_/.@=][^\W_]|\(\)| ?[%€$]|(?<={_LETTER}){_LETTER}")
_COUNTED_THING = re.compile(
    r" (?:ms|px|[kmgt]i?b|[km]?hz|km|kg|rpm|usd|eur|people|feet|(?!does\b)[a-z]{2,}[^\Wsiua]s)\b(?!['’])"
)
_AFTER_A_DATE = re.compile(
    r"(?! [a-z])| (?:i|we|you|he|she|they|and|or|about|with|for|at|on|in|to|when|what|did|was)\b"
)


class Doubts:
    def __init__(self, text: str, words: list[Word], chart: list[list[Phrase]]) -> None:
        self._text, self._words, self._chart = text, words, chart

    def rule_out(self, phrase: Phrase) -> bool:
        return (
            self._is_in_an_identifier(phrase)
            or self._cuts_an_idiom(phrase)
            or self._counts_things(phrase)
            or self._is_another_english_word(phrase)
            or self._is_a_word_of_another_language(phrase)
        )

    def _is_in_an_identifier(self, phrase: Phrase) -> bool:
        """Such as `ubuntu-latest` or `monday.com`. A full date is one in a file's name too."""
        if phrase.find("date"):
            return False
        start, end = self._words[phrase.start].start, self._words[phrase.end - 1].end
        return bool(_JOINED_BEFORE.match(self._text, start) or _JOINED_AFTER.match(self._text, end))

    def _cuts_an_idiom(self, phrase: Phrase) -> bool:
        return any(
            not _is_inside(idiom, phrase)
            for at in range(phrase.start, phrase.end)
            for idiom in self._idioms.get(at, ())
            if idiom.languages & phrase.languages
        )

    def _counts_things(self, phrase: Phrase) -> bool:
        """Such as `in 2000 steps`."""
        last = self._words[phrase.end - 1]
        is_bare_year = last.folded.isdecimal() and phrase.find("year") and not phrase.find("date", "within")
        return bool(is_bare_year and _COUNTED_THING.match(self._text, last.end))

    def _is_another_english_word(self, phrase: Phrase) -> bool:
        """The verbs `may` and `march` and the framework Spring, where only case and position tell."""
        if phrase.find("year"):
            return False
        words = self._words[phrase.start : phrase.end]
        written = [self._text[word.start : word.end] for word in words]
        is_uncued = phrase.kind == "clear" and phrase.find("nth")
        if is_uncued and written[-1] == "May" and self._text.startswith(" I ", words[-1].end):
            return written[0].isdecimal()
        if written[-1] == "may" or (is_uncued and ("may" in written or "march" in written)):
            return not _AFTER_A_DATE.match(self._text, words[-1].end)
        return written[1:] == ["Spring"] and not phrase.find("step")

    def _is_a_word_of_another_language(self, phrase: Phrase) -> bool:
        """`hier` is yesterday only in French, and `do 2026-06-30` is until then only in Polish."""
        own = [word.folded for word in self._words[phrase.start : phrase.end] if word.folded.isalpha()]
        if not all(word.isascii() for word in own):
            return False
        is_cue_and_digits = phrase.kind in ("cued", "open") and len(own) == 1
        if not is_cue_and_digits and (grammar().everyday.isdisjoint(own) or phrase.find("year", "nth")):
            return False
        votes = max(
            (count for language, count in self._votes.items() if language & phrase.languages), default=0
        )
        is_lone_word = phrase.end - phrase.start == 1
        return max(self._votes.values()) - votes >= (1 if is_lone_word else 2)

    @cached_property
    def _idioms(self) -> dict[int, list[Phrase]]:
        """By each of their words."""
        idioms: dict[int, list[Phrase]] = {}
        for idiom in (each for phrases in self._chart for each in phrases if each.kind == "idiom"):
            for at in range(idiom.start, idiom.end):
                idioms.setdefault(at, []).append(idiom)
        return idioms

    @cached_property
    def _votes(self) -> dict[int, int]:
        """How many of each language's commonest words the question has."""
        words = {word.folded for word in self._words}
        return {language: len(common & words) for language, common in grammar().common_words.items()}


def _is_inside(inner: Phrase, outer: Phrase) -> bool:
    is_shorter = inner.end - inner.start < outer.end - outer.start
    return is_shorter and outer.start <= inner.start and inner.end <= outer.end
