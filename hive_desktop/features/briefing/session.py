"""What an agent needs to start work on a project, in one call."""

from collections import Counter
from dataclasses import dataclass, field

from pydantic import Field

from hive_desktop.base.errors import HiveError, NotFound
from hive_desktop.base.plurals import listed, plural
from hive_desktop.calls import paging
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.calls.views.files import Place
from hive_desktop.calls.views.index import VisibleIndex
from hive_desktop.features.briefing.open_tasks import OpenTasks, open_tasks
from hive_desktop.features.briefing.orientation import Orientation, orient
from hive_desktop.features.briefing.recall import scrolls_within
from hive_desktop.features.files.listing import Listing, ProjectsInput, list_projects
from hive_desktop.features.guidance.scroll_delivery import Scroll
from hive_desktop.features.health.checks import Checker
from hive_desktop.features.sdd.phases import phase_state
from hive_desktop.features.tasks.due import Due, due_now
from hive_desktop.formats import lessons
from hive_desktop.index.search import other_files
from hive_desktop.notes import frontmatter
from hive_desktop.notes.tasks import Line
from hive_desktop.text.encoding import decode
from hive_desktop.vault.projects import ROOT, SECTIONS, Project

_DUE_TASKS = 5
_TASK_LINES = 50
_LATER_TASK_LINES = 500
_TASK_CHARS = 22_000
_LESSON_LINES = 30
_LINE_CHARS = 400
_COMMITS = 5
_SCROLL_CHARS = 12_000


class BriefingInput(Input):
    project: str = ""
    """Blank lists the projects"""
    offset: int = Field(default=0, ge=0)


@dataclass(frozen=True)
class Excerpt:
    lines: list[str]
    left_out: int
    notices: list[str] = field(default_factory=list)
    """What was looked at, and what could not be."""
    way_on: str = ""
    """How to get the lines left out."""


@dataclass(frozen=True)
class Tasks(Excerpt):
    total: int = 0
    """Open tasks. Offsets count lines, which include the tasks note's other text."""
    next_offset: int | None = None


@dataclass(frozen=True)
class MoreTasks:
    project: str
    tasks: Tasks
    notice: str


@dataclass(frozen=True)
class Briefing:
    project: str
    tasks: Tasks
    lessons: Excerpt
    commits: list[str]
    files: int
    stale: int
    sdd_phase: str
    """Blank for a project that does not use SDD."""
    problems: list[str]
    scrolls: list[Scroll]
    scrolls_omitted: list[str]
    commits_notice: str
    scrolls_notice: str
    notice: str
    """What casts doubt on all of it."""
    due: Due
    orientation: Orientation | None
    """In a connection's first briefing."""


@dataclass(frozen=True)
class ProjectChoice:
    listing: Listing
    orientation: Orientation | None = None
    due: Due | None = None
    """Both are on the first page only."""


@operation("readonly")
def session_briefing(call: Call, args: BriefingInput) -> Briefing | MoreTasks | ProjectChoice:
    """Start here: the vault's conventions and what is due; with a project, its tasks, lessons and commits."""
    if not args.project.strip():
        listing = list_projects(call, ProjectsInput(offset=args.offset))
        if args.offset:
            return ProjectChoice(listing)
        choice = ProjectChoice(listing, orient(call), due_now(call, call.index(), "", _DUE_TASKS))
        call.record.about(Place(ROOT, ""))
        return choice
    project, index = call.project(args.project), call.index()
    tasks = _tasks(call, open_tasks(call, index, project), args.offset)
    notice = call.git.open_operation_notice(f"{project.folder}/")
    if args.offset:
        call.record.about(Place(project, ""))
        return MoreTasks(args.project, tasks, notice)
    commits, commits_notice = _commits(call, project)
    checker = Checker(call, index, project.folder)
    sdd = phase_state(index.observations, project.folder)
    scrolls, scrolls_omitted, scrolls_notice = scrolls_within(call, project, _SCROLL_CHARS)
    briefing = Briefing(
        project=args.project,
        tasks=tasks,
        lessons=_lessons(call, index, project),
        commits=commits,
        files=len(checker.notes),
        stale=len(checker.stale_notes()),
        sdd_phase=sdd.phase if sdd.entered else "",
        problems=[f"{problem.message} {problem.fix}".strip() for problem in call.problems()],
        scrolls=scrolls,
        scrolls_omitted=scrolls_omitted,
        commits_notice=commits_notice,
        scrolls_notice=scrolls_notice,
        notice=notice,
        due=due_now(call, index, project.folder, _DUE_TASKS),
        orientation=None if call.caller.is_oriented else orient(call),
    )
    call.record.about(Place(project, ""))
    return briefing


