"""Reading one note, or one heading of it, a page at a time."""

from dataclasses import dataclass

from pydantic import Field

from hive_desktop.base import limits
from hive_desktop.base.errors import Invalid
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.features.lessons.lookup import reinforce_read
from hive_desktop.notes import frontmatter, headings
from hive_desktop.text import encoding
from hive_desktop.vault.files import digest

_PAGE_CHARS = limits.REPLY_CHARS - 2000  # room for the metadata line and the way to the next page


class QueryInput(Input):
    project: str = ""
    """slug, scope:slug or _meta; blank is the vault root"""
    section: str = "context"
    """context, tasks, roadmap or lessons"""
    path: str = ""
    """A file in the project; beats section"""
    identifier: str = ""
    """Alias of path"""
    heading: str = ""
    """Only this heading's part"""
    max_lines: int = Field(default=0, ge=0)
    offset: int = Field(default=0, ge=0)
    """Where a truncated reply said to go on"""
    include_metadata: bool = False


@dataclass(frozen=True)
class Page:
    path: str
    text: str
    properties: dict[str, object] | None
    remaining_lines: int
    next_offset: int | None


@operation("readonly")
def vault_query(call: Call, args: QueryInput) -> Page:
    """Read a note: a project's section, or any path."""
    page = read_page(call, args)
    reinforce_read(call, page.path, page.text)
    return page


@operation("readonly", tool=False)
def read_page(call: Call, args: QueryInput) -> Page:
    """Read a note as vault_query does, without reinforcing the lessons in it."""
    project = call.project(args.project)
    path = args.path or args.identifier
    place = call.place(project, path) if path else call.section(project, args.section)
    data = call.read(place)
    if not encoding.is_text(place.path, data):
        raise Invalid(f"'{place.path}' is not a text file.", "vault_links shows which notes use it.")
    whole = encoding.decode(data)
    call.caller.remember(place.path, digest(data))
    text = headings.section(whole, args.heading).text if args.heading else whole
    if args.offset > len(text):
        raise Invalid(f"offset {args.offset} is past the end, at {len(text)}.", "Start again from 0.")
    end = _page_end(text, args.offset, args.max_lines)
    shown, rest = text[args.offset : end], text[end:]
    call.record.left_out(whole.count("\n") - shown.count("\n"))
    properties = frontmatter.parse(whole).properties if args.include_metadata else None
    remaining = rest.count("\n") + (not rest.endswith("\n")) if rest else 0
    return Page(place.path, shown, properties, remaining, end if rest else None)


def _page_end(text: str, start: int, max_lines: int) -> int:
    """At the end of a line, unless one line alone overfills the page."""
    end = len(text)
    if end - start > _PAGE_CHARS:
        end = text.rfind("\n", start, start + _PAGE_CHARS) + 1 or start + _PAGE_CHARS
    if 0 < max_lines <= _PAGE_CHARS:
        *lines, rest = text[start:end].split("\n", max_lines)
        if len(lines) == max_lines:
            end -= len(rest)
    return end
