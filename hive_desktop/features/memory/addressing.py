"""One entry of memory as its note has it now, found by its path, since a copy of a note has the same id."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Literal

from pydantic import Field

from hive_desktop.base.errors import Conflict, NotFound
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input
from hive_desktop.formats import decision_records, lessons, observations, records, retirement, sessions
from hive_desktop.formats.lessons import Lesson
from hive_desktop.formats.retirement import Retirement
from hive_desktop.notes import frontmatter, links
from hive_desktop.notes.properties import as_spelt
from hive_desktop.text.encoding import decode
from hive_desktop.vault import paths
from hive_desktop.vault.files import digest
from hive_desktop.vault.projects import is_lessons_note

Kind = Literal["observation", "session", "lesson", "decision record"]
_HASH_CHARS = 16


class EntryInput(Input):
    path: str
    """The note is followed if it has been renamed or moved"""
    heading: str = ""
    """A lesson's, as in `[2026-05-01] Its title`"""
    occurrence: int = Field(default=0, ge=0)
    """Among the lessons with that heading, counted from 0"""
    version: str = ""
    """Of the wording that was shown. Blank takes the entry as it is"""


class EditedElsewhere(Conflict):
    """The entry no longer reads as the caller saw it."""


@dataclass(frozen=True)
class Wording:
    """What a person can correct."""

    title: str
    text: str
    type: str = ""

    @property
    def version(self) -> str:
        """A hash of each field, so that it tells which of them have changed."""
        hashes = (digest(value.encode(errors="replace"))[:_HASH_CHARS] for value in asdict(self).values())
        return ".".join(hashes)

    def changes_since(self, version: str) -> dict[str, str]:
        fields = zip(asdict(self).items(), self.version.split("."), version.split("."), strict=False)
        return {name: value for (name, value), now, was in fields if now != was}


@dataclass(frozen=True)
class StoredEntry:
    kind: Kind
    path: str
    wording: Wording
    retired: Retirement = ""
    supersedes: str = ""
    superseded_by: str = ""
    """Each as its note has it: an id, a lesson's heading, a name or a link."""
    is_retired_in_text: bool = False
    """A decision record's own Status line or section says so, which no property overrules."""
    lesson: Lesson | None = None
    occurrence: int = 0

    @property
    def heading(self) -> str:
        return self.lesson.heading if self.lesson else ""

    @property
    def label(self) -> str:
        return f"the {self.kind} “{self.wording.title[:80]}”" if self.wording.title else f"the {self.kind}"


def entries_in(path: str, data: bytes) -> list[StoredEntry]:
    """One, or a lessons note's many, or none for any other note."""
    text = decode(data)
    block = frontmatter.parse(text)
    if session := sessions.read(path, block):
        return [StoredEntry("session", path, Wording(session.goal, session.summary), session.retired)]
    if found := observations.read(path, block):
        wording = Wording(found.title, found.content, found.type)
        return [
            StoredEntry("observation", path, wording, found.retired, found.supersedes, found.superseded_by)
        ]
    if is_lessons_note(path):
        return _lessons_in(path, text)
    note_type, status, earlier, later = (
        block.properties.get(as_spelt(name, block.properties)) or ""
        for name in ("type", "status", "supersedes", "superseded_by")
    )
    if not (paths.is_note(path) and decision_records.is_decision_record(path, str(note_type))):
        return []
    record = decision_records.read(text, "")
    retired = retirement.of_status(status) or record.retired
    wording = Wording(*records.untitled(block.body, path))
    successor = _name(later) or _link_in(f"{status} {record.status}")
    return [
        StoredEntry(
            "decision record", path, wording, retired, _name(earlier), successor, bool(record.retired)
        )
    ]


def _name(value: object) -> str:
    """Without quotes, YAML reads `[[Name]]` as a list in a list."""
    return _name(value[0]) if isinstance(value, list) and value else str(value or "")


def _link_in(status: str) -> str:
    """As in "Superseded by [[ADR 7]]"."""
    return next((f"[[{link.target}]]" for link in links.in_markdown(status)), "")


def _lessons_in(path: str, text: str) -> list[StoredEntry]:
    found, seen = [], Counter[str]()
    for each in lessons.parse(text):
        lineage = (each.retired, each.supersedes, each.superseded_by)
        wording = Wording(each.title, each.body)
        found.append(
            StoredEntry("lesson", path, wording, *lineage, lesson=each, occurrence=seen[each.heading])
        )
        seen[each.heading] += 1
    return found


def present_path(call: Call, args: EntryInput) -> str:
    place = call.locate("", args.path)
    call.require_whole_file(place, args.path)
    if not call.files.stat(place.path):
        call.notice_renames()
        if moved := call.moved_to(place.path):
            return call.locate("", moved).path
    return place.path


def closest(path: str, data: bytes | None, args: EntryInput) -> StoredEntry:
    """The entry that is meant, even if it has been edited. Its wording tells namesakes apart, then its place."""
    if data is None:
        raise NotFound(f"The note '{path}' is no longer there, so nothing was changed.")
    named = [each for each in entries_in(path, data) if each.heading == args.heading]
    unchanged = [each for each in named if each.wording.version == args.version]
    in_place = [each for each in unchanged or named if each.occurrence == args.occurrence]
    if found := in_place or unchanged or (named if args.version else []):
        return found[-1]
    if args.heading:
        raise NotFound(f"The lesson has been retitled or removed from '{path}', so nothing was changed.")
    raise NotFound(f"'{path}' is not an observation, a session or a decision record.")


def as_seen(path: str, data: bytes | None, args: EntryInput) -> StoredEntry:
    found = closest(path, data, args)
    if args.version not in ("", found.wording.version):
        raise EditedElsewhere(
            f"This {found.kind} was edited elsewhere, so nothing was changed.", "Look at it again first."
        )
    return found