def _tasks(call: Call, found: OpenTasks, offset: int) -> Tasks:
    page = paging.page(
        found.rows,
        offset,
        _LATER_TASK_LINES if offset else _TASK_LINES,
        size=lambda row: len(row[0]) + len(_short(row[1].heading)) + len(_short(row[1].text)) + 8,
        room=paging.PAGE_CHARS - 5000 if offset else _TASK_CHARS,
    )
    lines: list[str] = []
    above = ""
    for path, line in page.items:
        heading = _short(line.heading) if path == found.tasks_note else f"### {path}"
        lines += [heading, _short(line.text)] if heading not in ("", above) else [_short(line.text)]
        above = heading
    total = sum(line.kind == "task" for _, line in found.rows)
    not_searched = _not_searched(found, has_tasks=total > 0)
    notices = _task_counts(found, page.items, is_all_searched=not not_searched) + not_searched
    if offset and not page.items:
        notices.append(paging.position(page, "line"))
    call.record.left_out(page.left)
    return Tasks(lines, page.left, notices, f"Go on with offset={page.end}.", total, page.next_offset)


def _task_counts(found: OpenTasks, page: list[tuple[str, Line]], *, is_all_searched: bool) -> list[str]:
    total, shown = (Counter(line.kind for _, line in rows) for rows in (found.rows, page))
    searched = f"{plural(found.searched, 'note')} searched"
    if total["task"]:
        said = [f"{plural(total['task'], 'open task')} in the {searched}; {shown['task']} shown here."]
    elif found.rows:
        said = [f"There is no open checkbox in the {searched}."]
    else:
        said = [f"{'None. ' * is_all_searched}There is no open task in the {searched}."]
    if total["other"]:
        plain = f"{plural(total['other'], 'line')} without a checkbox"
        said.append(f"The tasks note has {plain}, which may be open work; {shown['other']} shown here.")
    if found.finished:
        said.append(f"Left out as finished: {plural(found.finished, 'line')} of {found.tasks_note}.")
    return said


def _not_searched(found: OpenTasks, *, has_tasks: bool) -> list[str]:
    said = []
    if found.unread:
        said.append(f"Not searched, since they cannot be read: {listed(found.unread)}.")
    if found.excluded:
        said.append(f"Not searched: {plural(found.excluded, 'note')} excluded from search.")
    # Beside a list of tasks, a count of attachments would be noise. A canvas can hold more tasks.
    files = {kind: n for kind, n in found.other_files.items() if kind == other_files.CANVAS or not has_tasks}
    return [*said, other_files.not_searched(files)] if files else said


def _lessons(call: Call, index: VisibleIndex, project: Project) -> Excerpt:
    """A missing or unreadable note leaves the rest of the briefing whole."""
    path, lines, total, notices = "", list[str](), 0, []
    try:
        path = (place := call.section(project, "lessons")).path
        text = decode(call.read(place))
        lines, total = _newest_lines(text[frontmatter.body_start(text) :])
    except NotFound:
        notices.append(f"The project has no {SECTIONS['lessons']}; capture_lesson starts one.")
    except HiveError as error:
        notices.append(f"Not read. {error.cause}")
    names = (f"/{SECTIONS['lessons']}", "/lessons.md")
    if others := [n.path for n in index.notes(project.folder) if n.path.endswith(names) and n.path != path]:
        notices.append(f"Not shown: {listed(others)}. vault_search with rank_by searches every lesson.")
    call.record.left_out(total - len(lines))
    way_on = f"vault_query(path={path!r}) has it all."
    return Excerpt(list(map(_short, lines)), total - len(lines), notices, way_on)


def _newest_lines(body: str) -> tuple[list[str], int]:
    """Those that fit, and how many there are in all."""
    dated = sorted(lessons.parse(body), key=lambda lesson: (lesson.date, lesson.line), reverse=True)
    text = "\n".join(lesson.text for lesson in dated) or body
    lines = [line for line in text.split("\n") if line.strip()]
    return lines[:_LESSON_LINES] if dated else lines[-_LESSON_LINES:], len(lines)


def _commits(call: Call, project: Project) -> tuple[list[str], str]:
    log = call.git.log(_COMMITS + 1, project.folder)
    described = ((commit.sha, commit.subject or listed(commit.paths, 3)) for commit in log[:_COMMITS])
    rows = [f"{sha[:7]} {_short(words)}" for sha, words in described if words]
    if len(log) > _COMMITS:
        return rows, "There are older commits, in git's log. vault_history has every change by an agent."
    if rows:
        return rows, ""
    if not call.git.status().git_repo:
        return [], "The vault has no git repository. vault_history has every change by an agent."
    return [], "Git gave no commit for this folder. vault_history has every change by an agent."


def _short(line: str) -> str:
    return paging.shortened(line, _LINE_CHARS)
