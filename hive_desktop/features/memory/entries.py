"""What can be superseded or archived: observations, lessons and decision records."""

from dataclasses import dataclass, replace
from typing import Literal

from hive_desktop.base.errors import Conflict, HiveError, Invalid, NotFound
from hive_desktop.calls.call import Call
from hive_desktop.calls.views.index import VisibleIndex
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.memory import working
from hive_desktop.formats import decision_records, lessons, observations, records, related
from hive_desktop.formats.lessons import Lesson
from hive_desktop.formats.observations import Observation
from hive_desktop.formats.retirement import Retirement
from hive_desktop.index.catalog import Note
from hive_desktop.index.parsing import file_stem
from hive_desktop.notes import frontmatter
from hive_desktop.notes.properties import set_properties
from hive_desktop.text.encoding import decode
from hive_desktop.text.folding import fold
from hive_desktop.text.nearest import did_you_mean, nearest
from hive_desktop.vault import paths


@dataclass(frozen=True)
class Entry:
    kind: Literal["observation", "lesson", "decision record"]
    reference: str
    """What `supersedes` takes: an id, a lesson's heading, or a decision record's path."""
    path: str
    title: str
    text: str
    """An observation's content, a lesson's solution, or the first paragraph of a record's decision."""
    date: str
    retired: Retirement = ""
    status: str = ""
    """A decision record's own word, such as "proposed"."""
    superseded_by: str = ""

    @property
    def day(self) -> str:
        return (records.local_time(self.date) if self.kind == "observation" else self.date)[:10] or "undated"

    @property
    def name(self) -> str:
        """What other notes call it. Unlike a path, it stays true when folders are renamed."""
        return file_stem(self.path) if self.kind == "decision record" else self.reference

    def link_from(self, source: str) -> str:
        return (
            related.by_name(self.path) if self.kind == "observation" else related.relative(self.path, source)
        )


def of_observation(found: Observation) -> Entry:
    title, retired = found.title or found.content.strip().partition("\n")[0], found.retired
    return Entry(
        "observation",
        found.id,
        found.path,
        title,
        found.content,
        found.created_at,
        retired,
        "",
        found.superseded_by,
    )


def of_lesson(path: str, found: Lesson) -> Entry:
    return Entry(
        "lesson",
        found.heading,
        path,
        found.title,
        found.gist,
        found.date,
        found.retired,
        "",
        found.superseded_by,
    )


def decision_records_in(call: Call, index: VisibleIndex, folder: str) -> list[Entry]:
    return [entry for note in index.decision_records(folder) if (entry := _of_record(call, note))]


def find(call: Call, reference: str, folder: str) -> Entry:
    """By an id, by the title of a lesson of the project in `folder`, or by a note's path or `[[name]]`.

    If what superseded it has since been deleted, something else may.
    """
    entry = _named(call, reference.strip(), folder)
    try:
        if entry.superseded_by:
            _named(call, entry.superseded_by, folder)
    except (Invalid, NotFound):
        return replace(entry, superseded_by="")
    return entry


def _named(call: Call, reference: str, folder: str) -> Entry:
    if indexed := working.find_observation(call, reference, folder):
        # The note has what the caller has proposed for it, and the index does not.
        current = observations.from_bytes(indexed.path, call.files.read(indexed.path) or b"")
        return of_observation(current or indexed)
    in_project = lessons_in(call, folder)
    named = [each for each in in_project if _same(reference, each.reference) or _same(reference, each.title)]
    if named:
        return max(reversed(named), key=lambda each: not each.retired)
    if entry := _of_note(call, reference, folder):
        return entry
    meant = did_you_mean(nearest(reference, (each.title for each in in_project if not each.retired)))
    raise NotFound(
        f"There is no observation, lesson or decision record '{reference[:200]}' to supersede. Nothing was saved.",
        f"{meant} Give an observation's id, a lesson's title, or a record's path.".strip(),
    )


