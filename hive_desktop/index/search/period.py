"""A question about a period, such as "last week": which notes are dated in it, and what that adds to their scores."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from datetime import date, timedelta
from typing import NamedTuple

from hive_desktop.dates.spans import Span
from hive_desktop.index.catalog import Note
from hive_desktop.index.index import Index
from hive_desktop.index.projections.dates import NoteDate
from hive_desktop.index.search.query import Term, idf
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
        self.dated: dict[Note, Dated] = {}
        self._documents = index.catalog.count()
        weight = 1.0
        for span in readings:
            found = list(_dated_in(index, span))
            if span == readings[0]:  # It takes a run of git, so one reading has to do.
                found += _changed_in(index, span, changes)
            found = [(note, each) for note, each in found if admits(note)]
            for note, each in found:
                if note not in self.dated or weight * each.weight > self.dated[note].weight:
                    self.dated[note] = each._replace(weight=weight * each.weight)
            if weight == 1 and any(each.is_within for _, each in found):
                self.span, weight = span, _OTHER_READING

    def within(self) -> list[Note]:
        """The surest first, and among those the latest."""
        notes = [note for note, each in self.dated.items() if each.is_within]
        return sorted(notes, key=lambda note: (self.dated[note][:2], note.path), reverse=True)

    def weigh(self, block: list[Ranked], time_terms: list[Term], *, is_broad: bool) -> list[Ranked]:
        """The period counts as one more term. A note dated in it also has the words for it, however it spells them."""
        own = sum(each.is_within and each.date.source != "history" for each in self.dated.values())
        weighed = []
        for note, scored in block:
            if (dated := self.dated.get(note)) and (dated.is_within or scored.score):
                period_idf = idf(len(self.dated) if dated.date.source == "history" else own, self._documents)
                is_picked = is_broad and dated.is_within
                words = sum(term.idf for term in time_terms if is_picked or term not in scored.held)
                bonus = (_BROAD_WEIGHT if is_picked else _HINT_WEIGHT) * period_idf + _WORD_WEIGHT * words
                scored = scored._replace(score=scored.score + dated.weight * bonus, date=dated.date)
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
