"""A note of tasks, reordered so that a short excerpt holds what is still to do."""

import re

from hive_desktop.notes.markdown import HIDDEN, outline

_TASK = re.compile(r"[ \t>]*(?:[-*+]|\d{1,9}[.)])[ \t]+\[(.)\](?:\s|$)")
_HEADING = re.compile(r"#{1,6}[ \t]")
_CLOSED_MARKS = "xX-"


def open_first(body: str) -> list[str]:
    """The lines of open tasks, then other text, then closed tasks, each under the heading that it had."""
    groups: dict[str, list[str]] = {"open": [], "other": [], "closed": []}
    headed: set[str] = set()
    group, heading, offset = "other", "", 0
    prose = outline(body).prose
    for line in body.split("\n"):
        is_code = prose.startswith(HIDDEN, offset + len(line) - len(line.lstrip()))
        offset += len(line) + 1
        if not is_code and _HEADING.match(line):
            group, heading, headed = "other", line, set()
        elif line.strip():
            if not is_code and (task := _TASK.match(line)):
                group = "closed" if task[1] in _CLOSED_MARKS else "open"
            elif not line[0].isspace():
                group = "other"
            groups[group] += [heading, line] if heading and group not in headed else [line]
            headed.add(group)
    return [line for lines in groups.values() for line in lines]
