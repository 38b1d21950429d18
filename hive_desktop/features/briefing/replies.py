"""The reply of session_briefing."""

import re
from collections.abc import Iterator

from hive_desktop.calls.paging import truncated
from hive_desktop.features.briefing.orientation import Orientation
from hive_desktop.features.briefing.results import Briefing, Excerpt, MoreTasks, ProjectChoice
from hive_desktop.features.files import replies as files_replies
from hive_desktop.features.tasks.due import Due, due_text

_TOP_HEADING = re.compile(r"^#{1,2}(?=[ \t])")
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
_TITLES = {
    "context": "Context",
    "handover": "Last Handover",
    "decisions": "Current Decisions",
    "lessons": "Recent Lessons",
    "other_memory": "Other Memory",
}


def choice(choice: ProjectChoice) -> str:
    projects = files_replies.listing(choice.listing)
    saved = {f"{_TITLES[key]} (No Project)": _excerpt(each) for key, each in choice.without_project.items()}
    added = _sections(saved | _due(choice.due) | _orientation(choice.orientation))
    way_on = "Call session_briefing with one of these as project." if choice.listing.total else ""
    return _paragraphs(projects, way_on, choice.offer, *added)


def _due(due: Due | None) -> dict[str, str]:
    return {"Due": text} if due and (text := due_text(due)) else {}


def _orientation(orientation: Orientation | None) -> dict[str, str]:
    if orientation is None:
        return {}
    lines = [
        f"Today is {orientation.today:%A %Y-%m-%d}.",
        *(f"- {subject}: {fact}." for subject, fact in orientation.facts.items()),
    ]
    if orientation.left_out:
        lines.append(
            f"Left out: {', '.join(orientation.left_out).lower()}. A larger budget_tokens shows them."
        )
    else:
        lines.append(
            'Numbers count notes. vault_list(kind="tags"), "properties" or "templates" has them all.'
        )
    return {"This Vault": "\n".join(lines)}


def _sections(sections: dict[str, str]) -> list[str]:
    return [f"## {title}\n{text or 'None.'}" for title, text in sections.items()]


def briefing(briefing: Briefing) -> str:
    health = [f"- Files: {briefing.files}", f"- Stale: {briefing.stale}"]
    if briefing.sdd_phase:
        health.append(f"- SDD phase: {briefing.sdd_phase}")
    health += [f"- Needs attention: {problem}" for problem in briefing.problems]
    remembered = {title: _excerpt(getattr(briefing, key)) for key, title in _TITLES.items()}
    changes = _excerpt(briefing.changes)
    sections = {
        "Active Tasks": _excerpt(briefing.tasks),  # first, where released programs look for it
        **_due(briefing.due),
        **{title: text for title, text in remembered.items() if text or title == _TITLES["lessons"]},
        **({"Since You Were Last Here": changes} if changes else {}),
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
    chosen = briefing.chosen_since and (
        f"This project was chosen since {briefing.chosen_since}, and saves default to it. vault_list() has the others."
    )
    return _paragraphs(
        f"# Session Briefing — {briefing.project}", chosen, briefing.notice, *_sections(sections)
    )


def more_tasks(more: MoreTasks) -> str:
    tasks = f"## Active Tasks\n{_excerpt(more.tasks)}"
    return _paragraphs(f"# Session Briefing — {more.project}", more.notice, tasks)


def _excerpt(excerpt: Excerpt) -> str:
    text = _paragraphs("\n".join(_contained(excerpt.lines)), " ".join(excerpt.notices))
    return (text + truncated(excerpt.left_out, excerpt.way_on)).lstrip("\n") if excerpt.left_out else text


def _contained(lines: list[str]) -> Iterator[str]:
    """A note's own headings go below the briefing's, and a code block that was cut short is closed."""
    fence = ""
    for line in lines:
        if (mark := _FENCE.match(line)) and mark[1].startswith(fence):
            fence = "" if fence else mark[1]
        yield line if fence else _TOP_HEADING.sub("###", line)
    if fence:
        yield fence


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
