"""Scrolls: notes of guidance that agents are handed in the projects for which they are switched on."""

from dataclasses import dataclass
from datetime import datetime

from pydantic import Field

from hive_desktop.base.errors import Conflict, Forbidden, Invalid
from hive_desktop.calls import paging
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.calls.revisions import Revised, require_revision, revision_of
from hive_desktop.calls.secret_warnings import secret_warnings
from hive_desktop.calls.writing import Saved
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.guidance import guides
from hive_desktop.features.guidance.guides import Guide, Named, NamedRevision
from hive_desktop.features.guidance.project_names import own_projects, spellings
from hive_desktop.features.guidance.scroll_delivery import FoundScroll, VaultScrolls
from hive_desktop.formats import records
from hive_desktop.formats.scrolls import EVERY_PROJECT, TYPE, Switch, listed, names_any
from hive_desktop.notes import frontmatter
from hive_desktop.notes.properties import set_properties
from hive_desktop.state.journal import Intent
from hive_desktop.text.encoding import decode
from hive_desktop.vault import paths
from hive_desktop.vault.projects import Project
from hive_desktop.vault.replacing import Edit

_FOLDER = "scrolls"


@dataclass(frozen=True)
class ListedScroll(Guide):
    projects: list[str]
    """Those for which it is on; `*` is all."""
    except_projects: list[str]
    paused_projects: list[str]
    """Those for which it was on until the whole scroll was switched off."""
    renamed_projects: dict[str, str]
    """For each name in these lists whose project has been renamed, that project's label now."""
    missing_projects: list[str]
    """The names in these lists that stand for no project."""
    problem: str
    """Why no agent is handed it, as a clause; blank for a sound scroll."""
    can_change: bool
    """Whether its folder and its projects are within the caller's limits."""


@dataclass(frozen=True)
class OpenScroll(ListedScroll):
    content: str
    revision: str


def _listed(call: Call, scrolls: VaultScrolls, scroll: FoundScroll) -> ListedScroll:
    switch, names = scrolls.switch_as_shown(scroll), scrolls.names
    renamed = {name: now for name in switch.names if (now := names.renamed(name))}
    return ListedScroll(
        scroll.id,
        scroll.name,
        scrolls.path_as_shown(scroll),
        scroll.team,
        scroll.author,
        scroll.updated_at,
        switch.projects,
        switch.except_projects,
        switch.paused_projects,
        {name: now.label for name, now in renamed.items() if call.files.can_see(now.folder)},
        # A limited member would learn which other projects exist.
        [] if call.caller.is_limited else list(filter(names.is_gone, dict.fromkeys(switch.names))),
        scroll.problem,
        call.files.can_write(scroll.path)
        and (not guides.is_confined(call, scroll.path, _FOLDER) or scrolls.reaches_only_own_projects(switch)),
    )


def _changeable(call: Call, scrolls: VaultScrolls, reference: str) -> FoundScroll:
    scroll = guides.only(scrolls.all(), reference, TYPE, call.files.can_see)
    if not call.files.can_see(scroll.path):
        raise Forbidden(f"The scroll {scroll.name} is kept outside your projects, so you can only read it.")
    return scroll


def scrolls_stay_in_their_writers_projects(call: Call, edit: Edit, intent: Intent) -> None:
    if not (edit.after and paths.is_note(edit.path) and guides.is_confined(call, edit.path, _FOLDER)):
        return
    properties = frontmatter.parse(decode(edit.after)).properties
    if TYPE not in str(properties.get("type")).lower():  # `type: [scroll]` makes a scroll too
        return
    if not VaultScrolls(call).reaches_only_own_projects(Switch.of(properties)):
        raise Forbidden(
            "This scroll would reach projects that are not yours.",
            "Name only yours in `projects`.",
            for_people="This scroll would reach projects that are not yours. It can be on for yours alone.",
        )


def _opened(call: Call, scrolls: VaultScrolls, scroll: FoundScroll) -> OpenScroll:
    shown = _listed(call, scrolls, scroll)
    data = call.read(call.locate("", shown.path)) if shown.path else scrolls.read(scroll)
    return OpenScroll(**vars(shown), content=guides.body_of(data), revision=revision_of(data))


class ScrollsInput(Input):
    project: str = ""
    """Only those that are on for this project"""
    team: str = ""
    since: datetime | None = None
    """Only those changed at or after this time"""
    with_content: bool = False
    offset: int = Field(default=0, ge=0)
    limit: int = Field(default=200, ge=1, le=1000)


@dataclass(frozen=True)
class Scrolls:
    scrolls: list[OpenScroll | ListedScroll]
    count: int
    total: int
    next_offset: int | None


@operation("readonly", tool=False)
def list_scrolls(call: Call, args: ScrollsInput) -> Scrolls:
    """The scrolls, and the projects for which each is on."""
    scrolls, project = VaultScrolls(call), call.project(args.project) if args.project else None
    found = [s for s in scrolls.all(partial_ok=bool(project)) if not project or scrolls.is_on(s, project)]
    since = records.stamp(args.since) if args.since else ""
    found = [scroll for scroll in found if scroll.updated_at >= since and args.team in ("", scroll.team)]
    page = paging.rows(found, args.offset, args.limit)
    shown = [(_opened if args.with_content else _listed)(call, scrolls, scroll) for scroll in page.items]
    return Scrolls(shown, len(shown), page.total, page.next_offset)


@operation("readonly", tool=False)
def read_scroll(call: Call, args: Named) -> OpenScroll:
    """One scroll, with the revision that save_scroll takes."""
    scrolls = VaultScrolls(call)
    return _opened(call, scrolls, guides.only(scrolls.all(), args.name, TYPE, call.files.can_see))


