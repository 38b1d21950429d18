"""What the operations on agents' memory share: their limits, the privacy filter, and a project's place."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator

from hive_desktop.base import limits
from hive_desktop.base.errors import Conflict, Invalid
from hive_desktop.calls.call import Call, Place, Saved
from hive_desktop.calls.operation import Input
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.formats import records
from hive_desktop.index.observations import Observations, Selection
from hive_desktop.privacy.redaction import redact
from hive_desktop.vault import paths
from hive_desktop.vault.projects import META_PROJECT, Project

Arguments = TypeVar("Arguments", bound=Input)
PAGE_ROWS = 200
_SECRET_PROJECT = "The project's name looks like a secret, so it cannot name a folder."


def _at_most(limit: int) -> AfterValidator:
    """Unlike max_length, this adds nothing to the schemas that every conversation pays for."""

    def check(value: str | list[str]) -> str | list[str]:
        if len(value) > limit:
            raise ValueError(f"the limit is {limit:,} {'characters' if isinstance(value, str) else 'items'}")
        if "\0" in value:
            raise ValueError("a note cannot hold a NUL character")
        return value

    return AfterValidator(check)


Text = Annotated[str, _at_most(limits.MEMORY_TEXT_CHARS)]
Title = Annotated[str, _at_most(limits.MEMORY_TITLE_CHARS)]
Short = Annotated[str, _at_most(limits.MEMORY_FIELD_CHARS)]
Tags = Annotated[list[Annotated[str, _at_most(limits.MEMORY_TAG_CHARS)]], _at_most(limits.MEMORY_TAGS)]


class ProjectInput(Input):
    project: Short


@dataclass(frozen=True)
class Home:
    """Where a project keeps its memory. The folder is made by the first write."""

    folder: str
    name: str
    """What Korva would call the project."""


def filtered(call: Call, args: Arguments) -> Arguments:
    """The arguments with every text in them, however deep, put through the privacy filter."""
    cleaned: Arguments = _filtered(args, call.settings.private_patterns)
    if getattr(cleaned, "project", "") != getattr(args, "project", ""):
        raise Invalid(_SECRET_PROJECT)
    return cleaned


def _filtered(value: Any, keywords: tuple[str, ...]) -> Any:
    if isinstance(value, Input):
        return value.model_copy(update={name: _filtered(inner, keywords) for name, inner in value})
    if isinstance(value, list):
        return [_filtered(item, keywords) for item in value]
    return redact(value, keywords) if isinstance(value, str) and value else value


def home(call: Call, reference: str) -> Home:
    reference = reference.strip()
    project = call.projects.find(reference)
    if project is None or ("/" not in reference and _is_memory_folder(call, project)):
        if redact(reference, call.settings.private_patterns) != reference:
            raise Invalid(_SECRET_PROJECT)
        project = call.projects.new(reference)
    call.target = Place(project, "")
    # A name like `org/repo` is kept whole; `work:repo` and `work/repo` are spellings of `repo`.
    is_whole = (
        "/" in reference and f"/{project.folder}".endswith(f"/{reference}") and project.folder != reference
    )
    if project.label == META_PROJECT:
        return Home(project.folder, META_PROJECT)
    return Home(project.folder, reference if is_whole else project.name)


def _is_memory_folder(call: Call, project: Project) -> bool:
    """The search for a project called `sessions` or `sdd` finds such a folder inside another's memory."""
    below = paths.relative_to(project.folder, call.projects.of_path(f"{project.folder}/-").folder)
    inner = below.split("/") if below != project.folder else []
    return records.FOLDER in inner or project.folder.startswith(f"{records.FOLDER}/")


def selection(call: Call, **conditions: str | None) -> Selection:
    return Selection(None if call.access.sees_everything else call.access.can_see, **conditions)


def optional_filters(call: Call, project: str, **conditions: str) -> Selection:
    """For listings, where a blank project or filter matches everything."""
    folder = home(call, project).folder if project.strip() else None
    return selection(call, folder=folder, **{key: value or None for key, value in conditions.items()})


def signed(call: Call, author: str = "", team: str = "") -> tuple[str, str]:
    """Author and team. A member cannot write under another's name."""
    member = call.caller.member
    return (member.name, member.team) if member else (author, team)


def spelled(call: Call, path: str) -> str:
    """A new note's path, in the case that its folders already have."""
    folder, _, name = path.rpartition("/")
    return f"{call.vault.files.spelling(folder)}/{name}"


def moment(value: str, name: str, *, end_of_day: bool = False) -> str:
    """As a stamp, or blank if not given. A date alone means its first second, or its last."""
    if not value:
        return ""
    # In a URL's query, the plus of a time zone arrives as a space.
    if not (stamp := records.read_stamp(value) or records.read_stamp(value.replace(" ", "+"))):
        raise Invalid(f"{name} is not a date or a time.", "Write it as 2026-05-01 or 2026-05-01T10:00:00Z.")
    return f"{value}T23:59:59Z" if end_of_day and value == stamp[:10] else stamp


def create(call: Call, notes: Mapping[str, bytes], subject: str) -> Saved:
    """Writes new notes, all or none."""

    def plan(draft: Draft) -> None:
        for path, note in notes.items():
            if draft.read(path) is not None:
                raise Conflict(f"'{path}' appeared just now, so nothing was written.", "Try again.")
            draft.put(path, note)

    return call.write(plan, subject=subject)


@contextmanager
def deciding(call: Call) -> Iterator[Observations]:
    """The memory as it stands, with no other write able to come between a look at it and the next write."""
    call.require_writes_allowed()
    call.index()  # a first scan is waited for outside the lock, where it holds up nobody else
    with call.vault.writer.exclusive():
        yield call.index().observations
