"""Ranked search: FTS5 proposes notes, and a block of them at a time is scored on its text."""

import heapq
import itertools
import math
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from hive_desktop.index import texts
from hive_desktop.index.catalog import Note, retired_last
from hive_desktop.index.parsing import file_stem
from hive_desktop.index.search import copies, passages, scoring
from hive_desktop.index.search.candidates import Candidates
from hive_desktop.index.search.hits import Hit
from hive_desktop.index.search.query import Query, parse_query
from hive_desktop.index.search.question import Question
from hive_desktop.index.search.scoring import Ranked, Scored
from hive_desktop.index.search.selection import Source
from hive_desktop.index.words import search_form
from hive_desktop.vault.paths import is_note, parent

_BLOCK = 30
"""Fixed, so that the pages of one search agree whatever their size."""
_MAX_DEFERRED_PARTIAL = 150
"""Notes with only a longer identifier (v1.2.3 for v1.2) go after exact matches, until this many have waited."""
_NEAREST = 10
_MOST_DATED = 400
"""A year of daily notes."""
_BROAD_TERMS = 2
"""So few name a kind of note, and a time then picks among those. More describe one note, and a time is a hint."""


class Ranking(NamedTuple):
    hits: list[Hit]
    total: int
    is_total_exact: bool
    """Otherwise it is a lower bound: a note is only known to match once it is scored."""
    attachments: int
    """How many of the total are not notes."""
    has_literal_notes: bool
    """Whether any note was found by a word as typed or by its date, rather than by a guess."""
    question: Question


def ranked(
    notes: Source,
    question: Question,
    limit: int,
    offset: int = 0,
    *,
    attachments: Source | None = None,
    width: int = scoring.PASSAGE_CHARS,
) -> Ranking:
    """The best first, each with its best passage of about `width` characters.

    Attachments go among the notes, whose own order they do not affect.
    """
    page = slice(offset, offset + limit)
    with notes.texts.database.reading() as connection:
        in_notes = _Search(notes, connection, question)
        # One past the page shows whether more follow.
        found, is_all = in_notes.best(page.stop + 1)
        has_literal = any(_is_literal(each) for _, each in found)
        shown = {}
        if attachments:
            # Only this index is read inside, since damage that is met there is blamed on it.
            with attachments.texts.database.reading() as other_connection:
                words_alone = Question(question.text, question.is_literal)
                in_attachments = _Search(attachments, other_connection, words_alone, in_notes.query)
                others, is_all_others = in_attachments.best(page.stop + 1)
                most = page.stop // _BLOCK * _BLOCK + _BLOCK
                found = _merged(found, others, in_notes.query)
                found, is_all = found[:most], is_all and is_all_others and len(found) < most
                shown = in_attachments.hits(
                    [each for each in found[page] if not is_note(each[0].path)], width
                )
        shown |= in_notes.hits([each for each in found[page] if is_note(each[0].path)], width)
    hits = [shown[note.path]._replace(score=score) for note, score in list(_descending_scores(found))[page]]
    others_total = sum(not is_note(note.path) for note, _ in found)
    return Ranking(hits, len(found), is_all, others_total, has_literal, question)