def lessons_in(call: Call, folder: str) -> list[Entry]:
    """Of the project's lessons note, in its order. None if that cannot be read."""
    try:
        path = call.section(call.projects.at(folder), "lessons").path
        return [of_lesson(path, each) for each in lessons.parse(decode(call.files.read(path) or b""))]
    except HiveError:
        return []


def retire(draft: Draft, entry: Entry, retired: Retirement, successor: Entry | None = None) -> None:
    """A blank `retired` makes it current again."""
    _refuse_a_second_successor(entry, successor)
    data = draft.existing(entry.path)
    if entry.kind == "lesson":
        lesson = _lesson_in(data, entry)
        named = named_in_lessons(successor, entry.path) if successor else ""
        draft.put(entry.path, lessons.replaced(data, lesson, lessons.marked(lesson, retired, named)))
        return
    changes = {"status": retired or "active", "superseded_by": successor and successor.name}
    if successor:
        draft.put(entry.path, related.added(data, successor.link_from(entry.path), changes))
    else:
        draft.put(entry.path, set_properties(data, changes))


def supersede(draft: Draft, old: Entry, new: Entry) -> None:
    """Retires `old`, and has each name the other. `new` is an observation, and already in the draft."""
    if old.path == new.path:
        raise Invalid("An observation cannot supersede itself.", "Save what holds now as a new one.")
    retire(draft, old, "superseded", new)
    data = draft.existing(new.path)
    draft.put(new.path, related.added(data, old.link_from(new.path), {"supersedes": old.name}))


def superseded_notice(old: Entry) -> str:
    return f"The {old.kind} '{old.title[:200]}' is now marked as superseded."


def named_in_lessons(entry: Entry, lessons_note: str) -> str:
    return entry.reference if entry.kind == "lesson" else entry.link_from(lessons_note)


def _refuse_a_second_successor(entry: Entry, successor: Entry | None) -> None:
    """Both would stand as current, each saying something else."""
    present = entry.superseded_by
    if successor and present and present not in (successor.name, named_in_lessons(successor, entry.path)):
        raise Conflict(
            f"'{entry.title[:200]}' has already been superseded, by {present}. Nothing was saved.",
            "If that one no longer holds either, give it as supersedes.",
        )


def _lesson_in(data: bytes, entry: Entry) -> Lesson:
    for lesson in reversed(lessons.parse(decode(data))):
        if (lesson.heading, lesson.retired) == (entry.reference, entry.retired):
            return lesson
    raise Conflict(f"The lesson '{entry.title[:200]}' was edited just now.", "Look it up again.")


def _same(typed: str, name: str) -> bool:
    return fold(lessons.one_line(typed)) == fold(name)


def _of_record(call: Call, note: Note) -> Entry | None:
    try:
        text = decode(call.files.read(note.path) or b"")
    except HiveError:
        return None
    record = decision_records.read(text, note.status)
    successor = records.text(frontmatter.parse(text).properties, "superseded_by") if record.retired else ""
    made = records.read_stamp(note.created) or record.date or records.stamp_at(note.mtime)
    title = note.title or file_stem(note.path)
    return Entry(
        "decision record",
        note.path,
        note.path,
        title,
        record.gist,
        made,
        record.retired,
        record.status,
        successor,
    )


def _of_note(call: Call, reference: str, folder: str) -> Entry | None:
    index = call.index()
    for within in dict.fromkeys(("", folder)):
        try:
            place = call.place(call.projects.at(within), reference)
        except (Invalid, NotFound):
            continue
        if (note := index.note(paths.as_note(place.path))) is None:
            continue
        if found := index.observations.at([note.id]):
            return of_observation(found[0])
        if note.is_decision_record:
            return _of_record(call, note)
        raise Invalid(
            f"'{note.path}' is not an observation or a decision record, so it cannot be superseded.",
            "For a lesson, give its title. vault_set_properties changes any other note's status.",
        )
    return None
