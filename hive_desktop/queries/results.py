"""What a query gives, in any of the languages."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple


class Window(NamedTuple):
    """The rows that are wanted. Only their cells need to be worked out."""

    offset: int = 0
    limit: int = 200


@dataclass(frozen=True)
class Cell:
    text: str
    """Markdown, as Obsidian would show it. A link in it leads to the same file from any note."""
    value: Any = None
    """In JSON's types."""


@dataclass(frozen=True)
class Row:
    path: str
    """Of the file that it is about. Blank for a row that stands for a group."""
    cells: list[Cell]
    group: str | None = None
    """The heading that it stands under, as Markdown."""
    depth: int = 0
    """How far it is indented in a list."""
    line: int = 0
    """Of a task or a matching line."""


@dataclass(frozen=True)
class Summary:
    column: int
    name: str
    cell: Cell
    group: str | None = None
    """None when it is of all the rows."""


@dataclass(frozen=True)
class Result:
    layout: Literal["table", "list"]
    """Each row of a list has one cell, which is the item after its `- `."""
    columns: list[str]
    rows: list[Row]
    """Those in the window."""
    total: int
    """All the rows, after the query's own limit."""
    summaries: list[Summary] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    """Sentences on what is left out, or is shown otherwise than in Obsidian."""
    which_view: str = ""
    """Sentences that name a base's view and its others, for a reader who is shown no tabs."""
