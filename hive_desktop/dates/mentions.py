"""The dates that a note bears."""

import re
from collections.abc import Iterator

from hive_desktop.dates.numerals import numeric_dates
from hive_desktop.dates.phrases import longest_first, phrases_in
from hive_desktop.dates.spans import Span
from hive_desktop.dates.words import words_in
from hive_desktop.dates.yearly import date_spans

_FOUR_DIGITS = re.compile(r"\d{4}")

_Mention = tuple[int, int, tuple[Span, ...]]


def dates_in(text: str) -> list[Span]:
    """The absolute dates, each with its year, in a note's name or path, a heading, or a property's value."""
    if not _FOUR_DIGITS.search(text):
        return []
    mentions = list(numeric_dates(text))
    if len(_FOUR_DIGITS.findall(text)) > len(mentions):  # Else every year is accounted for.
        mentions = list(_with_worded_dates(text, mentions))
    kept: list[Span] = []
    for _, end, spans in reversed(mentions):
        # In `2026-06/2026-06-30`, the folder does not make the note one about the whole month.
        is_folder = kept and text[end : end + 1] == "/"
        if not (is_folder and spans[0].first <= kept[0].first <= spans[0].last):
            kept += reversed(spans)
    return list(dict.fromkeys(reversed(kept)))


def _with_worded_dates(text: str, numeric: list[_Mention]) -> Iterator[_Mention]:
    words = words_in(text, numeric)
    position = 0
    for start, phrases in enumerate(phrases_in(words)):
        if start >= position and (dates := longest_first(phrases, "date")):
            position = dates[0].end
            if spans := date_spans(dates[0]):
                yield words[start].start, words[position - 1].end, spans
