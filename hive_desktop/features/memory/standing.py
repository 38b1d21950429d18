"""Whether the entries in some notes still hold, and what each replaced or was replaced by."""

import re
from dataclasses import dataclass
from functools import cache

from hive_desktop.base.errors import HiveError
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.features.memory import addressing
from hive_desktop.features.memory.addressing import Kind, StoredEntry
from hive_desktop.formats import records
from hive_desktop.formats.retirement import Retirement
from hive_desktop.index.projections.observations import Selection
from hive_desktop.notes import links
from hive_desktop.vault import paths
from hive_desktop.vault.projects import SECTIONS, is_lessons_note

_LESSON_HEADING = re.compile(r"\[\d{4}-\d\d-\d\d\] (.+)")
_ID_OR_LINK = re.compile(r"[0-9A-Z]{26}|\[.*")


@dataclass(frozen=True)
class Relative:
    """One that is gone, or closed to the caller, has no path. Nor a title, if only an id or a link names it."""

    title: str
    path: str = ""


@dataclass(frozen=True)
class Standing:
    kind: Kind
    path: str
    heading: str
    occurrence: int
    version: str
    """With the three before it, what a change to the entry takes."""
    line: int
    """A lesson's. 0 for an entry that is a whole note."""
    retired: Retirement
    is_retired_in_text: bool
    superseded_by: Relative | None
    supersedes: Relative | None


class StandingInput(Input):
    paths: list[str]
    """Notes that hold no memory are left out"""


@operation("readonly", tool=False)
def memory_standing(call: Call, args: StandingInput) -> list[Standing]:
    """For each entry in these notes: whether it is retired, what superseded it, and what it superseded."""
    memory = _Memory(call)
    return [memory.standing(entry) for path in dict.fromkeys(args.paths) for entry in memory.entries_in(path)]


class _Memory:
    def __init__(self, call: Call) -> None:
        self._call = call
        self._index = call.index()
        self.entries_in = cache(self._read)

    def standing(self, entry: StoredEntry) -> Standing:
        address = (entry.kind, entry.path, entry.heading, entry.occurrence, entry.wording.version)
        line, retired = entry.lesson.line if entry.lesson else 0, entry.retired
        relatives = (self._successor(entry), self._predecessor(entry))
        return Standing(*address, line, retired, entry.is_retired_in_text, *relatives)

    def _successor(self, entry: StoredEntry) -> Relative | None:
        if not (entry.retired and entry.superseded_by):
            return None
        # A lesson that has been retitled is no longer found by its name, but it still names the other.
        naming = (each for each in self._beside(entry) if each.supersedes == entry.heading)
        found = self._named(entry.superseded_by, entry, retired=False) or next(naming, None)
        return _relative(found, entry.superseded_by)

    def _predecessor(self, entry: StoredEntry) -> Relative | None:
        """None once that one has been brought back or removed."""
        if not entry.supersedes:
            return None
        naming = (each for each in self._beside(entry) if each.superseded_by == entry.heading)
        found = self._named(entry.supersedes, entry, retired=True) or next(naming, None)
        return _relative(found, entry.supersedes) if found and found.retired else None

    def _beside(self, entry: StoredEntry) -> list[StoredEntry]:
        return [each for each in self.entries_in(entry.path) if each is not entry]

    def _named(self, name: str, source: StoredEntry, *, retired: bool) -> StoredEntry | None:
        """A corrected lesson can have the heading of the one that it superseded, so `retired` breaks a tie."""
        heading = name if _LESSON_HEADING.fullmatch(name) else ""
        notes = self._lessons_notes(source) if heading else self._notes_called(name, source)
        found = (each for path in notes for each in self.entries_in(path) if each.heading == heading)
        others = [each for each in found if each is not source]
        return min(others, key=lambda each: bool(each.retired) != retired, default=None)

    def _lessons_notes(self, source: StoredEntry) -> list[str]:
        if source.lesson:
            return [source.path]
        folders = (records.project_of(source.path, "")[0], self._call.projects.of_path(source.path).folder)
        return [
            paths.join(folder, name) for folder in folders for name in ("lessons.md", SECTIONS["lessons"])
        ]

    def _notes_called(self, name: str, source: StoredEntry) -> list[str]:
        """Of an observation and its copy, the original has the shorter name."""
        by_id = sorted(self._index.observations.paths(Selection(id=name)), key=len)
        target = next((link.target for link in links.in_markdown(name)), name)
        return by_id or self._index.links.matches(target, source.path)

    def _read(self, path: str) -> list[StoredEntry]:
        """The index says which notes are worth reading, since a search asks about all of its hits."""
        note = self._index.note(path)
        is_memory = note and (note.is_memory_entry or is_lessons_note(path))
        try:
            return addressing.entries_in(path, self._call.files.read(path) or b"") if is_memory else []
        except HiveError:
            return []


def _relative(found: StoredEntry | None, name: str) -> Relative:
    if found:
        return Relative(found.wording.title or "Untitled", found.path)
    lesson = _LESSON_HEADING.fullmatch(name)
    return Relative(lesson[1] if lesson else "" if _ID_OR_LINK.fullmatch(name) else name)
