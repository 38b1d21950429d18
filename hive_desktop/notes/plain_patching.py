"""The fast path for patches: one exact match in plain UTF-8, replaced directly in the bytes.

A property test holds it equal to `patches.apply_leniently`.
"""

import unicodedata
from collections.abc import Sequence


def apply_leading(data: bytes, patches: Sequence[tuple[str, str]]) -> tuple[bytes, int]:
    """Applies patches up to the first that needs the slow path. Returns the bytes and how many it applied."""
    has_crlf = b"\r" in data
    text = data.replace(b"\r\n", b"\n") if has_crlf else data
    if not _is_plain(text) or (has_crlf and len(data) - len(text) != text.count(b"\n")):
        return data, 0
    done = 0
    for find, replace in patches:
        if has_crlf and b"\n" not in text:  # With no line end left, the slow path would use LF.
            break
        sought, new = find.encode(errors="surrogatepass"), replace.encode(errors="surrogatepass")
        start = text.find(sought) if sought and _is_plain(sought) else -1
        if start < 0 or text.find(sought, start + 1) >= 0:
            break
        end = start + len(sought)
        # Accents compose within a line, so only the lines that change need another look.
        line_start, line_end = text.rfind(b"\n", 0, start) + 1, text.find(b"\n", end) + 1 or len(text)
        if not _is_plain(text[line_start:start] + new + text[end:line_end]):
            break
        text = b"".join((memoryview(text)[:start], new, memoryview(text)[end:]))
        done += 1
    return text.replace(b"\n", b"\r\n") if has_crlf else text, done


def _is_plain(data: bytes) -> bool:
    """Valid UTF-8 in NFC, with no carriage return, NUL or byte order mark."""
    if b"\r" in data or b"\0" in data:
        return False
    try:
        return data.isascii() or (
            "\ufeff" not in (text := data.decode()) and unicodedata.is_normalized("NFC", text)
        )
    except UnicodeDecodeError:
        return False
