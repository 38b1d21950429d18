"""A note open for editing: changes are stated in decoded text and made in the original bytes."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable

from hive_desktop.base.errors import Conflict, Invalid
from hive_desktop.text.encoding import decode, detect, legible, with_lf
from hive_desktop.text.view import Splice, View, spliced

_CRLF = re.compile("\r\n")
_LINE_END = re.compile("(\r\n|\r|\n)")
# UTF-16 has single NULs between other bytes, whereas a crash leaves runs of them.
_SINGLE_NUL = re.compile("[^\0]\0[^\0]")
_SAVE_AS_UTF8 = "Nothing was changed. Save the note as UTF-8 in an editor, then try again."


class Document:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._encoding = detect(data)
        self._stored = self._encoding.read(data)
        self._view = View.replacing(self._stored, _CRLF, lambda _: "\n")
        self.text = legible(self._view.text).replace("\r", "\n")
        pairs = self._stored.count("\r\n")
        counts = {
            "\n": self._stored.count("\n") - pairs,
            "\r\n": pairs,
            "\r": self._stored.count("\r") - pairs,
        }
        self._usual_line_end = max(counts, key=counts.__getitem__)

    def edited(self, splices: Iterable[Splice]) -> bytes:
        """The note's bytes with these disjoint ranges of `text` replaced, and no other byte changed."""
        wanted = sorted(Splice(start, end, with_lf(_encodable(text))) for start, end, text in splices)
        name = self._encoding.name
        try:
            data = self._spliced_bytes(map(self._as_stored, wanted))
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise Conflict(
                f"The note is saved as {name}, which cannot hold {character!r}.", _SAVE_AS_UTF8
            ) from None
        self._require_safe_encoding(wanted)
        expected = spliced(self.text, wanted)
        if decode(data) not in (expected, expected.removeprefix("\ufeff")):
            raise Conflict(
                f"After this edit the note's {name} bytes would read as other text.", _SAVE_AS_UTF8
            )
        return data

    def _require_safe_encoding(self, splices: list[Splice]) -> None:
        encoding = self._encoding
        if "\ufffd" in self._stored and encoding.bom + encoding.write(self._stored) != self._data:
            raise Conflict(
                f"The note is damaged {encoding.name}, so an edit would alter other text.", _SAVE_AS_UTF8
            )
        if not encoding.is_unicode and _SINGLE_NUL.search(self._stored):
            raise Conflict("The note may be UTF-16 with no byte order mark.", _SAVE_AS_UTF8)
        if not encoding.is_doubtful:
            return
        # ASCII, and characters that the note already has, get the right bytes even if the guess is wrong.
        added = {character for splice in splices for character in set(splice.text) if not character.isascii()}
        if unknown := added - set(self.text):
            raise Conflict(
                f"The note is not plain UTF-8 and its encoding is uncertain, so {min(unknown)!r} cannot be added.",
                _SAVE_AS_UTF8,
            )

    def _spliced_bytes(self, splices: Iterable[Splice]) -> bytes:
        """Copies the bytes between the splices, since Shift JIS has two codes for some characters."""
        write = self._encoding.write
        pieces = [self._encoding.bom]
        position, offset = 0, len(self._encoding.bom)
        for start, end, text in splices:
            kept_until = offset + len(write(self._stored[position:start]))
            pieces += self._data[offset:kept_until], write(text)
            position, offset = end, kept_until + len(write(self._stored[start:end]))
        return b"".join([*pieces, self._data[offset:]])

    def _as_stored(self, splice: Splice) -> Splice:
        """Maps a splice of `text` onto the stored text. Lines that it leaves unchanged keep their line ends."""
        start, end = self._view.origin(splice.start), self._view.origin(splice.end)
        old = self._stored[start:end]
        if self._usual_line_end == "\n" and old == self.text[splice.start : splice.end]:
            pieces = [splice.text]
        else:
            pieces = self._with_line_ends(_LINE_END.split(old), splice.text.split("\n"))
        # A lone CR and an LF that come to touch would read as one line end.
        previous = self._stored[start - 1 : start]
        for number, piece in enumerate(pieces):
            if previous.endswith("\r") and piece.startswith("\n"):
                pieces[number] = "\r" + piece
            previous = pieces[number] or previous
        if previous.endswith("\r") and self._stored.startswith("\n", end):
            pieces.append("\n")
        return Splice(start, end, "".join(pieces))

    def _with_line_ends(self, old: list[str], lines: list[str]) -> list[str]:
        old_lines, old_ends = old[::2], old[1::2]
        if len(old_lines) == len(lines):
            kept = [was if legible(was) == line else line for was, line in zip(old_lines, lines, strict=True)]
            return [line + line_end for line, line_end in zip(kept, [*old_ends, ""], strict=True)]
        known: defaultdict[str, deque[str]] = defaultdict(deque)
        for line, line_end in zip(old_lines, old_ends, strict=False):
            known[legible(line)].append(line + line_end)
        whole = [
            known[line].popleft() if known.get(line) else line + self._usual_line_end for line in lines[:-1]
        ]
        return [*whole, old_lines[-1] if legible(old_lines[-1]) == lines[-1] else lines[-1]]


def _encodable(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise Invalid(
            f"The text holds half of a surrogate pair at character {error.start + 1}.",
            "Send whole Unicode characters.",
        ) from None
    return text
