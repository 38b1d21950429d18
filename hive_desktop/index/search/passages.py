"""What ranked search shows of a note: its best passage, and the properties that match where its text does not."""

import json
import sqlite3
from collections.abc import Mapping

from hive_desktop.index import texts
from hive_desktop.index.catalog import Note
from hive_desktop.index.index import Index
from hive_desktop.index.letters import plain_letters
from hive_desktop.index.parsing import scalars
from hive_desktop.index.plugin_data import without_base64
from hive_desktop.index.search import scoring
from hive_desktop.index.search.dating.sections import line_starts, section
from hive_desktop.index.search.hits import (
    Hit,
    Outline,
    Passage,
    column_before,
    excerpt,
    excerpt_lines,
    place_of,
)
from hive_desktop.index.search.query import Query, parse_query
from hive_desktop.index.search.scoring import Scored
from hive_desktop.index.words import search_form
from hive_desktop.text.folding import fold
from hive_desktop.vault.paths import is_note

_ALWAYS_SHOWN = ("type", "status", "tags", "created")
_PROPERTY_SEPARATOR = ";\n"


def hit(connection: sqlite3.Connection, query: Query, note: Note, scored: Scored, width: int) -> Hit:
    corrections = tuple((term.word, term.correction) for term in scored.held if term.correction)
    found = _of_note(connection, query, note, scored, width)
    has_word = bool(scored.held or scored.exact)
    return Hit(note, found, scored.score, has_word, corrections, scored.date, scored.copies)


def _of_note(
    connection: sqlite3.Connection, query: Query, note: Note, scored: Scored, width: int
) -> list[Passage]:
    columns = "names, properties, headings, folded, body"
    _, (names, stored, headings, folded, body) = next(texts.each(connection, [note], columns))
    position = scoring.thorough_position(query, names, folded) if scored.is_truncated else scored.position
    outline = Outline(headings)
    if scored.date and scored.date.line:
        part = section(note, scored.date, line_starts(folded))
        position = part.start + (scoring.thorough_position(query, "", folded[part]) or 0)
    line, text = _excerpt_at(body, folded, position, width, None if is_note(note.path) else outline)
    properties = json.loads(stored)
    matching = _matching_properties(query, properties, f"{names}\n{folded}")
    if not text:
        shown = excerpt(_as_text(matching | properties), 0, width)
        return [Passage(0, "", shown)] if shown else []
    in_body = outline.passage(note.body_line + line, text)
    if not matching:
        return [in_body]
    in_properties = Passage(0, "", _best_passage(query, _as_text(matching), width))
    return [in_properties, in_body] if position is None else [in_body, in_properties]


def of_text(index: Index, query: str, text: str, width: int) -> str:
    """The best passage of a text that is not in the index."""
    with index.database.reading() as connection:
        return _best_passage(parse_query(index, connection, query), text, width)


def _as_text(properties: Mapping[str, object]) -> str:
    values = ((name, without_base64(", ".join(scalars(value)))) for name, value in properties.items())
    return _PROPERTY_SEPARATOR.join(f"{name}: {value}" for name, value in values if value)


def _matching_properties(query: Query, properties: Mapping[str, object], text: str) -> dict[str, object]:
    """The properties that hold a query term which the text lacks."""
    lines = {
        name: plain_letters(search_form(_as_text({name: value})))
        for name, value in properties.items()
        if name not in _ALWAYS_SHOWN
    }
    everything = "\n".join(lines.values())
    if terms := [term for term in query.terms if scoring.presence(everything, term)]:
        text = plain_letters(text)
        terms = [term for term in terms if not scoring.presence(text, term)]
    return {
        name: properties[name]
        for name, line in lines.items()
        if any(scoring.presence(line, term) for term in terms)
    }


def _best_passage(query: Query, text: str, width: int) -> str:
    if len(text) <= width:
        return excerpt_lines(text, 0, width)
    folded = search_form(text)
    return _excerpt_at(text, folded, scoring.thorough_position(query, "", folded), width)[1]


def _excerpt_at(
    body: str, folded: str, position: int | None, width: int, parts: Outline | None = None
) -> tuple[int, str]:
    """Its line, counted from 0, and its text. With no match in the text, the opening.

    It stays within one of `parts`, an attachment's pages or cards.
    """
    if position is None or position >= len(folded):
        position = len(folded) - len(folded.lstrip())
    line, column = place_of(folded, position)
    rest = body.split("\n", line)[-1]
    if parts and (lines := parts.lines_under_heading(line + 1)):
        rest = "\n".join(rest.split("\n", lines)[:lines])
    return line, excerpt_lines(rest, column_before(fold, rest.partition("\n")[0], column), width)
