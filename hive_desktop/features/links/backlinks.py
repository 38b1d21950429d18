"""What links to a note, and where its own links lead."""

import logging
from dataclasses import dataclass, field
from itertools import zip_longest

from pydantic import Field

from hive_desktop.base.errors import Invalid
from hive_desktop.base.failures import logged_failure
from hive_desktop.calls import paging
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.calls.views.index import VisibleIndex
from hive_desktop.calls.views.links import VisibleLinks
from hive_desktop.features.links.new_links import link_to, vault_format
from hive_desktop.features.links.related import Related, related
from hive_desktop.index.projections.link_check import Resolved
from hive_desktop.index.projections.link_suggestions import Suggestion
from hive_desktop.notes.relinking import LinkFormat
from hive_desktop.text.encoding import decode

log = logging.getLogger(__name__)

_ROWS = 100
_SHOWN_CHARS = 160


class LinksInput(Input):
    project: str = ""
    path: str
    offset: int = Field(default=0, ge=0)


@dataclass(frozen=True)
class Backlink:
    path: str
    line: int
    text: str


@dataclass(frozen=True)
class Outgoing:
    line: int
    link: str
    path: str
    rivals: list[str]
    """Other files that the link names just as well."""
    more_rivals: int


@dataclass(frozen=True)
class Unresolved:
    line: int
    link: str
    reason: str
    suggestion: str


@dataclass(frozen=True)
class NoteLinks:
    """Each list is one page; the totals are exact."""

    path: str
    backlinks: list[Backlink]
    outgoing: list[Outgoing]
    unresolved: list[Unresolved]
    backlink_total: int
    outgoing_total: int
    unresolved_total: int
    next_offset: int | None
    notices: list[str]
    how_to_link: str = ""
    """A sentence with the link to use for this file, if the vault has a link format of its own."""
    related: list[Related] = field(default_factory=list)
    """Notes that are near in meaning, with no link to it or from it. On the first page only."""


@operation("readonly")
def vault_links(call: Call, args: LinksInput) -> NoteLinks:
    """A file's backlinks, outgoing links, unresolved ones with likely fixes, and related unlinked notes."""
    place = call.locate(args.project, args.path)
    if call.files.is_folder(place.path):
        raise Invalid(
            f"'{place.path}' is a folder.", "Name one file; vault_health checks a whole project's links."
        )
    if not call.files.stat(place.path):
        raise call.not_found(place)
    index = call.index(rescan=place.path)
    links, chosen = index.links, vault_format(call)
    backlinks = list(dict.fromkeys((each.source, each.link.line) for each in links.backlinks(place.path)))
    own = links.outgoing(place.path)
    outgoing = [each for each in own if not each.missing]
    unresolved = [each for each in own if each.missing]
    window, totals = slice(args.offset, args.offset + _ROWS), (len(backlinks), len(outgoing), len(unresolved))
    incoming = with_text(call, backlinks[window])
    resolved = [_outgoing(links, each) for each in outgoing[window]]
    broken = [described(each, links.suggestion(each, chosen.paths)) for each in unresolved[window]]
    # One offset serves the three lists, so they are cut at the same row.
    page = paging.page(list(zip_longest(incoming, resolved, broken)), args.offset, total=max(totals))
    notices = [] if page.items or not args.offset else [paging.position(page, "row")]
    if (note := index.note(place.path)) and note.unreadable:
        notices.append(f"Its own links are not known: {note.problem}")
    if unfinished := call.git.open_operation_notice(place.path):
        notices.append(unfinished)
    count = len(page.items)
    advice = _how_to_link(call, index, place.path, chosen)
    return NoteLinks(
        place.path,
        incoming[:count],
        resolved[:count],
        broken[:count],
        *totals,
        page.next_offset,
        notices,
        advice,
        []
        if args.offset
        else related(call, index, place.path, {*dict(backlinks), *(each.path for each in own)}),
    )


def _how_to_link(call: Call, index: VisibleIndex, path: str, chosen: LinkFormat) -> str:
    if chosen == LinkFormat():
        return ""
    link = link_to(call, index, path)
    if chosen.paths == "relative":
        return f"Link to it as {link} from the vault root. This vault's links are relative to their note."
    return f"Link to it as {link}"


def described(broken: Resolved, suggestion: Suggestion | None) -> Unresolved:
    return Unresolved(
        broken.link.line,
        shortened(broken.link.written),
        f"no such {broken.missing}" + (f" in {broken.path}" if broken.path else ""),
        f"{shortened(suggestion.written)} ({suggestion.reason})" if suggestion else "",
    )


def shortened(text: str) -> str:
    start = " ".join(text[: 4 * _SHOWN_CHARS].split())
    is_whole = len(start) <= _SHOWN_CHARS and len(text) <= 4 * _SHOWN_CHARS
    return start if is_whole else start[:_SHOWN_CHARS] + "…"


def _outgoing(links: VisibleLinks, each: Resolved) -> Outgoing:
    rivals = sorted(set(links.matches(each.link.target, each.source)) - {each.path})
    return Outgoing(
        each.link.line, shortened(each.link.written), each.path or "", rivals[:3], len(rivals[3:])
    )


def with_text(call: Call, places: list[tuple[str, int]]) -> list[Backlink]:
    backlinks = []
    source, lines = "", list[str]()
    for path, line in places:
        if path != source:
            source, lines = path, []
            with logged_failure(log, f"The backlinks from {path} are shown without their text"):
                lines = decode(call.files.read(path) or b"").split("\n")
        backlinks.append(Backlink(path, line, shortened("".join(lines[line - 1 : line]).strip())))
    return backlinks
