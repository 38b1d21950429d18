"""Rewrites the reference tables in docs/ from the code. Run it after changing a tool, setting or route."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from hive_desktop.base.settings import SECRET_SETTINGS, Settings
from hive_desktop.features.catalog import registry
from hive_desktop.server.http.app import endpoints
from hive_desktop.server.mcp.tools import SETS
from hive_desktop.server.schemas import input_schema

DOCS = Path(__file__).parent
MARKER = "<!-- Everything below is written by docs/generate.py. -->\n"


def _row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


def _table(*headings: str) -> Iterator[str]:
    yield _row(*headings)
    yield "|---" * len(headings) + "|"


def _type(field: dict[str, Any]) -> str:
    if "enum" in field:
        return ", ".join(f"`{option}`" for option in field["enum"])
    if "properties" in field:
        return f"{{{', '.join(field['properties'])}}}"
    return f"list of {_type(field['items'])}" if "items" in field else str(field["type"])


def tools() -> Iterator[str]:
    for found in (found for found in registry.operations.values() if found.tool):
        schema = input_schema(found)
        sets = ", ".join(f"`{name}`" for name, tools in SETS.items() if found.name in tools)
        about = f"{found.description} Least profile: `{found.profile}`. Listed with: {sets}."
        yield from (f"## {found.name}", "", about, "")
        if schema.get("properties"):
            yield from _table("Parameter", "Type", "Default", "Meaning")
            for name, field in schema["properties"].items():
                default = f"`{json.dumps(field['default'])}`" if "default" in field else ""
                required = name in schema.get("required", ())
                yield _row(
                    f"`{name}`",
                    _type(field),
                    "required" if required else default,
                    field.get("description", ""),
                )
            yield ""


def settings() -> Iterator[str]:
    yield from ("## Every setting", "")
    yield from _table("Key", "Default", "Meaning")
    for name, field in Settings.model_fields.items():
        is_blank = name in SECRET_SETTINGS or field.default in ("", ())
        yield _row(f"`{name}`", "" if is_blank else f"`{json.dumps(field.default)}`", field.description or "")
    yield ""


def routes() -> Iterator[str]:
    yield from ("## Routes with a path of their own", "")
    yield from _table("Route", "Operation", "Least role")
    for endpoint in endpoints():
        if not endpoint.path.startswith("/api/v1/ops/"):
            route = f"`{endpoint.method} {endpoint.path.replace(':path', '')}`"
            yield _row(route, f"`{endpoint.operation.name}`", endpoint.role)
    yield from ("", "## Operations that are not MCP tools", "")
    yield from _table("Operation", "Least role", "What it does")
    for found in registry.operations.values():
        if not found.tool:
            yield _row(f"`{found.name}`", found.profile, found.description)
    yield ""


PAGES: dict[str, Callable[[], Iterator[str]]] = {
    "tools.md": tools,
    "settings.md": settings,
    "http.md": routes,
}


def page(name: str) -> str:
    written_by_hand = (DOCS / name).read_text(encoding="utf-8").partition(MARKER)[0]
    return f"{written_by_hand}{MARKER}\n" + "\n".join(PAGES[name]())


if __name__ == "__main__":
    for name in PAGES:
        (DOCS / name).write_text(page(name), encoding="utf-8", newline="\n")
