"""The Health page: what needs attention, each project's state, and the trend."""

from datetime import date

from hive_desktop.features.health.fixes import apply_fix, preview_fix
from hive_desktop.features.health.report import issue_counts, vault_health
from hive_desktop.server.pages import charts
from hive_desktop.server.pages.routing import action, page, part
from hive_desktop.server.pages.visit import Done, View, Visit
from hive_desktop.vault.projects import SECTIONS

CHECKS = {
    "conflicts": "Conflicts",
    "secrets": "Secrets",
    "frontmatter": "Properties",
    "links": "Broken links",
    "stale": "Stale",
    "orphans": "Orphans",
}
# Most vaults have many notes that nothing links to, and nothing is wrong with them.
_PRESSING = [check for check in CHECKS if check != "orphans"]
_ISSUE_ROWS = 10
_PROJECT_ROWS = 20
_TREND_DAYS = (14, 90)


def health(visit: Visit) -> View:
    check, project = visit.text("check"), visit.text("project")
    overview = visit.run(vault_health, offset=visit.number("projects_from"))
    counts = visit.run(issue_counts, trend_days=_TREND_DAYS[1])
    listed = visit.run(
        vault_health,
        project=project,
        checks=[check] if check else [each for each in _PRESSING if counts.by_check[each]] or _PRESSING[:1],
        max_issues=_ISSUE_ROWS,
        offset=visit.number("offset"),
    )
    projects = overview.report.projects if overview.report else []
    scopes = tuple(f"{folder}/" for folder in visit.vault.settings().vault_scopes.values())
    return View(
        "health.html",
        health=overview,
        counts=counts,
        issues=listed.issues,
        checks=CHECKS,
        sections=SECTIONS,
        scoped=[row.folder for row in projects if row.folder.startswith(scopes)],
        issue_rows=_ISSUE_ROWS,
        project_rows=_PROJECT_ROWS,
        trend=_trend(counts.trend) if counts.trend else None,
    )


def _trend(series: list[tuple[str, dict[str, int]]]) -> dict[str, charts.Chart]:
    shortest, longest = _TREND_DAYS
    days = max(shortest, min(longest, (date.today() - date.fromisoformat(series[0][0])).days + 1))
    issues = {day: [sum(figures.get(check, 0) for check in _PRESSING)] for day, figures in series}
    notes = {day: [figures.get("notes", 0)] for day, figures in series}
    return {"Issues": charts.by_day(issues, days), "Notes": charts.by_day(notes, days)}


def _fix(visit: Visit) -> dict[str, object]:
    return {name: visit.text(name) for name in ("path", "kind", "link")} | {"line": visit.number("line")}


def show_fix(visit: Visit) -> View:
    return View("dialogs/fix.html", fix=_fix(visit), preview=visit.run(preview_fix, **_fix(visit)))


def make_fix(visit: Visit) -> Done:
    fixed = visit.run(apply_fix, version=visit.text("version"), **_fix(visit))
    return Done(f"Fixed {fixed.path}.", undo=visit.undo_url(fixed.saved.change_id))


ROUTES = [
    page("/", health, indexed=True),
    part("/health/preview", show_fix, "owner"),
    action("/health/fix", make_fix),
]
