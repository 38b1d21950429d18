"""Sharing a briefing's size among its sections."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Shown = TypeVar("Shown", covariant=True)

# A section's share of the room, for as long as it has rows to fill it with.
_WEIGHTS = {
    "handover": 4,
    "decisions": 5,
    "context": 4,
    "lessons": 3,
    "tasks": 3,
    "due": 2,
    "changes": 2,
    "other_memory": 1.5,
    "orientation": 1.5,
    "projects": 4,
    "commits": 0.5,
}


@dataclass(frozen=True)
class Section(Generic[Shown]):
    rows: Sequence[str]
    """The most wanted first."""
    cut: Callable[[int], Shown]
    """What is shown of it with only so many rows, which says what it leaves out."""


def size(text: str) -> int:
    """In bytes, which follow tokens across scripts better than characters do."""
    return len(text.encode(errors="replace"))


def rows_that_fit(sections: Mapping[str, Section[object]], room: int) -> dict[str, int]:
    """How many of each. The next row always goes to the section that has had least for its weight."""
    counts, used = dict.fromkeys(sections, 0), dict.fromkeys(sections, 0)
    wanting = sorted(
        (name for name in sections if sections[name].rows), key=_WEIGHTS.__getitem__, reverse=True
    )
    while wanting:
        name = min(wanting, key=lambda each: used[each] / _WEIGHTS[each])
        if fits := (cost := size(sections[name].rows[counts[name]]) + 1) <= room:
            room, used[name], counts[name] = room - cost, used[name] + cost, counts[name] + 1
        if not fits or counts[name] == len(sections[name].rows):
            wanting.remove(name)
    return counts


def fitted(
    sections: Mapping[str, Section[object]], measure: Callable[[Mapping[str, int]], int], room: int
) -> dict[str, int]:
    """As `rows_that_fit`, once headings and notices are paid for. `measure` gives the size of the whole reply."""
    counts = dict.fromkeys(sections, 0)
    spare = room - measure(counts)
    # A section that fits whole loses its notice of what is left out, and a part of one may gain another.
    for _ in range(4):
        attempt = rows_that_fit(sections, spare)
        if (excess := measure(attempt) - room) <= 0:
            counts = attempt
        spent = sum(size(row) + 1 for name, each in sections.items() for row in each.rows[: attempt[name]])
        spare = spent - excess
    return counts
