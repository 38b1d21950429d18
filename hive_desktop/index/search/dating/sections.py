"""A log has a heading for each day. Only the days whose sections are about the topic date it for a question."""

import itertools
import sqlite3

from hive_desktop.index import texts
from hive_desktop.index.catalog import Note
from hive_desktop.index.letters import plain_letters
from hive_desktop.index.projections.dates import NoteDate
from hive_desktop.index.search.query import Term
from hive_desktop.index.search.scoring import presence


class DatedSections:
    def __init__(self, connection: sqlite3.Connection, topic: list[Term]) -> None:
        self._connection = connection
        self._topic = topic

    def on_topic(self, note: Note, dates: list[NoteDate]) -> set[NoteDate]:
        """Those of the whole note, and of the sections with the most of the topic. None of them, if it is elsewhere."""
        if not (self._topic and any(each.line for each in dates)):
            return set(dates)
        folded = "".join(row[0] for _, row in texts.each(self._connection, [note], "folded"))
        starts = line_starts(folded)
        held = {each: self._idf_in(folded[section(note, each, starts)]) for each in dates if each.line}
        least = max(held.values()) or self._idf_in(folded)
        return {each for each in dates if held.get(each, least) >= least}

    def _idf_in(self, folded: str) -> float:
        text = plain_letters(folded)
        return sum(term.idf for term in self._topic if presence(text, term))


def line_starts(text: str) -> list[int]:
    return [0, *itertools.accumulate(len(line) + 1 for line in text.split("\n"))]


def section(note: Note, dated: NoteDate, starts: list[int]) -> slice:
    """Of the note's text, whose `line_starts` are given."""
    first, end = dated.line - note.body_line, len(starts) - 1
    return slice(starts[min(first, end)], starts[min(first + dated.lines, end) if dated.lines else end])
