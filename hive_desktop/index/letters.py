"""Letters as the word index keeps them: without the accents and marks that people often do not type."""

import re
import unicodedata


def _base(letter: str) -> str:
    return unicodedata.normalize("NFKD", letter)[0]


def _letters(*spans: tuple[int, int]) -> list[str]:
    return [chr(code) for first, last in spans for code in range(first, last + 1)]


_LATIN = {
    letter: base
    for letter in _letters((0xC0, 0x24F), (0x1E00, 0x1EFF))
    if (base := unicodedata.normalize("NFD", letter)[0]).isascii()
}
_GREEK = {
    letter: base
    for letter in _letters((0x390, 0x3CE), (0x1F00, 0x1FFF))
    if (base := _base(letter)) != letter and "α" <= base <= "ω"
}
_FULL_WIDTH = {letter: _base(letter) for letter in _letters((0xFF10, 0xFF19), (0xFF41, 0xFF5A))}
_HEBREW_AND_ARABIC_MARKS = [
    mark
    for mark in _letters((0x591, 0x5C7), (0x64B, 0x655), (0x670, 0x670))
    if unicodedata.category(mark) == "Mn"
]
_TATWEEL = "\u0640"
# Russian ё; alef with a hamza or madda; and the yeh and kaf that Arabic and Persian keyboards differ on.
_OTHERS = dict(zip("ёأإآٱىیک", "еااااييك", strict=True))

_PLAIN = _LATIN | _GREEK | _FULL_WIDTH | _OTHERS | dict.fromkeys([*_HEBREW_AND_ARABIC_MARKS, _TATWEEL], "")
_MARKED = re.compile(f"[{''.join(_PLAIN)}]")


def plain_letters(folded: str) -> str:
    """Each character becomes one or none, whatever stands beside it."""
    position = 0
    while not folded.isascii() and (found := _MARKED.search(folded, position)):
        folded, position = folded.replace(found[0], _PLAIN[found[0]]), found.start()
    return folded
