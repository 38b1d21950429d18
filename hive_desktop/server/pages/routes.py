"""Every route of the window."""

from starlette.routing import BaseRoute


def page_routes() -> list[BaseRoute]:
    return []
