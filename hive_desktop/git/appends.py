"""Merging two versions of a note when one side only added text at its end.

Git calls that a conflict, and its union merge interleaves two lessons that have lines in common.
"""

import re

from hive_desktop.text.encoding import share_an_encoding

_FIRST_LESSON = re.compile(rb"^### \[\d{4}-\d\d-\d\d\]", re.MULTILINE)
_LESSON_FILES = ("90-lessons.md", "lessons.md")


def merge_appends(path: str, base: bytes | None, ours: bytes, theirs: bytes) -> bytes | None:
    """None for a real conflict. The remote's addition goes first, so the remote sees only an append."""
    if not path.lower().endswith(".md") or b"\0" in ours or b"\0" in theirs:
        return None
    if not share_an_encoding(ours, theirs):
        return None
    if base is None:
        return _merge_new_lessons(ours, theirs) if path.rpartition("/")[2] in _LESSON_FILES else None
    our_tail, their_tail = _tail(base, ours), _tail(base, theirs)
    if our_tail is not None:
        if their_tail is not None and _tail(theirs, ours) is not None:
            return ours
        return theirs if _tail(ours, theirs) is not None else _joined(theirs, our_tail)
    return None if their_tail is None else _joined(ours, their_tail)


def _tail(base: bytes, version: bytes) -> bytes | None:
    """The whole lines that `version` adds to `base`; None if it changes anything else."""
    if not version.startswith(base):
        return None
    tail = version[len(base) :]
    if not tail or not base or base.endswith(b"\n"):
        return tail
    return tail.partition(b"\n")[2] if tail.startswith((b"\n", b"\r\n")) else None


def _line_end(text: bytes) -> bytes:
    return b"\r\n" if b"\r\n" in text else b"\n"


def _joined(text: bytes, tail: bytes) -> bytes:
    return text + (b"" if not text or text.endswith(b"\n") else _line_end(text)) + tail


def _merge_new_lessons(ours: bytes, theirs: bytes) -> bytes | None:
    """Both machines made the file, each with a generated header."""
    first = _FIRST_LESSON.search(ours)
    if first is None:
        return None
    if not _undated(theirs).startswith(_undated(ours[: first.start()]).rstrip()):
        return None
    return _joined(theirs, _line_end(ours) + ours[first.start() :])


def _undated(text: bytes) -> bytes:
    return re.sub(rb"(?m)^created:.*$", b"", text, count=1)
