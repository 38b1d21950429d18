"""What ranked search makes of a question besides its words: its meaning, and the time that it asks about."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from hive_desktop.dates.questions import TimeAsked, time_asked
from hive_desktop.index.catalog import Note
from hive_desktop.index.index import Index
from hive_desktop.index.search.meaning import Meaning
from hive_desktop.index.search.period import Changes, Period
from hive_desktop.index.search.recency import Recency
from hive_desktop.vault.paths import parent

_PUNCTUATION = re.compile(r"[-_./:]")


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
    """None, too, when no note is dated in the one asked for. The question then stands as typed."""
    recency: Recency | None = None
    time_words: str = ""
    """The part of `text` that names the period."""
    folders: frozenset[str] = frozenset()
    """With a time, a folder's name says what kind its notes are: "what did I clip?" is about those in Clippings."""


def read_question(
    index: Index,
    typed: str,
    clock: Clock,
    admits: Callable[[Note], bool],
    meaning_of: Callable[[str], Meaning | None],
) -> Question:
    if (asked := time_asked(typed, clock.today, clock.first_weekday)) is None:
        return Question(typed, meaning=meaning_of(typed))
    period = Period(index, asked.spans, admits, clock.changes) if asked.spans else None
    if period and not period.within():
        period = None
    recency = Recency(index, asked, clock.today, clock.changes) if asked.order else None
    if period is None and (asked.spans or recency is None):
        return Question(typed, meaning=meaning_of(typed), asked=asked, recency=recency)
    # A note may say "in March" of that very month, while its "last week" was another one.
    time_words = asked.phrase if _names_days(asked, clock) else ""
    if has_topic := any(map(str.isalnum, asked.rest)):
        time_words = _PUNCTUATION.sub(" ", time_words)  # Or a date would be an identifier, which goes first.
    meaning = meaning_of(asked.rest) if has_topic else None
    folders = frozenset(parent(note.path) for note in index.catalog.notes())
    text = f"{asked.rest} {time_words}".strip()
    return Question(text, False, meaning, asked, period, recency, time_words, folders)


def _names_days(asked: TimeAsked, clock: Clock) -> bool:
    """Whether its words would mean the same days if they were asked some years later."""
    later = time_asked(asked.phrase, clock.today + timedelta(1000), clock.first_weekday)
    return bool(later and set(later.spans) & set(asked.spans))
