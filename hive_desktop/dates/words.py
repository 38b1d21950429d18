"""Splitting a text into words, alike for a question and for the table that it is compared with."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from hive_desktop.dates.spans import Span

UNSPACED = "\u0e00-\u0e7f\u1780-\u17ff\u3040-\u30ff\u4e00-\u9fff"
"""Thai, Khmer, Japanese and Chinese. Each character is a word, as in Korean, whose spacing varies."""
_ACCENTS = "\u0300-\u036f\u064b-\u065f"
_INDIC = "\u0900-\u0963\u0980-\u09e3"
_HAN_DIGITS = "一二三四五六七八九"
_IGNORED = r"\s\-.,'’ʼ_/\\\u200c"

_WORD = re.compile(
    rf"\d+(?:[.:]\d+|,\d{{3}}(?!\d))*|[{_HAN_DIGITS}]?十[{_HAN_DIGITS}]?"
    rf"|(?:[^\W\d_ʼ\u0e00-\u0e7f\u1780-\u17ff\u3000-\ud7ff]|[{_ACCENTS}{_INDIC}])+"
    rf"|(?<=\d)-(?=\d)|(?<= )-(?= )|[^{_IGNORED}]"
)
_ACCENT = re.compile(f"[{_ACCENTS}]")


class Word(NamedTuple):
    folded: str
    start: int
    end: int
    spans: tuple[Span, ...] = ()
    """A numeric date is one word, and these are its readings."""


def fold(text: str) -> str:
    """Without case or accents, which people often leave out."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", text.casefold()))
    return unicodedata.normalize("NFC", bare).replace("ı", "i").replace("ł", "l").replace("–", "-")


def split(folded: str) -> list[str]:
    return _WORD.findall(folded)


def words_in(text: str, dates: Iterable[tuple[int, int, tuple[Span, ...]]]) -> list[Word]:
    words: list[Word] = []
    position = 0
    for start, end, spans in (*dates, (len(text), len(text), ())):
        words += (Word(fold(found[0]), *found.span()) for found in _WORD.finditer(text, position, start))
        if spans:
            words.append(Word(text[start:end], start, end, spans))
        position = end
    return words


def number_in(word: str) -> int | None:
    """Of up to four digits, or up to 99 in Chinese numerals."""
    if word.isdecimal():
        return int(word) if len(word) <= 4 else None
    if not word or word[0] not in f"{_HAN_DIGITS}十":
        return None
    tens, ten, ones = word.rpartition("十")
    return (10 * (_HAN_DIGITS.index(tens) + 1) if ten else 0) + (_HAN_DIGITS.index(ones) + 1 if ones else 0)
