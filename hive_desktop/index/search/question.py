"""What ranked search makes of a question besides its words: its meaning, and the time that it asks about."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from hive_desktop.dates.questions import TimeAsked, time_asked
from hive_desktop.index.catalog import Note
from hive_desktop.index.index import Index
from hive_desktop.index.search.dating.period import Changes, Period
from hive_desktop.index.search.dating.recency import Recency
from hive_desktop.index.search.meaning import Meaning
from hive_desktop.vault.paths import parent

_PUNCTUATION = re.compile(r"[-_./:]")
_IN_IDENTIFIER = r"\w[-_@]{0}|{0}[-_@]\w"


class Clock(NamedTuple):
    today: date
    first_weekday: int
    """0 is Monday."""
    changes: Changes


@dataclass(frozen=True)
class Question:
    text: str
    """The words to look for."""
    is_literal: bool = False
    """Whether a typo stays one, and every copy of a note is a hit."""
    meaning: Meaning | None = None
    asked: TimeAsked | None = None
    period: Period | None = None
    """None, too, when no note is dated in the one asked for."""
    recency: Recency | None = None
    folders: frozenset[str] = frozenset()
    """With a time, a folder's name says what kind its notes are: "what did I clip?" is about those in Clippings."""


def read_question(
    index: Index,
    typed: str,
    clock: Clock,
    admits: Callable[[Note], bool],
    meaning_of: Callable[[str], Meaning | None],
) -> Question:
    asked = time_asked(typed, clock.today, clock.first_weekday)
    if asked is None or re.search(_IN_IDENTIFIER.format(re.escape(asked.phrase)), typed):
        return Question(typed, meaning=meaning_of(typed))
    period = Period(index, asked.spans, admits, clock.changes) if asked.spans else None
    period = period if period and period.within else None
    recency = Recency(index, asked, clock.today, clock.changes) if asked.order else None
    if not (period or recency):
        return Question(typed, meaning=meaning_of(typed), asked=asked)
    has_more = any(map(str.isalnum, asked.rest))
    # Beside other words, a date must not count as an identifier, which would go first.
    text = typed.replace(asked.phrase, _PUNCTUATION.sub(" ", asked.phrase)) if has_more else typed
    folders = frozenset(parent(note.path) for note in index.catalog.notes())
    return Question(text, False, meaning_of(typed) if has_more else None, asked, period, recency, folders)
