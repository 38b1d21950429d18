"""One note, rendered with its backlinks; its pictures; and the editor."""

import base64
import html
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from starlette.responses import Response

from hive_desktop.attachments.kinds import is_searched, kind_of
from hive_desktop.base.errors import Conflict, HiveError, Invalid, NotFound
from hive_desktop.features.attachments.results import CanvasCards, PdfText
from hive_desktop.features.files.querying import vault_query
from hive_desktop.features.files.viewing import ViewedNote, edit_note, image_type, read_image, view_note
from hive_desktop.features.files.viewing_rendered import SHOWN_CHARS, ViewedRendering, view_rendering
from hive_desktop.features.git.committing import draft_notice
from hive_desktop.features.memory.standing import Standing
from hive_desktop.features.queries.rendering.renderer import is_base
from hive_desktop.notes import frontmatter
from hive_desktop.server.pages.routing import action, page, part
from hive_desktop.server.pages.views.memory import standings_of_notes
from hive_desktop.server.pages.visit import Done, View, Visit
from hive_desktop.server.pages.wording import for_people
from hive_desktop.text.diffing import file_diff
from hive_desktop.vault.paths import is_note

if TYPE_CHECKING:
    from hive_desktop.server.pages.rendered_html import RenderedHtml


@dataclass(frozen=True)
class Preview:
    note: ViewedNote
    text: str
    is_cut: bool
    is_image: bool = False
    html: str | None = None
    """The escaped text of a PDF or a canvas."""
    rendering: ViewedRendering | None = None
    """Of a note or a base, unless its source is asked for."""
    texts: "RenderedHtml | None" = None
    properties: dict[str, object] = field(default_factory=dict)
    problem: str = ""
    """With its properties."""
    view_problem: str = ""
    standing: Standing | None = None
    """Of a note that is an entry of memory."""


def preview(
    visit: Visit, path: str, first_page: int = 1, *, view: str = "", offset: int = 0, as_source: bool = False
) -> Preview:
    from hive_desktop.server.pages.rendered_html import RenderedHtml

    note = visit.run(view_note, path=path, follow=True, backlinks_from=visit.number("links_from"))
    if is_searched(note.path):
        return _attachment_preview(visit, note, first_page)
    whole = note.text or ""
    standing = standings_of_notes(visit, [note.path]).get(note.path)
    plain = Preview(
        note, whole[:SHOWN_CHARS], len(whole) > SHOWN_CHARS, bool(image_type(note.path)), standing=standing
    )
    if as_source or not _is_rendered(note):
        return plain
    try:
        rendering, view_problem = visit.run(view_rendering, path=note.path, view=view, offset=offset), ""
    except (NotFound, Invalid) as refusal:  # The view may have been renamed while the page was open.
        rendering, view_problem = visit.run(view_rendering, path=note.path), refusal.cause
    shown = replace(
        plain,
        rendering=rendering,
        view_problem=view_problem,
        texts=RenderedHtml(
            note.targets | rendering.targets, visit.url, strict_breaks=rendering.strict_breaks
        ),
    )
    if rendering.is_alone:
        return replace(shown, is_cut=False)
    block = frontmatter.parse(whole)
    return replace(
        shown, properties=block.properties, problem=block.problem, is_cut=len(block.body) > SHOWN_CHARS
    )


def _is_rendered(note: ViewedNote) -> bool:
    return note.text is not None and (is_note(note.path) or is_base(note.path))


def _attachment_preview(visit: Visit, note: ViewedNote, first_page: int) -> Preview:
    """Its text as an agent reads it, or why there is none."""
    wanted = {"pages": f"{first_page}-"} if kind_of(note.path) == "pdf" else {"outline": True}
    try:
        read = visit.run(vault_query, path=note.path, **wanted)
        assert isinstance(read, PdfText | CanvasCards)
        text, is_cut = read.text, read.next_offset is not None
    except HiveError as refusal:
        text, is_cut = for_people(refusal), False
    paragraphs = (html.escape(each).replace("\n", "<br>") for each in text.strip().split("\n\n"))
    return Preview(note, text, is_cut, html="".join(f"<p>{each}</p>" for each in paragraphs))


def follow(visit: Visit, parameter: str, note: ViewedNote) -> None:
    """Keeps the address on this note, which may have a new name."""
    if visit.text(parameter) != note.path:
        visit.amend(**{parameter: note.path})


def show_note(visit: Visit) -> View:
    shown = preview(
        visit,
        visit.text("path"),
        view=visit.text("view"),
        offset=visit.number("offset"),
        as_source=bool(visit.text("source")),
    )
    follow(visit, "path", shown.note)
    return View("note.html", preview=shown, has_source=_is_rendered(shown.note))


def image(visit: Visit) -> Response:
    found = visit.run(read_image, path=visit.text("path"))
    # An SVG file can hold script, and its address can be opened as a page.
    headers = {"content-security-policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'"}
    return Response(base64.b64decode(found.base64), headers=headers, media_type=found.media_type)


def editor(visit: Visit) -> View:
    note = visit.run(view_note, path=visit.text("path"), follow=True)
    follow(visit, "path", note)
    if note.text is None:
        raise Invalid(f"'{note.path}' is not a text file.")
    origins = {section.path for section in visit.sections()}
    origin = visit.text("from")
    return View(
        "edit.html",
        note=note,
        draft_notice=visit.run(draft_notice, paths=[note.path]).text,
        back=visit.url(origin) if origin in origins else visit.url("/note", path=note.path),
    )


def save(visit: Visit) -> Done | View:
    return _save(visit, visit.text("path"))


def _save(visit: Visit, path: str) -> Done | View:
    text, version = visit.text("text").replace("\r\n", "\n"), visit.text("version")
    try:
        edited = visit.run(edit_note, path=path, text=text, version=version)
    except Conflict:
        try:
            theirs = visit.run(view_note, path=path, follow=True)
        except NotFound:
            return View("dialogs/edit_conflict.html", version="", diff=None)
        if theirs.path != path:
            return _save(visit, theirs.path)
        if theirs.version == version:
            raise
        diff = file_diff(path, (theirs.text or "").encode(), text.encode())
        return View("dialogs/edit_conflict.html", version=theirs.version, diff=diff)
    return Done(
        " ".join([f"Saved {edited.path}.", *edited.saved.warnings]), fields={"version": edited.version}
    )


ROUTES = [
    page("/note", show_note, indexed=True),
    part("/image", image),
    page("/edit", editor, "agent", indexed=True),
    action("/edit/save", save, "agent"),
]
