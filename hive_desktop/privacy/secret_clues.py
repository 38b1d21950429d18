"""A prefilter: substring searches pick the few lines on which the slow secret patterns are run."""

import re
import string
from collections.abc import Iterator

from hive_desktop.privacy.shaped_secrets import VENDOR_KEY

_BEFORE_A_VALUE = re.compile(
    rb"""[\w.-]{0,80}+(?:[\\"'`*\]]{0,3}\s{0,40}[:=>]| +(?:is |was |es )?(?:["']|\S{0,40}\d))|\w{0,80}\d"""
    rb"|key(?: block)?-----"
)
# Each clue costs a pass over every note.
_CLUES = {
    **dict.fromkeys((b"pass", b"pwd", b"token", b"secret", b"key", b"contrase"), _BEFORE_A_VALUE),
    b"bearer ": re.compile(rb"bearer +\S{16}"),
    b"basic ": re.compile(rb"basic +[a-z0-9+/]{8}"),
    b"://": re.compile(
        rb"://(?:[^\s/]{1,500}@|[^\s/:]{0,200}:\S{1,100}@|hooks\.slack|discord\S{0,20}/webhooks)"
    ),
}
_KEY_CHARACTERS = (string.ascii_letters + string.digits + "_-").encode()
# Maps each character of a key to "k", so that `find` can look for 20 of them in a row.
_AS_RUNS = bytes(ord("k") if byte in _KEY_CHARACTERS else ord(" ") for byte in range(256))
_LONG_RUN = b"k" * 20
_PREFIX_BEFORE_RUN = 11


def suspect_lines(text: str) -> list[int]:
    """The indexes, from 0 and in order, of the lines that may hold a secret."""
    plain = text.encode("ascii", "ignore")
    indexes = set()
    index = counted = 0
    for offset in sorted((*_words(plain.lower()), *_vendor_keys(plain))):
        index += plain.count(b"\n", counted, offset)
        counted = offset
        indexes.add(index)
    return sorted(indexes)


def _words(lowered: bytes) -> Iterator[int]:
    for word, surroundings in _CLUES.items():
        offset = lowered.find(word)
        while offset >= 0:
            if surroundings.match(lowered, offset):
                yield offset
            offset = lowered.find(word, offset + 1)


def _vendor_keys(plain: bytes) -> Iterator[int]:
    runs = plain.translate(_AS_RUNS) + b" "
    start = runs.find(_LONG_RUN)
    while start >= 0:
        end = runs.find(b" ", start)
        around = plain[max(0, start - _PREFIX_BEFORE_RUN) : end + len(_LONG_RUN) + 1]
        if not _is_words(plain[start:end]) and VENDOR_KEY.search(around.decode()):
            yield start
        start = runs.find(_LONG_RUN, end)


def _is_words(run: bytes) -> bool:
    """Most long runs are a table's rule or a slug."""
    letters = run.replace(b"-", b"")
    return not letters or (letters.isalpha() and run.count(b"-") >= 3)
