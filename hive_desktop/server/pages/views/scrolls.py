"""The Scrolls page: guidance for agents, switched on for each project."""

from hive_desktop.features.files.listing import list_projects
from hive_desktop.features.guidance.scrolls import (
    ListedScroll,
    delete_scroll,
    list_scrolls,
    read_scroll,
    save_scroll,
    switch_scroll,
)
from hive_desktop.formats.scrolls import EVERY_PROJECT
from hive_desktop.server.pages.routing import action, page, part
from hive_desktop.server.pages.visit import PAGE_ROWS, Done, View, Visit


def _projects(visit: Visit) -> dict[str, str]:
    """Each one's folder, by its label. For a limited member, their own and not the folders above those."""
    listed = {row.label: row.folder for row in visit.run(list_projects).projects}
    member = visit.identity.member
    limits = {folder: folder for folder in (member and member.folders) or () if folder not in listed.values()}
    return {label: folder for label, folder in (listed | limits).items() if visit.access.can_see(folder)}


def _present(scroll: ListedScroll, names: list[str]) -> list[str]:
    return [name for name in names if name not in scroll.missing_projects]


def _reach(scroll: ListedScroll) -> str:
    """Where it is on, in words."""

    def named(names: list[str]) -> str:
        now = scroll.renamed_projects
        return ", ".join(f"{now[name]} (formerly {name})" if name in now else name for name in names)

    def worded(names: list[str]) -> str:
        projects = "every project" if EVERY_PROJECT in names else named(names)
        excepted = _present(scroll, scroll.except_projects)
        return f"{projects} but {named(excepted)}" if excepted else projects

    if on := _present(scroll, scroll.projects):
        return f"On for {worded(on)}"
    if scroll.projects:
        return "On, but for no project that exists"
    paused = _present(scroll, scroll.paused_projects)
    return f"Off, and was on for {worded(paused)}" if paused else "Off everywhere"


def scrolls(visit: Visit) -> View:
    """The switches are for one project at a time, or for each scroll as a whole."""
    listed, projects = (
        visit.run(list_scrolls, offset=visit.number("offset"), limit=PAGE_ROWS),
        _projects(visit),
    )
    if visit.text("project") not in projects:
        visit.amend(project="")  # It may have been renamed while the page was open.
    if project := visit.text("project"):
        switched_on = visit.run(list_scrolls, project=project, limit=1000).scrolls
    else:
        switched_on = [scroll for scroll in listed.scrolls if scroll.projects and not scroll.problem]
    places = projects.values() if visit.is_limited else ["scrolls"]
    return View(
        "scrolls.html",
        listed=listed,
        switched_on={scroll.id for scroll in switched_on},
        projects=[(label, label) for label in projects],
        reach=_reach,
        can_add=visit.may(save_scroll) and any(map(visit.access.can_write, places)),
    )


def text(visit: Visit) -> View:
    return View("parts/scroll_text.html", scroll=visit.run(read_scroll, name=visit.text("id")))


def new(visit: Visit) -> View:
    everywhere = [] if visit.is_limited else [(EVERY_PROJECT, "Every project")]
    choices = [*everywhere, *((label, label) for label in _projects(visit)), ("", "No project yet")]
    return View("dialogs/new_scroll.html", choices=choices, chosen=visit.text("project") or choices[0][0])


def create(visit: Visit) -> Done:
    projects = [visit.text("project")] if visit.text("project") else []
    saved = visit.run(
        save_scroll,
        name=visit.text("name"),
        content=visit.text("content"),
        projects=projects,
        revision="new",
    )
    return Done(" ".join([f"Saved {saved.path}.", *saved.saved.warnings]))


def switch(visit: Visit) -> Done:
    name = visit.text("id")
    visit.run(switch_scroll, name=name, project=visit.text("project") or None, on=bool(visit.text("on")))
    scroll = visit.run(read_scroll, name=name)
    return Done(f"{scroll.name}: {_reach(scroll)}.")


def delete(visit: Visit) -> Done:
    deleted = visit.run(delete_scroll, name=visit.text("path"))
    return Done(f"Deleted {deleted.path}.", undo=visit.undo_url(deleted.saved.change_id))


ROUTES = [
    page("/scrolls", scrolls, indexed=True),
    part("/scrolls/text", text),
    part("/scrolls/new", new, "agent"),
    action("/scrolls/create", create, "agent"),
    action("/scrolls/switch", switch, "agent"),
    action("/scrolls/delete", delete, "admin"),
]
