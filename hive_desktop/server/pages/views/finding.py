"""The Search page's mode for Obsidian's syntax: a table of every file that matches."""

from dataclasses import dataclass

from hive_desktop.features.links.targets import MOST_TARGETS, resolve_links
from hive_desktop.features.queries.finding import FoundNotes, split_expressions, vault_find
from hive_desktop.notes import links
from hive_desktop.server.pages.visit import PAGE_ROWS, Visit
from hive_desktop.server.pages.wording import for_people

MODE = "obsidian"
_FIELDS = {
    "leave use_regex off": "choose Exact",
    "`query`": "the search",
    "`where`": "Filter",
    "include_excluded=true": "“Excluded files too”",
}


@dataclass(frozen=True)
class Table:
    found: FoundNotes
    cells: list[list[str]]
    """For each row, as sanitised HTML."""

    @property
    def notices(self) -> list[str]:
        return list(map(with_field_names, self.found.notices))


def table(visit: Visit) -> Table | None:
    """None until something is asked."""
    from hive_desktop.server.pages.note_html import inline_html

    if not any(visit.text(name).strip() for name in ("q", "where", "columns", "sort", "project")):
        return None
    found = visit.run(
        vault_find,
        query=visit.text("q"),
        where=visit.text("where"),
        columns=split_expressions(visit.text("columns")),
        sort=split_expressions(visit.text("sort")),
        project=visit.text("project"),
        include_excluded=bool(visit.text("excluded")),
        offset=visit.number("offset"),
        limit=PAGE_ROWS,
    )
    named = {link.target for row in found.rows for cell in row.cells for link in links.in_markdown(cell.text)}
    paths = visit.run(resolve_links, targets=sorted(named)[:MOST_TARGETS]).paths
    return Table(
        found, [[inline_html(cell.text, paths, visit.url) for cell in row.cells] for row in found.rows]
    )


def with_field_names(message: str) -> str:
    """The tool's messages name its parameters, which the page labels otherwise."""
    for parameter, label in _FIELDS.items():
        message = message.replace(parameter, label)
    return for_people(message)
