"""Folding near-identical notes, such as a sync's conflict copy or a page clipped twice, into one hit."""

import functools
import re
import sqlite3
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from hive_desktop.dates.mentions import dates_in
from hive_desktop.dates.spans import Span
from hive_desktop.index import texts
from hive_desktop.index.catalog import Note
from hive_desktop.index.parsing import file_stem
from hive_desktop.index.search.scoring import Ranked

_SHARED = 0.9
"""Of the longer note's text, if one is named like a copy of the other. Otherwise all of it."""
_LEAST_CHARS = 200
"""A shorter note says most by its name."""
_CONFLICT = r" \([^()]*conflict[^()]*\)|\.sync-conflict[-\w]*"
_CONFLICT_MARK = re.compile(_CONFLICT)
"""It holds the day of the conflict, which is not the note's."""
_COPY_MARK = re.compile(rf"(?:{_CONFLICT}| \(?\d\d?\)?|(?: -)? \(?copy\)?)+$")
_SENTENCE_END = re.compile(r"[\n。]|(?<=[.!?]) ")


def folded(connection: sqlite3.Connection, block: list[Ranked]) -> list[Ranked]:
    """Each group stands where its best note did. Copies have the same best passage, so none of that is hidden."""
    content = functools.cache(functools.partial(_content, connection))
    groups: list[list[Ranked]] = []
    for found in block:
        if group := next((each for each in groups if _is_copy(found, each[0], content)), None):
            group.append(found)
        else:
            groups.append([found])
    return list(map(_as_one, groups))


def _as_one(group: list[Ranked]) -> Ranked:
    # A copy is named by adding to the original's name.
    (note, scored), *others = sorted(group, key=lambda found: len(file_stem(found[0].path)))
    return note, scored._replace(score=group[0][1].score, copies=tuple(each.path for each, _ in others))


class _Content(NamedTuple):
    properties: list[str]
    """Without dates, which differ when a page is clipped again."""
    sentences: Counter[str]
    """The characters that each distinct one takes up."""


def _content(connection: sqlite3.Connection, note: Note) -> _Content:
    content = _Content([], Counter())
    for _, (properties, text) in texts.each(connection, [note], "folded_properties, folded"):
        content.properties.extend(line for line in properties.splitlines() if not dates_in(line))
        for sentence in map(str.strip, _SENTENCE_END.split(text)):
            content.sentences[sentence] += len(sentence)
    return content


def _is_copy(one: Ranked, other: Ranked, content: Callable[[Note], _Content]) -> bool:
    (first, scored), (second, also) = one, other
    if (scored.passage_key, scored.exact, scored.date) != (also.passage_key, also.exact, also.date):
        return False
    # Each entry of memory, and each day's note, is a record of its own however alike they are.
    if first.is_memory_entry or second.is_memory_entry or _days(first) != _days(second):
        return False
    ours, theirs = content(first), content(second)
    longer = max(ours.sentences.total(), theirs.sentences.total())
    least = _SHARED if _original_name(first) == _original_name(second) else 1
    shared = (ours.sentences & theirs.sentences).total()
    return ours.properties == theirs.properties and longer >= _LEAST_CHARS and shared >= least * longer


def _original_name(note: Note) -> str:
    return _COPY_MARK.sub("", file_stem(note.path).casefold())


def _days(note: Note) -> list[Span]:
    return dates_in(_CONFLICT_MARK.sub("", note.path.casefold()))
