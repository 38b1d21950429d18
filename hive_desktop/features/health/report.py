"""The vault's health: a report on its projects, or the issues that chosen checks find."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from pydantic import Field

from hive_desktop.base.errors import Unavailable
from hive_desktop.base.problems import ReportedProblem, Severity
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.calls.views.index import VisibleIndex
from hive_desktop.features.files.listing import project_row
from hive_desktop.features.health import diagnostics
from hive_desktop.features.health.checks import Check, Checker, Findings
from hive_desktop.features.health.conventions import is_memory
from hive_desktop.features.health.fixes import Fix
from hive_desktop.vault import paths
from hive_desktop.vault.projects import ROOT, SECTIONS, Project

_ISSUES_PER_PAGE = 1000
_PROJECTS_PER_PAGE = 200
_STALE_NAMED = 10
TO_FIX = "to_fix"
"""The figure that grouped_issues adds to the trend."""


class HealthInput(Input):
    project: str = ""
    checks: list[Check] = Field(default=[])
    """List these checks' issues instead of the report"""
    max_issues: int = Field(default=50, ge=0)
    offset: int = Field(default=0, ge=0)
    include_usage: bool = False
    usage_days: int = Field(default=30, ge=1, le=36_500)
    include_runtime: bool = False


@dataclass(frozen=True)
class ProjectHealth:
    label: str
    folder: str
    files: int
    lines: int
    missing_sections: list[str]
    """Empty outside scope folders, where none is expected."""
    stale: int
    stalest: list[str]
    """The first few, relative to the project."""


@dataclass(frozen=True)
class DuplicateName:
    scope: str
    name: str
    locations: list[str]
    """Relative to the scope. The name alone resolves to the first."""


@dataclass(frozen=True)
class Report:
    projects: list[ProjectHealth]
    offset: int
    total: int
    duplicates: list[DuplicateName]
    stale_threshold_days: int
    partial: bool
    """Indexing is under way, so the counts may be low."""


@dataclass(frozen=True)
class Issue:
    check: Check
    severity: Severity
    path: str
    label: str
    """`project/path`, as an agent would address the file."""
    line: int
    """0 when it concerns the whole file."""
    message: str
    suggestion: str
    fix: Fix | None
    """The arguments for preview_fix, where a safe fix exists."""


@dataclass(frozen=True)
class Issues:
    checks: list[Check]
    errors: int
    warnings: int
    offset: int
    page: list[Issue]
    """Errors first, then by check and path."""


@dataclass(frozen=True)
class Health:
    server: diagnostics.Server
    problems: list[ReportedProblem]
    commits: diagnostics.Commits
    report: Report | None
    issues: Issues | None
    usage: diagnostics.Usage | None
    runtime: diagnostics.Runtime | None


@operation("readonly")
def vault_health(call: Call, args: HealthInput) -> Health:
    """Server identity, what needs attention, and a report per project; or the issues found by checks."""
    project = call.project(args.project)
    issues = _issues(call, project, args) if args.checks else None
    report = None if args.checks else _report(call, project, args.offset)
    return Health(
        diagnostics.server(call),
        call.problems(),
        diagnostics.commits(call),
        report,
        issues,
        diagnostics.usage(call, args.usage_days) if args.include_usage else None,
        diagnostics.runtime(call) if args.include_runtime else None,
    )


def _report(call: Call, asked: Project, offset: int) -> Report | None:
    """None when the vault or its index is out of reach, which the standing problems explain."""
    with contextlib.suppress(Unavailable):
        index = call.index(partial_ok=True)
        projects = [asked] if asked.folder else call.projects.all() or [ROOT]
        end = offset + _PROJECTS_PER_PAGE
        return Report(
            [_project_health(call, index, project) for project in projects[offset:end]],
            offset,
            len(projects),
            list(_duplicates(call, index, asked.folder)),
            call.settings.stale_threshold_days,
            index.is_partial,
        )
    return None