class SaveScrollInput(Revised):
    name: str = Field(min_length=1)
    """Or an existing scroll's id or path"""
    content: str
    team: str = ""
    """Names are unique within a team"""
    projects: list[str] | None = Field(default=None, max_length=500)
    """On for exactly these; `*` is all"""


@dataclass(frozen=True)
class SavedScroll:
    id: str
    path: str
    revision: str
    saved: Saved


@operation(writes=True, destructive=True, tool=False)
def save_scroll(call: Call, args: SaveScrollInput) -> SavedScroll:
    """Create a scroll, or replace the text of the one with this name."""
    path = _path_for(call, args.name.strip(), args.team.strip(), args.projects or [])
    ours = {"type": TYPE} | ({"author": call.caller.member.name} if call.caller.member else {})
    new = {"id": records.new_id(), "type": TYPE, "status": "published", "team": args.team.strip() or None}

    def plan(draft: Draft) -> str:
        require_revision(path, data := draft.read(path), args.revision)
        if data is None:
            call.files.check_new_names(path)
            data = frontmatter.render(new | {"projects": []}, "").encode()
        known = _switch_in(path, data).projects
        data = set_properties(guides.with_content(data, args.content), ours)
        if args.projects is not None and args.projects != known:
            labels = [name if name in known else _project(call, name).label for name in args.projects]
            data = set_properties(data, Switch(labels, [], []).as_properties())
        draft.put(path, data)
        return revision_of(data)

    call.locate("", path)
    revision, saved = call.write(plan, subject=f"vault: save scroll {path}")
    saved = saved.with_warnings(secret_warnings(call, args.content))
    return SavedScroll(guides.guide_id(path), path, revision, saved)


def _path_for(call: Call, name: str, team: str, projects: list[str]) -> str:
    scrolls = VaultScrolls(call)
    candidates = [
        s for s in scrolls.all() if name in (s.id, s.path) or paths.name_key(s.team) == paths.name_key(team)
    ]
    if guides.called(candidates, name):
        return _changeable(call, scrolls, guides.only(candidates, name, TYPE, call.files.can_see).id).path
    if not name or any(mark in name + team for mark in "/\\"):
        raise Invalid(
            f"There is no scroll '{name[:200]}', and a new one needs a name with no slash in it.",
            for_people="A scroll needs a name, with no slash in it.",
        )
    return call.locate("", f"{_folder_for_new(call, projects)}/{team}/{name}.md").path


def _folder_for_new(call: Call, projects: list[str]) -> str:
    """A limited member's scroll goes inside a project of theirs: if they can, one that it is for."""
    if not call.caller.is_limited or call.files.can_see(_FOLDER):
        return _FOLDER
    writable = [project for project in own_projects(call) if call.files.can_write(project.folder)]
    if not writable:
        raise Forbidden("None of your projects can be written to, so there is no place for a new scroll.")
    home = next((project for project in writable if names_any(projects, spellings(project))), writable[0])
    return paths.join(home.folder, _FOLDER)


def _project(call: Call, reference: str) -> Project:
    if not reference.strip():
        raise Invalid("No project was named.", f"Name one, or give {EVERY_PROJECT} for all.")
    if reference == EVERY_PROJECT:
        return Project(EVERY_PROJECT, "")
    project = call.project(reference)
    call.folder_now(project.folder)  # so that it is followed from now on
    return project


def _switch_in(path: str, data: bytes) -> Switch:
    properties = frontmatter.parse(decode(data)).properties
    if TYPE not in listed(properties.get("type", properties.get("Type"))):
        raise Conflict(
            f"'{path}' exists, and is not a scroll.",
            "Choose another name, or give it `type: scroll`.",
            for_people=f"There is already a note at {path}, and it is not a scroll. Choose another name.",
        )
    return Switch.of(properties)


class SwitchInput(Named):
    project: str | None = None
    """`*` is every project. With none, the whole scroll goes off, or back on for the projects that it had"""
    on: bool


@operation(writes=True, tool=False)
def switch_scroll(call: Call, args: SwitchInput) -> SavedScroll:
    """Switch a scroll on or off, for a project or as a whole. Its list of projects is never lost."""
    project = None if args.project is None else _project(call, args.project)
    scrolls = VaultScrolls(call)
    scroll = _changeable(call, scrolls, args.name)
    path = call.locate("", scroll.path).path
    if args.on and scroll.problem:
        raise Conflict(f"The scroll {scroll.name} cannot be switched on: {scroll.problem}.")
    everywhere = [each.label for each in own_projects(call)] if call.caller.is_limited else [EVERY_PROJECT]

    def turned(switch: Switch) -> Switch:
        if project and project.label != EVERY_PROJECT:
            return switch.turned(args.on, project.label, scrolls.names.spellings(project, switch.names))
        if not args.on:
            return switch.paused()
        return switch.everywhere() if project else switch.resumed(everywhere)

    def plan(draft: Draft) -> str:
        switch = _switch_in(path, data := draft.existing(path))
        if (new := turned(switch)) != switch:
            draft.put(path, data := set_properties(data, new.as_properties()))
        return revision_of(data)

    subject = f"vault: switch scroll {scroll.name} {'on' if args.on else 'off'}"
    revision, saved = call.write(plan, subject=f"{subject} for {project.label}" if project else subject)
    return SavedScroll(scroll.id, path, revision, saved)


@operation("admin", writes=True, destructive=True, tool=False)
def delete_scroll(call: Call, args: NamedRevision) -> SavedScroll:
    """Delete a scroll's note. vault_restore brings it back."""
    scroll = _changeable(call, VaultScrolls(call), args.name)
    return SavedScroll(scroll.id, scroll.path, "new", guides.delete(call, scroll.path, args.revision))
