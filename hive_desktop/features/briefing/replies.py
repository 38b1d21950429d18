"""The reply of session_briefing."""

import re

from hive_desktop.calls.paging import truncated
from hive_desktop.features.briefing.orientation import Orientation
from hive_desktop.features.briefing.session import Briefing, Excerpt, MoreTasks, ProjectChoice
from hive_desktop.features.files import replies as files_replies
from hive_desktop.features.tasks.due import Due, due_text

_TOP_HEADING = re.compile(r"^#{1,2}(?=[ \t])")


def choice(choice: ProjectChoice) -> str:
    projects = files_replies.listing(choice.listing)
    added = _sections(_due(choice.due) | _orientation(choice.orientation))
    return _paragraphs(projects, "Call session_briefing with one of these as project.", *added)


def _due(due: Due | None) -> dict[str, str]:
    return {"Due": text} if due and (text := due_text(due)) else {}


def _orientation(orientation: Orientation | None) -> dict[str, str]:
    if orientation is None:
        return {}
    lines = [
        f"Today is {orientation.today:%A %Y-%m-%d}.",
        *(f"- {subject}: {fact}." for subject, fact in orientation.facts.items()),
        'Numbers count notes. vault_list(kind="tags"), "properties" or "templates" has them all.',
    ]
    return {"This Vault": "\n".join(lines)}


def _sections(sections: dict[str, str]) -> list[str]:
    return [f"## {title}\n{text or 'None.'}" for title, text in sections.items()]


def briefing(briefing: Briefing) -> str:
    health = [f"- Files: {briefing.files}", f"- Stale: {briefing.stale}"]
    if briefing.sdd_phase:
        health.append(f"- SDD phase: {briefing.sdd_phase}")
    health += [f"- Needs attention: {problem}" for problem in briefing.problems]
    sections = {
        "Active Tasks": _excerpt(briefing.tasks),
        **_due(briefing.due),
        "Recent Lessons": _excerpt(briefing.lessons),
        "Recent Vault Activity": _paragraphs(
            "\n".join(f"- {commit}" for commit in briefing.commits), briefing.commits_notice
        ),
        **_orientation(briefing.orientation),
        "Project Health": "\n".join(health),
    }
    scrolls = [f"### {s.name}{f' ({s.path})' if s.path else ''}\n{s.content}" for s in briefing.scrolls]
    scrolls += [
        f"Too long to show here; read it with vault_query: {path}" for path in briefing.scrolls_omitted
    ]
    if scrolls or briefing.scrolls_notice:
        sections["Scrolls"] = _paragraphs(*scrolls, briefing.scrolls_notice)
    return _paragraphs(f"# Session Briefing — {briefing.project}", briefing.notice, *_sections(sections))


def more_tasks(more: MoreTasks) -> str:
    tasks = f"## Active Tasks\n{_excerpt(more.tasks)}"
    return _paragraphs(f"# Session Briefing — {more.project}", more.notice, tasks)


def _excerpt(excerpt: Excerpt) -> str:
    """The note's own headings go below the briefing's."""
    lines = "\n".join(_TOP_HEADING.sub("###", line) for line in excerpt.lines)
    text = _paragraphs(lines, " ".join(excerpt.notices))
    return text + truncated(excerpt.left_out, excerpt.way_on) if excerpt.left_out else text


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
