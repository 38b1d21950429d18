"""Two versions of a text as one, with the words that go and come marked."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import Literal

from hive_desktop.text.aligning import shortest_hunks
from hive_desktop.text.diffing import Hunk, shared_ends
from hive_desktop.text.words import Words, word_hunks

Kind = Literal["same", "removed", "added", "skipped"]

_CONTEXT_LINES = 3
_WORD_DIFF_CHARS = 100_000
"""Past this, changed lines are shown as replaced whole."""


@dataclass(frozen=True)
class Run:
    kind: Kind
    text: str
    """For `skipped`, the unchanged lines' number."""


def word_diff(old: str, new: str) -> list[Run]:
    """Nothing is left out but unchanged lines far from any change."""
    runs = (run for run in _runs(old.splitlines(keepends=True), new.splitlines(keepends=True)) if run.text)
    return [
        Run(kind, "".join(run.text for run in group)) for kind, group in groupby(runs, lambda run: run.kind)
    ]


def _runs(old: list[str], new: list[str]) -> Iterator[Run]:
    position, chars_left = 0, _WORD_DIFF_CHARS
    found = shortest_hunks(old, new)
    for number, hunk in enumerate(found):
        yield from _context(old[position : hunk.start], after_change=number > 0, before_change=True)
        removed, added = "".join(old[hunk.start : hunk.end]), "".join(new[hunk.new_start : hunk.new_end])
        if removed and added and (chars_left := chars_left - len(removed) - len(added)) > 0:
            yield from _by_words(removed, added)
        else:
            yield from (Run("removed", removed), Run("added", added))
        position = hunk.end
    if found:
        yield from _context(old[position:], after_change=True, before_change=False)


def _context(lines: list[str], *, after_change: bool, before_change: bool) -> Iterator[Run]:
    head, tail = _CONTEXT_LINES * after_change, len(lines) - _CONTEXT_LINES * before_change
    if tail - head < 2:
        yield Run("same", "".join(lines))
    else:
        yield Run("same", "".join(lines[:head]))
        yield Run("skipped", str(tail - head))
        yield Run("same", "".join(lines[tail:]))


def _by_words(old: str, new: str) -> Iterator[Run]:
    """What lies between two words that stay is compared as a whole, so changed white space shows too."""
    before, after = Words(old), Words(new)
    old_starts, new_starts = _starts(before), _starts(after)
    old_at = new_at = 0
    for old_word, new_word in _staying(word_hunks(before, after), len(before.words)):
        yield from _changed(old[old_at : old_starts[old_word]], new[new_at : new_starts[new_word]])
        yield Run("same", word := before.words[old_word])
        old_at, new_at = old_starts[old_word] + len(word), new_starts[new_word] + len(word)
    yield from _changed(old[old_at:], new[new_at:])


def _starts(text: Words) -> list[int]:
    spaced = (len(word) + len(gap) for word, gap in zip(text.words, text.gaps[1:], strict=True))
    return list(accumulate(spaced, initial=len(text.gaps[0])))


def _staying(hunks: list[Hunk], words: int) -> Iterator[tuple[int, int]]:
    """The old and new number of each word outside the hunks."""
    position = shift = 0
    for hunk in hunks:
        yield from ((word, word + shift) for word in range(position, hunk.start))
        position, shift = hunk.end, hunk.new_end - hunk.end
    yield from ((word, word + shift) for word in range(position, words))


def _changed(old: str, new: str) -> Iterator[Run]:
    """Only white space is matched at the ends, as part of a word would be hard to read."""
    head, tail = shared_ends(old, new)
    head = head - len(old[:head].lstrip())
    tail = tail - len(old[len(old) - tail :].rstrip())
    yield Run("same", old[:head])
    yield Run("removed", old[head : len(old) - tail])
    yield Run("added", new[head : len(new) - tail])
    yield Run("same", old[len(old) - tail :])
