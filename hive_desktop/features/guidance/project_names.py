"""The project names that scrolls and skills hold. A name follows its project's rename, and no note is rewritten."""

from collections.abc import Iterable
from functools import cached_property

from hive_desktop.calls.call import Call
from hive_desktop.formats.scrolls import EVERY_PROJECT, names_any
from hive_desktop.text.folding import fold
from hive_desktop.vault import paths
from hive_desktop.vault.projects import Project


def spellings(project: Project) -> set[str]:
    return {project.label, project.label.replace("/", ":", 1), project.folder, project.name} - {""}


def own_projects(call: Call) -> list[Project]:
    """Those that a member is limited to, and the listed projects inside them."""
    limits = (call.caller.member and call.caller.member.folders) or ()
    folders = dict.fromkeys([*limits, *(project.folder for project in call.projects.all())])
    return [call.projects.at(f) for f in folders if call.files.can_see(f) and call.files.is_folder(f)]


class ProjectNames:
    """For the length of one call."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._renamed: dict[str, Project | None] = {}

    def spellings(self, project: Project, written: Iterable[str]) -> set[str]:
        """The ways to write a project, with those among `written` that it had before a rename."""
        return spellings(project) | {name for name in written if self.renamed(name) == project}

    def is_gone(self, name: str) -> bool:
        return name != EVERY_PROJECT and not self._present(name) and not self.renamed(name)

    def renamed(self, name: str) -> Project | None:
        """The project that had this name, unless another folder has taken it."""
        if name not in self._renamed:
            self._renamed[name] = None if name == EVERY_PROJECT else self._follow(name)
        return self._renamed[name]

    def _follow(self, name: str) -> Project | None:
        call = self._call
        if present := self._present(name):
            call.folder_now(
                present.folder
            )  # A folder is followed from the first time that it is asked about.
            return None
        scopes, (scope, _, rest) = call.projects.scopes, name.replace(":", "/", 1).partition("/")
        places = [paths.join(parent, name) for parent in (*scopes.values(), "")]
        if scope in scopes:
            places.append(paths.join(scopes[scope], rest))
        for old in (*places, *call.moved_folders()):
            if names_any([name], spellings(call.projects.at(old))):
                now = call.folder_now(old)
                if now != old and call.files.can_see(now) and call.files.is_folder(now):
                    return call.projects.at(now)
        return None

    def _present(self, name: str) -> Project | None:
        if listed := self._listed.get(fold(name)):
            return listed[0]
        # These come from the index, which can be a moment behind a rename.
        nested = self._nested.get(fold(name), ())
        return next((project for project in nested if self._call.files.is_folder(project.folder)), None)

    @cached_property
    def _listed(self) -> dict[str, list[Project]]:
        return _by_spelling(self._call.projects.all())

    @cached_property
    def _nested(self) -> dict[str, list[Project]]:
        """Any folder can be named as a project."""
        projects = self._call.projects
        return _by_spelling(map(projects.at, projects.breadth_first("")))


def _by_spelling(projects: Iterable[Project]) -> dict[str, list[Project]]:
    found: dict[str, list[Project]] = {}
    for project in projects:
        for name in spellings(project):
            found.setdefault(fold(name), []).append(project)
    return found
