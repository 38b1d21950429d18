"""Taking an edit back out of a file's present bytes, whatever its kind, encoding and line ends."""

import json
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from hive_desktop.base.errors import HiveError
from hive_desktop.engine.merging.additions import with_rival_additions
from hive_desktop.engine.merging.relinked import with_links_as_now
from hive_desktop.engine.merging.values import ValueMerge, Values, same
from hive_desktop.notes import damage, frontmatter
from hive_desktop.notes.document import Document
from hive_desktop.notes.properties import set_properties
from hive_desktop.text.aligning import shortest_hunks
from hive_desktop.text.encoding import Encoding, decode, detect, is_text, share_an_encoding, with_lf
from hive_desktop.text.undoing import without_edit
from hive_desktop.text.view import Splice
from hive_desktop.vault import paths

_JSON_FILES = (".canvas", ".json", ".excalidraw")


class Merged(NamedTuple):
    data: bytes | None
    """None when the edit made the file, and nobody else's text is in it."""
    conflicts: list[str]
    """Where later edits changed what the edit wrote, such as "line 3". `data` lacks those, and has the others."""


class Unmergeable(Exception):
    """Says why the file can only be put back whole, as a clause."""


class _Texts(NamedTuple):
    before: str
    after: str
    current: str


def merged(
    path: str,
    before: bytes | None,
    after: bytes,
    current: bytes,
    *,
    moves: Sequence[tuple[str, str]] = (),
    is_intact: bool = False,
    is_new: bool = False,
) -> Merged:
    """`current` less the edit. `moves` are those made since, which may have rewritten its links.

    `is_new` says that what `before` brings has never been in the file, and so has no old place to go back to.
    """
    old = before or b""
    if not all(is_text(path, data) for data in (old, after, current)):
        raise Unmergeable("it is not text")
    legacy = _legacy_encoding(old, after, current)
    earlier = legacy or _legacy_encoding(old, after)
    now = _read(current, legacy)
    texts = _Texts(*with_links_as_now(path, _read(old, earlier), _read(after, earlier), now, moves), now)

    if paths.is_note(path):
        text, conflicts = _note(texts, is_intact, is_new)
    elif path.lower().endswith(_JSON_FILES):
        text, conflicts = _json(texts, is_canvas=path.lower().endswith(".canvas"))
    else:
        text, conflicts = _plain(texts, is_intact, is_new)

    if before is None and not text.strip():
        return Merged(None, conflicts)
    if legacy:
        return Merged(_legacy_bytes(text, legacy, old, current), conflicts)
    if earlier and earlier.is_doubtful and not "".join(set(text) - set(now)).isascii():
        raise Unmergeable("it has been saved in another encoding, and the earlier one is uncertain")
    return Merged(_spliced_bytes(text, current), conflicts)


def _plain(
    texts: _Texts, is_intact: bool = False, is_new: bool = False, lines_above: int = 0
) -> tuple[str, list[str]]:
    if is_new:
        texts = _Texts(*with_rival_additions(*texts), texts.current)
    merge = without_edit(*texts, is_intact=is_intact)
    return merge.text, [f"line {lines_above + line}" for line in merge.conflicts]


def _note(texts: _Texts, is_intact: bool, is_new: bool) -> tuple[str, list[str]]:
    heads = _Texts(*(text[: frontmatter.body_start(text)] for text in texts))
    if (heads.after and not heads.current) or any(frontmatter.parse(head).problem for head in heads):
        return _plain(texts, is_intact, is_new)
    head, in_head = _properties(heads)
    bodies = _Texts(*(text[len(head) :] for text, head in zip(texts, heads, strict=True)))
    body, in_body = _plain(bodies, is_intact, is_new, heads.current.count("\n"))
    if head and body and not head.endswith("\n"):
        head += "\n"
    return head + (body if head or not heads.current else body.lstrip("\n")), in_head + in_body


