"""Changing a note's properties in place, so that the others keep their quotes, order and comments."""

import json
import re
from collections.abc import Collection, Mapping

from hive_desktop.base.errors import Conflict, Invalid
from hive_desktop.notes import frontmatter
from hive_desktop.notes.document import Document
from hive_desktop.notes.frontmatter import Frontmatter
from hive_desktop.notes.yaml_splices import REMOVED, Splicer, canonical
from hive_desktop.notes.yaml_writer import Numeral
from hive_desktop.text.encoding import with_lf
from hive_desktop.text.folding import compose
from hive_desktop.text.view import Splice, spliced

NUMERAL = re.compile(r"-?(?:0|[1-9][0-9]{0,14})\.[0-9]{1,20}")
LINK = re.compile(r"\[\[[^\[\]\n]++\]\]")
_COMMAND_OF_SEVERAL_LINES = re.compile(r"<%(?:(?!<%|%>).)*+\n")


def name_key(name: str) -> str:
    """Equal for names that Obsidian takes as one. It only lower-cases, so `Maße` is not `Masse`, as with `fold`."""
    return compose(name.lower())


def as_spelt(name: str, names: Collection[str]) -> str:
    """A note's own spelling of a property's name, so that `status` is never written beside `Status`."""
    return name if name in names else next((each for each in names if name_key(each) == name_key(name)), name)


def set_properties(data: bytes, values: Mapping[str, object]) -> bytes:
    """Sets each property, or removes it when its value is None."""
    document = Document(data)
    block = editable(document.text)
    return document.edited(_checked_splices(document.text, block, _differences(block, values)))


def editable(text: str) -> Frontmatter:
    """A note's properties. Refuses a block that is broken."""
    block = frontmatter.parse(text)
    if block.problem:
        raise Conflict(
            f"The note's properties cannot be changed: {block.problem} (line {block.problem_line}).",
            "Correct that line with a patch first.",
            for_people=f"The note's properties cannot be read. Correct line {block.problem_line} first.",
        )
    return block


def as_meant(block: Frontmatter) -> dict[str, object]:
    """The properties as their writer meant them: unquoted, `1.50` is a number and `[[Note]]` is a link."""

    def meant(value: object, start: int, end: int) -> object:
        if isinstance(value, str) and NUMERAL.fullmatch(block.source, start, end):
            return Numeral(value)
        if isinstance(value, list) and (link := LINK.fullmatch(block.source, start, end)):
            return link[0]
        return value

    values = {}
    for entry in block.reading.entries:
        value = meant(block.properties[entry.key], entry.value_start, entry.end)
        if isinstance(value, list) and len(value) == len(entry.items):
            value = [meant(item, *span) for item, span in zip(value, entry.items, strict=True)]
        values[entry.key] = value
    return values


def changed(document: Document, block: Frontmatter, changes: Mapping[str, object]) -> bytes:
    """The note with new values, in the terms of `as_meant`. None empties a property, and REMOVED takes it out."""
    for entry in block.reading.entries:
        is_text = isinstance(block.properties[entry.key], str)
        is_rewritten = is_text and "<%" in str(changes.get(entry.key))
        if is_rewritten and _COMMAND_OF_SEVERAL_LINES.search(block.source, entry.value_start, entry.end):
            raise Conflict(
                f"Its '{entry.key[:80]}' holds a Templater command of several lines, which would not stay whole.",
                "Edit it with a patch instead.",
            )
    return document.edited(_checked_splices(document.text, block, changes, is_users=True))


def with_defaults(text: str, defaults: Mapping[str, object]) -> str:
    """A new note's text, with those defaults that its own block, if it has one, lacks."""
    text = with_lf(text.removeprefix("\ufeff"))
    if frontmatter.parse(text.lstrip("\n")).properties:
        text = text.lstrip("\n")
    block = frontmatter.parse(text)
    if block.problem:
        raise Invalid(
            f"The content's frontmatter is not valid: {block.problem} (line {block.problem_line}).",
            "Correct it, for example by quoting the value, or leave the block out.",
        )
    if not block.present:
        return frontmatter.render(defaults, text) if defaults else text
    spelt = {as_spelt(key, block.properties): value for key, value in defaults.items()}
    missing = {key: value for key, value in spelt.items() if block.properties.get(key) is None}
    return spliced(text, _checked_splices(text, block, _differences(block, missing)))


def _differences(block: Frontmatter, values: Mapping[str, object]) -> dict[str, object]:
    return {
        key: REMOVED if value is None else value
        for key, value in json.loads(json.dumps(dict(values), default=str)).items()
        if (
            key in block.properties
            if value is None
            else canonical(value) != canonical(block.properties.get(key))
        )
    }


def _checked_splices(
    text: str, block: Frontmatter, changes: Mapping[str, object], *, is_users: bool = False
) -> list[Splice]:
    """Refuses unless the result reads back as wanted. A user's properties keep their quotes; ours get our own."""
    if not changes:
        return []
    current = as_meant(block) if is_users else block.properties
    inner = Splicer(block, current, keep_quotes=is_users).splices(changes)
    if block.present:
        shift = block.source_start
        splices = [Splice(start + shift, end + shift, new) for start, end, new in inner]
    else:
        splices = [Splice(0, 0, f"---\n{spliced('', inner)}---\n")]
    expected = {key: value for key, value in {**current, **changes}.items() if value is not REMOVED}
    after = frontmatter.parse(spliced(text, splices))
    found = as_meant(after) if is_users else after.properties
    if after.problem or canonical(found) != canonical(expected) or after.body != block.body:
        reason = after.problem or "another value would change too"
        raise Conflict(
            f"The properties cannot be changed safely: {reason}.",
            "Edit them with a patch instead.",
            for_people="These properties cannot be changed safely from here. Edit them in the note itself.",
        )
    return splices
