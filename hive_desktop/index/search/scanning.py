"""Plain and regex search: every note that holds a text or a pattern, and each of its lines that does."""

import math
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from hive_desktop.base.errors import Invalid
from hive_desktop.index import property_lines, texts, vocabulary
from hive_desktop.index.catalog import Note, retired_last
from hive_desktop.index.index import Index
from hive_desktop.index.parsing import file_stem
from hive_desktop.index.search.hits import Outline, Passage, excerpt
from hive_desktop.index.search.matchers import Matcher, Place, RegexMatcher, TextMatcher
from hive_desktop.index.search.selection import Source
from hive_desktop.index.words import search_form

_FIRST_CHUNK, _CHUNK_BYTES = 12, 256 * 1024
_NOTE_OVERHEAD_BYTES = 1000
_PROPERTY_NAME = re.compile(r"(?![\s#]|-\s)(.{1,200}?):(?:\s|$)")


class OutOfTime(Invalid):
    def __init__(self, path: str) -> None:
        super().__init__(
            f"The regex took too long, and was stopped at '{path}'.",
            "Avoid nested repeats such as (a+)+, put a literal word in it, or give a project.",
        )


@dataclass(frozen=True)
class Match:
    note: Note
    labels: list[str]
    """Its name, aliases and tags that match."""
    in_text: list[Place]
    in_properties: list[Place]

    @property
    def line_count(self) -> int:
        return len(self.in_text) + len(self.in_properties)


