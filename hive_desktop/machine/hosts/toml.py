"""Editing TOML with its comments and layout kept; the same three functions as `jsonc`."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any

import tomlkit
from tomlkit.items import Comment, InlineTable, Table, Whitespace


def parse(text: str) -> Any:
    return tomllib.loads(text)


def put(text: str, keys: Sequence[str], value: object) -> str:
    document = tomlkit.parse(text)
    parent: Any = document
    rest = keys
    while len(rest) > 1 and rest[0] in parent:
        parent, rest = parent[rest[0]], rest[1:]
    if len(rest) > 1 and not isinstance(parent, InlineTable):
        # At the end, a new table comes between no comment and what it describes.
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        header = tomlkit.key(keys[:-1]).as_string()
        return _with_line_ends_of(text, f"{text}{gap}[{header}]\n{tomlkit.dumps({keys[-1]: value})}")
    for inner in reversed(rest[1:]):
        table = tomlkit.inline_table()
        table[inner] = value
        value = table
    closing = _closing_lines(parent)
    parent[rest[0]] = value
    # tomlkit adds a key below the comment that is above the next table.
    added = tomlkit.dumps({rest[0]: value})
    return _with_line_ends_of(text, tomlkit.dumps(document).replace(closing + added, added + closing, 1))


def remove(text: str, keys: Sequence[str]) -> str:
    document = tomlkit.parse(text)
    parent: Any = document
    for key in keys[:-1]:
        parent = parent[key]
    closing = _closing_lines(parent[keys[-1]])
    del parent[keys[-1]]
    edited = tomlkit.dumps(document)
    if "#" not in closing:
        return re.sub(r"(?<=\n)\r?\n\Z", "", edited)
    # To tomlkit, the comment above the next table is part of the removed one. Put it back.
    following = text[text.rfind(closing) + len(closing) :].partition("\n")[0]
    position = edited.find(following) if following else len(edited)
    return edited[:position] + closing.lstrip("\r\n") + edited[position:]


def _closing_lines(item: object) -> str:
    """The comments and blank lines after a table's last value."""
    closing = ""
    for _, child in reversed(item.value.body) if isinstance(item, Table) else ():
        if not isinstance(child, Comment | Whitespace):
            return _closing_lines(child) + closing
        closing = child.as_string() + closing
    return closing


def _with_line_ends_of(original: str, text: str) -> str:
    only_crlf = original.count("\r\n") == original.count("\n") > 0
    return text.replace("\r\n", "\n").replace("\n", "\r\n") if only_crlf else text
