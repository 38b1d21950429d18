"""A note as the window shows and edits it, and the pictures in it."""

import base64
from dataclasses import dataclass
from pathlib import PurePosixPath

from pydantic import Field

from hive_desktop.attachments.kinds import kind_of
from hive_desktop.base.errors import Conflict, Invalid
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.calls.writing import Saved
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.links.backlinks import Backlink, with_text
from hive_desktop.notes import edits
from hive_desktop.notes.properties import set_properties
from hive_desktop.text import encoding
from hive_desktop.vault.files import digest
from hive_desktop.vault.paths import is_note

BACKLINK_ROWS = 50
IMAGE_TYPES = {
    ".avif": "image/avif",
    ".bmp": "image/bmp",
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}


def image_type(path: str) -> str:
    """Blank for a file that is not a picture."""
    return IMAGE_TYPES.get(PurePosixPath(path).suffix.lower(), "")


class PathInput(Input):
    path: str


class ViewInput(PathInput):
    backlinks_from: int = Field(default=0, ge=0)
    follow: bool = False
    """If the file has been renamed or moved, show it where it is now"""


@dataclass(frozen=True)
class ViewedNote:
    path: str
    text: str | None
    """None for a file that is not text."""
    version: str
    """What edit_note takes."""
    targets: dict[str, str]
    """The file that each of its links names, by the link's target as written."""
    backlinks: list[Backlink]
    backlink_total: int
    can_edit: bool


@operation("readonly", tool=False)
def view_note(call: Call, args: ViewInput) -> ViewedNote:
    """A whole file, where its links lead, and a page of its backlinks. It reinforces no lesson."""
    place = call.locate("", args.path)
    if args.follow and not call.files.stat(place.path) and (moved := call.moved_to(place.path)):
        place = call.locate("", moved)
    is_pdf = kind_of(place.path) == "pdf"  # It may be far larger than a note, and is never edited.
    data = b"" if is_pdf and call.files.stat(place.path) else call.read(place)
    text = None if is_pdf or image_type(place.path) else encoding.decode(data)
    # No rescan: the indexer would announce a change, which makes the page ask for this again.
    links = call.index().links
    sources = list(dict.fromkeys((e.source, e.link.line) for e in links.backlinks(place.path)))
    return ViewedNote(
        place.path,
        None if text is None or "\0" in text else text,
        digest(data),
        {each.link.target: each.path for each in links.outgoing(place.path) if each.path},
        with_text(call, sources[args.backlinks_from :][:BACKLINK_ROWS]),
        len(sources),
        call.files.can_write(place.path),
    )


class EditInput(PathInput):
    text: str
    version: str
    """From view_note; blank for a file that does not exist yet"""


@dataclass(frozen=True)
class Edited:
    path: str
    version: str
    saved: Saved


@operation(writes=True, destructive=True, tool=False)
def edit_note(call: Call, args: EditInput) -> Edited:
    """Replace a file's text, unless it has changed since `version`. Its encoding and line ends are kept."""
    path = call.locate("", args.path).path

    def plan(draft: Draft) -> str:
        current = draft.read(path)
        if ("" if current is None else digest(current)) != args.version:
            raise Conflict(
                f"'{path}' has changed since it was opened, so nothing was saved.", "Read it again."
            )
        if current is None:
            call.files.check_new_names(path)
        written = args.text.encode() if current is None else edits.replace_whole(current, args.text)
        if current is None and call.caller.member and is_note(path):
            written = set_properties(written, {"author": call.caller.member.name})
        draft.put(path, written)
        return digest(written)

    version, saved = call.write(plan, subject=f"vault: edit {path}")
    return Edited(path, version, saved)


@dataclass(frozen=True)
class Image:
    media_type: str
    base64: str


@operation("readonly", tool=False)
def read_image(call: Call, args: PathInput) -> Image:
    """A picture in the vault."""
    place = call.locate("", args.path)
    if not (media_type := image_type(place.path)):
        raise Invalid(f"'{place.path}' is not a picture.", f"Pictures end in {', '.join(IMAGE_TYPES)}.")
    return Image(media_type, base64.b64encode(call.read(place)).decode())
