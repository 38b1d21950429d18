"""Editing JSON with comments by splicing its text, so that all the rest stays byte for byte."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING}|[{{\[,]\s*,)|,(?=\s*[}}\]])")
_SEPARATORS = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"[ \t]*")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Member:
    key: str
    start: int
    value: int
    end: int
    comma: int | None


@dataclass(frozen=True)
class _Object:
    start: int
    members: list[_Member]
    close: int

    def find(self, key: str) -> _Member | None:
        # Of two members with one key, parsers keep the last.
        return next((member for member in reversed(self.members) if member.key == key), None)


def parse(text: str) -> Any:
    """Raises ValueError, which names the line. A file with no value counts as an empty object."""
    strict = _blank(_TRAILING_COMMA, _blank(_COMMENT, text))
    return json.loads(strict) if strict.strip() else {}


def put(text: str, keys: Sequence[str], value: object) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    if not _blank(_COMMENT, text).strip():
        text += ("" if text.endswith("\n") or not text else newline) + "{}" + newline
    parent, (key, *missing) = _descend(text, keys)
    for inner in reversed(missing):
        value = {inner: value}

    first_key = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    step = first_key[1] if first_key else "  "
    outer = _indent_at(text, parent.start)
    rendered = json.dumps(value, indent=step, ensure_ascii=False).replace("\n", newline + outer + step)
    if member := parent.find(key):
        return text[: member.value] + rendered + text[member.end :]

    position = len(text[: parent.close].rstrip())
    before, after = text[:position], text[position:]
    addition = f"{newline}{outer}{step}{json.dumps(key, ensure_ascii=False)}: {rendered}"
    if parent.members:
        last = parent.members[-1]
        if last.comma is None:
            before = f"{before[: last.end]},{before[last.end :]}"
        else:
            addition += ","
    if "\n" not in text[position : parent.close]:
        addition += newline + outer
    return before + addition + after


def remove(text: str, keys: Sequence[str]) -> str:
    while True:
        parent, rest = _descend(text, keys)
        member = parent.find(rest[0]) if len(rest) == 1 else None
        if member is None:
            return text
        text = _without(text, parent, member)


def _without(text: str, parent: _Object, member: _Member) -> str:
    before, after = text[: member.start], text[member.end :]
    if member.comma is not None:
        after = text[member.end : member.comma] + text[member.comma + 1 :]
    elif len(parent.members) > 1 and (comma := parent.members[-2].comma) is not None:
        before = before[:comma] + before[comma + 1 :]
    rest_of_line = re.match(r"[ \t]*\r?\n", after)
    if rest_of_line and before.rstrip(" \t").endswith("\n"):
        return before.rstrip(" \t") + after[rest_of_line.end() :]
    return before + after


def _descend(text: str, keys: Sequence[str]) -> tuple[_Object, Sequence[str]]:
    """The deepest object on the way to `keys`, and the keys left to follow from it."""
    plain = _blank(_COMMENT, text)
    strict = _blank(_TRAILING_COMMA, plain)
    current = _read_object(plain, strict, strict.index("{"))
    while len(keys) > 1 and (member := current.find(keys[0])) and strict[member.value] == "{":
        current, keys = _read_object(plain, strict, member.value), keys[1:]
    return current, keys


def _read_object(plain: str, strict: str, start: int) -> _Object:
    members = []
    position = _end_of(_SEPARATORS, strict, start + 1)
    while strict[position] != "}":
        key, key_end = _DECODER.raw_decode(strict, position)
        value = _end_of(_SEPARATORS, strict, key_end)
        end = _DECODER.raw_decode(strict, value)[1]
        following = _end_of(_SEPARATORS, strict, end)
        comma = plain.find(",", end, following)
        members.append(_Member(key, position, value, end, None if comma < 0 else comma))
        position = following
    return _Object(start, members, position)


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Spaces in place of each match but those of group 1, so offsets and line numbers still hold."""
    return pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _indent_at(text: str, position: int) -> str:
    line = text.rfind("\n", 0, position) + 1
    return text[line : _end_of(_INDENT, text, line)]
