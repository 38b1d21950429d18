"""What a note's nearness in meaning adds to its score in ranked search."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from hive_desktop.index.search.scoring import Ranked

if TYPE_CHECKING:
    from hive_desktop.index.vectors import Nearness

_LEAST_Z_SCORE = 0.01
"""So that a near note has a score even where all notes are as near."""


class Meaning(NamedTuple):
    nearness: Nearness
    weight: float
    """The share of the best text score that a note gains for each standard deviation of similarity above the mean."""
    min_similarity: float
    """Below it, a note that shares no word with the query is unrelated."""

    def nearest(self) -> Iterator[str]:
        return (path for path, _ in self.nearness.nearest())

    def weigh(self, block: list[Ranked]) -> list[Ranked]:
        """The best score stays what it was, so that a PDF, or a note that is not embedded yet, keeps its place."""
        close = self.nearness.of([note.path for note, _ in block])
        best = max((each.score for note, each in block if note.path in close), default=0)
        gain = self.weight * (best or 1)
        sums = {
            note.path: each.score + gain * max(_LEAST_Z_SCORE, near.z_score)
            for note, each in block
            if (near := close.get(note.path)) and (each.score or near.similarity > self.min_similarity)
        }
        scale = best / max(sums.values()) if best else 1
        return [
            (
                note,
                each._replace(
                    score=sums[note.path] * scale,
                    position=close[note.path].position if each.position is None else each.position,
                )
                if note.path in sums
                else each,
            )
            for note, each in block
        ]
