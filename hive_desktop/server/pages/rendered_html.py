"""The HTML of a rendering's texts, for `parts/rendering.html` to lay out.

Each text is parsed and sanitised by itself, so nothing that is left open in an embed or a cell reaches past it.
"""

import html
import itertools
import re
import secrets
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from hive_desktop.features.queries.rendering.pieces import Embed, Insert, Piece, Query
from hive_desktop.notes.links import WIKILINK
from hive_desktop.queries.markdown import escaped
from hive_desktop.queries.results import Result, Row, Summary
from hive_desktop.server.pages.note_html import inline_html, note_html

_VALUE_CHARS = 400
_TAG = r'<(?:[^>"]|"[^"]*+")*+>'
_HEADING_ID = re.compile(r'(<h[2-6]) id="[^"]*"')
_TASK = re.compile(r"\[(.)\] ")
_ADDRESS = re.compile(r"(?:[A-Za-z][A-Za-z0-9+.-]+://|mailto:)[^\s<>]+|[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_MARKDOWN_LINK = re.compile(r"\[([^\[\]\n]*)\]\((<[^<>\n]*>|[^\s<>]*)\)")


class Group(NamedTuple):
    heading: str | None
    rows: list[Row]
    summaries: list[Summary]


class Item(NamedTuple):
    status: str
    """What is in a task's box. Blank for another item."""
    html: str


class RenderedHtml:
    def __init__(
        self, targets: Mapping[str, str], url: Callable[..., str], *, strict_breaks: bool = False
    ) -> None:
        self._targets = targets
        self._url = url
        self._strict_breaks = strict_breaks
        self._inlines: dict[str, str] = {}

    def parts(self, pieces: list[Piece], *, is_embedded: bool = False) -> Iterator[tuple[str, str | Insert]]:
        """Sanitised HTML and the inserts between, each after its kind.

        A word that no note can hold stands in for each insert meanwhile. For a code block it is a heading, which
        is a block of one line.
        """
        stem, waiting, source = f"x{secrets.token_hex(8)}x", list[Insert](), []
        for piece in pieces:
            if isinstance(piece, str):
                source.append(piece)
            else:
                source.append(f"{'###### ' * piece.written.is_block}{stem}{len(waiting)}x")
                source.append("\n" * (not piece.written.text))
                waiting.append(piece)
        rendered = note_html("".join(source), self._targets, self._url, strict_breaks=self._strict_breaks)
        if is_embedded:  # A link to one of the note's headings must not stop at an embedded namesake.
            rendered = _HEADING_ID.sub(r"\1", rendered)
        word, position = rf"{stem}(\d+)x", 0
        for hit in re.finditer(rf"<h6[^<>]*>{word}</h6>|{_TAG}|{word}(<br>)?", rendered):
            if number := hit[1] or hit[2]:
                insert = waiting[int(number)]
                yield "html", rendered[position : hit.start()]
                yield (kind := _kind(insert)), insert
                position = hit.start(3) if hit[3] and kind in ("value", "problem") else hit.end()
            elif stem in hit[0]:  # Nothing is ever put inside a tag.
                yield "html", rendered[position : hit.start()] + re.sub(f"-?{word}", "", hit[0])
                position = hit.end()
        yield "html", rendered[position:]

    def inline(self, markdown: str) -> str:
        if markdown not in self._inlines:
            self._inlines[markdown] = inline_html(markdown, self._targets, self._url)
        return self._inlines[markdown]

    def item(self, row: Row) -> Item:
        markdown = row.cells[0].text
        box = _TASK.match(markdown) if row.line else None  # A field's value may start like a task.
        return Item(box[1], self.inline(markdown[box.end() :])) if box else Item("", self.inline(markdown))

    def groups(self, result: Result) -> Iterator[Group]:
        for heading, rows in itertools.groupby(result.rows, lambda row: row.group):
            own = [each for each in result.summaries if heading is not None and each.group == heading]
            yield Group(heading, list(rows), own)

    def property_value(self, text: str) -> str:
        """As in Obsidian, it is plain text but for its links."""
        if _ADDRESS.fullmatch(text):
            return self.inline(f"<{text}>")
        if link := _MARKDOWN_LINK.fullmatch(text):
            return self.inline(f"[{escaped(link[1])}]({link[2]})")
        pieces = WIKILINK.split(text[:_VALUE_CHARS] + "…" * (len(text) > _VALUE_CHARS))
        pieces[::2] = map(html.escape, pieces[::2])
        pieces[1::2] = [self._wikilink(inside) for inside in pieces[1::2]]
        return "".join(pieces)

    def _wikilink(self, inside: str) -> str:
        return html.escape(f"[[{inside}]]") if "<" in inside else self.inline(f"[[{inside}]]")


def _kind(insert: Insert) -> str:
    if isinstance(insert, Embed):
        return "embed"
    if isinstance(insert, Query) and not insert.problem:
        return "result" if insert.result else "value"
    return "problem"
