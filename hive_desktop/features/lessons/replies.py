"""Replies of capture_lesson, and lessons as every reply shows them."""

import textwrap
from collections.abc import Iterable
from dataclasses import replace

from hive_desktop.base.plurals import plural
from hive_desktop.calls import paging
from hive_desktop.calls.replies import saved_reply
from hive_desktop.features.lessons.capture import Captured, LessonsFound
from hive_desktop.features.lessons.lookup import LESSON_CHARS, RankedLesson


def lesson_bullets(lessons: Iterable[RankedLesson]) -> str:
    return "\n".join(map(_bullet, lessons))


def _bullet(lesson: RankedLesson) -> str:
    facts = f"{plural(lesson.reinforcements, 'reinforcement')}, confidence {lesson.confidence:.2f}"
    body = lesson.text.partition("\n")[2]
    if len(body) > LESSON_CHARS:
        body = f"{paging.shortened(body, LESSON_CHARS)}\n[... vault_query with this path and heading gives the rest]"
    mark = f" ({lesson.retired})" if lesson.retired else ""
    return f"- {lesson.heading}{mark} ({lesson.path}; {facts})\n{textwrap.indent(body, '  ')}".rstrip()


def found(found: LessonsFound) -> str:
    if not found.total:
        return f"No lessons matching '{found.find}' in their titles. vault_search with rank_by searches their text."
    headline = f"# Lessons matching '{found.find}' ({found.rank_by}, top {len(found.lessons)}):"
    span = paging.Span(found.offset, found.offset + len(found.lessons), found.total)
    return f"{headline}\n\n{lesson_bullets(found.lessons)}".rstrip() + paging.footer(span, "lesson")


def captured(captured: Captured) -> str:
    skipped = f"Skipped: {'; '.join(captured.skipped)}" if captured.skipped else ""
    if captured.saved is None:
        nothing = skipped or "The worker found no lessons in the text"
        return " ".join([f"{nothing}. Nothing was written.", *captured.warnings])
    titles = ", ".join(f"'{title}'" for title in captured.titles)
    lead = f"Extracted {plural(len(captured.titles), 'lesson')}" if captured.extracted else "Lesson captured"
    retired = captured.superseded and f"It supersedes '{captured.superseded}'"
    headline = ". ".join(filter(None, (f"{lead}: {titles} in {captured.path}", retired, skipped)))
    return saved_reply(
        headline, replace(captured.saved, warnings=captured.warnings + captured.saved.warnings)
    )
