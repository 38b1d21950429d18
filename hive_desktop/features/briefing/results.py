"""What session_briefing returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hive_desktop.features.briefing.budget import Section
from hive_desktop.features.briefing.orientation import Orientation
from hive_desktop.features.files.listing import Listing
from hive_desktop.features.guidance.scroll_delivery import Scroll
from hive_desktop.features.tasks.due import Due

LINE_CHARS = 400


@dataclass(frozen=True)
class Excerpt:
    lines: list[str]
    left_out: int
    notices: list[str] = field(default_factory=list)
    """What was looked at, and what could not be."""
    way_on: str = ""
    """How to get the lines left out."""


def excerpt_of(
    lines: Sequence[str], way_on: str = "", *, total: int = 0, notices: Sequence[str] = ()
) -> Section[Excerpt]:
    """`total` is for lines that are only the first of more."""
    total = max(total, len(lines))
    return Section(lines, lambda count: Excerpt(list(lines[:count]), total - count, list(notices), way_on))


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
    chosen_since: str
    """Why it is about this project, where the call named none."""
    context: Excerpt
    handover: Excerpt
    decisions: Excerpt
    lessons: Excerpt
    other_memory: Excerpt
    tasks: Tasks
    due: Due
    changes: Excerpt
    commits: list[str]
    commits_notice: str
    files: int
    stale: int
    sdd_phase: str
    """Blank for a project that does not use SDD."""
    problems: list[str]
    scrolls: list[Scroll]
    scrolls_omitted: list[str]
    scrolls_notice: str
    notice: str
    """What casts doubt on all of it."""
    orientation: Orientation | None
    """Until a connection has been given all of it."""


@dataclass(frozen=True)
class ProjectChoice:
    listing: Listing
    """The rest is on the first page only."""
    orientation: Orientation | None = None
    due: Due | None = None
    offer: str = ""
    without_project: dict[str, Excerpt] = field(default_factory=dict)
    """What was remembered with no project, under the names that `Briefing` has for it."""
