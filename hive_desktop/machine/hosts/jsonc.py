"""Editing JSON with comments by splicing its text, so that all the rest stays byte for byte."""

import contextlib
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

Key = str | int
"""A name in an object, or an index in an array."""


@dataclass(frozen=True)
class _Member:
    key: Key
    start: int
    value: int
    end: int
    comma: int | None


@dataclass(frozen=True)
class _Container:
    start: int
    members: list[_Member]
    close: int

    def find(self, key: Key) -> _Member | None:
        # Of two members with one key, parsers keep the last.
        return next((member for member in reversed(self.members) if member.key == key), None)


def parse(text: str) -> Any:
    """Raises ValueError, which names the line. A file with no value counts as an empty object."""
    # Claude Code's file is strict JSON and grows to megabytes, and each hook reads it.
    with contextlib.suppress(ValueError):
        return json.loads(text)
    strict = _blank(_TRAILING_COMMA, _blank(_COMMENT, text))
    return json.loads(strict) if strict.strip() else {}


def put(text: str, keys: Sequence[Key], value: object) -> str:
    """An index just past the end of an array adds to it."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if not _blank(_COMMENT, text).strip():
        text += ("" if text.endswith("\n") or not text else newline) + "{}" + newline
    parent, (key, *missing) = _descend(text, keys)
    for inner in reversed(missing):
        value = [value] if isinstance(inner, int) else {inner: value}

    first_key = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    step = first_key[1] if first_key else "  "
    outer = _indent_at(text, parent.start)
    is_one_line = bool(parent.members) and "\n" not in text[parent.start : parent.close]
    rendered = json.dumps(value, indent=None if is_one_line else step, ensure_ascii=False)
    if member := parent.find(key):
        rendered = rendered.replace("\n", newline + _indent_at(text, member.start))
        return text[: member.value] + rendered + text[member.end :]

    position = len(text[: parent.close].rstrip())
    before, after = text[:position], text[position:]
    closes_on_own_line = "\n" in text[position : parent.close]
    addition = rendered if isinstance(key, int) else f"{json.dumps(key, ensure_ascii=False)}: {rendered}"
    if parent.members and not closes_on_own_line:
        addition = " " + addition.replace("\n", newline + _indent_at(text, position))
    else:
        addition = f"\n{addition}".replace("\n", newline + outer + step)
    if parent.members:
        last = parent.members[-1]
        if last.comma is None:
            before = f"{before[: last.end]},{before[last.end :]}"
        else:
            addition += ","
    elif not closes_on_own_line:
        addition += newline + outer
    return before + addition + after


def remove(text: str, keys: Sequence[Key]) -> str:
    while True:
        parent, rest = _descend(text, keys)
        member = parent.find(rest[0]) if len(rest) == 1 else None
        if member is None:
            return text
        text = _without(text, parent, member)
        if isinstance(member.key, int):  # unlike a name, an index has no duplicates
            return text


def has_comment(text: str, keys: Sequence[Key]) -> bool:
    """Whether removing that member would take a comment with it."""
    parent, rest = _descend(text, keys)
    member = parent.find(rest[0])
    inside = text[member.start : member.end] if member else ""
    return _blank(_COMMENT, inside) != inside


def _without(text: str, parent: _Container, member: _Member) -> str:
    before, after = text[: member.start], text[member.end :]
    if member.comma is not None:
        after = text[member.end : member.comma] + text[member.comma + 1 :]
    elif len(parent.members) > 1 and (comma := parent.members[-2].comma) is not None:
        before = before[:comma] + before[comma + 1 :]
    if len(before.rstrip()) == parent.start + 1 and after.lstrip().startswith(text[parent.close]):
        return before.rstrip() + after.lstrip()
    if not before.rstrip(" \t").endswith("\n"):
        return before.removesuffix(" ") + after
    if not re.match(r"[ \t]*\r?\n", after):
        return before + after
    # The line end before it is the one that `put` adds.
    return before.rstrip(" \t").removesuffix("\n").removesuffix("\r") + after


def _descend(text: str, keys: Sequence[Key]) -> tuple[_Container, Sequence[Key]]:
    """The deepest object or array on the way to `keys`, and the keys left to follow from it."""
    plain = _blank(_COMMENT, text)
    strict = _blank(_TRAILING_COMMA, plain)
    current = _read_container(plain, strict, strict.index("{"))
    while len(keys) > 1 and (member := current.find(keys[0])) and strict[member.value] in "{[":
        current, keys = _read_container(plain, strict, member.value), keys[1:]
    return current, keys


def _read_container(plain: str, strict: str, start: int) -> _Container:
    members: list[_Member] = []
    position = _end_of(_SEPARATORS, strict, start + 1)
    while strict[position] not in "}]":
        is_array = strict[start] == "["
        key, key_end = (len(members), position) if is_array else _DECODER.raw_decode(strict, position)
        value = _end_of(_SEPARATORS, strict, key_end)
        end = _DECODER.raw_decode(strict, value)[1]
        following = _end_of(_SEPARATORS, strict, end)
        comma = plain.find(",", end, following)
        members.append(_Member(key, position, value, end, None if comma < 0 else comma))
        position = following
    return _Container(start, members, position)


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Spaces in place of each match but those of group 1, so offsets and line numbers still hold."""
    return pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _indent_at(text: str, position: int) -> str:
    line = text.rfind("\n", 0, position) + 1
    return text[line : _end_of(_INDENT, text, line)]
