"""Ranked search: one page of the best notes and attachments."""

import heapq
import math
from collections.abc import Iterator
from typing import NamedTuple

from hive_desktop.index.catalog import Note
from hive_desktop.index.search import scoring
from hive_desktop.index.search.hits import Hit
from hive_desktop.index.search.ordering import BLOCK, Ordering
from hive_desktop.index.search.query import Query
from hive_desktop.index.search.question import Question
from hive_desktop.index.search.scoring import Ranked, Scored
from hive_desktop.index.search.selection import Source
from hive_desktop.vault.paths import is_note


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
        in_notes = Ordering(notes, connection, question)
        # One past the page shows whether more follow.
        found, is_all = in_notes.best(page.stop + 1)
        has_literal = any(_is_literal(each) for _, each in found)
        shown = {}
        if attachments:
            # Only this index is read inside, since damage that is met there is blamed on it.
            with attachments.texts.database.reading() as other_connection:
                words_alone = Question(question.text, question.is_literal, asked=question.asked)
                in_attachments = Ordering(attachments, other_connection, words_alone, in_notes.query)
                others, is_all_others = in_attachments.best(page.stop + 1)
                most = page.stop // BLOCK * BLOCK + BLOCK
                found = _merged(found, others, in_notes.query)
                found, is_all = found[:most], is_all and is_all_others and len(found) < most
                shown = in_attachments.hits(
                    [each for each in found[page] if not is_note(each[0].path)], width
                )
        shown |= in_notes.hits([each for each in found[page] if is_note(each[0].path)], width)
    hits = [shown[note.path]._replace(score=score) for note, score in list(_descending_scores(found))[page]]
    others_total = sum(not is_note(note.path) for note, _ in found)
    return Ranking(hits, len(found), is_all, others_total, has_literal, question)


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
