"""Comparing text as people do: whatever its case, and however its accents are composed."""

import unicodedata

import regex

_MARK_RUN = regex.compile(r"(\p{M}{32})")


def compose(text: str) -> str:
    """NFC. Python sorts a run of combining marks in quadratic time, so very long runs are split first."""
    if unicodedata.is_normalized("NFC", text):
        return text
    return "".join(unicodedata.normalize("NFC", piece) for piece in _MARK_RUN.split(text))


def fold(text: str) -> str:
    """The form in which texts are equal when they differ only in case or in how accents are composed."""
    if text.isascii():
        return text.lower()
    # Turkish İ folds to an i with a second dot, which nobody types.
    return compose(text.casefold().replace("i\u0307", "i"))
