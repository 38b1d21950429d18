"""Taking one edit back out of a note that has been edited again since."""

import difflib

_Hunk = tuple[int, int, list[bytes]]
_COMPARED_LINES = 5000  # difflib is quadratic; past this, the changed stretch counts as one hunk


def without_edit(before: bytes, after: bytes, current: bytes) -> bytes | None:
    """`current` less the edit that turned `before` into `after`. None when later edits touch its lines."""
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
    return b"".join(merged)


def _hunks(old: list[bytes], edited: bytes) -> list[_Hunk]:
    new = edited.splitlines(keepends=True)
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if len(old) + len(new) > _COMPARED_LINES:
        return [(head, head + len(old), new)]
    steps = difflib.SequenceMatcher(None, old, new).get_opcodes()
    return [
        (head + start, head + end, new[first:last])
        for kind, start, end, first, last in steps
        if kind != "equal"
    ]


def _shared_start(one: list[bytes], other: list[bytes]) -> int:
    return next(
        (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]),
        min(len(one), len(other)),
    )
