"""Lines that a proposal and a later edit each add at one place. Both stay whole, one below the other."""

import re

from hive_desktop.text.aligning import shortest_hunks
from hive_desktop.text.undoing import whole_lines

_HEADING = re.compile(r"#{1,6}\s")


def with_rival_additions(proposed: str, base: str, current: str) -> tuple[str, str]:
    """`proposed` and `base`, as if the lines that `current` has added at such places had always been there."""
    new, old, now = map(whole_lines, (proposed, base, current))
    rivals = {h.start: now[h.new_start : h.new_end] for h in shortest_hunks(old, now) if not h.removes}
    met = [hunk for hunk in shortest_hunks(old, new) if not hunk.removes and hunk.start in rivals]
    if not met:
        return proposed, base
    for at, _, start, end in reversed(met):
        ours, theirs = new[start:end], rivals[at]
        if _holds(theirs, ours):  # It has been added already.
            new[start:end] = theirs
        elif not _holds(ours, theirs):
            is_last = _goes_last(ours, theirs, below="".join(old[at : at + 1]))
            new[start:end] = theirs + ours if is_last else ours + theirs
        old[at:at] = theirs
    return _ended_like(proposed, new), _ended_like(base, old)


def _holds(lines: list[str], part: list[str]) -> bool:
    return f"\n{''.join(part)}" in f"\n{''.join(lines)}"


def _goes_last(ours: list[str], theirs: list[str], below: str) -> bool:
    """As an append made now would, unless that takes it from under its heading or its list item."""
    our_first, their_first = (next(filter(str.strip, lines), "") for lines in (ours, theirs))
    if _indent(our_first) != _indent(their_first):
        return _indent(our_first) < _indent(their_first)
    if bool(_HEADING.match(our_first)) != bool(_HEADING.match(their_first)):
        return bool(_HEADING.match(our_first))
    # With more of its kind right below, it was put at the top, and the newest goes there.
    return not below.strip() or bool(_HEADING.match(below) and not _HEADING.match(our_first))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _ended_like(text: str, lines: list[str]) -> str:
    joined = "".join(lines)
    return joined[:-1] if text[-1:] not in ("", "\n") and not joined.endswith("\n\n") else joined
