"""A note or a base as the window renders it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from pydantic import Field

from hive_desktop.base.errors import Conflict, Invalid
from hive_desktop.base.garbage import few_collections
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import operation
from hive_desktop.features.files.viewing import PathInput
from hive_desktop.features.queries.context import context_for
from hive_desktop.features.queries.rendering import limits
from hive_desktop.features.queries.rendering.pieces import Embed, Insert, Piece, Query, inserts
from hive_desktop.features.queries.rendering.renderer import Renderer, is_base
from hive_desktop.notes import frontmatter
from hive_desktop.notes.links import in_markdown
from hive_desktop.queries.results import Window
from hive_desktop.text.encoding import decode
from hive_desktop.vault.paths import is_note

SHOWN_CHARS = 200_000


class RenderingInput(PathInput):
    view: str = ""
    """As in vault_query"""
    offset: int = Field(default=0, ge=0)
    """Rows to pass over, in a base or in one result alone"""


@dataclass(frozen=True)
class ViewedRendering:
    pieces: list[Piece]
    """The start of a note's body, or else one result alone."""
    is_alone: bool
    targets: dict[str, str]
    """The file that each link in what was filled in names."""
    strict_breaks: bool
    """Obsidian's "Strict line breaks": a single line break does not show."""


@operation("readonly", tool=False)
@few_collections()
def view_rendering(call: Call, args: RenderingInput) -> ViewedRendering:
    """A note's body or a base, with its embeds and its queries' results as data."""
    place = call.locate("", args.path)
    if not (is_note(place.path) or is_base(place.path)):
        raise Invalid(f"'{place.path}' is neither a note nor a base.")
    text, window = decode(call.read(place)), Window(args.offset, limits.ROWS)
    renderer = Renderer(partial(context_for, call), call.files.read, call.obsidian)
    rendering: list[Piece] | Query
    if is_base(place.path):
        rendering = renderer.base(place.path, text, args.view, window)
    else:
        start = frontmatter.body_start(text)
        rendering = renderer.note(place.path, text, (start, start + SHOWN_CHARS), args.view, window)
    pieces: list[Piece] = [rendering] if isinstance(rendering, Query) else rendering
    texts = {each for insert in inserts(pieces) for each in _markdown_in(insert) if "[" in each}
    files = {
        link.target: renderer.context.vault.resolve(link.target, place.path)
        for each in texts
        for link in in_markdown(each)
    }
    targets = {target: file.path for target, file in files.items() if file}
    return ViewedRendering(pieces, isinstance(rendering, Query), targets, _has_strict_breaks(call))


def _has_strict_breaks(call: Call) -> bool:
    try:
        return call.obsidian.read("app.json").get("strictLineBreaks") is True
    except Conflict:  # Obsidian cannot use a damaged file either.
        return False


def _markdown_in(insert: Insert) -> Iterator[str]:
    if isinstance(insert, Embed):
        yield "".join(each if isinstance(each, str) else each.written.text for each in insert.pieces)
    elif isinstance(insert, Query):
        yield insert.value
        for row in insert.result.rows if insert.result else ():
            yield from (row.group or "", *(cell.text for cell in row.cells))
        yield from (each.cell.text for each in (insert.result.summaries if insert.result else ()))
