"""The Team page: the members that a vault is served to."""

from hive_desktop.base.settings import split_names
from hive_desktop.features.team.administration import team_add, team_list, team_revoke, team_rotate
from hive_desktop.server.pages.routing import action, page
from hive_desktop.server.pages.visit import Done, View, Visit


def team(visit: Visit) -> View:
    found = visit.run(team_list)
    members = sorted(found.members, key=lambda member: (not member.active, member.team))
    return View("team.html", members=members, missing=found.missing_folders)


def add(visit: Visit) -> View:
    issued = visit.run(
        team_add,
        name=visit.text("name").strip(),
        team=visit.text("team").strip(),
        profile=visit.text("profile"),
        projects=split_names(visit.text("projects")),
        expires_days=visit.text("expires_days") or None,
    )
    return View("dialogs/token.html", issued=issued)


def rotate(visit: Visit) -> View:
    return View("dialogs/token.html", issued=visit.run(team_rotate, name=visit.text("name")))


def revoke(visit: Visit) -> Done:
    return Done(f"{visit.run(team_revoke, name=visit.text('name')).name} no longer has access.")


ROUTES = [
    page("/team", team, "admin"),
    action("/team/add", add, "admin"),
    action("/team/rotate", rotate, "admin"),
    action("/team/revoke", revoke, "admin"),
]
