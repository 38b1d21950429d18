"""What scrolls and skills share: finding one, who it is for, its text, and deleting it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from hive_desktop.base.errors import Conflict, NotFound
from hive_desktop.base.plurals import listed
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input
from hive_desktop.calls.revisions import Revised, require_revision, revision_of
from hive_desktop.calls.writing import Saved
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.formats import records
from hive_desktop.index.catalog import Note
from hive_desktop.notes import edits, frontmatter
from hive_desktop.notes.properties import set_properties
from hive_desktop.text.encoding import decode, with_lf
from hive_desktop.text.nearest import did_you_mean, nearest
from hive_desktop.vault import paths
from hive_desktop.vault.conflicted_copies import is_conflicted_copy
from hive_desktop.vault.files import digest

CONFLICTED_COPY = "it is a conflicted copy left by a sync; merge what you need from it, then delete it"


@dataclass(frozen=True)
class Guide:
    id: str
    """Stands for the path in a URL."""
    name: str
    path: str
    team: str
    author: str
    updated_at: str


Found = TypeVar("Found", bound=Guide)


class Named(Input):
    name: str
    """Or its id or path"""


class NamedRevision(Named, Revised):
    pass


def guide_id(path: str) -> str:
    return digest(path.encode())[:12]


def updated_at(note: Note) -> str:
    return records.stamp_at(note.mtime)


def called(guides: Sequence[Found], reference: str) -> list[Found]:
    exact = [guide for guide in guides if reference in (guide.id, guide.path)]
    named = [guide for guide in guides if paths.name_key(guide.name) == paths.name_key(reference)]
    return exact or [guide for guide in named if not is_conflicted_copy(guide.path)] or named


def only(guides: Sequence[Found], reference: str, kind: str, can_see: Callable[[str], bool] = bool) -> Found:
    match called(guides, reference):
        case [guide]:
            return guide
        case []:
            hint = did_you_mean(nearest(reference, (guide.name for guide in guides)))
            raise NotFound(f"There is no {kind} called '{reference[:200]}'.", hint)
        case several:
            places = listed([guide.path if can_see(guide.path) else guide.id for guide in several])
            raise Conflict(f"Several {kind}s are called '{reference}'.", f"Give its path: {places}.")


def is_for_caller(call: Call, guide: Guide) -> bool:
    """One team's guidance is not handed to another's members."""
    member = call.caller.member
    return not (guide.team and member) or paths.name_key(guide.team) == paths.name_key(member.team)


def is_confined(call: Call, path: str, shared_folder: str) -> bool:
    """Whether a member who is limited to projects is writing in one, not in a folder meant for all."""
    return call.caller.is_limited and not paths.is_within(path, shared_folder)


def body_of(data: bytes) -> str:
    return frontmatter.parse(decode(data)).body.strip("\n")


def with_content(data: bytes, content: str | None) -> bytes:
    """A new body. Properties at its top join the note's own, and unchanged text keeps its bytes."""
    if content is None:
        return data
    given = frontmatter.parse(content := with_lf(content))
    if given.properties:
        data, content = set_properties(data, given.properties), given.body
    body = content.strip("\n")
    return data if body == body_of(data) else edits.replace_body(data, f"\n{body}\n")


def delete(call: Call, path: str, revision: str) -> Saved:
    seen = call.read(call.locate("", path))

    def plan(draft: Draft) -> None:
        require_revision(path, draft.read(path), revision or revision_of(seen))
        draft.remove(path, keep_in_git=True)

    _, saved = call.write(plan, subject=f"vault: delete {path}", commit=True)
    return saved
