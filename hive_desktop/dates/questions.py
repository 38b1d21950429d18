"""What a search question says about time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Literal, NamedTuple

from hive_desktop.dates.doubts import Doubts
from hive_desktop.dates.meanings import Calendar
from hive_desktop.dates.numerals import numeric_dates
from hive_desktop.dates.phrases import longest_first, phrases_in
from hive_desktop.dates.spans import Span
from hive_desktop.dates.words import words_in

Order = Literal["newest", "oldest"]

_ORDERS: tuple[Order, Order] = ("newest", "oldest")
_MOST_PHRASES = 8
"""More are in pasted text, and not in what is asked."""
_QUOTED = re.compile(
    r"\"[^\"]*\"|`[^`]*`|[“„][^“”„]*[”“]|«[^«»]*»|「[^「」]*」|《[^《》]*》|(?<!\w)['‘][^'‘’]*['’](?!\w)"
)
# The subject may be any name, which the grammar has no pattern for.
_WHEN_DID = re.compile(
    r"\b(?:when|where) (?:did|was|were|have|has|had) (?:(?:the|my|our) )?"
    r"(?!(?:the|an?|my|our|your|his|her|their|its)\b)\w+ (?:and \w+ )?(?:(last)|first)\b"
    r"(?! (?:name|of|night)\b|-)",
    re.IGNORECASE,
)
_LEFT_OVER = re.compile(r"\[\[ \]\]|\( \)| (?=[,.?!？。](?: |$))|^[ ,]+")


@dataclass(frozen=True)
class TimeAsked:
    spans: tuple[Span, ...]
    """The readings, likeliest first. Empty if it only asks for an order."""
    order: Order | None
    phrase: str
    """The words about time, as typed."""
    rest: str
    """The question without them."""


class _Found(NamedTuple):
    start: int
    end: int
    spans: list[Span]
    order: Order | None = None


def time_asked(question: str, today: date, first_weekday: int = 0) -> TimeAsked | None:
    """`first_weekday` is 0 for Monday and 6 for Sunday."""
    text = _QUOTED.sub(lambda quoted: '"'.ljust(len(quoted[0])), question)
    found = list(islice(_times_in(text, Calendar(today, first_weekday)), _MOST_PHRASES))
    if asked := _WHEN_DID.search(text):
        start, end = asked.end() - len("last" if asked[1] else "first"), asked.end()
        if not any(each.start <= start < each.end for each in found):
            found.append(_Found(start, end, [], "newest" if asked[1] else "oldest"))
            found.sort(key=lambda each: each.start)
    if not found:
        return None
    starts, ends = [each.start for each in found], [each.end for each in found]
    rest = " ".join(question[start:end] for start, end in zip([0, *ends], [*starts, None], strict=True))
    return TimeAsked(
        spans=tuple(dict.fromkeys(span for each in found for span in each.spans)),
        order=next((each.order for each in found if each.order), None),
        phrase=" ".join(question[each.start : each.end] for each in found),
        rest=" ".join(_LEFT_OVER.sub("", " ".join(rest.split())).split()),
    )


def _times_in(text: str, calendar: Calendar) -> Iterator[_Found]:
    """From the left, the longest phrase that makes sense."""
    words = words_in(text, numeric_dates(text))
    chart = phrases_in(words)
    doubts = Doubts(text, words, chart)
    position = 0
    for phrases in chart:
        for phrase in longest_first(phrases, "clear", "cued", "open", "range", "order"):
            if phrase.start < position or doubts.rule_out(phrase):
                continue
            order = _ORDERS[phrase.value] if phrase.kind == "order" else None
            try:
                spans = [] if order else calendar.spans(phrase)
            except (ValueError, OverflowError):
                continue
            if spans or order:
                yield _Found(words[phrase.start].start, words[phrase.end - 1].end, spans, order)
            if spans or order or phrase.find("nth"):  # 31 February is not February.
                position = phrase.end
