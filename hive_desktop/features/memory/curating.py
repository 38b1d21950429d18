"""A person's changes to what agents remember: correcting, archiving, bringing back and removing an entry."""

import re
from dataclasses import dataclass, replace

from hive_desktop.base.errors import Conflict, Invalid
from hive_desktop.calls.call import Call
from hive_desktop.calls.fields import Text, Title
from hive_desktop.calls.operation import operation
from hive_desktop.calls.writing import Saved
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.memory import addressing, observations
from hive_desktop.features.memory.addressing import EntryInput, StoredEntry, Wording
from hive_desktop.formats import lessons, records, retirement
from hive_desktop.formats.lessons import Lesson
from hive_desktop.formats.observations import ObservationType
from hive_desktop.notes import edits, frontmatter
from hive_desktop.notes.properties import as_spelt, set_properties
from hive_desktop.text.encoding import decode, with_lf
from hive_desktop.vault import paths

_FORMER_STATUS = "status_before_archiving"


@operation("readonly", tool=False)
def read_memory_entry(call: Call, args: EntryInput) -> StoredEntry:
    """The whole of an observation, a session, a lesson or a decision record. It reinforces no lesson."""
    path = addressing.present_path(call, args)
    return addressing.closest(path, call.files.read(path), args)


@dataclass(frozen=True)
class Curated:
    label: str
    saved: Saved


class CorrectInput(EntryInput):
    title: Title | None = None
    text: Text | None = None
    type: ObservationType | None = None
    """An observation's"""


@operation(writes=True, destructive=True, tool=False)
def correct_memory_entry(call: Call, args: CorrectInput) -> Curated:
    """Change the given fields of an observation, a session or a lesson, and nothing else in its note."""
    path, entry = _to_change(call, args)
    if entry.kind == "decision record":
        raise Invalid("A decision record is corrected in its own note.")
    if args.type and entry.kind != "observation":
        raise Invalid(f"A {entry.kind} has no type to correct.")
    one_line = lessons.one_line if entry.lesson else records.one_line
    if args.title is not None and not one_line(args.title):
        raise Invalid("The title cannot be blank.")
    title = None if args.title is None else one_line(args.title)
    text = None if args.text is None else with_lf(args.text)
    if entry.lesson and title:
        _copy_counters(call, path, entry.lesson, title)

    def plan(draft: Draft) -> StoredEntry:
        now = addressing.as_seen(path, draft.read(path), args)
        data = draft.existing(path)
        if now.lesson:
            data = _with_lesson(data, now.lesson, lessons.reworded(now.lesson, title, text))
        elif title is not None or text is not None:
            data = _reworded(data, now.wording, title, text)
        draft.put(path, set_properties(data, {"type": args.type}) if args.type else data)
        return replace(now, wording=replace(now.wording, title=title or now.wording.title))

    corrected, saved = call.write(plan, subject=f"vault: correct {path}")
    return Curated(corrected.label, saved)


def _reworded(data: bytes, old: Wording, title: str | None, text: str | None) -> bytes:
    """`content_hash` stays, as after an edit in Obsidian, so that an agent who saves over this is warned."""
    body = frontmatter.parse(decode(data)).body
    ending = "\n" if old.text and body.endswith("\n") else ""
    head = body.removesuffix(old.text + ending)
    if text and not old.text:
        head, ending = head.rstrip("\n") + "\n\n", "\n"
    if title is not None:
        heading = f"# {title}"
        head = re.sub("#.*", lambda _: heading, head) if "#" in head else f"{head}{heading}\n\n"
    return edits.replace_body(data, head + (old.text if text is None else text) + ending)


def _with_lesson(data: bytes, lesson: Lesson, text: str) -> bytes:
    """A blank text removes it. Refuses if the note's other lessons would not read back as they are."""
    edited = lessons.replaced(data, lesson, text)
    expected = [text if each == lesson else each.text for each in lessons.parse(decode(data))]
    if [each.text for each in lessons.parse(decode(edited))] != list(filter(None, expected)):
        raise Conflict(
            "That would change where the note's lessons begin and end, so nothing was changed.",
            "Edit the note itself.",
        )
    return edited


def _copy_counters(call: Call, path: str, lesson: Lesson, title: str) -> None:
    """The old heading keeps them too, for an undo. Ahead of the write, since that may wait for review."""
    heading, counters = replace(lesson, title=title).heading, call.lesson_counters
    rows = [row for row in counters.of(paths.parent(path)) if row.heading == lesson.heading]
    counters.adopt(replace(row, heading=heading) for row in rows)


class ArchiveInput(EntryInput):
    archived: bool = True
    """false brings it back, also if it was superseded"""


@operation(writes=True, tool=False)
def archive_memory_entry(call: Call, args: ArchiveInput) -> Curated:
    """Keep an entry but leave it out of briefings, or make it current again."""
    path, entry = _to_change(call, args)

    def plan(draft: Draft) -> None:
        now = addressing.as_seen(path, draft.read(path), args)
        data = draft.existing(path)
        if bool(now.retired) == args.archived:
            return
        if now.is_retired_in_text:
            raise Conflict("The record's own text says that it no longer holds.", "Change its Status there.")
        if now.lesson:
            marked = lessons.marked(now.lesson, "archived" if args.archived else "")
            draft.put(path, _with_lesson(data, now.lesson, marked))
        else:
            draft.put(path, _with_status(data, now, archived=args.archived))

    _, saved = call.write(plan, subject=f"vault: {'archive' if args.archived else 'bring back'} {path}")
    return Curated(entry.label, saved)


def _with_status(data: bytes, entry: StoredEntry, *, archived: bool) -> bytes:
    """A status of the user's own, such as "proposed", is put aside and returns with the entry."""
    properties = frontmatter.parse(decode(data)).properties
    key = as_spelt("status", properties)
    usual = "completed" if entry.kind == "session" and properties.get("ended") else "active"
    if archived:
        status = properties.get(key)
        return set_properties(data, {key: "archived", _FORMER_STATUS: None if status == usual else status})
    former = properties.get(_FORMER_STATUS)
    status = former if former and not retirement.of_status(former) else usual
    return set_properties(data, {key: status, _FORMER_STATUS: None, "superseded_by": None})


@operation("admin", writes=True, destructive=True, tool=False)
def remove_memory_entry(call: Call, args: EntryInput) -> Curated:
    """Delete an observation's or a session's note, or one lesson. vault_restore brings it back."""
    path, entry = _to_change(call, args)
    if entry.kind == "decision record":
        raise Invalid("A decision record is not removed from here.", "Archive it, or delete its note.")
    if not entry.lesson:
        return Curated(entry.label, observations.remove_notes(call, [path], f"vault: delete {path}"))

    def plan(draft: Draft) -> None:
        if lesson := addressing.as_seen(path, draft.read(path), args).lesson:
            draft.put(path, _with_lesson(draft.existing(path), lesson, ""))

    return Curated(entry.label, call.write(plan, subject=f"vault: remove a lesson from {path}")[1])


def _to_change(call: Call, args: EntryInput) -> tuple[str, StoredEntry]:
    """A plan has to find the entry again, in the bytes that it will replace."""
    call.require_writes_allowed()
    path = addressing.present_path(call, args)
    call.files.check_write(path)
    return path, addressing.as_seen(path, call.files.read(path), args)
