"""Listing projects, and the files in one."""

import fnmatch
import re
from dataclasses import dataclass

from pydantic import Field

from hive_desktop.base import limits
from hive_desktop.base.errors import Invalid, TooLarge
from hive_desktop.calls.call import Call, Place
from hive_desktop.calls.operation import Input, operation
from hive_desktop.index.index import Index
from hive_desktop.vault import paths
from hive_desktop.vault.projects import SECTIONS, Project

_ROWS = 500


class ListInput(Input):
    project: str = ""
    """Blank lists the projects; . is the vault root"""
    path: str = ""
    """A subfolder"""
    subpath: str = ""
    """Alias of path"""
    pattern: str = ""
    """A glob for files at any depth, such as adr-*"""
    offset: int = Field(default=0, ge=0)


@dataclass(frozen=True)
class ProjectRow:
    label: str
    folder: str
    notes: int
    shortcuts: list[str]


@dataclass(frozen=True)
class Listing:
    title: str | None
    """None when projects are listed."""
    projects: list[ProjectRow]
    entries: list[str]
    """Folders first, each with a trailing slash."""
    total: int
    next_offset: int | None
    root_notes: int = 0


@operation("readonly")
def vault_list(call: Call, args: ListInput) -> Listing:
    """List the projects, or browse one's folders and files."""
    folder = args.path or args.subpath
    if not (args.project or folder or args.pattern):
        return _list_projects(call, args.offset)
    place = call.locate(args.project, folder)
    if not call.vault.files.is_folder(place.path):
        if call.vault.files.stat(place.path):
            raise Invalid(f"'{place.path}' is a file.", "vault_query reads it.")
        raise call.not_found(place)
    entries = _matching(call, place, args.pattern) if args.pattern else _children(call, place.path)
    page = entries[args.offset : args.offset + _ROWS]
    while sum(len(entry) + 3 for entry in page) > limits.REPLY_CHARS - 2000:
        del page[len(page) // 2 :]
    end = args.offset + len(page)
    title = paths.join(args.project, folder) or "."
    return Listing(title, [], page, len(entries), end if end < len(entries) else None)


def _list_projects(call: Call, offset: int) -> Listing:
    index = call.index()
    projects = call.projects.all()
    rows = [project_row(call, index, project) for project in projects[offset : offset + _ROWS]]
    end = offset + len(rows)
    loose = sum(
        paths.is_note(entry.name) and call.access.can_see(entry.name)
        for entry in call.vault.files.entries("")
    )
    return Listing(None, rows, [], len(projects), end if end < len(projects) else None, loose)


def project_row(call: Call, index: Index, project: Project) -> ProjectRow:
    catalog, folder = index.catalog, project.folder
    if call.access.sees_everything:
        notes = catalog.count(folder)
    else:
        notes = sum(call.access.can_see(note.path) for note in catalog.notes(folder))
    shortcuts = [
        section
        for section, name in SECTIONS.items()
        if (note := catalog.get(f"{folder}/{name}") or catalog.get(f"{folder}/{section}.md"))
        and call.access.can_see(note.path)
    ]
    return ProjectRow(project.label, folder, notes, shortcuts)


def _children(call: Call, folder: str) -> list[str]:
    visible = (
        e for e in call.vault.files.entries(folder) if call.access.can_enter(paths.join(folder, e.name))
    )
    names = [f"{entry.name}/" if entry.is_dir() else entry.name for entry in visible]
    return sorted(names, key=lambda name: (not name.endswith("/"), name))


def _matching(call: Call, place: Place, pattern: str) -> list[str]:
    if len(pattern) > limits.REGEX_CHARS:
        raise TooLarge(f"The pattern is longer than {limits.REGEX_CHARS} characters.")
    parts = [part for part in paths.name_key(pattern).split("/") if part not in ("", ".")]
    if ".." in parts or pattern.startswith("/"):
        raise Invalid(
            f"The pattern '{pattern}' leads outside the folder.", "Leave out '..' and the leading '/'."
        )
    steps = [None if part == "**" else re.compile(fnmatch.translate(part)) for part in ["**", *parts]]
    visible = filter(call.access.can_see, call.index().catalog.files(place.path))
    relative = (paths.relative_to(path, place.path) for path in visible)
    return sorted(path for path in relative if _glob_matches(steps, paths.name_key(path).split("/")))


def _glob_matches(steps: list[re.Pattern[str] | None], names: list[str]) -> bool:
    """None stands for `**`, which takes any number of folders."""
    if (last := steps[-1]) and not last.match(names[-1]):
        return False
    reached = {0}
    for step in steps:
        if step is None:
            reached = set(range(min(reached), len(names) + 1))
        elif not (reached := {at + 1 for at in reached if at < len(names) and step.match(names[at])}):
            return False
    return len(names) in reached
