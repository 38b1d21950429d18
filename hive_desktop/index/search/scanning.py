"""Plain and regex search: every note that holds a text or a pattern, in path order."""

import itertools
import json
import re
import sqlite3
import time
from collections.abc import Callable, Generator, Iterable, Iterator

import regex

from hive_desktop.base import limits
from hive_desktop.base.errors import Invalid
from hive_desktop.index import texts, vocabulary
from hive_desktop.index.catalog import Note
from hive_desktop.index.index import Index
from hive_desktop.index.parsing import file_stem
from hive_desktop.index.search import literals
from hive_desktop.index.search.hits import LINES_SHOWN, Hit, Outline, Passage, column_before, excerpt
from hive_desktop.index.search.selection import Selection
from hive_desktop.text.encoding import with_lf
from hive_desktop.text.folding import compose, fold
from hive_desktop.text.regexes import compile_bounded

REGEX_SECONDS = 1.5
_CHARS_PER_EXTRA_SECOND = 10_000_000
"""A pattern that does not backtrack badly reads several times as fast, so it never times out."""
_NOTE_OVERHEAD_CHARS = 500
_FIRST_TRY_S = 0.1
_HINT = "Correct it, or leave use_regex off to search for the text itself."
_FIRST_CHUNK, _CHUNK_BYTES = 12, 2 * limits.MIB
_CONTAINS = "(instr(names, ?{0}) OR instr(tags, ?{0}) OR instr(folded, ?{0}))"
_SPANS_LINES = re.compile(r"(?<!\\)(?:\\\\)*\\n|\n|\(\?[a-z]*s")
_LOOKS_PAST_LINE = re.compile(r"\\[AZzG]|\(\?<?[!>]|[*+?}]\+")

Place = tuple[int, int]
"""A line, counted from 0, and a column."""


class OutOfTime(Invalid):
    def __init__(self, path: str) -> None:
        super().__init__(
            f"The regex took too long, and was stopped at '{path}'.",
            "Avoid nested repeats such as (a+)+, put a literal word in it, or give a project.",
        )


def plain(index: Index, query: str, selection: Selection) -> Generator[Hit, None, None]:
    """Close the iterator when done: it holds a snapshot of the index."""
    needle = fold(with_lf(query))
    with index.database.reading() as connection:
        notes = _notes_containing(index, connection, [[needle]], selection)
        for note, (headings, folded, body) in texts.each(connection, notes, "headings, folded, body"):
            labels = _labels(note, lambda label: needle in fold(label))
            if (hit := _hit(note, labels, _places(folded, needle), body, headings, fold)).passages:
                yield hit


def matching(index: Index, pattern: str, selection: Selection) -> Generator[Hit, None, None]:
    """Like `plain`, for a regex. Raises OutOfTime, after the hits found until then."""
    matcher = _Matcher(compose(pattern))
    choices = [[fold(text) for text in choice] for choice in literals.required(compose(pattern))]
    with index.database.reading() as connection:
        notes = _notes_containing(index, connection, choices, selection)
        for note, (headings, body) in texts.each(connection, notes, "headings, body"):
            body = compose(body)
            try:
                labels = _labels(note, lambda label: bool(matcher.search(compose(label))))
                hit = _hit(note, labels, matcher.places(body), body, headings, str)
            except TimeoutError:
                raise OutOfTime(note.path) from None
            matcher.deadline += (len(body) + _NOTE_OVERHEAD_CHARS) / _CHARS_PER_EXTRA_SECOND
            if hit.passages:
                yield hit


def _notes_containing(
    index: Index, connection: sqlite3.Connection, choices: literals.Choices, selection: Selection
) -> Iterator[Note]:
    """The notes that hold every text of some choice, checked a few at a time, since most searches stop early."""
    ids = vocabulary.candidates(connection, [list(map(index.tokenizer.tokens, each)) for each in choices])
    catalog = index.catalog
    if ids is None:
        notes: Iterable[Note] = catalog.notes(selection.folder)
    elif len(ids) * 20 < catalog.count(selection.folder):
        notes = sorted(filter(None, map(catalog.by_id, ids)), key=lambda note: note.path)
    else:
        notes = (note for note in catalog.notes(selection.folder) if note.id in ids)
    numbers = itertools.count(2)
    condition = " OR ".join(
        " AND ".join(_CONTAINS.format(next(numbers)) for _ in each) or "1" for each in choices
    )
    sql = (
        "SELECT json_group_array(id) FROM texts "
        f"WHERE id IN (SELECT value FROM json_each(?1)) AND ({condition})"
    )
    for chunk in _chunks(filter(selection.admits, notes)):
        parameters = (json.dumps([note.id for note in chunk]), *itertools.chain(*choices))
        found = set(json.loads(connection.execute(sql, parameters).fetchone()[0]))
        yield from (note for note in chunk if note.id in found)


