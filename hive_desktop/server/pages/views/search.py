"""The Search page: results as you type, beside the chosen note."""

from starlette.responses import Response

from hive_desktop.attachments.kinds import kind_of
from hive_desktop.base.errors import HiveError
from hive_desktop.features.files.listing import list_projects
from hive_desktop.features.search.filters import filter_values
from hive_desktop.features.search.results import SearchResults
from hive_desktop.features.search.searching import vault_search
from hive_desktop.formats.lessons import retired_as
from hive_desktop.index.search.other_files import notes_and_attachments
from hive_desktop.server.pages.routing import page, part
from hive_desktop.server.pages.views import finding
from hive_desktop.server.pages.views.memory import standings_of_notes
from hive_desktop.server.pages.views.notes import follow, preview
from hive_desktop.server.pages.visit import PAGE_ROWS, View, Visit
from hive_desktop.server.rest.endpoints import json_response


def search(visit: Visit) -> View:
    query, mode = visit.text("q"), visit.text("mode")
    filters = {
        "project": visit.text("project"),
        "type_filter": visit.text("type").strip(),
        "status_filter": visit.text("status").strip(),
        "tag_filter": visit.text("tag").strip().removeprefix("#"),
        "since_days": visit.number("days"),
    }
    previewed = visit.text("note")
    results = table = shown = error = None
    # A refusal is shown below the search box, since half a regular expression is usually a bad one.
    try:
        if mode == finding.MODE:
            table = finding.table(visit)
        elif query.strip() or any(filters.values()):
            how = {
                "ranked": not mode,
                "use_regex": mode == "regex",
                "include_excluded": bool(visit.text("excluded")),
            }
            paging = {"offset": visit.number("offset"), "max_results": PAGE_ROWS}
            results = visit.run(vault_search, query=query, **how, **filters, **paging)
            present = (note.path for note in results.notes if not note.deleted)
            if path := previewed or next(present, ""):
                shown = preview(visit, path, _page_of_hit(results, path))
                # Otherwise a better match that turns up would take the place of the note that is being read.
                follow(visit, "note", shown.note)
    except HiveError as refusal:
        error = finding.with_field_names(refusal.for_people or str(refusal))
    found = notes_and_attachments(results.total, results.total_attachments) if results else ""
    paths = [note.path for note in results.notes] if results else []
    if table:
        paths = [row.path for row in table.found.rows]
        found = notes_and_attachments(table.found.total, table.found.attachments)
    projects = visit.run(list_projects).projects
    return View(
        "search.html",
        results=results,
        table=table,
        found=found,
        preview=shown,
        previewed=previewed,
        error=error,
        projects=projects,
        standings=standings_of_notes(visit, paths) if paths else {},
        retired_as=retired_as,
    )


def _page_of_hit(results: SearchResults, path: str) -> int:
    """Where the preview of a PDF starts."""
    hits = (each for note in results.notes if note.path == path for each in note.passages if each.line)
    hit = next(hits, None) if kind_of(path) == "pdf" else None
    return int(hit.heading.removeprefix("page ")) if hit else 1


def values(visit: Visit) -> Response:
    return json_response(visit.run(filter_values, filter=visit.text("name")).values)


ROUTES = [page("/search", search, indexed=True), part("/search/values", values)]
