"""Taking one edit back out of a text that has been edited again since: by lines, and by words where they meet."""

from typing import NamedTuple

from hive_desktop.text.aligning import best_placed, first_overlapped, joined, regions, shortest_hunks
from hive_desktop.text.diffing import Hunk, shared_ends
from hive_desktop.text.moved_lines import as_renumbered, moved_and_edited, moved_lines, undone_where_moved
from hive_desktop.text.undoing_words import WordMerge

# Comparing by words is slow, and other writes wait for it. Past this, lines that both edits changed are conflicts.
_WORD_MERGE_CHARS = 500_000


class Merge(NamedTuple):
    text: str
    conflicts: list[int]
    """The lines of the current text, from 1, on which later edits changed the edit's own words.

    `text` lacks those edits, and has all the others.
    """


def without_edit(before: str, after: str, current: str, *, is_intact: bool = False) -> Merge:
    """`current` less the edit that turned `before` into `after`. All three have LF line ends.

    When one of several identical lines has gone, it is taken to be the edit's, unless `is_intact` says otherwise.
    """
    if current == after or (current == before and not is_intact):
        return Merge(before, [])
    old, edited, now = map(whole_lines, (before, after, current))
    old, edited = as_renumbered(old, edited, now)
    later = _later_hunks(edited, now, undo := shortest_hunks(edited, old), is_intact)
    numbers = list(range(1, len(now) + 2))
    moved, conflicts = moved_and_edited(old, edited, now, undo, later)
    if moved := moved | moved_lines(old, edited, now, undo, later):
        edited, now, numbers = undone_where_moved(edited, now, moved)
        later = _later_hunks(edited, now, undo := shortest_hunks(edited, old), is_intact)

    merged: list[str] = []
    position, chars_left = 0, _WORD_MERGE_CHARS
    for region in regions(undo, later):
        start, end = region.current.start, region.current.stop
        merged += now[position:start]
        position = end
        if not (region.undo and region.later):
            merged += old[region.before] if region.undo else now[region.current]
            continue
        texts = "".join(old[region.before]), "".join(edited[region.after]), "".join(now[region.current])
        if (size := sum(map(len, texts))) > chars_left:
            merged += old[region.before]
            conflicts.append(numbers[start])
            continue
        chars_left -= size
        words = WordMerge(*texts, is_first=_is_blank(merged[-1:]), is_last=_is_blank(now[end : end + 1]))
        lines = whole_lines(words.text)
        if len(region.undo) == 1 and not (hunk := region.undo[0]).removes:
            lines = _with_lines_back(now[region.current], old[hunk.new_start : hunk.new_end], lines)
        merged += lines
        conflicts += (numbers[min(start + line, max(start, end - 1))] for line in words.conflicts)
    merged += now[position:]

    # The last line end is the current text's, unless only the edit has touched it.
    is_ours = (_is_open(current), now[-1:]) == (_is_open(after), edited[-1:])
    text = "".join(merged)
    if not (before.startswith("\n") or current.startswith("\n")):
        text = text.lstrip("\n")
    stays_open = _is_open(before if is_ours else current) and not text.endswith("\n\n")
    return Merge(text.removesuffix("\n") if stays_open else text, sorted(set(conflicts)))


def whole_lines(text: str) -> list[str]:
    """Each with a line end, so that the last line is still the same line once there is another below it."""
    return [f"{line}\n" for line in text.removesuffix("\n").split("\n")] if text else []


def _with_lines_back(now: list[str], restored: list[str], by_words: list[str]) -> list[str]:
    """Whole lines come back between two lines. If the merge by words split one, they go to its nearer end."""
    remaining = iter(by_words)
    if all(line in remaining for line in now if not line.isspace()):
        return by_words
    split, _ = shared_ends(now, by_words)
    is_past_the_middle = split < min(len(now), len(by_words)) and 2 * len(by_words[split]) > len(now[split])
    at = split + is_past_the_middle
    return [*now[:at], *restored, *now[at:]]


def _is_open(text: str) -> bool:
    return text[-1:] not in ("", "\n")


def _is_blank(lines: list[str]) -> bool:
    return all(map(str.isspace, lines))


def _later_hunks(edited: list[str], now: list[str], undo: list[Hunk], is_intact: bool) -> list[Hunk]:
    def score(hunk: Hunk) -> tuple[bool, bool]:
        met = first_overlapped(hunk, undo)
        takes_it_out = met is not None and hunk.start <= met.start < met.end <= hunk.end and not is_intact
        return takes_it_out, met is None

    def are_one_edit(first: Hunk, second: Hunk) -> bool:
        """Blank lines are all alike, so they may have been matched across a line that was rewritten."""
        rewrites = (first.removes and second.adds) or (first.adds and second.removes)
        is_ours = first_overlapped(first, undo) or first_overlapped(second, undo)
        return bool(rewrites and is_ours) and _is_blank(edited[first.end : second.start])

    return joined(best_placed(shortest_hunks(edited, now), edited, now, score), are_one_edit)
