"""A question about a period, such as "last week": which notes are dated in it, and what that adds to their scores."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from datetime import date, timedelta
from typing import NamedTuple

from hive_desktop.dates.spans import Span
from hive_desktop.index.catalog import Note
from hive_desktop.index.index import Index
from hive_desktop.index.projections.dates import NoteDate
from hive_desktop.index.search.dating.topic import Topic
from hive_desktop.index.search.query import idf
from hive_desktop.index.search.scoring import Ranked

_BROAD_WEIGHT, _HINT_WEIGHT = 4, 2
"""Times the period's IDF."""
_WORD_WEIGHT = 3
"""About what a word of the query gives, times its IDF, for being in a note's name."""
_BY_HISTORY = 0.6
_OTHER_READING = 0.7
"""For an earlier March than the last one that has notes, or for 3 January after 1 March."""
_OVERLAPPING = 0.6
"""For the week's note, when one of its days is asked for."""
_JUST_AFTER, _DAYS_AFTER = 0.9, 14
"""People write of a day in the days that follow it."""

Changes = Callable[[Span], Mapping[str, date]]
"""The notes that changed in a span, each with its last such day."""


class Dated(NamedTuple):
    weight: float
    date: NoteDate
    is_within: bool
    """Otherwise it is just after the period, which alone is no match."""


class Period:
    def __init__(
        self, index: Index, readings: tuple[Span, ...], admits: Callable[[Note], bool], changes: Changes
    ) -> None:
        self.span = readings[0]
        """The likeliest reading in which a note is dated."""
        self.dated: dict[Note, list[Dated]] = {}
        self._documents = index.catalog.count()
        weight = 1.0
        for span in readings:
            found = list(_dated_in(index, span))
            if span == readings[0]:  # It takes a run of git, so one reading has to do.
                found += _changed_in(index, span, changes)
            found = [(note, each) for note, each in found if admits(note)]
            for note, each in found:
                self.dated.setdefault(note, []).append(each._replace(weight=weight * each.weight))
            if weight == 1 and any(each.is_within for _, each in found):
                self.span, weight = span, _OTHER_READING
        within = {
            note: max(inside, key=lambda each: each.weight)
            for note, dates in self.dated.items()
            if (inside := [each for each in dates if each.is_within])
        }
        self.within = sorted(
            within, key=lambda note: (within[note].weight, within[note].date.span, note.path), reverse=True
        )
        """The notes that are dated in it: the surest first, and among those the latest."""
        self._self_dated = sum(each.date.source != "history" for each in within.values())

    def weigh(self, block: list[Ranked], topic: Topic) -> list[Ranked]:
        """The period counts as one more term. A note dated in it also has the words for it, however it spells them."""
        weighed = []
        for note, scored in block:
            dates = [each for each in self.dated.get(note, ()) if each.is_within or topic.idf_in(scored)]
            on_topic = topic.sections.on_topic(note, [each.date for each in dates])
            if dated := max(
                (each for each in dates if each.date in on_topic), key=lambda each: each.weight, default=None
            ):
                holding = len(self.dated) if dated.date.source == "history" else self._self_dated
                is_picked = topic.is_broad and dated.is_within
                words = sum(term.idf for term in topic.time_terms if is_picked or term not in scored.held)
                bonus = (_BROAD_WEIGHT if is_picked else _HINT_WEIGHT) * idf(holding, self._documents)
                score = scored.score + dated.weight * (bonus + _WORD_WEIGHT * words)
                scored = scored._replace(score=score, date=dated.date)
            weighed.append((note, scored))
        return weighed


def _dated_in(index: Index, span: Span) -> Iterator[tuple[Note, Dated]]:
    wider = span
    with contextlib.suppress(OverflowError):
        wider = Span(span.first, span.last + timedelta(_DAYS_AFTER))
    for file_id, found in index.dates.overlapping(wider):
        if note := index.catalog.by_id(file_id):
            first, last = found.span
            if first <= span.last:
                is_inside = span.first <= first and last <= span.last
                yield note, Dated(1 if is_inside else _OVERLAPPING, found, True)
            elif first == last:
                fading = 1 - ((first - span.last).days - 1) / _DAYS_AFTER
                yield note, Dated(_JUST_AFTER * fading, found, False)


def _changed_in(index: Index, span: Span, changes: Changes) -> Iterator[tuple[Note, Dated]]:
    for path, day in changes(span).items():
        if note := index.catalog.get(path):
            yield note, Dated(_BY_HISTORY, NoteDate(Span(day, day), "history"), True)
