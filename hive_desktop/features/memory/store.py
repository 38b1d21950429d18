"""What the operations on agents' memory share: a project's place, filters, and writing new notes."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from hive_desktop.base.errors import Conflict, Invalid
from hive_desktop.calls.call import Call
from hive_desktop.calls.fields import SECRET_PROJECT, Short
from hive_desktop.calls.operation import Input
from hive_desktop.calls.views.files import Place
from hive_desktop.calls.writing import Guard, Saved
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.formats import observations, records, related, sessions
from hive_desktop.formats.observations import Observation
from hive_desktop.formats.sessions import Session
from hive_desktop.index.projections.observations import Observations, Selection
from hive_desktop.privacy.redaction import redact
from hive_desktop.text.nearest import did_you_mean, nearest
from hive_desktop.vault import paths
from hive_desktop.vault.projects import META_PROJECT, SECTIONS, Project

PAGE_ROWS = 200


class ProjectInput(Input):
    project: Short


@dataclass(frozen=True)
class Home:
    """Where a project keeps its memory. The folder is made by the first write."""

    folder: str
    name: str
    """What Korva would call the project."""
    is_new: bool = False


def home(call: Call, reference: str) -> Home:
    reference = reference.strip()
    project = call.projects.find(reference)
    is_new = project is None or ("/" not in reference and _is_memory_folder(call, project))
    if project is None or is_new:
        if redact(reference, call.settings.private_patterns) != reference:
            raise Invalid(SECRET_PROJECT)
        project = call.projects.new(reference)
    call.record.about(Place(project, ""))
    # A name like `org/repo` is kept whole; `work:repo` and `work/repo` are spellings of `repo`.
    is_whole = (
        "/" in reference and f"/{project.folder}".endswith(f"/{reference}") and project.folder != reference
    )
    if project.label == META_PROJECT:
        return Home(project.folder, META_PROJECT)
    return Home(project.folder, reference if is_whole else project.name, is_new)


def missing_project(call: Call, reference: str) -> list[str]:
    """The notice for a read of a project that does not exist, which succeeds as it does in Korva."""
    if not (reference.strip() and home(call, reference).is_new):
        return []
    return [f"There is no project '{reference}'. {call.projects.suggestion(reference)}"]


def near_miss(call: Call, reference: str) -> list[str]:
    """The notice for a write that makes a project with a name much like another's. Ask before the write."""
    meant = did_you_mean(call.projects.nearest(reference)) if home(call, reference).is_new else ""
    return [f"There was no project '{reference}', so this starts a new one. {meant}"] if meant else []


def find_session(call: Call, session_id: str) -> Session | None:
    if not session_id:
        return None
    for session, _ in call.index().observations.sessions(Selection(id=session_id), 1):
        return session
    proposed = (sessions.from_bytes(path, data) for path, data in _proposed(call, "sessions"))
    return next((each for each in proposed if each and each.id == session_id), None)


def proposed_observations(call: Call) -> list[Observation]:
    return [
        each
        for path, data in _proposed(call, "observations")
        if (each := observations.from_bytes(path, data))
    ]


def _proposed(call: Call, kind: str) -> Iterator[tuple[str, bytes]]:
    """The caller's own notes that wait for review, which the index does not have."""
    for path in call.proposed_paths():
        if f"/{records.FOLDER}/{kind}/" in f"/{path}" and (data := call.files.read(path)):
            yield path, data


def context_note(call: Call, folder: str) -> str:
    """The note that says what a project is: its context section, its folder note or the like. Blank if none."""
    names = ("context.md", SECTIONS["context"], f"{folder.rpartition('/')[2]}.md", "README.md", "index.md")
    return next(
        (path for name in names if name != ".md" and call.files.stat(path := paths.join(folder, name))), ""
    )


def links_from(call: Call, path: str, folder: str, session: Session | None = None) -> list[str]:
    """For a new memory note. With no context note yet, the link is to where that will be."""
    links = []
    if folder:
        link = related.relative(context_note(call, folder) or f"{folder}/{SECTIONS['context']}", path)
        links.append(related.labelled(link, folder.rpartition("/")[2]))
    return [*links, related.by_name(session.path)] if session else links


def missing_session(call: Call, session_id: str) -> list[str]:
    if not session_id or find_session(call, session_id):
        return []
    return [f"There is no session '{session_id}'. {session_hint(call.index().observations, session_id)}"]


def session_hint(known: Observations, session_id: str) -> str:
    recent = (session.id for session, _ in known.sessions(Selection(), PAGE_ROWS))
    return f"{did_you_mean(nearest(session_id, recent))} vault_session_start gives the id.".strip()


def _is_memory_folder(call: Call, project: Project) -> bool:
    """The search for a project called `sessions` or `sdd` finds such a folder inside another's memory."""
    below = paths.relative_to(project.folder, call.projects.of_path(f"{project.folder}/-").folder)
    inner = below.split("/") if below != project.folder else []
    return records.FOLDER in inner or project.folder.startswith(f"{records.FOLDER}/")


def optional_filters(call: Call, project: str, **conditions: str) -> Selection:
    """For listings, where a blank project or filter matches everything."""
    folder = home(call, project).folder if project.strip() else None
    given: dict[str, Any] = {key: value for key, value in conditions.items() if value}
    return Selection(folder=folder, **given)


def spelled(call: Call, path: str) -> str:
    """A new note's path, in the case that its folders already have."""
    folder, _, name = path.rpartition("/")
    return f"{call.files.spelling(folder)}/{name}"


def moment(value: str, name: str, *, end_of_day: bool = False) -> str:
    """In RFC 3339, or blank if not given. A date alone means its first second, or its last."""
    if not value:
        return ""
    # In a URL's query, the plus of a time zone arrives as a space.
    if not (stamp := records.read_stamp(value) or records.read_stamp(value.replace(" ", "+"))):
        raise Invalid(f"{name} is not a date or a time.", "Write it as 2026-05-01 or 2026-05-01T10:00:00Z.")
    return f"{value}T23:59:59Z" if end_of_day and value == stamp[:10] else stamp


def create(call: Call, notes: Mapping[str, bytes], subject: str, *, bypass: Guard | None = None) -> Saved:
    """Writes new notes, all or none."""

    def plan(draft: Draft) -> None:
        for path, note in notes.items():
            put_new(draft, path, note)

    _, saved = call.write(plan, subject=subject, bypass=bypass)
    return saved


def put_new(draft: Draft, path: str, note: bytes) -> None:
    if draft.read(path) is not None:
        raise Conflict(f"'{path}' appeared just now, so nothing was written.", "Try again.")
    draft.put(path, note)


@contextmanager
def locked(call: Call) -> Iterator[Observations]:
    """The memory, current and held still: no other save or SDD step comes between reading it and writing."""
    call.require_writes_allowed()
    call.index()  # outside the lock, so that callers wait for a first scan together and not in turn
    with call.lock("memory"):
        yield call.index().observations
