"""The reply of session_briefing."""

import re

from hive_desktop.calls.replies import truncated
from hive_desktop.features.briefing.session import Briefing, Excerpt, ProjectChoice
from hive_desktop.features.files import replies as files_replies

_TOP_HEADING = re.compile(r"^#{1,2}(?=[ \t])")


def choice(choice: ProjectChoice) -> str:
    return f"{files_replies.listing(choice.listing)}\n\nCall session_briefing with one of these as project."


def briefing(briefing: Briefing) -> str:
    health = [f"- Files: {briefing.files}", f"- Stale: {briefing.stale}"]
    if briefing.sdd_phase:
        health.append(f"- SDD phase: {briefing.sdd_phase}")
    health += [f"- Needs attention: {problem}" for problem in briefing.problems]
    sections = {
        "Active Tasks": _excerpt(briefing.tasks, "tasks"),
        "Recent Lessons": _excerpt(briefing.lessons, "lessons"),
        "Recent Vault Activity": "\n".join(f"- {commit}" for commit in briefing.commits),
        "Project Health": "\n".join(health),
    }
    scrolls = [f"### {scroll.name} ({scroll.path})\n{scroll.content}" for scroll in briefing.scrolls]
    scrolls += [
        f"Too long to show here; read it with vault_query: {path}" for path in briefing.scrolls_omitted
    ]
    if scrolls:
        sections["Scrolls"] = "\n\n".join(scrolls)
    parts = (f"## {title}\n{text or 'None.'}" for title, text in sections.items())
    return "\n\n".join([f"# Session Briefing — {briefing.project}", *parts])


def _excerpt(excerpt: Excerpt, section: str) -> str:
    """The note's own headings go below the briefing's."""
    text = "\n".join(_TOP_HEADING.sub("###", line) for line in excerpt.lines)
    return (
        text + truncated(excerpt.left_out, f"vault_query(section='{section}') has it all.")
        if excerpt.left_out
        else text
    )
