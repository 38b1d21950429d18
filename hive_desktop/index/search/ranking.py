"""Ranked search: FTS5 proposes notes, and a block of them at a time is scored on its text."""

import itertools
import math
import sqlite3
from collections.abc import Iterator

from hive_desktop.index import texts
from hive_desktop.index.catalog import Note
from hive_desktop.index.index import Index
from hive_desktop.index.search import scoring
from hive_desktop.index.search.candidates import Candidates
from hive_desktop.index.search.hits import Hit, Outline, Passage, excerpt
from hive_desktop.index.search.question import Question, read_question
from hive_desktop.index.search.scoring import Scored
from hive_desktop.index.search.selection import Selection

_BLOCK = 30
"""Fixed, so that the pages of one search agree whatever their size."""

Ranked = tuple[Note, Scored]


def ranked(
    index: Index,
    query: str,
    selection: Selection,
    limit: int,
    offset: int = 0,
    width: int = scoring.PASSAGE_CHARS,
) -> list[Hit]:
    """The best notes first, each with its best passage of about `width` characters."""
    with index.database.reading() as connection:
        question = read_question(index, connection, query)
        order = _in_order(connection, question, Candidates(index.catalog, connection, selection))
        page = list(itertools.islice(_never_rising(order), offset, offset + limit))
        return [
            Hit(note, _passages(connection, note, scored.position, width), scored.score)
            for note, scored in page
        ]


def _in_order(connection: sqlite3.Connection, question: Question, candidates: Candidates) -> Iterator[Ranked]:
    near_misses: list[Ranked] = []
    found_exact = False
    for block in _blocks(connection, question, candidates.exact(question)):
        near_misses += [each for each in block if not each[1].exact]
        for each in block:
            if each[1].exact:
                found_exact = True
                yield each
    if question.only_exact and (found_exact or question.is_quoted):
        return
    for stream in (candidates.likely(question.terms), candidates.remaining(question.terms)):
        for block in _blocks(connection, question, stream):
            yield from sorted(block + near_misses, key=_order)
            near_misses = []
    yield from sorted(near_misses, key=_order)


def _blocks(
    connection: sqlite3.Connection, question: Question, notes: Iterator[Note]
) -> Iterator[list[Ranked]]:
    while block := list(itertools.islice(notes, _BLOCK)):
        stored = texts.fetch(connection, [note.id for note in block], "names, tags, details, folded")
        scored = [(note, scoring.score(question, note, *stored[note.id])) for note in block]
        yield sorted((each for each in scored if each[1].score or each[1].exact), key=_order)


def _order(each: Ranked) -> tuple[int, float, str]:
    note, scored = each
    return -scored.exact, -scored.score, note.path


def _never_rising(order: Iterator[Ranked]) -> Iterator[Ranked]:
    """A note of a later block may outscore an earlier one, which would only puzzle a reader."""
    ceiling = math.inf
    for note, scored in order:
        ceiling = min(ceiling, scored.score)
        yield note, scored._replace(score=ceiling)


def _passages(connection: sqlite3.Connection, note: Note, position: int | None, width: int) -> list[Passage]:
    """With no match in the text, the note's opening."""
    headings, folded, body = texts.fetch(connection, [note.id], "headings, folded, body")[note.id]
    if position is None:
        position = len(folded) - len(folded.lstrip())
    line = folded.count("\n", 0, position)
    column = position - folded.rfind("\n", 0, position) - 1
    onward = body.split("\n", line)[-1]
    text = excerpt(onward, column, width) if column > width // 4 else excerpt(onward, 0, width)
    return [Outline(headings).passage(note.body_line + line, text)] if text else []