class Scan:
    """Notes that match in their text, name, aliases or tags; then those that match in properties alone.

    Each group is in path order, with retired memory last. A word such as "status" is in most notes' properties,
    and would bury the rest. With several sources, one follows the other.
    """

    def __init__(self, sources: Sequence[Source], query: str, *, is_regex: bool = False) -> None:
        self.is_complete = False
        """Whether `matches` got to the last note."""
        self._sources = sources
        self._matcher: Matcher = RegexMatcher(query) if is_regex else TextMatcher(query)
        self._bytes_left = math.inf

    def stop_after(self, more_bytes: float) -> None:
        """Ends `matches` early, once it has read this much more."""
        self._bytes_left = more_bytes

    def matches(self) -> Generator[Match, None, None]:
        """Close it when done: it holds a snapshot of the index. A regex may raise OutOfTime on the way."""
        for source in self._sources:
            self._index, self._selection = source
            if not (yield from self._matches_of_source()):
                return
        self.is_complete = True

    def _matches_of_source(self) -> Generator[Match, None, bool]:
        """Returns whether it got to the last note."""
        with self._index.database.reading() as self._connection:
            tokens = [list(map(self._index.tokenizer.tokens, each)) for each in self._matcher.choices]
            candidates, found = vocabulary.Candidates(self._connection, tokens), set()
            self._whole_names, ids = self._fitting_whole_names(), candidates.in_text()
            selected = self._selected(None if ids is None else ids.union(self._whole_names))
            for note, parts in self._read(selected, with_text=True):
                if self._bytes_left < 0:
                    return False
                if (match := self._match(note, *parts)).in_text or match.labels:
                    found.add(note.id)
                    yield match
            others = (note for note in self._selected(candidates.in_properties()) if note.id not in found)
            for note, parts in self._read(others, with_text=False):
                if self._bytes_left < 0:
                    return False
                if (match := self._match(note, *parts)).in_properties:
                    yield match
        return True

    def _fitting_whole_names(self) -> dict[int, str]:
        """Attachments' names with their extensions, by id. The index lacks those, or `pdf` would rank every PDF."""
        has_dot = any("." in text for choice in self._matcher.choices for text in choice)
        if isinstance(self._index, Index) or not has_dot:
            return {}
        files = self._index.catalog.notes(self._selection.folder)
        names = ((each.id, each.path.rpartition("/")[2]) for each in files)
        return {key: name for key, name in names if self._matcher.may_be_in(search_form(name).encode())}

    def passages(self, match: Match, start: int, stop: int, width: int) -> list[Passage]:
        """Some of the lines of the latest match, counting those of its text first."""
        in_text = match.in_text[start:stop]
        in_properties = match.in_properties[
            max(0, start - len(match.in_text)) : max(0, stop - len(match.in_text))
        ]
        _, (headings, body, properties) = next(
            texts.each(self._connection, [match.note], "headings, body, written_properties")
        )
        of_properties = self._passages(
            in_properties, properties, property_lines.FIRST_LINE, Outline("[]"), width
        )
        return [
            *self._passages(in_text, body, match.note.body_line, Outline(headings), width),
            *(_with_property_names(of_properties, properties) if in_properties else ()),
        ]

    def _passages(
        self, places: list[Place], text: str, first_line: int, outline: Outline, width: int
    ) -> Iterator[Passage]:
        lines = text.split("\n", places[-1][0] + 1) if places else []
        for number, column in places:
            line, column = self._matcher.located(lines[number], column)
            yield outline.passage(first_line + number, excerpt(line, column, width), len(line) > width)

    def _match(
        self,
        note: Note,
        folded_properties: bytes,
        properties: bytes,
        labels: bytes,
        folded: bytes,
        body: bytes,
    ) -> Match:
        matcher = self._matcher
        may_be_named = labels and (matcher.may_be_in(labels) or note.id in self._whole_names)
        try:
            return Match(
                note,
                self._labels(note) if may_be_named else [],
                matcher.places(folded, body),
                matcher.places(folded_properties, properties),
            )
        except TimeoutError:
            raise OutOfTime(note.path) from None

    def _labels(self, note: Note) -> list[str]:
        labels = [
            ("file name", self._whole_names.get(note.id) or file_stem(note.path)),
            *(("alias", alias) for alias in note.aliases),
            *(("tag", f"#{tag}") for tag in note.tags),
        ]
        return [f"{kind}: {excerpt(label, 0)}" for kind, label in labels if self._matcher.is_in(label)]

    def _selected(self, ids: set[int] | None) -> Iterator[Note]:
        catalog, folder = self._index.catalog, self._selection.folder
        if ids is None:
            notes: Iterable[Note] = catalog.notes(folder)
        elif len(ids) * 5 < catalog.count(folder):
            notes = sorted(filter(None, map(catalog.by_id, ids)), key=lambda note: note.path)
        else:
            notes = (note for note in catalog.notes(folder) if note.id in ids)
        return retired_last(filter(self._selection.admits, notes), lambda note: note.retired)

    def _read(self, notes: Iterable[Note], *, with_text: bool) -> Iterator[tuple[Note, list[bytes]]]:
        """What `_match` takes. A part that it will not need is blank."""
        written = self._matcher.reads_written_text
        columns = ["folded_properties", "written_properties" if written else "''"]
        columns += (
            ["names || char(10) || tags", "folded", "body" if written else "''"] if with_text else ["''"] * 3
        )
        for chunk in _chunks(notes):
            for note, parts in texts.as_bytes(self._connection, chunk, columns):
                yield note, parts
                self._bytes_left -= sum(map(len, parts)) + _NOTE_OVERHEAD_BYTES


def _with_property_names(passages: Iterable[Passage], properties: str) -> Iterator[Passage]:
    """An item of a list, or a later line of a long value, does not show which property it belongs to."""
    continued: dict[int, str] = {}
    name = ""
    for number, line in enumerate(properties.split("\n"), property_lines.FIRST_LINE):
        if opening := _PROPERTY_NAME.match(line):
            name = opening[1]
        elif name and not line.startswith("#"):
            continued[number] = name
    for passage in passages:
        owner = continued.get(passage.line)
        yield replace(passage, text=f"{owner}: {passage.text.removeprefix('- ')}") if owner else passage


def _chunks(notes: Iterable[Note]) -> Iterator[list[Note]]:
    """Small at first, since a search may stop early."""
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
