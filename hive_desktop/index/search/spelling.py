"""The indexed words that may have been meant, for a word that no note has."""

import json
import sqlite3
import string
import unicodedata

from hive_desktop.index.letters import plain_letters

_SHORTEST, _LONGEST = 5, 24
"""A shorter word is one edit from too many others."""


def corrections(connection: sqlite3.Connection, word: str) -> list[str]:
    """The indexed words that are one slip away, the commonest first."""
    if not (_SHORTEST <= len(word) <= _LONGEST and word.isalpha()):
        return []
    sql = "SELECT term FROM terms WHERE term IN (SELECT value FROM json_each(?)) ORDER BY doc DESC, term"
    return [term for (term,) in connection.execute(sql, (json.dumps(sorted(_one_slip_away(word))),))]


def _one_slip_away(word: str) -> set[str]:
    """A letter too many, too few or wrong, or two swapped. Another first letter is mostly another word."""
    letters = _alphabet_of(word[0])
    found = {word[1] + word[0] + word[2:]}
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        found |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        found.update(head + letter + rest for letter in letters for rest in (tail, tail[1:]))
    return found - {word}


def _alphabet_of(letter: str) -> str:
    """As the index keeps it. Outside Latin, an alphabet's usual letters lie close together in Unicode."""
    if unicodedata.name(letter, "").startswith("LATIN"):
        return string.ascii_lowercase
    near = map(chr, range(max(0x80, ord(letter) - 40), ord(letter) + 40))
    return "".join(each for each in near if each.isalpha() and each == plain_letters(each.casefold()))