class _Search:
    """A question in one snapshot of one source."""

    def __init__(
        self, source: Source, connection: sqlite3.Connection, question: Question, beside: Query | None = None
    ) -> None:
        self.query = parse_query(
            source.texts,
            connection,
            question.text,
            beside,
            corrects=not question.is_literal,
            folders=question.folders,
        )
        self._question = question
        self._connection = connection
        self._candidates = Candidates(source.texts.catalog, connection, source.selection)
        time_words = (
            source.texts.tokenizer.tokens(search_form(question.time_words)) if question.time_words else []
        )
        self._topic = [term for term in self.query.terms if term.word not in time_words]
        self._time_terms = [term for term in self.query.terms if term.word in time_words]
        self._is_broad = len(self._topic) <= _BROAD_TERMS

    def best(self, least: int) -> tuple[list[Ranked], bool]:
        """At least so many if there are, in whole blocks, and whether that is all of them."""
        stream = retired_last(self._in_order(), self._goes_last)
        found: list[Ranked] = []
        while len(found) < least:
            block = list(itertools.islice(stream, _BLOCK))
            found += block if self._question.is_literal else copies.folded(self._connection, block)
            if len(block) < _BLOCK:
                return found, True
        return found, False

    def hits(self, found: list[Ranked], width: int) -> dict[str, Hit]:
        return {
            note.path: passages.hit(self._connection, self.query, note, each, width) for note, each in found
        }

    def _goes_last(self, found: Ranked) -> bool:
        """A retired note, unless the query has the identifier in its name, such as ADR-009."""
        note = found[0]
        return bool(note.retired) and not any(
            part.alone.search(search_form(file_stem(note.path))) for part in self.query.exact
        )

    def _in_order(self) -> Iterator[Ranked]:
        query, candidates = self.query, self._candidates
        deferred: list[Ranked] = []
        partial: list[Ranked] = []
        found_exact = False
        for block in self._blocks(candidates.exact(query)):
            deferred += [each for each in block if not each[1].exact]
            exact = self._sorted([each for each in block if each[1].exact], is_first=not found_exact)
            found_exact |= bool(exact)
            partial += [each for each in exact if each[1].is_partial]
            yield from (each for each in exact if not each[1].is_partial)
            if len(partial) >= _MAX_DEFERRED_PARTIAL:
                yield from partial
                partial = []
        yield from partial
        if query.only_exact and (found_exact or query.is_quoted):
            return
        likely = self._blocks(candidates.likely(query.terms))
        first = deferred + next(likely, []) + self._scored(list(self._proposed_by_question()))
        yield from self._sorted(first, is_first=True)
        dated = candidates.among(self._question.period.within() if self._question.period else ())
        for block in itertools.chain(
            likely, self._blocks(dated), self._blocks(candidates.remaining(query.terms))
        ):
            yield from self._sorted(block)

    def _proposed_by_question(self) -> Iterator[Note]:
        """The notes that could be best for their meaning or their date, and that the words alone might miss."""
        question, candidates = self._question, self._candidates
        if question.meaning:
            yield from itertools.islice(candidates.at(question.meaning.nearest()), _NEAREST)
        if question.period:
            dated = (
                candidates.holding(self._topic, question.period.dated),
                candidates.among(question.period.within()),
            )
            yield from itertools.islice(itertools.chain(*dated), _MOST_DATED if self._is_broad else _BLOCK)
        if question.recency:
            matching = candidates.all_holding(self._topic, question.folders)
            if question.period:
                matching = list(set(matching).intersection(question.period.within()))
            yield from itertools.islice(candidates.among(question.recency.in_order(matching)), _BLOCK)

    def _blocks(self, notes: Iterator[Note]) -> Iterator[list[Ranked]]:
        while block := list(itertools.islice(notes, _BLOCK)):
            yield self._scored(block)

    def _scored(self, notes: list[Note]) -> list[Ranked]:
        stored = texts.each(self._connection, notes, "names, tags, details, folded")
        return [
            (
                note,
                scoring.score(self.query, *parts, folder=parent(note.path) if self._question.folders else ""),
            )
            for note, parts in stored
        ]

    def _sorted(self, block: list[Ranked], *, is_first: bool = False) -> list[Ranked]:
        question = self._question
        if question.recency and not self._topic:  # "What is new?" is about any note.
            block = [(note, each._replace(score=each.score or 1)) for note, each in block]
        if question.meaning:
            block = question.meaning.weigh(block)
        if question.period:
            block = question.period.weigh(block, self._time_terms, is_broad=self._is_broad)
        block = [
            (note, each._replace(score=each.score * scoring.boost(note)))
            for note, each in block
            if each.score or each.exact
        ]
        block.sort(key=lambda pair: (-pair[1].exact, -pair[1].score, pair[0].path))
        if question.recency and is_first:
            return question.recency.arrange(block, question.period, is_broad=self._is_broad)
        return block


def _is_literal(scored: Scored) -> bool:
    return bool(scored.exact or scored.date) or not all(term.correction for term in scored.held)


def _merged(notes: list[Ranked], attachments: list[Ranked], query: Query) -> list[Ranked]:
    # Once an identifier is found, its loose words are no match, as among notes alone.
    if query.only_exact and any(each.exact for _, each in notes):
        attachments = [pair for pair in attachments if pair[1].exact]
    return list(heapq.merge(notes, attachments, key=lambda pair: (-pair[1].exact, -pair[1].score)))


def _descending_scores(order: list[Ranked]) -> Iterator[tuple[Note, float]]:
    """Caps each score at the one before, since a note of a later block can outscore an earlier one."""
    ceiling = math.inf
    for note, scored in order:
        ceiling = min(ceiling, scored.score)
        yield note, ceiling
