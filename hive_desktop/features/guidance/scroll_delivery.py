"""Which scrolls there are for a caller, and which of them its agents are handed in a project."""

import logging
from dataclasses import dataclass
from functools import cached_property

from hive_desktop.base.failures import logged_failure
from hive_desktop.calls.call import Call
from hive_desktop.features.guidance import guides
from hive_desktop.features.guidance.guides import Guide
from hive_desktop.features.guidance.project_names import ProjectNames, own_projects
from hive_desktop.formats import records
from hive_desktop.formats.scrolls import EVERY_PROJECT, TYPE, Switch, names_any
from hive_desktop.vault.conflicted_copies import is_conflicted_copy
from hive_desktop.vault.projects import Project

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scroll:
    name: str
    path: str
    """Blank when its note is outside the folders that the caller is limited to."""
    content: str


@dataclass(frozen=True)
class FoundScroll(Guide):
    switch: Switch
    problem: str


class VaultScrolls:
    """A member who is limited to projects gets the scrolls that are on for those, wherever the notes are kept.

    That is the one thing that they get from outside their folders, and it never comes from a hidden one.
    """

    def __init__(self, call: Call) -> None:
        self._call = call
        self._unlimited = call.as_agent() if call.caller.is_limited else call
        self.names = ProjectNames(self._unlimited)

    def all(self, *, partial_ok: bool = False) -> list[FoundScroll]:
        """In path order."""
        index, found = self._unlimited.index(partial_ok=partial_ok), []
        for note in index.of_type(TYPE):
            properties = index.properties(note.path)
            scroll = FoundScroll(
                guides.guide_id(note.path),
                note.path.rpartition("/")[2][:-3],
                note.path,
                note.team,
                records.text(properties, "author"),
                guides.updated_at(note),
                Switch.of(properties),
                guides.CONFLICTED_COPY if is_conflicted_copy(note.path) else "",
            )
            if self._call.files.can_see(note.path) or self._is_handed_over(scroll):
                found.append(scroll)
        return found

    def is_on(self, scroll: FoundScroll, project: Project) -> bool:
        return not scroll.problem and scroll.switch.is_on(self.names.spellings(project, scroll.switch.names))

    def switch_as_shown(self, scroll: FoundScroll) -> Switch:
        """A note that the caller cannot read must not tell them of other projects."""
        if self._call.files.can_see(scroll.path):
            return scroll.switch
        on = [project.label for project in self._own_projects if self.is_on(scroll, project)]
        is_everywhere = EVERY_PROJECT in scroll.switch.projects and len(on) == len(self._own_projects)
        return Switch([EVERY_PROJECT] if is_everywhere else on, [], [])

    def path_as_shown(self, scroll: FoundScroll) -> str:
        return scroll.path if self._call.files.can_see(scroll.path) else ""

    def read(self, scroll: FoundScroll) -> bytes:
        return self._unlimited.files.read(scroll.path) or b""

    def reaches_only_own_projects(self, switch: Switch) -> bool:
        """Now, or once it is switched back on."""
        written = switch.projects + switch.paused_projects
        own = [name for project in self._own_projects for name in self.names.spellings(project, written)]
        return all(names_any([name], own) for name in written)

    def _is_handed_over(self, scroll: FoundScroll) -> bool:
        is_on = any(self.is_on(scroll, project) for project in self._own_projects)
        return is_on and guides.is_for_caller(self._call, scroll)

    @cached_property
    def _own_projects(self) -> list[Project]:
        return own_projects(self._call)


def active_scrolls(call: Call, project: Project) -> list[Scroll]:
    """In path order. The caller fits them to its budget."""
    scrolls, active = VaultScrolls(call), []
    for scroll in scrolls.all(partial_ok=True):
        if scrolls.is_on(scroll, project) and guides.is_for_caller(call, scroll):
            # Health reports an unreadable note, which should not cost an agent its whole context.
            with logged_failure(log, f"The scroll {scroll.path} was left out"):
                if content := guides.body_of(scrolls.read(scroll)):
                    active.append(Scroll(scroll.name, scrolls.path_as_shown(scroll), content))
    return active