def _properties(heads: _Texts) -> tuple[str, list[str]]:
    if heads.before == heads.after:
        return heads.current, []
    before, after, current = (frontmatter.parse(head).properties for head in heads)
    merge = ValueMerge(before, after, current)
    conflicts = [f"the property '{name[:80]}'" for name in merge.conflicts]
    # As text, the merge keeps comments and quotes. It will do if it gives the right values.
    as_text, clashes = _plain(heads)
    block = frontmatter.parse(as_text)
    if not (clashes or block.problem or block.body) and same(block.properties, merge.values):
        return as_text, conflicts
    if not (merge.values or heads.before):
        return "", conflicts
    # To `set_properties`, None means no property rather than an empty one.
    changes = {key: None for key in current if key not in merge.values} | {
        key: "" if value is None else value
        for key, value in merge.values.items()
        if key not in current or not same(value, current[key])
    }
    try:
        return set_properties(heads.current.encode(), changes).decode(), conflicts
    except (HiveError, UnicodeError):
        return heads.before, ["its properties"]


def _json(texts: _Texts, *, is_canvas: bool) -> tuple[str, list[str]]:
    before, after, current = map(_object, texts)
    as_text, clashes = _plain(texts)
    if before is None or after is None or current is None:
        if damage.is_json(texts.current) and not damage.is_json(as_text):
            raise Unmergeable("what remains would not be valid JSON")
        return as_text, clashes
    merge = ValueMerge(before, after, current)
    values = merge.values
    if is_canvas and (loose := _loose_edges(values)) and not _loose_edges(current):
        merge.conflicts += (str(edge.get("id")) for edge in loose)
        values["edges"] = [edge for edge in _members(values, "edges") if edge not in loose]
    conflicts = [f"the {'card or edge' if is_canvas else 'entry'} '{name[:80]}'" for name in merge.conflicts]
    if not (texts.before or any(values.values())):
        return "", conflicts
    if same(values, current):
        return texts.current, conflicts
    if same(_object(as_text), values):
        return as_text, conflicts
    line_end = "\n" if texts.current.endswith("\n") else ""
    return json.dumps(values, indent="\t", ensure_ascii=False) + line_end, conflicts


def _object(text: str) -> Values | None:
    value = json.loads(text.strip() or "{}") if damage.is_json(text) else None
    return value if isinstance(value, dict) else None


def _members(canvas: Values, key: str) -> list[Values]:
    items = canvas.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _loose_edges(canvas: Values) -> list[Values]:
    cards = {str(card.get("id")) for card in _members(canvas, "nodes")}
    edges = _members(canvas, "edges")
    return [edge for edge in edges if not {str(edge.get("fromNode")), str(edge.get("toNode"))} <= cards]


def _legacy_encoding(*versions: bytes) -> Encoding | None:
    """The one that these versions share. Guessed for each alone, it could differ from version to version."""
    telling = [data for data in versions if not data.isascii()]
    if all(detect(data).is_unicode for data in telling) or any(b"\0" in data for data in versions):
        return None
    *earlier, last = ({word for word in data.split() if not word.isascii()} for data in telling)
    is_shared = any(last & words for words in earlier) or share_an_encoding(*telling)
    encoding = detect(b"\n".join(telling))
    return encoding if is_shared and not encoding.is_unicode else None


def _read(data: bytes, legacy: Encoding | None) -> str:
    return with_lf(legacy.read(data)) if legacy else decode(data)


def _lines(text: str) -> list[str]:
    """Joined, they give the text back: the last gets no line end that it lacks."""
    *whole, rest = text.split("\n")
    return [f"{line}\n" for line in whole] + [rest] * bool(rest)


def _spliced_bytes(text: str, current: bytes) -> bytes:
    document = Document(current)
    old, new = _lines(document.text), _lines(text)
    offsets = [0, *accumulate(map(len, old))]
    try:
        return document.edited(
            Splice(offsets[start], offsets[end], "".join(new[first:last]))
            for start, end, first, last in shortest_hunks(old, new)
        )
    except HiveError:
        raise Unmergeable("the encoding that it has now cannot take the earlier text") from None


def _legacy_bytes(text: str, encoding: Encoding, before: bytes, current: bytes) -> bytes:
    """`Document` adds no new character to a note whose encoding is a guess, but these all come from its own bytes."""
    stored = current.splitlines(keepends=True)
    earlier = {_read(line, encoding): line for line in before.splitlines()}
    line_end = b"\r\n" if b"\r\n" in current else b"\n"

    def written(line: str) -> bytes:
        bare = line.removesuffix("\n")
        return (earlier.get(bare) or encoding.write(bare)) + line_end * (bare != line)

    new = _lines(text)
    for start, end, first, last in reversed(shortest_hunks(_lines(_read(current, encoding)), new)):
        stored[start:end] = map(written, new[first:last])
    return b"".join(stored)