def _chunks(notes: Iterable[Note]) -> Iterator[list[Note]]:
    chunk: list[Note] = []
    size, most = 0, _FIRST_CHUNK
    for note in notes:
        chunk.append(note)
        size += note.size
        if len(chunk) >= most or size >= _CHUNK_BYTES:
            yield chunk
            chunk, size, most = [], 0, most * 2
    if chunk:
        yield chunk


def _labels(note: Note, matches: Callable[[str], bool]) -> list[str]:
    labels = [
        ("file name", file_stem(note.path)),
        *(("alias", alias) for alias in note.aliases),
        *(("tag", f"#{tag}") for tag in note.tags),
    ]
    return [f"{kind}: {excerpt(label, 0)}" for kind, label in labels if matches(label)]


def _hit(
    note: Note,
    labels: list[str],
    places: Iterator[Place],
    body: str,
    headings: str,
    searched_as: Callable[[str], str],
) -> Hit:
    found = list(itertools.islice(places, LINES_SHOWN + 1))
    passages = [Passage(0, "", label) for label in labels[: max(1, LINES_SHOWN - len(found))]]
    shown = found[: LINES_SHOWN - len(passages)]
    if shown:
        lines, outline = body.split("\n", shown[-1][0] + 1), Outline(headings)
        for number, column in shown:
            text = excerpt(lines[number], column_before(searched_as, lines[number], column))
            passages.append(outline.passage(note.body_line + number, text))
    return Hit(note, passages, more_lines=len(found) > len(shown))


def _places(text: str, needle: str) -> Iterator[Place]:
    return _first_in_each_line(text, lambda start: text.find(needle, start))


def _first_in_each_line(text: str, find: Callable[[int], int]) -> Iterator[Place]:
    line = start = 0
    while (position := find(start)) >= 0:
        line += text.count("\n", start, position)
        yield line, position - text.rfind("\n", 0, position) - 1
        start, line = text.find("\n", position) + 1, line + 1
        if not start:
            return


class _Matcher:
    """Matches a line at a time, as grep does, unless the pattern itself names a line break."""

    def __init__(self, pattern: str) -> None:
        self.deadline = time.monotonic() + REGEX_SECONDS
        self._pattern = compile_bounded(
            pattern, regex.IGNORECASE | regex.MULTILINE, limits.REGEX_CHARS, _HINT
        )
        self._spans_lines = bool(_SPANS_LINES.search(pattern.replace("[^\\n]", "")))
        self._can_skip_ahead = not _LOOKS_PAST_LINE.search(pattern)

    def search(self, text: str, start: int = 0) -> regex.Match[str] | None:
        # regex's timeout counts CPU time and our deadline is wall time, so each try measures their ratio for the next.
        started, timeout = time.monotonic(), _FIRST_TRY_S
        while started < self.deadline:
            try:
                return self._pattern.search(text, start, concurrent=True, timeout=timeout)
            except TimeoutError:
                now = time.monotonic()
                share = timeout / max(now - started, timeout)
                started, timeout = now, min(4 * timeout, (self.deadline - now) * share)
        raise TimeoutError

    def places(self, text: str) -> Iterator[Place]:
        return _first_in_each_line(text, lambda start: self._find(text, start))

    def _find(self, text: str, start: int) -> int:
        while start < len(text):
            if self._spans_lines or self._can_skip_ahead:
                if not (found := self.search(text, start)):
                    break
                if self._spans_lines:
                    return found.start()
                start = text.rfind("\n", 0, found.start()) + 1
            end = text.find("\n", start)
            end = len(text) if end < 0 else end
            if start < len(text) and (found := self.search(text[start:end])):
                return start + found.start()
            start = end + 1
        return -1
