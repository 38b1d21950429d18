"""From a file's bytes to all that the index stores of it. Pure, so that another process can do it."""

import json
import logging
from collections.abc import Iterator
from typing import NamedTuple

from hive_desktop.index import words
from hive_desktop.index.catalog import Note
from hive_desktop.notes.markdown import TOO_DENSE
from hive_desktop.notes.summary import Summary, summarize
from hive_desktop.privacy.redaction import find_secrets
from hive_desktop.text.encoding import decode, legible
from hive_desktop.text.folding import fold
from hive_desktop.vault.paths import is_note

log = logging.getLogger(__name__)

_FIELD_CHARS = 300


class Text(NamedTuple):
    """A note's searchable parts. `names`, `tags`, `details` and `folded` are folded."""

    names: str
    """The file's name, the aliases and the title, one a line."""
    tags: str
    details: str
    """The headings and the properties' values."""
    properties: str
    headings: str
    """JSON: the line and the text of each."""
    folded: str
    body: str


class Parsed(NamedTuple):
    note: Note | None = None
    """Its id, time and size are filled in when it is stored."""
    summary: Summary | None = None
    text: Text | None = None
    spaced_body: str = ""


def has_text(path: str) -> bool:
    return is_note(path) or path[-7:].lower() == ".canvas"


def file_stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def parse(path: str, data: bytes) -> Parsed:
    try:
        return _parse(path, decode(data))
    except Exception as error:
        log.exception("%s could not be parsed", path)
        return unreadable(path, f"'{path}' could not be parsed ({type(error).__name__}).")


def unreadable(path: str, reason: str) -> Parsed:
    """It is still found by its name, and links to it still resolve."""
    if not is_note(path):
        return Parsed()
    stem = file_stem(path)
    note = Note(0, path, 0, 0, title=stem, problem=reason, unreadable=True)
    return Parsed(note, None, Text(fold(stem), "", "", "{}", "[]", "", ""))


def _parse(path: str, content: str) -> Parsed:
    summary = summarize(path, content)
    if not is_note(path):
        return Parsed(None, summary)
    block = summary.frontmatter
    fields = {
        key: _field(block.properties.get(key)) for key in ("type", "status", "team", "created", "updated")
    }
    note = Note(0, path, 0, 0)._replace(
        lines=content.count("\n") + (content[-1:] not in ("", "\n")),
        title=summary.title[:_FIELD_CHARS],
        tags=summary.tags,
        aliases=summary.aliases,
        property_names=tuple(block.properties),
        has_frontmatter=block.present,
        body_line=block.body_line,
        problem=block.problem,
        problem_line=block.problem_line,
        conflict_line=summary.conflict_line,
        secrets=tuple(find_secrets(content)),
        **fields,  # type: ignore[arg-type]
    )
    if summary.too_dense:
        note = note._replace(unreadable=True, problem=f"it has {TOO_DENSE}; its text is still searched")
    values = scalars(block.properties) if block.properties else [block.source]
    text = Text(
        names=_lines([*dict.fromkeys([file_stem(path), *summary.aliases, note.title])]),
        tags=_lines([f"#{tag}" for tag in summary.tags]),
        details=_lines([*(each.text for each in summary.headings if each.text != note.title), *values]),
        properties=json.dumps(block.properties),
        headings=json.dumps([(each.line, each.text[:_FIELD_CHARS]) for each in summary.headings]),
        folded=fold(block.body),
        body=block.body,
    )
    return Parsed(note, summary, text, words.spaced(text.folded))


def _lines(items: list[str]) -> str:
    return fold(legible("\n".join(items)))


def _field(value: object) -> str:
    return ", ".join(scalars(value))[:_FIELD_CHARS]


def scalars(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from scalars(item)
    elif value is not None:
        yield str(value)
