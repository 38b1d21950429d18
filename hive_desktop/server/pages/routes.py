"""Every route of the window."""

from starlette.routing import BaseRoute, Route

from hive_desktop.server.pages.events import events
from hive_desktop.server.pages.rendering import static_file
from hive_desktop.server.pages.views import (
    activity,
    audit,
    changes,
    health,
    hosts,
    memory,
    notes,
    review,
    scrolls,
    search,
    sentinel,
    settings,
    setup,
    skills,
    sync,
    team,
    vaults,
)

_VAULT = (health, review, changes, activity, search, notes, memory)
_SHARING = (scrolls, skills, sentinel, sync, team, audit)
_COMPUTER = (setup, vaults, hosts, settings)


def page_routes() -> list[BaseRoute]:
    return [
        Route("/events", events),
        Route("/static/{name}", static_file),
        *(route for module in (*_VAULT, *_SHARING, *_COMPUTER) for route in module.ROUTES),
    ]
