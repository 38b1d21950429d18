"""Taking one edit back out of a note that has been edited again since."""

from hive_desktop.text.diffing import hunks
from hive_desktop.text.encoding import share_an_encoding

_Hunk = tuple[int, int, list[bytes]]


def without_edit(before: bytes, after: bytes, current: bytes) -> bytes | None:
    """`current` less the edit that turned `before` into `after`.

    None when later edits touch its lines, or changed the note's encoding.
    """
    if current == after:
        return before
    if b"\0" in before + after + current:  # UTF-16 or binary: bytes do not split into lines
        return None
    lines = after.splitlines(keepends=True)
    undo, later = _hunks(lines, before), _hunks(lines, current)
    merged: list[bytes] = []
    position, previous = 0, None
    for start, end, replacement in sorted(undo + later, key=lambda hunk: hunk[:2]):
        if start < position or (start, end) == previous:
            return None
        merged += lines[position:start] + replacement
        position, previous = end, (start, end)
    merged += lines[position:]
    if not all(line.endswith((b"\n", b"\r")) for line in merged[:-1]):
        return None  # two lines would run together
    undone = b"".join(merged)
    return undone if share_an_encoding(before, after, current, undone) else None


def _hunks(old: list[bytes], edited: bytes) -> list[_Hunk]:
    new = edited.splitlines(keepends=True)
    return [(start, end, new[first:last]) for start, end, first, last in hunks(old, new)]
