"""What vault_search returns."""

from dataclasses import dataclass, field, replace
from typing import Literal

from hive_desktop.calls.views.index import VisibleIndex
from hive_desktop.features.lessons.lookup import RankedLesson
from hive_desktop.index.catalog import Note
from hive_desktop.index.search.hits import Passage

Mode = Literal["plain", "regex", "ranked", "recent", "lessons"]


@dataclass(frozen=True)
class FoundNote:
    path: str
    title: str = ""
    type: str = ""
    status: str = ""
    tags: tuple[str, ...] = ()
    created: str = ""
    id: str = ""
    """An observation's id, which vault_get takes."""
    score: float | None = None
    passages: list[Passage] = field(default_factory=list)
    more_lines: bool = False
    deleted: bool = False
    matching_lines: int = 0
    """In the whole note. Only plain and regex search count them."""
    earlier_lines: int = 0
    """How many of them earlier pages gave."""
    position: int = 0
    """Among all the results, counted from 0."""
    remarks: list[str] = field(default_factory=list)
    """In words: what ranked search went by, if not the query's words alone."""
    copies: tuple[str, ...] = ()
    """Near-identical notes, which have no hit of their own."""

    @property
    def lines_given(self) -> int:
        return sum(bool(passage.line) for passage in self.passages) if self.matching_lines else 0

    @property
    def lines_left(self) -> int:
        return self.matching_lines - self.earlier_lines - self.lines_given

    def cut_to(self, passages: int) -> "FoundNote":
        return replace(self, passages=self.passages[:passages])


@dataclass(frozen=True)
class Found:
    """One page, as any mode finds it."""

    notes: list[FoundNote]
    total: int
    has_more: bool
    is_total_exact: bool = True
    total_lines: int = 0
    lessons: list[RankedLesson] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    total_attachments: int = 0
    understood: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Skipped:
    """What a search did not look at, besides notes that it could not read."""

    excluded_notes: int = 0
    notes_with_plugin_data: int = 0
    """This and `other_files` are counted only when nothing was found."""
    other_files: dict[str, int] = field(default_factory=dict)
    """The files whose text is not searched, by extension."""
    excluded_attachments: int = 0
    attachment_faults: list[str] = field(default_factory=list)
    """In words: the PDFs and canvases whose text is missing, and why. Unlike a notice, it does not pass."""


@dataclass(frozen=True)
class SearchResults:
    mode: Mode
    query: str
    notes: list[FoundNote]
    lessons: list[RankedLesson]
    offset: int
    next_offset: int | None
    """None on the last page, and wherever only `next_cursor` can go on."""
    notices: list[str]
    """Why the results may be incomplete."""
    since_days: int
    rank_by: str
    max_lines: int
    total: int
    """Notes and attachments, or lessons, on all pages."""
    total_attachments: int
    """How many of them are PDFs and canvases, which are among `notes`."""
    total_lines: int
    is_total_exact: bool
    """Otherwise both totals are lower bounds."""
    skipped: Skipped
    all_lines: bool
    previewed_until: int
    """The notes before this position had their first lines given on an earlier page."""
    next_cursor: str
    """Gives the matching lines that this page and those before it did not."""
    understood: list[str]
    """In words: how ranked search read a time or a typo in the query."""


def found_note(index: VisibleIndex, note: Note, position: int) -> FoundNote:
    observation_id = str(index.properties(note.path).get("id", ""))[:80] if note.is_observation else ""
    facts = (note.title, note.type, note.status, note.tags, note.created, observation_id)
    return FoundNote(note.path, *facts, position=position)
