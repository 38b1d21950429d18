"""Folding near-identical notes, such as a sync's conflict copy or a page clipped twice, into one hit."""

import re
import sqlite3
from collections import Counter

from hive_desktop.dates.mentions import dates_in
from hive_desktop.index import texts
from hive_desktop.index.catalog import Note
from hive_desktop.index.parsing import file_stem
from hive_desktop.index.search.scoring import Ranked

_SHARED = 0.9
"""Of the longer note's text."""
_LEAST_BYTES = 200
"""A shorter note says most by its name."""
_SENTENCE_END = re.compile(r"[\n。]|(?<=[.!?]) ")


def folded(connection: sqlite3.Connection, block: list[Ranked]) -> list[Ranked]:
    """Each group stands where its best note did. Copies have the same best passage, so none of that is hidden."""
    sentences = _Sentences(connection)
    groups: list[list[Ranked]] = []
    for found in block:
        if group := next((each for each in groups if _is_copy(found, each[0], sentences)), None):
            group.append(found)
        else:
            groups.append([found])
    return list(map(_as_one, groups))


def _as_one(group: list[Ranked]) -> Ranked:
    # A copy is named by adding to the original's name.
    (note, scored), *others = sorted(group, key=lambda found: len(file_stem(found[0].path)))
    return note, scored._replace(score=group[0][1].score, copies=tuple(each.path for each, _ in others))


class _Sentences:
    """Reads each note once, and only if it is compared."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._read: dict[int, Counter[str]] = {}

    def of(self, note: Note) -> Counter[str]:
        """The characters that each distinct sentence takes up, the properties included."""
        if note.id not in self._read:
            found = self._read[note.id] = Counter[str]()
            for _, parts in texts.each(self._connection, [note], "folded_properties, folded"):
                for sentence in map(str.strip, _SENTENCE_END.split("\n".join(parts))):
                    found[sentence] += len(sentence)
        return self._read[note.id]


def _is_copy(one: Ranked, other: Ranked, sentences: _Sentences) -> bool:
    if (one[1].passage_key, one[1].exact) != (other[1].passage_key, other[1].exact):
        return False
    first, second = one[0], other[0]
    # Each entry of memory, and each day's note, is a record of its own however alike they are.
    if min(first.size, second.size) < _LEAST_BYTES or first.is_memory_entry or second.is_memory_entry:
        return False
    if first.status != second.status or _are_of_different_days(first, second):
        return False
    ours, theirs = sentences.of(first), sentences.of(second)
    return (ours & theirs).total() >= _SHARED * max(ours.total(), theirs.total(), 1)


def _are_of_different_days(first: Note, second: Note) -> bool:
    """A sync adds the day of the conflict to its copy's name, so that one has its original's dates and one more."""
    ours, theirs = set(dates_in(first.path)), set(dates_in(second.path))
    return not (ours <= theirs or theirs <= ours)
