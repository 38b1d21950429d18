"""A question about the newest or the oldest, such as "what did I clip most recently?"."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date
from functools import cached_property

from hive_desktop.dates.questions import TimeAsked
from hive_desktop.dates.spans import Span
from hive_desktop.index.catalog import Note
from hive_desktop.index.index import Index
from hive_desktop.index.projections.dates import NoteDate
from hive_desktop.index.search.dating.period import Changes, Period
from hive_desktop.index.search.dating.sections import DatedSections
from hive_desktop.index.search.dating.topic import Topic
from hive_desktop.index.search.scoring import Ranked

_OWN_DATE_PROPERTIES = ("date", "created", "date created", "date_created", "creation date", "started")
_RIVAL_SCORE, _VAGUE_RIVAL_SCORE = 0.8, 0.95
"""The share of the best score from which notes go by date, unless the question is broad."""
_VAGUE = ("recent", "recently", "lately")


class Recency:
    def __init__(self, index: Index, asked: TimeAsked, today: date, changes: Changes) -> None:
        self._is_newest = asked.order == "newest"
        self._rival_score = _VAGUE_RIVAL_SCORE if asked.phrase.lower() in _VAGUE else _RIVAL_SCORE
        self._dates = index.dates
        self._today = today
        self._changes = changes

    def in_order(self, notes: Iterable[Note], sections: DatedSections | None = None) -> dict[Note, NoteDate]:
        """Where most of them give a date of their own, those that do not, such as their template, go last.

        So does a note whose history is not known.
        """
        by_id = {note.id: note for note in notes}
        given: defaultdict[Note, list[NoteDate]] = defaultdict(list)
        for file_id, found in self._dates.of(by_id):
            if found.span.first <= self._today:
                given[by_id[file_id]].append(found)
        own = {
            note: self._telling(usable)
            for note, dates in given.items()
            if (usable := sections.on_topic(note, dates) if sections else dates)
        }
        dated = {note: own.get(note) or self._changed(note) for note in by_id.values()}
        sign, is_usual = -1 if self._is_newest else 1, 2 * len(own) > len(by_id)

        def place(note: Note) -> tuple[bool, int, float]:
            day = dated[note].span.first
            return (
                (is_usual and note not in own) or day == date.min,
                sign * day.toordinal(),
                sign * note.mtime,
            )

        return {note: dated[note] for note in sorted(dated, key=place)}

    def arrange(self, block: list[Ranked], topic: Topic, period: Period | None) -> list[Ranked]:
        """Of a block that is sorted by score, those that match about as well as any go first, by date."""
        within = set(period.within) if period else None
        rivals = {
            note: each
            for note, each in block
            if (topic.is_anything or topic.idf_in(each)) and (within is None or note in within)
        }
        if not rivals:
            return block
        leader = next(iter(rivals.values()))
        rivals = {note: each for note, each in rivals.items() if each.exact == leader.exact}
        if topic.is_broad:
            most = max(map(topic.idf_in, rivals.values()))
            rivals = {note: each for note, each in rivals.items() if topic.idf_in(each) == most}
        else:
            rivals = {
                note: each for note, each in rivals.items() if each.score >= self._rival_score * leader.score
            }
        first = [
            (note, rivals[note]._replace(score=block[0][1].score, date=day))
            for note, day in self.in_order(rivals, topic.sections).items()
        ]
        return first + [found for found in block if found[0] not in rivals]

    def _telling(self, dates: Collection[NoteDate]) -> NoteDate:
        surest = min(map(_doubt, dates))
        pick = max if self._is_newest else min
        return pick(
            (each for each in dates if _doubt(each) == surest),
            key=lambda each: (each.span, each.line, each.name),
        )

    @cached_property
    def _last_changes(self) -> dict[str, date]:
        return dict(self._changes(Span(date.min, date.max)))

    def _changed(self, note: Note) -> NoteDate:
        day = self._last_changes.get(note.path, date.min)
        return NoteDate(Span(day, day), "history")


def _doubt(found: NoteDate) -> int:
    """A name tells best when a note was made, then a property that says so, then a heading, then any property."""
    if found.source == "property":
        return 1 if found.name.casefold() in _OWN_DATE_PROPERTIES else 3
    return 0 if found.source == "name" else 2
