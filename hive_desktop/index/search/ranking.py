"""Ranked search: FTS5 proposes notes, and a block of them at a time is scored on its text."""

from __future__ import annotations

import heapq
import itertools
import math
import sqlite3
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from hive_desktop.index import texts
from hive_desktop.index.catalog import Note, retired_last
from hive_desktop.index.parsing import file_stem
from hive_desktop.index.search import passages, scoring
from hive_desktop.index.search.candidates import Candidates
from hive_desktop.index.search.hits import Hit, Passage
from hive_desktop.index.search.query import Query, parse_query
from hive_desktop.index.search.scoring import Scored
from hive_desktop.index.search.selection import Source
from hive_desktop.index.words import search_form
from hive_desktop.vault.paths import is_note

if TYPE_CHECKING:
    from hive_desktop.index.vectors import Nearness

_BLOCK = 30
"""Fixed, so that the pages of one search agree whatever their size."""
_MAX_DEFERRED_PARTIAL = 150
"""Notes with only a longer identifier (v1.2.3 for v1.2) go after exact matches, until this many have waited."""
_NEAREST = 10
_SEMANTIC_WEIGHT = 0.1
"""The share of the best text score that a note gains for each standard deviation of similarity above the mean."""
_MIN_SIMILARITY = 0.25
"""Below it, a note that shares no word with the query is unrelated."""

Ranked = tuple[Note, Scored]


class Ranking(NamedTuple):
    hits: list[Hit]
    total: int
    is_total_exact: bool
    """Otherwise it is a lower bound: a note is only known to match once it is scored."""
    attachments: int
    """How many of the total are not notes."""


def ranked(
    notes: Source,
    query: str,
    limit: int,
    offset: int = 0,
    *,
    attachments: Source | None = None,
    nearness: Nearness | None = None,
    width: int = scoring.PASSAGE_CHARS,
) -> Ranking:
    """The best first, each with its best passage of about `width` characters.

    Attachments go among the notes, whose own order they do not affect.
    """
    # One past the page shows whether more follow. The rest of its block is scored already.
    most = (offset + limit) // _BLOCK * _BLOCK + _BLOCK
    page = slice(offset, offset + limit)
    with notes.texts.database.reading() as connection:
        in_notes = _Search(notes, connection, query)
        found, shown = in_notes.best(most, nearness), {}
        if attachments:
            # Only this index is read inside, since damage that is met there is blamed on it.
            with attachments.texts.database.reading() as other_connection:
                in_attachments = _Search(attachments, other_connection, query, in_notes.query)
                found = _merged(found, in_attachments.best(most), in_notes.query)[:most]
                shown = in_attachments.passages(
                    [each for each in found[page] if not is_note(each[0].path)], width
                )
        shown |= in_notes.passages([each for each in found[page] if is_note(each[0].path)], width)
    hits = [
        Hit(note, shown[note.path], each.score) for note, each in list(_with_descending_scores(found))[page]
    ]
    return Ranking(hits, len(found), len(found) < most, sum(not is_note(note.path) for note, _ in found))


class _Search:
    """A query in one snapshot of one source."""

    def __init__(
        self, source: Source, connection: sqlite3.Connection, query: str, beside: Query | None = None
    ) -> None:
        self.query = parse_query(source.texts, connection, query, beside)
        self._connection = connection
        self._candidates = Candidates(source.texts.catalog, connection, source.selection)

    def best(self, most: int, nearness: Nearness | None = None) -> list[Ranked]:
        found = _in_order(self._connection, self.query, self._candidates, nearness)
        return list(itertools.islice(retired_last(found, self._goes_last), most))

    def _goes_last(self, found: Ranked) -> bool:
        """A retired note, unless the query has the identifier in its name, such as ADR-009."""
        note = found[0]
        return bool(note.retired) and not any(
            part.alone.search(search_form(file_stem(note.path))) for part in self.query.exact
        )

    def passages(self, found: list[Ranked], width: int) -> dict[str, list[Passage]]:
        return {
            note.path: passages.of_note(self._connection, self.query, note, each, width)
            for note, each in found
        }


def _merged(notes: list[Ranked], attachments: list[Ranked], query: Query) -> list[Ranked]:
    # Once an identifier is found, its loose words are no match, as among notes alone.
    if query.only_exact and any(each.exact for _, each in notes):
        attachments = [pair for pair in attachments if pair[1].exact]
    return list(heapq.merge(notes, attachments, key=lambda pair: (-pair[1].exact, -pair[1].score)))


def _in_order(
    connection: sqlite3.Connection, query: Query, candidates: Candidates, nearness: Nearness | None
) -> Iterator[Ranked]:
    deferred: list[Ranked] = []
    partial: list[Ranked] = []
    found_exact = False
    for block in _blocks(connection, query, candidates.exact(query)):
        deferred += [each for each in block if not each[1].exact]
        exact = _sorted([each for each in block if each[1].exact], nearness)
        found_exact |= bool(exact)
        partial += [each for each in exact if each[1].is_partial]
        yield from (each for each in exact if not each[1].is_partial)
        if len(partial) >= _MAX_DEFERRED_PARTIAL:
            yield from partial
            partial = []
    yield from partial
    if query.only_exact and (found_exact or query.is_quoted):
        return
    if nearness:
        deferred += next(_blocks(connection, query, candidates.among(nearness.nearest(), _NEAREST)), [])
    for stream in (candidates.likely(query.terms), candidates.remaining(query.terms)):
        for block in _blocks(connection, query, stream):
            yield from _sorted(block + deferred, nearness)
            deferred = []
    yield from _sorted(deferred, nearness)


def _blocks(connection: sqlite3.Connection, query: Query, notes: Iterator[Note]) -> Iterator[list[Ranked]]:
    while block := list(itertools.islice(notes, _BLOCK)):
        stored = texts.each(connection, block, "names, tags, details, folded")
        yield [(note, scoring.score(query, *parts)) for note, parts in stored]


def _sorted(block: list[Ranked], nearness: Nearness | None) -> list[Ranked]:
    scale = max((each.score for _, each in block), default=0) or 1
    weighed = []
    for note, each in block:
        score, position = each.score, each.position
        if nearness and (close := nearness.of(note.path)) and (score or close.similarity > _MIN_SIMILARITY):
            score += _SEMANTIC_WEIGHT * scale * max(0.01, close.z_score)
            position = close.position if position is None else position
        if score or each.exact:
            weighed.append((note, each._replace(score=score * scoring.boost(note), position=position)))
    return sorted(weighed, key=lambda pair: (-pair[1].exact, -pair[1].score, pair[0].path))


def _with_descending_scores(order: list[Ranked]) -> Iterator[Ranked]:
    """Caps each score at the one before, since a note of a later block can outscore an earlier one."""
    ceiling = math.inf
    for note, scored in order:
        ceiling = min(ceiling, scored.score)
        yield note, scored._replace(score=ceiling)
