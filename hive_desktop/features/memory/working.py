"""The project that a call means when it names none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hive_desktop.base.plurals import listed
from hive_desktop.calls.call import Call
from hive_desktop.calls.views.files import Place
from hive_desktop.features.memory import store
from hive_desktop.formats import records
from hive_desktop.formats.observations import Observation
from hive_desktop.index.projections.observations import Selection
from hive_desktop.machine.workplace import Workplace
from hive_desktop.vault import paths
from hive_desktop.vault.projects import ROOT, SECTIONS, Project


@dataclass(frozen=True)
class Working:
    project: Project = ROOT
    """The root when none was found."""
    reason: str = ""
    """Why it is that one, as a clause."""
    candidates: list[str] = field(default_factory=list)
    """The labels of several that fit equally well."""


def project_or_default(call: Call, reference: str, session_id: str = "") -> str:
    return reference if reference.strip() else working_project(call, session_id).project.label


def working_project(call: Call, session_id: str = "") -> Working:
    """That of the session, or else the one that is being worked in."""
    return of_session(call, session_id) or without_session(call)


def of_session(call: Call, session_id: str = "") -> Working | None:
    session = store.find_session(call, session_id or call.caller.session_id)
    return (
        Working(call.projects.at(session.folder), "your session is in it")
        if session and session.folder
        else None
    )


def without_session(call: Call) -> Working:
    """That of the host's folder, or else of the last briefing. A desktop host has no such folder."""
    found, briefed = of_workplaces(call), call.caller.briefed
    if found.project.folder or not briefed:
        return found
    folder = call.folder_now(briefed)
    if not call.files.is_folder(folder):
        return found
    return Working(call.projects.at(folder), "your last briefing was of it")


def of_writes(call: Call, written: Sequence[str]) -> Working:
    """The project that is being worked in if some of these files are there, or else the one with most of them."""
    here = without_session(call)
    if here.project.folder and any(paths.is_within(path, here.project.folder) for path in written):
        return here
    for folder, _ in Counter(filter(None, (project_folder(call, path) for path in written))).most_common(1):
        return Working(call.projects.at(folder), "you wrote most there")
    return here


def find_observation(call: Call, observation_id: str, folder: str = "") -> Observation | None:
    """A user may copy a note or a whole project. The one that is meant is in `folder`, or else in the project that
    is being worked in, and has the shorter name."""
    wanted = observation_id.strip()
    copies = call.index().observations.select(Selection(id=wanted)) or [
        each for each in store.proposed_observations(call) if each.id == wanted
    ]
    if len(copies) > 1:
        folder = folder or working_project(call).project.folder
    found = min(copies, key=lambda copy: (copy.folder != folder, len(copy.path), copy.path), default=None)
    if found:
        call.record.about(Place(call.projects.at(found.folder), found.path))
    return found


def project_folder(call: Call, path: str) -> str:
    """Blank for a note in a plain vault, whose folder may well be the user's journal."""
    if records.is_in_usual_place(path):
        return records.project_of(path, "")[0]
    if path.endswith(f"/{SECTIONS['lessons']}"):
        return paths.parent(path)
    project = call.projects.holding(paths.parent(path)) if not call.projects.is_plain else None
    return project.folder if project else ""


def of_workplaces(call: Call) -> Working:
    for workplace in call.caller.workplaces:
        if found := _of_workplace(call, workplace):
            return found
    return Working()


def repository(call: Call) -> str:
    """The name of the code repository that the host is working in. The vault's own is none."""
    outside = (each for each in call.caller.workplaces if _within_vault(call, each) is None)
    return next((each.repository for each in outside if each.repository), "")


def offer(call: Call, working: Working) -> str:
    """What to tell an agent whose host is working in something that has no project, or several."""
    if working.candidates:
        return f"The folder that you are working in fits {listed(working.candidates)}. Give one as project."
    if working.project.folder or not (name := repository(call)):
        return ""
    said = f"The repository {name!r} has no project in the vault yet."
    if call.caller.role == "readonly":
        return said
    return f"{said} To start one, give project={name!r} to vault_save or vault_session_start."


def without_project(call: Call, found: Working) -> list[str]:
    """The notice for what has gone to the vault's root because no project was named or found."""
    way_on = offer(call, found) or (call.projects.all() and "Give project to keep memory with one.")
    return [f"It has no project. {way_on}"] if way_on else []


def _of_workplace(call: Call, workplace: Workplace) -> Working | None:
    if (inside := _within_vault(call, workplace)) is not None:
        project = call.projects.holding(inside)
        return Working(project, "you are working in its folder") if project else None
    known = call.index().observations
    if found := _called(call.projects.called(workplace.names)):
        return found
    for name in workplace.names:
        if folder := known.folder_known_as(name):
            return Working(call.projects.at(folder), f"earlier work in {name!r} was remembered there")
    return _called(call.projects.called(workplace.names, nested=True))


def _called(matches: Iterator[tuple[str, list[Project]]]) -> Working | None:
    for name, found in matches:
        if len(found) > 1:
            return Working(candidates=[each.label for each in found])
        return Working(found[0], f"you are working in {name!r}")
    return None


def _within_vault(call: Call, workplace: Workplace) -> str | None:
    """The folder's path in the vault, if it is there."""
    if not (workplace.folder and (folder := Path(workplace.folder)).is_relative_to(call.info.root)):
        return None
    inside = "/".join(folder.relative_to(call.info.root).parts)
    return "" if paths.has_dot_name(inside) else inside
