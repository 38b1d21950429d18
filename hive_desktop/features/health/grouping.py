"""The issues as the Health page shows them: one for each cause and target, less what is dismissed."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

from pydantic import Field

from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.features.health import fingerprints
from hive_desktop.features.health.checks import Check, Checker, Detail
from hive_desktop.features.health.fixes import Fix, link_fix
from hive_desktop.features.health.kinds import HARMLESS, KINDS, URGENT, Kind
from hive_desktop.features.health.report import TO_FIX
from hive_desktop.features.links.backlinks import described
from hive_desktop.index.projections.link_check import Resolved
from hive_desktop.notes import frontmatter
from hive_desktop.state.dismissals import Dismissal
from hive_desktop.vault import paths

_FIRST_OF_EACH_KIND = 3
_NOTES_NAMED = 100


class GroupedIssuesInput(Input):
    project: str = ""
    kind: Kind | None = None
    """Page through one kind. Without it, the first few of each kind that needs fixing"""
    dismissed: bool = False
    """Page through the issues that were dismissed one by one"""
    limit: int = Field(default=25, ge=1, le=200)
    offset: int = Field(default=0, ge=0)
    trend_days: int = Field(default=90, ge=0, le=3650)


@dataclass(frozen=True)
class Occurrence:
    path: str
    line: int
    """The first in that file; 0 when it concerns the whole file."""


@dataclass(frozen=True)
class GroupedIssue:
    kind: Kind
    path: str
    subject: str
    """With `kind` and `path`, the arguments for dismiss_issue."""
    link: str
    """As written, if it is about broken links."""
    remark: str
    suggestion: str
    fix: Fix | None
    notes: list[Occurrence]
    """The first hundred."""
    note_count: int


@dataclass(frozen=True)
class GroupedIssues:
    notes: int
    to_fix: int
    urgent: int
    """These three are of the whole vault, and the counts below are of the project that was asked for."""
    by_kind: dict[Kind, int]
    dismissed_kinds: dict[Kind, int]
    """With how many issues each one hides."""
    dismissed_singly: int
    page: list[GroupedIssue]
    total: int
    by_project: dict[str, dict[str, int]]
    """By project folder, then by kind. A broken link counts in each project that has it."""
    trend: list[tuple[str, dict[str, int]]]
    """As in issue_counts, with `to_fix`."""


class _Found(NamedTuple):
    """An issue before it is worded, which only those on the page need to be."""

    kind: Kind
    path: str
    subject: str
    lines: dict[str, int]
    """By the files in which it occurs."""
    about: Detail | Resolved

    @property
    def key(self) -> Dismissal:
        return Dismissal(self.kind, self.path, self.subject)


@operation("readonly", tool=False)
def grouped_issues(call: Call, args: GroupedIssuesInput) -> GroupedIssues:
    """The issues by cause and target, those that need fixing first, and without the dismissed ones."""
    folder = call.project(args.project).folder
    checker = Checker(call, call.index(), "")
    found, by_check = _find(call, checker)
    dismissals = call.dismissals.all()
    muted = [kind for kind in KINDS if Dismissal(kind) in dismissals]
    standing = [each for each in found if each.kind not in muted and each.key not in dismissals]
    to_fix = sum(each.kind not in HARMLESS for each in standing)

    shown: dict[Kind, list[_Found]] = {kind: [] for kind in KINDS}
    hidden, dismissed = dict.fromkeys(muted, 0), list[_Found]()
    for each in found:
        if folder and not any(paths.is_within(path, folder) for path in each.lines):
            continue
        if each.kind in hidden:
            hidden[each.kind] += 1
        else:
            (dismissed if each.key in dismissals else shown[each.kind]).append(each)

    page, total = _page(args, shown, dismissed)
    figures = {"notes": len(checker.notes), **by_check, TO_FIX: to_fix}
    return GroupedIssues(
        notes=len(checker.notes),
        to_fix=to_fix,
        urgent=sum(each.kind in URGENT for each in standing),
        by_kind={kind: len(issues) for kind, issues in shown.items()},
        dismissed_kinds=hidden,
        dismissed_singly=len(dismissed),
        page=[_worded(checker, each) for each in page],
        total=total,
        by_project=_by_project(call, standing),
        trend=call.usage.extend_trend(figures, args.trend_days),
    )


def _find(call: Call, checker: Checker) -> tuple[list[_Found], Counter[str]]:
    """Every issue, by kind and then the most widespread first; and how many each check counts ungrouped."""
    found = list(_links(checker))
    by_check = Counter[str](links=sum(checker.broken_links.counts.values()))
    for check in get_args(Check):
        for findings in checker.run(check) if check != "links" else ():
            by_check[check] += sum(findings.counts.values())
            for path in findings.counts:
                found += _in_note(call, path, list(findings.describe(path, slice(None))))
    rank = {kind: number for number, kind in enumerate(KINDS)}
    return sorted(found, key=lambda each: (rank[each.kind], -len(each.lines))), by_check


def _links(checker: Checker) -> Iterator[_Found]:
    for kind, (path, name), links in checker.broken_links.by_cause():
        lines: dict[str, int] = {}
        for each in links:
            lines.setdefault(each.source, each.link.line)
        yield _Found(kind, path, fingerprints.of_text(name), lines, links[0])


def _in_note(call: Call, path: str, details: list[Detail]) -> Iterator[_Found]:
    """One finding's details, which are all of a kind. A secret that a note repeats is one issue."""
    kind = details[0].kind
    assert kind is not None
    if kind == "invalid_properties" and _is_a_template(call, path):
        return
    subjects = fingerprints.of_lines(call, kind, path, [detail.line for detail in details])
    for subject in dict.fromkeys(subjects):
        first = details[subjects.index(subject)]
        yield _Found(kind, path, subject, {path: first.line}, first)


