"""Scopes and projects: from what an agent calls a project to its folder, and back."""

import unicodedata
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from hive_desktop.base import limits
from hive_desktop.base.errors import Invalid, NotFound
from hive_desktop.text.folding import fold_look_alikes
from hive_desktop.text.nearest import did_you_mean, nearest
from hive_desktop.vault import paths
from hive_desktop.vault.access import Access
from hive_desktop.vault.files import VaultFiles

META_SCOPE = "meta"
META_PROJECT = "_meta"
MEMORY_FOLDER = "memory"
"""Inside a project, it holds observations and sessions, and never another project."""
SECTIONS = {
    "context": "00-context.md",
    "roadmap": "10-roadmap.md",
    "tasks": "11-tasks.md",
    "lessons": "90-lessons.md",
}

Subfolders = Callable[[str], list[str]]


@dataclass(frozen=True)
class Project:
    label: str
    """`scope/name`, or the folder in a vault without scopes. It resolves back to this project."""
    folder: str

    @property
    def name(self) -> str:
        return self.folder.rpartition("/")[2]


ROOT = Project("", "")


class Projects:
    """One caller's view, for the length of one call. `indexed` lists subfolders' names without the disk."""

    def __init__(
        self, files: VaultFiles, scopes: Mapping[str, str], access: Access, indexed: Subfolders | None = None
    ) -> None:
        self.scopes = scopes
        self._files = files
        self._access = access
        self._indexed = indexed

    @cached_property
    def _project_scopes(self) -> dict[str, str]:
        """The scopes that exist and hold projects. With none, the vault is a plain one."""
        return {n: f for n, f in self.scopes.items() if n != META_SCOPE and self._files.is_folder(f)}

    @property
    def is_plain(self) -> bool:
        return not self._project_scopes

    def all(self) -> list[Project]:
        parents = self._project_scopes.values() if self._project_scopes else [""]
        folders = (paths.join(parent, name) for parent in parents for name in self._files.subfolders(parent))
        return [self.at(folder) for folder in folders if self._access.can_enter(folder)]

    def at(self, folder: str) -> Project:
        if folder == self.scopes.get(META_SCOPE):
            return Project(META_PROJECT, folder)
        for scope, scope_folder in self.scopes.items():
            if paths.is_within(folder, scope_folder):
                return Project(f"{scope}/{paths.relative_to(folder, scope_folder)}", folder)
        return Project(folder, folder)

    def of_path(self, path: str) -> Project:
        """The listed project that holds a file: else its scope, its top-level folder, or the root."""
        folder = paths.parent(path)
        for scope, scope_folder in self.scopes.items():
            if paths.is_within(folder, scope_folder):
                name = (
                    "" if scope == META_SCOPE else paths.relative_to(folder, scope_folder).partition("/")[0]
                )
                return self.at(paths.join(scope_folder, name))
        return self.at(folder.partition("/")[0])

    def holding(self, folder: str) -> Project | None:
        """The project of somebody who works in this folder. In a plain vault, any folder can be one."""
        if not (folder and self._usable(folder)):
            return None
        listed = self.of_path(f"{folder}/-")
        if not self.is_plain:
            return listed if self.in_scope_folder(listed.folder) else None
        worked_in = filter(self._is_worked_in, (folder, *paths.folders_above(folder)))
        return self.at(max(worked_in, key=len, default=folder))

    def _is_worked_in(self, folder: str) -> bool:
        """Whether it has memory, or a section's note."""
        names = (MEMORY_FOLDER, *SECTIONS.values())
        return bool(folder) and any(self._files.is_taken(f"{folder}/{name}") for name in names)

    def called(self, names: Sequence[str], *, nested: bool = False) -> Iterator[tuple[str, list[Project]]]:
        """Each name that some listed projects have, bar case, `-` and `_`, with those projects.

        `nested` looks one level down instead, but passes over what is only a part of another project.
        """
        folders = [each.folder for each in self.all()] if names else []
        if nested:
            names_in = self._indexed or self._files.subfolders
            folders = [f"{folder}/{name}" for folder in folders for name in names_in(folder)]
        for name in names:
            wanted = loose_name(name)
            found = [
                self.at(each)
                for each in folders
                if loose_name(each.rpartition("/")[2]) == wanted != MEMORY_FOLDER and self._usable(each)
                if not nested or self._is_worked_in(each) or not self._is_worked_in(paths.parent(each))
            ]
            if found:
                yield name, found

    def in_scope_folder(self, path: str) -> bool:
        return any(path.startswith(f"{folder}/") for folder in self.scopes.values())

    def scope_folder(self, scope: str) -> str:
        return self.scopes[self._scope(scope)]

    def _scope(self, typed: str) -> str:
        if typed in self.scopes:
            return typed
        for scope in self.scopes:
            if loose_name(scope) == loose_name(typed):
                return scope
        hint = f"The scopes are: {', '.join(self.scopes)}. {did_you_mean(nearest(typed, self.scopes))}"
        raise Invalid(f"Unknown scope '{typed}'.", hint.strip())

    def resolve(self, reference: str) -> Project:
        """Blank is the vault root."""
        if project := self.find(reference):
            return project
        self._files.require_online()
        raise NotFound(f"Project '{reference}' was not found.", self.suggestion(reference))

    def find(self, reference: str) -> Project | None:
        if not reference.strip():
            return ROOT
        scope, slug = self._split(reference.strip())
        folder = self._search(scope, slug, self._indexed) if self._indexed else None
        if folder is None:  # the index knows no empty folder, nor one made a moment ago
            folder = self._search(scope, slug, self._files.subfolders)
        if folder is None:
            folder = self._look_alike(scope, slug)
        return None if folder is None else self.at(folder)

    def new(self, reference: str) -> Project:
        """Where a project that `find` does not know would go. Refuses a respelling of an existing one."""
        scope, slug = self._split(reference.strip())
        if any(loose_name(project.name) == loose_name(slug) for project in self.all()):
            raise NotFound(f"Project '{reference}' was not found.", self.suggestion(reference))
        for name in slug.split("/"):
            paths.check_new_name(name)
        parent = self.scopes[scope] if scope else next(iter(self._project_scopes.values()), "")
        return self.at(paths.join(parent, slug))

    def _split(self, reference: str) -> tuple[str | None, str]:
        if reference == META_PROJECT and META_SCOPE in self.scopes:
            return META_SCOPE, ""
        scope, colon, slug = reference.partition(":")
        if colon and "/" not in scope and not self._files.is_folder(paths.clean(reference)):
            return self._scope(scope), paths.clean(slug)
        scope, slash, slug = reference.partition("/")
        if slash and scope in self.scopes and self._files.is_folder(self.scopes[scope]):
            return scope, paths.clean(slug)
        return None, paths.clean(reference)

    def _search(self, scope: str | None, slug: str, subfolders: Subfolders) -> str | None:
        parents = [self.scopes[scope]] if scope else list(self._project_scopes.values())
        is_name = bool(slug) and "/" not in slug
        if scope is None:
            if not slug:
                return ""
            # Last, any folder by its vault path: all there is to a plain vault.
            parents.append("")
        wanted = _composed(slug)
        for parent in parents:
            asked = paths.join(parent, slug)
            direct = self._files.spelling(asked)
            if _composed(direct) == _composed(asked) and self._usable(direct):
                return direct
            if is_name and (parent or not self._project_scopes):
                for folder in self.breadth_first(parent, subfolders):
                    if _composed(folder.rpartition("/")[2]) == wanted and self._usable(folder):
                        return folder
        return None

    def _look_alike(self, scope: str | None, slug: str) -> str | None:
        """The folder that was typed with the keyboard's quotes, spaces and hyphens for its own."""
        wanted = fold_look_alikes(_composed(slug))
        for parent in [self.scopes[scope]] if scope else [*self._project_scopes.values(), ""]:
            for folder in self.breadth_first(parent):
                path = fold_look_alikes(_composed(paths.relative_to(folder, parent)))
                name = path.rpartition("/")[2] if parent or not self._project_scopes else path
                if wanted in (path, name) and self._usable(folder):
                    return folder
        return None

    def _usable(self, folder: str) -> bool:
        return (
            self._files.is_folder(folder) and self._access.can_enter(folder) and self._files.is_listed(folder)
        )

    def breadth_first(self, parent: str, subfolders: Subfolders | None = None) -> Iterator[str]:
        """Every folder below `parent`, in the order in which a slug is looked for."""
        names_in = subfolders or self._indexed or self._files.subfolders
        pending = deque([parent])
        while pending and len(current := pending.popleft()) < limits.PATH_CHARS:
            for name in sorted(names_in(current)):
                if self._access.can_enter(folder := paths.join(current, name)):
                    yield folder
                    if name != MEMORY_FOLDER or current == parent:
                        pending.append(folder)

    def suggestion(self, reference: str) -> str:
        return f"{did_you_mean(self.nearest(reference))} vault_list() lists the projects.".strip()

    def nearest(self, reference: str) -> list[str]:
        """The labels of the projects that a mistyped name may mean."""
        labels: dict[str, str] = {}
        for parent in self._project_scopes.values() or [""]:
            for folder in self.breadth_first(parent):
                labels.setdefault(loose_name(folder.rpartition("/")[2]), self.at(folder).label)
        slug = reference.replace(":", "/").rpartition("/")[2]
        return [labels[key] for key in nearest(loose_name(slug), labels, 3)]


def is_lessons_note(path: str) -> bool:
    return path.rpartition("/")[2] in (SECTIONS["lessons"], "lessons.md")


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def loose_name(name: str) -> str:
    return "".join(character for character in paths.name_key(name) if character not in "-_ ")
