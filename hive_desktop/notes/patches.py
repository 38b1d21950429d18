"""Find and replace, where the text to find must name exactly one place."""

import itertools
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

import regex

from hive_desktop.base import limits
from hive_desktop.base.errors import Conflict, HiveError, Invalid, TooLarge
from hive_desktop.notes import frontmatter, plain_patching
from hive_desktop.notes.document import Document
from hive_desktop.text.diffing import hunks
from hive_desktop.text.encoding import with_lf
from hive_desktop.text.folding import compose, fold_look_alikes
from hive_desktop.text.view import LineCounter, Splice, View, spliced

# What NFC may change: a letter with its combining marks, a decomposed Hangul syllable, or any non-ASCII character.
_CLUSTER = regex.compile(r"[^\n]?[\p{M}\u1160-\u11ff]++|[^\x00-\x7f]")
_TRAILING_SPACE = re.compile(r"(?<![ \t])[ \t]++\n")
_WORD_OR_MARK = re.compile(r"\w+|\W")
_LINES_LISTED = 5
_LENIENT_COST = 16


def apply(data: bytes, patches: Sequence[tuple[str, str]]) -> bytes:
    """Applies each patch to the result of the one before, or refuses them all."""
    if len(patches) > limits.PATCHES_PER_CALL:
        raise TooLarge(
            f"{len(patches):,} patches are more than the {limits.PATCHES_PER_CALL} allowed in one call.",
            "Send them in several calls.",
        )
    size = len(data) + sum(len(replace) for _, replace in patches)
    _check_work(len(patches), size)
    done = lenient = 0
    while True:
        data, plain = plain_patching.apply_leading(data, patches[done:])
        if (done := done + plain) == len(patches):
            return data
        if (lenient := lenient + 1) > 1:
            _check_work(lenient * _LENIENT_COST, size)
        try:
            data = apply_leniently(data, *patches[done])
        except HiveError as error:
            if len(patches) == 1:
                raise
            cause = f"Patch {done + 1} of {len(patches)} failed, so none was applied. {error.cause}"
            raise type(error)(cause, error.hint) from None
        done += 1


def _check_work(passes: int, size: int) -> None:
    """Limits the time that a plan takes, since each patch reads the whole note."""
    if passes * size > limits.PATCH_WORK_BYTES:
        raise TooLarge(
            "That is too many patches at once for a note of this size, so none was applied.",
            "Send them in several calls.",
        )


def apply_leniently(data: bytes, find: str, replace: str) -> bytes:
    """In any encoding, and whatever the line ends, accent composition, trailing spaces or look-alikes."""
    document = Document(data)
    return document.edited([_splice(document.text, with_lf(find), with_lf(replace))])


def _splice(text: str, find: str, replace: str) -> Splice:
    if not find:
        raise Invalid("The text to find is empty.", "Give the exact text to replace, or append instead.")
    composed = View(text, _compositions(text))
    sought = compose(find)
    place = _locate(composed.text, sought) or _locate(
        fold_look_alikes(composed.text), fold_look_alikes(sought)
    )
    if place is None:
        raise Conflict(
            f"The text to find was not found in the note: {_excerpt(find)}.",
            "Read the note again and copy the text exactly.",
        )
    start, end = map(composed.origin, place)
    if _as_compared(text[start:end]) != _as_compared(find):
        raise Conflict(
            "The text to find starts or ends inside an accented letter.", "Include the whole word."
        )
    matched = text[start:end]
    if _trimmed(compose(matched) + "\n") != _trimmed(sought + "\n") and len(matched) == len(find):
        return Splice(start, end, _keeping_look_alikes(matched, find, replace))
    return Splice(start, end, _keeping_context(matched, find, replace))


def _as_compared(text: str) -> str:
    return _trimmed(fold_look_alikes(compose(text)) + "\n")


def _compositions(text: str) -> Iterator[Splice]:
    if compose(text) == text:
        return
    for cluster in _CLUSTER.finditer(text):
        if (letter := compose(cluster[0])) != cluster[0]:
            yield Splice(cluster.start(), cluster.end(), letter)


def _locate(text: str, find: str) -> tuple[int, int] | None:
    """Three passes: the whole note, its body alone, then its body without spaces at line ends."""
    body_start = frontmatter.body_start(text)
    places = _places(text, find, 0)
    if len(places) > 1 and len(in_body := _places(text, find, body_start)) == 1:
        places = in_body
    if len(places) == 1:
        return places[0], places[0] + len(find)
    if places:
        raise _ambiguous(text, places)

    view = View.replacing(text + "\n", _TRAILING_SPACE, lambda _: "\n")
    # Spaces that end the text to find may be dropped only where the line ends too.
    line_end = "\n" if find.endswith((" ", "\t")) else ""
    loose = _trimmed(find + line_end)
    trimmed = view.text if line_end else view.text[:-1]
    places = _places(trimmed, loose, frontmatter.body_start(trimmed)) if loose.strip() else []
    if len(places) == 1:
        return view.origin(places[0]), view.origin(places[0] + len(loose) - len(line_end))
    if places:
        raise _ambiguous(trimmed, places)
    return None


def _places(text: str, find: str, start: int) -> list[int]:
    """The first few matches, overlapping ones included."""
    places: list[int] = []
    while len(places) <= _LINES_LISTED and (start := text.find(find, start)) >= 0:
        places.append(start)
        start += 1
    return places


def _ambiguous(text: str, places: list[int]) -> Conflict:
    counter = LineCounter(text)
    lines = list(dict.fromkeys(str(counter.at(place)) for place in places[:_LINES_LISTED]))
    times = f"more than {_LINES_LISTED}" if len(places) > _LINES_LISTED else len(places)
    where = f"line{'s' if len(lines) > 1 else ''} {', '.join(lines)}"
    return Conflict(
        f"The text to find is ambiguous: it appears {times} times ({where}).",
        "Include more of the text around it.",
    )


def _keeping_context(matched: str, find: str, replace: str) -> str:
    """Lines that the patch only repeats keep the note's own accents and trailing spaces."""
    if matched == find:
        return replace
    as_written: defaultdict[str, deque[str]] = defaultdict(deque)
    for sought, line in zip(find.split("\n"), matched.split("\n"), strict=True):
        as_written[sought].append(line)
    return "\n".join(
        as_written[line].popleft() if as_written.get(line) else line for line in replace.split("\n")
    )


def _keeping_look_alikes(matched: str, find: str, replace: str) -> str:
    """Words that the patch only repeats keep the note's own quotes, dashes and spaces."""
    old, new = _WORD_OR_MARK.findall(find), _WORD_OR_MARK.findall(replace)
    offsets = [0, *itertools.accumulate(map(len, old))]
    changes = (Splice(offsets[a], offsets[b], "".join(new[c:d])) for a, b, c, d in hunks(old, new))
    return spliced(matched, changes)


def _trimmed(text: str) -> str:
    return _TRAILING_SPACE.sub("\n", text)


def _excerpt(text: str) -> str:
    return repr(text if len(text) <= 80 else text[:80] + "…")