def _project_health(call: Call, index: VisibleIndex, project: Project) -> ProjectHealth:
    checker = Checker(call, index, project.folder)
    stale = sorted(checker.stale_notes(), key=lambda note: note.mtime)
    expected = SECTIONS if call.projects.in_scope_folder(project.folder) else ()
    present = project_row(index, project).shortcuts
    return ProjectHealth(
        project.label or call.info.name,
        project.folder,
        len(checker.notes),
        sum(note.lines for note in checker.notes),
        [section for section in expected if section not in present],
        len(stale),
        [paths.relative_to(note.path, project.folder) for note in stale[:_STALE_NAMED]],
    )


def _duplicates(call: Call, index: VisibleIndex, within: str) -> Iterator[DuplicateName]:
    for scope, scope_folder in call.projects.scopes.items():
        named = defaultdict(list)
        for folder in call.projects.breadth_first(scope_folder):
            if not (is_memory(f"{folder}/") or index.is_dependency(f"{folder}/")):
                named[folder.rpartition("/")[2]].append(folder)
        for name, folders in named.items():
            if len(folders) > 1 and any(paths.is_within(folder, within) for folder in folders):
                yield DuplicateName(scope, name, [paths.relative_to(each, scope_folder) for each in folders])


def _issues(call: Call, project: Project, args: HealthInput) -> Issues:
    checks = list(dict.fromkeys(args.checks))
    found = _findings(Checker(call, call.index(), project.folder), checks)
    totals = Counter[Severity]()
    page: list[Issue] = []
    skip, size = args.offset, min(args.max_issues or _ISSUES_PER_PAGE, _ISSUES_PER_PAGE)
    for check, findings in found:
        totals[findings.severity] += sum(findings.counts.values())
        for path, count in findings.counts.items():
            if len(page) >= size:
                break
            if skip < count:
                details = findings.describe(path, slice(skip, skip + size - len(page)))
                label = _label(project if project.folder else call.projects.of_path(path), path)
                page += (
                    Issue(check, findings.severity, path, label, d.line, d.message, d.suggestion, d.fix)
                    for d in details
                )
            skip = max(0, skip - count)
    return Issues(checks, totals["error"], totals["warning"], args.offset, page)


def _findings(checker: Checker, checks: list[Check]) -> list[tuple[Check, Findings]]:
    found = [(check, findings) for check in checks for findings in checker.run(check)]
    return sorted(found, key=lambda pair: pair[1].severity != "error")


def _label(project: Project, path: str) -> str:
    return paths.join(project.name, paths.relative_to(path, project.folder))


class IssueCountsInput(Input):
    trend_days: int = Field(default=90, ge=0, le=3650)


@dataclass(frozen=True)
class IssueCounts:
    notes: int
    errors: int
    warnings: int
    by_check: dict[str, int]
    by_project: dict[str, dict[str, int]]
    """By project folder, then by check."""
    trend: list[tuple[str, dict[str, int]]]
    """`notes` and each check's count, for each day on which they were asked for; oldest first.

    Empty for a caller who sees only part of the vault.
    """


@operation("readonly", tool=False)
def issue_counts(call: Call, args: IssueCountsInput) -> IssueCounts:
    """How many issues each check finds in each project, and how the totals have moved."""
    checker = Checker(call, call.index(), "")
    by_check: dict[str, int] = dict.fromkeys(get_args(Check), 0)
    by_project = defaultdict[str, Counter[str]](Counter)
    totals = Counter[Severity]()
    project_of: dict[str, str] = {}
    for check, findings in _findings(checker, list(get_args(Check))):
        for path, count in findings.counts.items():
            if (folder := paths.parent(path)) not in project_of:
                project_of[folder] = call.projects.of_path(path).folder
            by_project[project_of[folder]][check] += count
            by_check[check] += count
            totals[findings.severity] += count
    series = call.usage.extend_trend({"notes": len(checker.notes), **by_check}, args.trend_days)
    trend = [(day, {name: n for name, n in figures.items() if name != TO_FIX}) for day, figures in series]
    projects = {folder: dict(counts) for folder, counts in by_project.items()}
    return IssueCounts(len(checker.notes), totals["error"], totals["warning"], by_check, projects, trend)


@dataclass(frozen=True)
class Problems:
    problems: list[ReportedProblem]


@operation("readonly", tool=False)
def vault_problems(call: Call, args: Input) -> Problems:
    """The vault's standing faults. Unlike vault_health, it never waits for the index."""
    return Problems(call.problems())