def _is_a_template(call: Call, path: str) -> bool:
    """Its properties are valid once Templater or Obsidian has filled them in."""
    text = fingerprints.text_of(call, path)
    return any(mark in text[: frontmatter.body_start(text)] for mark in ("<%", "{{"))


def _page(
    args: GroupedIssuesInput, shown: dict[Kind, list[_Found]], dismissed: list[_Found]
) -> tuple[Sequence[_Found], int]:
    listed = dismissed if args.dismissed else shown[args.kind] if args.kind else None
    if listed is not None:
        return listed[args.offset : args.offset + args.limit], len(listed)
    pressing = [issues for kind, issues in shown.items() if kind not in HARMLESS]
    return [each for issues in pressing for each in issues[:_FIRST_OF_EACH_KIND]], sum(map(len, pressing))


def _worded(checker: Checker, found: _Found) -> GroupedIssue:
    about, link, remark, suggestion = found.about, "", "", ""
    if isinstance(about, Detail):
        remark, fix = about.remark, about.fix
    else:
        said = described(about, checker.broken_links.suggestion(about))
        link, suggestion, fix = said.link, said.suggestion, link_fix(about) if said.suggestion else None
    notes = [Occurrence(*each) for each in list(found.lines.items())[:_NOTES_NAMED]]
    return GroupedIssue(
        found.kind, found.path, found.subject, link, remark, suggestion, fix, notes, len(found.lines)
    )


def _by_project(call: Call, issues: list[_Found]) -> dict[str, dict[str, int]]:
    project_of: Callable[[str], str] = functools.cache(
        lambda folder: call.projects.of_path(f"{folder}/_").folder
    )
    counts = defaultdict[str, Counter[str]](Counter)
    for issue in issues:
        for project in {project_of(paths.parent(path)) for path in issue.lines}:
            counts[project][issue.kind] += 1
    return {project: dict(by_kind) for project, by_kind in counts.items()}
