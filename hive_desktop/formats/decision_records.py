"""Architecture decision records (ADRs), in the layouts of Nygard and MADR, or any other."""

import re
from dataclasses import dataclass

from hive_desktop.formats import records, retirement
from hive_desktop.formats.retirement import Retirement
from hive_desktop.notes import frontmatter

_TYPES = ("adr", "decision")
_PATH = re.compile(r"(?:^|/)(?:adr[-_ ]?\d[^/]*|(?:\d+[-_ ])?(?:adrs?|decisions)/[^/]+)\.md$", re.IGNORECASE)
_NOT_A_RECORD = re.compile(r"(?:^|/)(?:readme|index|adrs?|decisions|[^/]*template)\.md$", re.IGNORECASE)
_STATUS = re.compile(
    r"^(?:#+[ \t]+status[ \t]*\n+|[-*>\s]{0,6}status[*_]{0,2}[ \t]*:+)[ \t*_]*([^#\n].*)", re.I | re.MULTILINE
)
_DATE = re.compile(r"^[-*>\s]{0,6}date[*_]{0,2}:[ \t*_:\"]*(\d{4}-\d\d-\d\d)", re.I | re.MULTILINE)
_DECISION = re.compile(r"^#+[ \t]+decision(?: outcome)?[ \t]*\n", re.I | re.MULTILINE)
_PARAGRAPH = re.compile(
    r"^(?!#|[-*>\s]{0,6}(?:status|date)[*_]{0,2}:)\S.*(?:\n[^#\n].*)*", re.I | re.MULTILINE
)


@dataclass(frozen=True)
class DecisionRecord:
    status: str
    retired: Retirement
    gist: str
    """The first paragraph of the decision, or else of the note."""
    date: str


def is_decision_record(path: str, note_type: str) -> bool:
    """By its type, a name like `ADR-007`, or a folder called `adr` or `decisions`."""
    return (note_type.lower() in _TYPES or bool(_PATH.search(path))) and not _NOT_A_RECORD.search(path)


def read(text: str, status_property: str) -> DecisionRecord:
    """It is retired if the property says so, or the text does."""
    body = text[frontmatter.body_start(text) :]
    written = _STATUS.search(body)
    status = written[1].strip("*_ \t") if written else ""
    decision = _DECISION.search(body)
    rest = body[decision.end() :] if decision else _STATUS.sub("", body, count=1)
    gist = _PARAGRAPH.search(rest)
    retired = retirement.of_status(status_property) or retirement.of_status(status)
    dated = _DATE.search(text)
    date = records.read_stamp(dated[1]) if dated else ""
    return DecisionRecord(status or status_property, retired, gist[0] if gist else "", date)
