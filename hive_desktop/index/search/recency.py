"""A question about the newest or the oldest, such as "what did I clip most recently?"."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import cached_property

from hive_desktop.dates.questions import TimeAsked
from hive_desktop.dates.spans import Span
from hive_desktop.index.catalog import Note
from hive_desktop.index.index import Index
from hive_desktop.index.projections.dates import NoteDate
from hive_desktop.index.search.period import Changes, Period
from hive_desktop.index.search.scoring import Ranked, Scored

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

    def in_order(self, notes: Iterable[Note]) -> dict[Note, NoteDate]:
        """Where most of them give a date of their own, those that do not, such as their template, go last.

        So does a note whose history is not known.
        """
        by_id = {note.id: note for note in notes}
        own = self._own_dates(by_id)
        dated = {note: own.get(file_id) or self._changed(note) for file_id, note in by_id.items()}
        sign, is_usual = -1 if self._is_newest else 1, 2 * len(own) > len(by_id)

        def place(note: Note) -> tuple[bool, int, float]:
            return (
                (is_usual and note.id not in own) or dated[note].span.first == date.min,
                sign * dated[note].span.first.toordinal(),
                sign * note.mtime,
            )

        return {note: dated[note] for note in sorted(dated, key=place)}

    def arrange(self, block: list[Ranked], period: Period | None, *, is_broad: bool) -> list[Ranked]:
        """Of a block that is sorted by score, those that match about as well as any go first, by date."""
        within = set(period.within()) if period else None
        rivals = {note: each for note, each in block if within is None or note in within}
        if not rivals:
            return block
        best, exact = block[0][1].score, next(iter(rivals.values())).exact
        rivals = {note: each for note, each in rivals.items() if each.exact == exact}
        if is_broad:
            most = max(map(_coverage, rivals.values()))
            rivals = {note: each for note, each in rivals.items() if _coverage(each) == most}
        else:
            rivals = {note: each for note, each in rivals.items() if each.score >= self._rival_score * best}
        first = [
            (note, rivals[note]._replace(score=best, date=day)) for note, day in self.in_order(rivals).items()
        ]
        return first + [found for found in block if found[0] not in rivals]

    def _own_dates(self, file_ids: Iterable[int]) -> dict[int, NoteDate]:
        """By its name, or else a property that says when it was made, or else its headings, or else any property."""
        kinds: defaultdict[int, defaultdict[int, list[NoteDate]]] = defaultdict(lambda: defaultdict(list))
        for file_id, found in self._dates.of(file_ids):
            if found.span.first <= self._today:
                is_own = found.name.casefold() in _OWN_DATE_PROPERTIES
                kinds[file_id][{"name": 0, "heading": 2}.get(found.source, 1 if is_own else 3)].append(found)
        pick = max if self._is_newest else min
        return {file_id: pick(each[min(each)]) for file_id, each in kinds.items()}

    @cached_property
    def _last_changes(self) -> dict[str, date]:
        return dict(self._changes(Span(date.min, date.max)))

    def _changed(self, note: Note) -> NoteDate:
        day = self._last_changes.get(note.path, date.min)
        return NoteDate(Span(day, day), "history")


def _coverage(scored: Scored) -> float:
    return sum(term.idf for term in scored.held)
