"""The texts that a regular expression cannot match without, so that most notes need not be read."""

import re

Choices = list[list[str]]
"""A match holds every text of at least one choice."""

_ANYTHING: Choices = [[]]
_MAX_CHOICES = 16
_PIECE = re.compile(
    r"""(?P<escaped>\\[^\w])
      | (?P<opaque>\\[AbBdDsSwWZnrtfv] | \\[pP]\{\w+\} | \[\^?\]?(?:\\.|[^\]\[\\])*\] | [.^$])
      | (?P<open>\((?:\?:|\?P?<\w+>|(?![?*])))
      | (?P<look>\(\?<?[=!])
      | (?P<flags>\(\?[ims]+\))
      | (?P<plain>[^\\\[(){}*+?|])""",
    re.VERBOSE | re.DOTALL,
)
_QUANTIFIER = re.compile(r"(?:(?P<optional>[*?]|\{0*(?:,\d*)?\})|\+|\{\d+(?:,\d*)?\})[?+]?")
# Ignoring case, the engine pairs these with letters that fold to something else.
_FOLDS_OTHERWISE = "Iı"


class _UnsupportedSyntax(Exception):
    """Syntax, such as fuzzy matching or verbose mode, whose meaning for literals is not worked out here."""


def required(pattern: str) -> Choices:
    try:
        choices, end = _alternatives(pattern, 0)
    except _UnsupportedSyntax:
        return _ANYTHING
    return choices if end == len(pattern) else _ANYTHING


def _alternatives(pattern: str, at: int) -> tuple[Choices, int]:
    choices, at = _sequence(pattern, at)
    while pattern.startswith("|", at):
        more, at = _sequence(pattern, at + 1)
        choices += more
    return (choices if all(choices) and len(choices) <= _MAX_CHOICES else [[]]), at


def _sequence(pattern: str, at: int) -> tuple[Choices, int]:
    choices: Choices = [[]]
    runs = [""]
    while at < len(pattern) and pattern[at] not in "|)":
        if not (piece := _PIECE.match(pattern, at)):
            raise _UnsupportedSyntax
        at, inner = piece.end(), _ANYTHING
        if piece["open"] or piece["look"]:
            inner, at = _alternatives(pattern, at)
            at += 1
        repeat = _QUANTIFIER.match(pattern, at)
        if repeat and piece["flags"]:
            raise _UnsupportedSyntax
        at = repeat.end() if repeat else at
        is_needed = not (repeat and repeat["optional"])
        character = (piece["escaped"] or piece["plain"] or "")[-1:]
        is_literal = character not in _FOLDS_OTHERWISE
        if is_literal and is_needed:
            runs[-1] += character
        if repeat or not is_literal:
            runs.append("")
        if piece["open"] and is_needed and len(choices) * len(inner) <= _MAX_CHOICES:
            choices = [ours + theirs for ours in choices for theirs in inner]
    return [[*choice, *filter(None, runs)] for choice in choices], at
