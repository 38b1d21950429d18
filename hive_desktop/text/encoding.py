"""Reading notes in whatever encoding they were saved in."""

import codecs
import re
from typing import NamedTuple

_MARKS = (
    (codecs.BOM_UTF8, "UTF-8"),
    (codecs.BOM_UTF32_LE, "UTF-32-LE"),  # Before UTF-16, whose mark it starts with.
    (codecs.BOM_UTF32_BE, "UTF-32-BE"),
    (codecs.BOM_UTF16_LE, "UTF-16-LE"),
    (codecs.BOM_UTF16_BE, "UTF-16-BE"),
)
_WINDOWS = "Windows-1252"
# Python's codec rejects five bytes that Windows maps to control characters.
_WINDOWS_CHARACTERS = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))
_WINDOWS_BYTES = codecs.charmap_build(_WINDOWS_CHARACTERS)
_STRAY_BYTES = {0xDC00 + byte: _WINDOWS_CHARACTERS[byte] for byte in range(128, 256)}
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


class Encoding(NamedTuple):
    name: str
    mark: bytes = b""

    def read(self, data: bytes) -> str:
        """The characters as stored. A stray byte in UTF-8 becomes a surrogate that `write` restores."""
        data = data[len(self.mark) :]
        if self.name == _WINDOWS:
            return codecs.charmap_decode(data, "strict", _WINDOWS_CHARACTERS)[0]
        return data.decode(self.name, "surrogateescape" if self.name == "UTF-8" else "replace")

    def write(self, stored: str) -> bytes:
        if self.name == _WINDOWS:
            return codecs.charmap_encode(stored, "strict", _WINDOWS_BYTES)[0]
        return self.mark + stored.encode(self.name, "surrogateescape" if self.name == "UTF-8" else "strict")


def detect(data: bytes) -> Encoding:
    if declared := _declared(data):
        return declared
    try:
        data.decode()
    except UnicodeDecodeError:
        readable = data.decode(errors="ignore")
        stray = len(data) - len(readable.encode())
        multibyte = len(readable) - len(readable.encode("ascii", "ignore"))
        return Encoding("UTF-8" if multibyte >= stray else _WINDOWS)
    return Encoding("UTF-8")


def _declared(data: bytes) -> Encoding | None:
    """What a byte order mark says, or the zero in every other byte of unmarked UTF-16."""
    for mark, name in _MARKS:
        if data.startswith(mark):
            return Encoding(name, mark)
    head = data[:1024]
    if b"\0" in head and len(data) % 2 == 0:
        even, odd = head[::2].count(0), head[1::2].count(0)
        if max(even, odd) > max(len(head) // 16, 4 * min(even, odd), 1):
            return Encoding("UTF-16-LE" if odd > even else "UTF-16-BE")
    return None


def decode(data: bytes) -> str:
    """Any bytes as text, with no byte order mark and with LF line ends."""
    if _declared(data) is None:
        try:
            return with_lf(data.decode())
        except UnicodeDecodeError:
            pass
    return with_lf(legible(detect(data).read(data)))


def is_text(path: str, data: bytes) -> bool:
    """False for an attachment. A note is text even with the zero bytes that a crash can leave in it."""
    return path.lower().endswith(".md") or not (data.startswith(b"%PDF-") or "\0" in decode(data))


def legible(stored: str) -> str:
    """Shows each stray byte as the Windows-1252 character that it most likely was."""
    return stored.translate(_STRAY_BYTES) if _STRAY_BYTE.search(stored) else stored


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
