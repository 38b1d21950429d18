"""The Memory page: observations, sessions, lessons and decision records, to read and to put right; and SDD phases."""

from collections.abc import Iterable
from dataclasses import replace

from hive_desktop.base.errors import NotFound
from hive_desktop.features.files.listing import list_projects
from hive_desktop.features.git.committing import draft_notice
from hive_desktop.features.lessons.lookup import list_lessons
from hive_desktop.features.memory.addressing import EditedElsewhere, StoredEntry, Wording
from hive_desktop.features.memory.curating import (
    Curated,
    archive_memory_entry,
    correct_memory_entry,
    read_memory_entry,
    remove_memory_entry,
)
from hive_desktop.features.memory.overview import list_decision_records, search_observations
from hive_desktop.features.memory.sessions import list_sessions
from hive_desktop.features.memory.standing import Standing, memory_standing
from hive_desktop.features.sdd.phases import list_sdd_phases
from hive_desktop.formats.lessons import without_lineage
from hive_desktop.formats.observations import TYPES
from hive_desktop.server.pages.routing import action, page, part
from hive_desktop.server.pages.visit import PAGE_ROWS, Done, View, Visit
from hive_desktop.server.pages.wording import for_people
from hive_desktop.text.diffing import file_diff
from hive_desktop.text.encoding import with_lf
from hive_desktop.vault.projects import is_lessons_note

_TABS = {
    "observations": "Observations",
    "sessions": "Sessions",
    "lessons": "Lessons",
    "records": "Decision records",
    "sdd": "SDD phases",
}


def memory(visit: Visit) -> View:
    shown, query = visit.text("show") or "observations", visit.text("q")
    within = {"project": visit.text("project"), "offset": visit.number("offset")}
    found: object
    paths: list[str] = []
    match shown:
        case "observations":
            # A search has no total, so one more than a page tells whether there is another.
            found = visit.run(
                search_observations, query=query, type=visit.text("type"), limit=PAGE_ROWS + 1, **within
            )
            paths = [each.path for each in found.results]
        case "sessions":
            found = visit.run(list_sessions, limit=PAGE_ROWS, **within)
            paths = [each.path for each in found.sessions]
        case "lessons":
            found = visit.run(list_lessons, query=query, limit=PAGE_ROWS, **within)
            paths = [each.path for each in found.lessons]
        case "records":
            found = visit.run(list_decision_records, query=query, limit=PAGE_ROWS, **within)
            paths = [each.path for each in found.records]
        case "sdd":
            found = visit.run(list_sdd_phases)
        case _:
            raise NotFound("Memory has no such tab.")
    return View(
        "memory.html",
        tabs=_TABS,
        shown=shown,
        found=found,
        projects=visit.run(list_projects).projects,
        types=TYPES,
        standings={(each.path, each.line): each for each in visit.run(memory_standing, paths=paths)},
        without_lineage=without_lineage,
        draft_notice=_draft_notice(visit, paths),
    )


def standings_of_notes(visit: Visit, paths: Iterable[str]) -> dict[str, Standing]:
    """For the pages that list or show whole notes. A lesson has its mark in its own heading."""
    notes = [path for path in paths if not is_lessons_note(path)]
    return {each.path: each for each in visit.run(memory_standing, paths=notes) if not each.heading}


def _draft_notice(visit: Visit, paths: list[str]) -> str:
    return visit.run(draft_notice, paths=paths).text if paths and visit.may(correct_memory_entry) else ""


def _address(visit: Visit) -> dict[str, object]:
    texts = {name: visit.text(name) for name in ("path", "heading", "version")}
    return {**texts, "occurrence": visit.number("occurrence")}


def editor(visit: Visit) -> View:
    entry = visit.run(read_memory_entry, **_address(visit))
    return _editor(visit, entry, entry.wording)


def _editor(visit: Visit, entry: StoredEntry, wording: Wording, diff: str | None = None) -> View:
    return View(
        "dialogs/correct_memory.html",
        entry=entry,
        wording=wording,
        diff=diff,
        types=[(name, name) for name in dict.fromkeys([*TYPES, entry.wording.type])],
        draft_notice=_draft_notice(visit, [entry.path]),
    )


def correct(visit: Visit) -> Done | View:
    """If the entry was edited meanwhile, the form returns with what was typed, and the other fields as they are now."""
    typed = Wording(visit.text("title"), with_lf(visit.text("text")), visit.text("type"))
    changes = typed.changes_since(visit.text("version"))
    try:
        corrected = visit.run(correct_memory_entry, **_address(visit), **changes)
    except EditedElsewhere:
        entry = visit.run(read_memory_entry, **_address(visit))
        wanted = replace(entry.wording, **changes)
        return _editor(visit, entry, wanted, file_diff(entry.path, _lines(entry.wording), _lines(wanted)))
    except NotFound as gone:
        raise NotFound(for_people(gone), "What you typed is still here, for you to copy.") from None
    return _done(visit, "Corrected", corrected)


def _lines(wording: Wording) -> bytes:
    return "".join(f"{each}\n" for each in (wording.title, wording.type, wording.text) if each).encode(
        errors="replace"
    )


def archive(visit: Visit) -> Done:
    archived = visit.run(archive_memory_entry, **_address(visit))
    return _done(visit, "Archived", archived, "Briefings now leave it out.")


def bring_back(visit: Visit) -> Done:
    return _done(visit, "Brought back", visit.run(archive_memory_entry, **_address(visit), archived=False))


def remove(visit: Visit) -> Done:
    return _done(visit, "Removed", visit.run(remove_memory_entry, **_address(visit)))


def _done(visit: Visit, verb: str, curated: Curated, *remarks: str) -> Done:
    saved = curated.saved
    if saved.change_id is None:
        return Done("It was already that way, so nothing was changed.")
    message = " ".join([f"{verb} {curated.label}.", *remarks, *saved.warnings])
    return Done(message, undo=visit.undo_url(saved.change_id))


ROUTES = [
    page("/memory", memory, indexed=True),
    part("/memory/editor", editor, "agent"),
    action("/memory/correct", correct, "agent"),
    action("/memory/archive", archive, "agent"),
    action("/memory/bring-back", bring_back, "agent"),
    action("/memory/remove", remove, "admin"),
]
