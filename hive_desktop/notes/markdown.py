"""What a CommonMark parser sees in a note's body: code, headings and Markdown links."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyromark
from pyromark import Options

from hive_desktop.base import limits
from hive_desktop.base.errors import TooLarge

HIDDEN = "\0"
LIST_MARKER = r"(?:[-*+]|\d{1,9}[.)])"
TOO_DENSE = (
    f"more than {limits.MARKUP_MARKS:,} lines and Markdown marks, too many to find its headings and links"
)
_MARKS = ("\n", "[", "`", "*", "$", "<", ">", "|", "\\", "- ", "+ ", " _")

_PARSER = pyromark.Markdown(options=Options.ENABLE_TABLES | Options.ENABLE_MATH | Options.ENABLE_FOOTNOTES)
_OPAQUE_INLINES = frozenset({"Code", "InlineMath", "DisplayMath", "InlineHtml"})
_EXTERNAL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_BOLD_MARK = re.compile(rb"\*\*(?<!\*\*\*)(?!\*)")
_MAY_BE_A_PRICE = re.compile(r"\$(?<=\S\$)\d")
_REFERENCES = ("Reference", "Collapsed", "Shortcut")

Span = tuple[int, int]


class Outline(NamedTuple):
    prose: str
    """The text, with every character of code, maths and HTML replaced by HIDDEN."""
    headings: list[tuple[int, int, int]]
    """Start, end and level."""
    links: list[Span]
    """Inline links and images that point into the vault."""
    definitions: list[Span]
    """The `[label]: destination` lines that such links use."""


def is_external(destination: str) -> bool:
    return _EXTERNAL.match(destination) is not None


def is_too_dense(text: str) -> bool:
    """The parser needs hundreds of bytes for each Markdown mark, so too many could exhaust the memory."""
    return len(text) > limits.MARKUP_MARKS and sum(map(text.count, _MARKS)) > limits.MARKUP_MARKS


def events(text: str) -> Iterator[tuple[Any, Any]]:
    """The parser's events, each with its `start` and `end` in `text`. The texts inside them are not the note's."""
    if is_too_dense(text):
        raise TooLarge(f"The note has {TOO_DENSE}.", "Read it by offset, patch it, or split it into several.")
    return _PARSER.events_with_range(_as_ascii(text), merge_text=True)


def outline(text: str) -> Outline:
    opaque: list[Span] = []
    headings: list[tuple[int, int, int]] = []
    links: list[Span] = []
    referenced: set[str] = set()
    # A large vault has millions of events, so the commonest kinds are tested first.
    for event, where in events(text):
        if "Text" in event or "End" in event:
            continue
        if "Start" not in event:
            if not _OPAQUE_INLINES.isdisjoint(event):
                opaque.append((where["start"], where["end"]))
            continue
        tag = event["Start"]
        if tag == "HtmlBlock" or "CodeBlock" in tag:
            opaque.append((where["start"], where["end"]))
        elif type(tag) is str:
            continue
        elif "Heading" in tag:
            headings.append((where["start"], where["end"], int(tag["Heading"]["level"][1])))
        elif (link := tag.get("Link") or tag.get("Image")) and not is_external(link["dest_url"]):
            if link["link_type"] == "Inline":
                links.append((where["start"], where["end"]))
            elif link["link_type"] in _REFERENCES:
                referenced.add(link["dest_url"])
    definitions = _definitions(_as_ascii(text), referenced) if referenced else []
    return Outline(_masked(text, opaque), headings, links, definitions)


def _definitions(text: str, destinations: set[str]) -> list[Span]:
    found = _PARSER.reference_definitions(text).values()
    return [(each["span"]["start"], each["span"]["end"]) for each in found if each["dest"] in destinations]


def _as_ascii(text: str) -> str:
    """The same structure in ASCII, so that the parser's byte offsets are offsets in `text`.

    Bold marks are replaced too: we read nothing from them, and they are a sixth of the parsing time.
    """
    plain = bytearray(_BOLD_MARK.sub(b"%%", _ascii_bytes(text)))
    for position in currency_signs(text):
        plain[position] = ord("%")
    return plain.decode()


def _ascii_bytes(text: str) -> bytes:
    return text.encode("ascii", "replace").replace(b"?", b"%")  # `<?` would open an HTML block.


def currency_signs(text: str) -> list[int]:
    """The `$` signs that the parser would take for maths, as in `$10 or US$5`. Maths never ends before a digit."""
    if not _MAY_BE_A_PRICE.search(text) or is_too_dense(text):
        return []
    found = _PARSER.events_with_range(_ascii_bytes(text).decode())
    maths = ((where["start"], where["end"]) for event, where in found if "InlineMath" in event)
    return [sign for start, end in maths if text[end : end + 1].isdecimal() for sign in (start, end - 1)]


def _masked(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end in spans:
        start = max(start, position)
        if start < end:
            last = "\n" if text[end - 1] == "\n" else HIDDEN
            pieces += (text[position:start], HIDDEN * (end - start - 1), last)
            position = end
    return "".join(pieces) + text[position:]
