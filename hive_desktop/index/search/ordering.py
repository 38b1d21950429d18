"""The order of one index's notes for a question: FTS5 proposes them, and a block at a time is scored on its text."""

import itertools
import sqlite3
from collections.abc import Iterator

from hive_desktop.dates.mentions import dates_in
from hive_desktop.index import texts
from hive_desktop.index.catalog import Note, retired_last
from hive_desktop.index.parsing import file_stem
from hive_desktop.index.search import copies, passages, scoring
from hive_desktop.index.search.candidates import Candidates
from hive_desktop.index.search.dating.topic import Topic
from hive_desktop.index.search.hits import Hit
from hive_desktop.index.search.query import Query, parse_query
from hive_desktop.index.search.question import Question
from hive_desktop.index.search.scoring import Ranked
from hive_desktop.index.search.selection import Source
from hive_desktop.index.words import search_form
from hive_desktop.vault.paths import parent

BLOCK = 30
"""Fixed, so that the pages of one search agree whatever their size."""
_MAX_DEFERRED_PARTIAL = 150
"""Notes with only a longer identifier (v1.2.3 for v1.2) go after exact matches, until this many have waited."""
_NEAREST = 10
_MOST_DATED = 400
"""A year of daily notes."""
_FEW = 3


class Ordering:
    """A question in one snapshot of one source."""

    def __init__(
        self, source: Source, connection: sqlite3.Connection, question: Question, beside: Query | None = None
    ) -> None:
        self._question = question
        self._connection = connection
        self._tokens = source.texts.tokenizer.tokens
        self._candidates = Candidates(source.texts.catalog, connection, source.selection)
        self._time_words = self._tokens(search_form(question.asked.phrase)) if question.asked else []
        self.query = parse_query(
            source.texts,
            connection,
            question.text,
            beside,
            may_stand_in=None if question.is_literal else self._may_stand_in,
            folders=question.folders,
        )
        self._topic = Topic(connection, self.query, self._time_words)

    def _may_stand_in(self, typed: str, correction: str) -> bool:
        """A reply names it, so it must be a word of a note that the caller may find."""
        return typed not in self._time_words and bool(self._candidates.with_phrase([correction], 1))

    def best(self, least: int) -> tuple[list[Ranked], bool]:
        """At least so many if there are, in whole blocks, and whether that is all of them."""
        stream = retired_last(self._in_order(), self._goes_last)
        found: list[Ranked] = []
        while len(found) < least:
            block = list(itertools.islice(stream, BLOCK))
            found += block if self._question.is_literal else copies.folded(self._connection, block)
            if len(block) < BLOCK:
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
        spelled_out, namesakes = self._not_about_time()
        proposed = itertools.chain(candidates.among(spelled_out + namesakes), self._proposed_by_question())
        first = self._sorted(deferred + next(likely, []) + self._scored(list(proposed)), is_first=True)
        yield from _promoted(_promoted(first, namesakes, 1), spelled_out, 0)
        dated = candidates.among(self._question.period.within if self._question.period else ())
        for block in itertools.chain(
            likely, self._blocks(dated), self._blocks(candidates.remaining(query.terms))
        ):
            yield from self._sorted(block)

    def _not_about_time(self) -> tuple[list[Note], list[Note]]:
        """The few notes that spell out the whole query, such as "Last Week Tonight", and those named like its time.

        Many would be a template's heading, or daily notes.
        """
        if not (self._question.period or self._question.recency):
            return [], []

        def few(tokens: list[str], column: str = "") -> list[Note]:
            notes = self._candidates.with_phrase(tokens, _FEW + 1, column) if tokens else []
            return notes if len(notes) <= _FEW else []

        whole = self._tokens(search_form(self._question.text))
        named = few([word for word in self._time_words if word in self.query.words], "names")
        return few(whole, "names") or few(whole), [note for note in named if not dates_in(note.path)]

    def _proposed_by_question(self) -> Iterator[Note]:
        """The notes that could be best for their meaning or their date, and that the words alone might miss."""
        question, candidates = self._question, self._candidates
        if question.meaning:
            yield from itertools.islice(candidates.at(question.meaning.nearest()), _NEAREST)
        if question.period:
            dated = (
                candidates.holding(self._topic.terms, question.period.dated),
                candidates.among(question.period.within),
            )
            yield from itertools.islice(
                itertools.chain(*dated), _MOST_DATED if self._topic.is_broad else BLOCK
            )
        if question.recency and (self._topic.terms or self._topic.is_anything):
            matching = candidates.all_holding(self._topic.terms, question.folders)
            if question.period:
                matching = list(set(matching).intersection(question.period.within))
            yield from itertools.islice(candidates.among(question.recency.in_order(matching)), BLOCK)

    def _blocks(self, notes: Iterator[Note]) -> Iterator[list[Ranked]]:
        while block := list(itertools.islice(notes, BLOCK)):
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
        if question.recency and self._topic.is_anything:
            block = [(note, each._replace(score=each.score or 1)) for note, each in block]
        if question.meaning:
            block = question.meaning.weigh(block)
        if question.period:
            block = question.period.weigh(block, self._topic)
        block = [
            (note, each._replace(score=each.score * scoring.boost(note)))
            for note, each in block
            if each.score or each.exact
        ]
        block.sort(key=lambda pair: (-pair[1].exact, -pair[1].score, pair[0].path))
        if question.recency and is_first:
            return question.recency.arrange(block, self._topic, question.period)
        return block


def _promoted(order: list[Ranked], notes: list[Note], place: int) -> list[Ranked]:
    """With those of `notes` that come later moved up to a place, and given its score."""
    head, rest = order[:place], order[place:]
    moved = [(note, each._replace(score=rest[0][1].score)) for note, each in rest if note in notes]
    return head + moved + [found for found in rest if found[0] not in notes]
