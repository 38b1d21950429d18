"""Changing a note's properties in place, so that the others keep their quotes, order and comments."""

import json
from collections.abc import Iterator, Mapping

from hive_desktop.base.errors import Conflict, Invalid
from hive_desktop.notes import frontmatter, yaml_writer
from hive_desktop.notes.document import Document
from hive_desktop.notes.frontmatter import Frontmatter
from hive_desktop.notes.yaml_reader import Entry
from hive_desktop.text.encoding import with_lf
from hive_desktop.text.view import Splice, spliced


def set_properties(data: bytes, values: Mapping[str, object]) -> bytes:
    """Sets each property, or removes it when its value is None."""
    document = Document(data)
    block = frontmatter.parse(document.text)
    if block.problem:
        raise Conflict(
            f"The note's properties cannot be changed: {block.problem} (line {block.problem_line}).",
            "Correct that line with a patch first.",
        )
    return document.edited(_checked_splices(document.text, block, values))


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
    missing = {key: value for key, value in defaults.items() if block.properties.get(key) is None}
    return spliced(text, _checked_splices(text, block, missing))


def _checked_splices(text: str, block: Frontmatter, values: Mapping[str, object]) -> list[Splice]:
    changes = {
        key: value
        for key, value in json.loads(json.dumps(dict(values), default=str)).items()
        if (
            key in block.properties
            if value is None
            else _canonical(value) != _canonical(block.properties.get(key))
        )
    }
    if not changes:
        return []
    if block.present:
        inner = _block_splices if block.reading.flow_start is None else _flow_splices
        shift = block.source_start
        splices = [Splice(start + shift, end + shift, new) for start, end, new in inner(block, changes)]
    else:
        splices = [Splice(0, 0, f"---\n{yaml_writer.dump(changes)}---\n")]
    expected = {
        key: value for key, value in (block.properties | changes).items() if changes.get(key, 0) is not None
    }
    after = frontmatter.parse(spliced(text, splices))
    if after.problem or _canonical(after.properties) != _canonical(expected) or after.body != block.body:
        reason = after.problem or "another value would change too"
        raise Conflict(
            f"The properties cannot be changed safely: {reason}.", "Edit them with a patch instead."
        )
    return splices


def _canonical(value: object) -> str:
    """Tells `true` from `1`, which Python's equality does not."""
    return json.dumps(value, sort_keys=True)


def _block_splices(block: Frontmatter, changes: dict[str, object]) -> Iterator[Splice]:
    source, entries = block.source, block.reading.entries
    indent = source[_line_start(source, entries[0].start) : entries[0].start] if entries else ""
    for entry in entries:
        if entry.key in changes:
            yield _changed(source, entry, changes[entry.key], indent)
    added = {key: value for key, value in changes.items() if key not in block.properties}
    if added:
        yield Splice(len(source), len(source), _indented(yaml_writer.dump(added), indent))


def _changed(source: str, entry: Entry, value: object, indent: str) -> Splice:
    end = entry.start + len(source[entry.start : entry.end].rstrip(" \n"))
    line_start, line_end = _line_start(source, entry.start), source.index("\n", end) + 1
    if value is None:
        return Splice(line_start, line_end, "")
    written = yaml_writer.dump({"_": value}).removeprefix("_:").removesuffix("\n")
    on_one_line = "\n" not in source[entry.start : end]
    if on_one_line and isinstance(value, list) and source.startswith("[", entry.value_start):
        return Splice(entry.value_start, end, yaml_writer.dump_inline(value))
    if on_one_line and "\n" not in written:
        if entry.value_start >= end:
            return Splice(end, end, written)
        return Splice(entry.value_start, end, written.removeprefix(" "))
    return Splice(line_start, line_end, _indented(yaml_writer.dump({entry.key: value}), indent))


def _flow_splices(block: Frontmatter, changes: dict[str, object]) -> Iterator[Splice]:
    entries = block.reading.entries
    kept = [entry for entry in entries if changes.get(entry.key, 0) is not None]
    inside = (block.reading.flow_start or 0) + 1
    last_end = kept[-1].end if kept else inside
    for number, entry in enumerate(entries):
        if changes.get(entry.key) is not None:
            yield Splice(entry.value_start, entry.end, _json(changes[entry.key]))
        elif entry.key in changes and entry.end < last_end:
            yield Splice(entry.start, entries[number + 1].start, "")
    added = ", ".join(
        f"{_json(key)}: {_json(changes[key])}" for key in changes if key not in block.properties
    )
    yield Splice(last_end, entries[-1].end if entries else inside, f", {added}" if kept and added else added)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _line_start(source: str, offset: int) -> int:
    return source.rfind("\n", 0, offset) + 1


def _indented(lines: str, indent: str) -> str:
    return "".join(f"{indent}{line}\n" for line in lines.split("\n")[:-1])
