"""The privacy filter for what agents remember, and the search for secrets in any note."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from hive_desktop.privacy import named_secrets, shaped_secrets
from hive_desktop.privacy.secret_clues import suspect_lines
from hive_desktop.privacy.secret_span import REDACTED, Span

_PRIVATE_TAG = re.compile(r"<(/?)[ \t]{0,8}private(?:\s[^<>]{0,200})?>", re.IGNORECASE)
# Redacting one secret can expose another, so it is repeated. Real text needs one pass.
_PASSES = 8
# `find_secrets` only warns, and runs on the indexer's thread, so it checks no more of a note than this.
_SUSPECTS_CHECKED = 5000
_CHARS_CHECKED = 500_000


@dataclass(frozen=True)
class Secret:
    line: int
    """Counted from 1."""
    kind: str


def redact(text: str, keywords: Iterable[str] = ()) -> str:
    """Replace private blocks and secrets. `keywords` are more names whose values are secret."""
    names = tuple(name for keyword in keywords if (name := keyword.strip().rstrip(":= ")))
    for _ in range(_PASSES):
        # Blocks go first: a value that ran on over a closing tag would hide where its block ends.
        cleaned = _redacted(text, _private_blocks(text))
        cleaned = _redacted(cleaned, _secrets(cleaned, names))
        if cleaned == text:
            break
        text = cleaned
    return text


def find_secrets(text: str) -> list[Secret]:
    """The lines that probably hold a real secret. Examples and placeholders are passed over."""
    suspects = suspect_lines(text)[:_SUSPECTS_CHECKED]
    lines = text.split("\n") if suspects else []
    found = []
    room = _CHARS_CHECKED
    for index in suspects:
        # A PEM header alone is documentation; the next lines tell whether a key follows.
        reach = 5 if "-----BEGIN" in lines[index] else 1
        checked = "\n".join(lines[index : index + reach])[: min(room, _CHARS_CHECKED // 5)]
        room -= len(checked)
        spans = _secrets(checked, ())
        if span := next((span for span in spans if span.likely and span.start < len(lines[index])), None):
            found.append(Secret(index + 1, span.kind))
    return found


def _secrets(text: str, keywords: tuple[str, ...]) -> list[Span]:
    return [*shaped_secrets.find(text), *named_secrets.find(text, keywords)]


def _private_blocks(text: str) -> Iterator[Span]:
    """An unclosed `<private>` runs to the end of the text, unless the tag is alone in a code span."""
    opened: list[re.Match[str]] = []
    for tag in _PRIVATE_TAG.finditer(text):
        if not tag[1]:
            opened.append(tag)
        elif opened:
            yield Span(opened.pop().start(), tag.end(), "private block")
    for tag in opened:
        if text[max(0, tag.start() - 1) : tag.end() + 1] != f"`{tag[0]}`":
            yield Span(tag.start(), len(text), "private block")


def _redacted(text: str, spans: Iterable[Span]) -> str:
    pieces: list[str] = []
    done = 0
    for span in sorted(spans):
        if span.start >= done:
            pieces += (text[done : span.start], REDACTED)
        done = max(done, span.end)
    return "".join(pieces) + text[done:]
