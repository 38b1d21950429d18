"""The note that `[[Name]]` or `[[Name#Heading]]` stands for, as Obsidian would resolve the link."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from hive_desktop.base.errors import Conflict, Invalid
from hive_desktop.calls.locating import ends_like, named
from hive_desktop.calls.views.files import WHERE_TO_LOOK, Place
from hive_desktop.notes.resolver import Resolver, name_key
from hive_desktop.text.folding import fold
from hive_desktop.text.nearest import did_you_mean, nearest
from hive_desktop.vault import paths
from hive_desktop.vault.files import digest
from hive_desktop.vault.projects import ROOT, Project

if TYPE_CHECKING:
    from hive_desktop.calls.call import Call

NAME = re.compile(r"\s*!?\[\[(?P<link>(?:(?!\]\]).)*\]?)\]\]\s*")
_NAMES_REMEMBERED = 1000


class NotesByName:
    def __init__(self, call: "Call", *, writes: Callable[[], bool]) -> None:
        self._call = call
        self._writes = writes
        self.notices: list[str] = []
        """For the reply: where a name could have meant another note."""

    def place(self, project: Project, link: str) -> Place:
        """For the text between the brackets. If there is no such note, it is where Obsidian would make it."""
        target, _, part = (each.strip() for each in re.split(r"\\?\|", link)[0].partition("#"))
        if not target:
            raise Invalid("The link names no note.", "Write it as [[Note]] or [[Note#Heading]].")
        call = self._call
        best, others = self._matches(project, target)
        best = best or [path for path in call.proposed_paths() if _fits(path, target)]
        if not best:
            call.notice_renames()  # It may have been made or renamed a moment ago.
            best, others = self._matches(project, target)
        if not best and (day := call.by_date.named(target)):
            return replace(day, part=part, reference=f"[[{target}]]")
        path = self._chosen(project, target, best, others) if best else self._absent(project, target)
        if _fits(moved := call.path_as_proposed(path), target):
            path = moved
        owner = project if paths.is_within(path, project.folder) else ROOT
        place = call.place(owner, paths.relative_to(path, owner.folder))
        return replace(place, part=part, reference=f"[[{target}]]")

    def why_absent(self, place: Place, suggestion: str) -> str:
        def stem(path: str) -> str:
            return path.rpartition("/")[2].removesuffix(".md")

        if said := self.as_alias(place) or suggestion:
            return said
        near = nearest(stem(place.path), map(stem, self._call.index_as_it_is().files()), 3)
        return did_you_mean(f"[[{name}]]" for name in near) or WHERE_TO_LOOK

    def as_alias(self, place: Place) -> str:
        """Blank unless a note has the missing name as an alias."""
        name, notes = fold(place.reference[2:-2]), self._call.index_as_it_is().notes()
        owners = [note.path for note in notes if note.aliases and name in map(fold, note.aliases)]
        return f"That is an alias of {named(owners, ROOT)}; a link needs the file's name." if owners else ""

    def _matches(self, project: Project, target: str) -> tuple[list[str], list[str]]:
        """The files that Obsidian would choose among, and the others that the name fits."""
        namesakes = [path for each in (target, f"{target}.md") for path in self._call.locator.namesakes(each)]
        fitting = [path for path in namesakes if _fits(path, target)]
        best = Resolver(namesakes).matches(target, paths.join(project.folder, "_")) or fitting
        return sorted(best), [path for path in fitting if path not in best]

    def _chosen(self, project: Project, target: str, best: list[str], others: list[str]) -> str:
        path, *ties = best
        is_outside = not paths.is_within(path, project.folder)
        if self._writes():
            if ties:
                raise Conflict(
                    f"[[{target}]] could be any of {named(best, ROOT)}.",
                    "Give the path, with project left blank.",
                )
            if is_outside:
                raise Conflict(
                    f"[[{target}]] is '{path}', which is not in the project '{project.label}'.",
                    "Leave project blank to mean that note, or give a path for one in the project.",
                )
            self._require_same_note(project, target, path)
        if len(names := self._call.caller.names) >= _NAMES_REMEMBERED:
            names.clear()
        names[project.folder, fold(target)] = path
        rivals = [each for each in (*ties, *others) if is_outside or paths.is_within(each, project.folder)]
        notice = f"[[{target}]] was taken as '{path}'. The name also fits {named(rivals, ROOT)}."
        if rivals and notice not in self.notices:
            self.notices.append(notice)
        return path

    def _require_same_note(self, project: Project, target: str, path: str) -> None:
        """A rename, a delete or a new namesake can hand a name to another note between two calls."""
        call = self._call
        last = call.caller.names.get((project.folder, fold(target)))
        # What it has read outlasts a restart.
        earlier = [last] if last else self._among(call.caller.reads.paths(), project, target)
        if earlier and path not in earlier and not any(self._has_become(old, path) for old in earlier):
            raise Conflict(
                f"[[{target}]] is now '{path}', and not '{earlier[0]}', which you used before. Nothing was changed.",
                "Give the path of the one that you mean.",
            )

    def _has_become(self, old: str, path: str) -> bool:
        """A move before the first scan is on no record, but the text that was read still tells of it."""
        call = self._call
        if call.moved_to(old) == path:
            return True
        read = None if call.files.stat(old) else call.caller.reads.get(old)
        return read is not None and read.version == digest(call.files.read(path) or b"")

    def _among(self, files: list[str], project: Project, target: str) -> list[str]:
        """Last first."""
        key, can_see = name_key(target), self._call.files.can_see
        namesakes = (path for path in reversed(files) if name_key(path) == key and _fits(path, target))
        return [path for path in namesakes if paths.is_within(path, project.folder) and can_see(path)]

    def _absent(self, project: Project, target: str) -> str:
        """Where a note of this name last was, so that a rename or a delete is seen; else where a new one goes."""
        call, target = self._call, paths.clean(target.lstrip("/"))
        moves = call.history.moves_since(0)
        passed = {old for old, new in moves if name_key(old) == name_key(new)}  # It kept its name from there.
        known = [*call.caller.reads.paths(), *(old for old, _ in moves), *call.history.edited_paths()]
        if earlier := self._among([path for path in known if path not in passed], project, target):
            return earlier[0]
        name = target if target.lower().endswith((".md", ".canvas", ".base")) else f"{target}.md"
        if project.folder or "/" in target:
            return name if paths.is_within(name, project.folder) else paths.join(project.folder, name)
        app = call.obsidian.read("app.json") if self._writes() else {}
        folder = app.get("newFileFolderPath") if app.get("newFileLocation") == "folder" else ""
        path = paths.join(paths.clean(folder.strip("/")), name) if isinstance(folder, str) else name
        return path if call.files.can_see(path) else name


def _fits(path: str, target: str) -> bool:
    return ends_like(path, target) or ends_like(path, f"{target}.md")
