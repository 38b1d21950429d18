"""Reading notes in whatever encoding they were saved in."""

import codecs
import re
from typing import NamedTuple

_UTF8 = "UTF-8"
_WINDOWS = "Windows-1252"
# UTF-32 comes before UTF-16, whose byte order mark it starts with.
_BOMS = {"\ufeff".encode(name): name for name in (_UTF8, "UTF-32-LE", "UTF-32-BE", "UTF-16-LE", "UTF-16-BE")}

# What chardet may answer, and the codec to use for each answer.
_LEGACY = {
    "cp1252": _WINDOWS,
    "iso8859-1": _WINDOWS,
    "cp1251": "Windows-1251",
    "koi8-u": "KOI8-U",
    "cp866": "CP866",
    "cp1253": "Windows-1253",
    "cp1255": "Windows-1255",
    "cp1256": "Windows-1256",
    "cp874": "CP874",
    "gb18030": "GBK",
    "big5hkscs": "CP950",
    "cp932": "CP932",
    "euc_jis_2004": "EUC-JP",
    "cp949": "CP949",
}
# Below either of these, chardet's guess is good enough to read a note by, but not to write new characters in.
_SURE_CONFIDENCE = 0.2
_SURE_BYTES = 20

# Accented Latin letters stand among ASCII ones, whereas other scripts make whole words of their own.
_NON_LATIN_WORD = re.compile(r"(?<![A-Za-z])[^\W\d\x00-\xbf]{2,}(?![A-Za-z])")
# A non-ASCII byte that is not one of Windows-1252's quotes, dashes or bullets, or its no-break space.
_LETTER_BYTE = rb"[^\x00-\x80\x84\x85\x91-\x97\xa0\xab\xbb]"
# A word of them, or four in a row. A repeated letter is Western: Finnish `CSS:ää`, Swedish `ÅÅÅÅ-MM-DD`.
_NOT_WESTERN = re.compile(
    rb"(?!(.)\1)(?:(?<![A-Za-z])%b{2,}+(?![A-Za-z])|%b{4})" % (_LETTER_BYTE, _LETTER_BYTE)
)

# Python's codec rejects five bytes that Windows maps to control characters.
_WINDOWS_CHARACTERS = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))
_WINDOWS_BYTES = codecs.charmap_build(_WINDOWS_CHARACTERS)
_STRAY_BYTES = {0xDC00 + byte: _WINDOWS_CHARACTERS[byte] for byte in range(128, 256)}


class Encoding(NamedTuple):
    name: str
    bom: bytes = b""
    is_doubtful: bool = False
    """The bytes could well be in another encoding, which would store new characters differently."""

    def read(self, data: bytes) -> str:
        """The characters after the byte order mark. A stray byte becomes a surrogate that `write` restores."""
        data = data[len(self.bom) :]
        if self.name == _WINDOWS:
            return codecs.charmap_decode(data, "strict", _WINDOWS_CHARACTERS)[0]
        return data.decode(self.name, "replace" if self._is_wide else "surrogateescape")

    def write(self, stored: str) -> bytes:
        """With no byte order mark."""
        if self.name == _WINDOWS:
            return codecs.charmap_encode(stored, "strict", _WINDOWS_BYTES)[0]
        return stored.encode(self.name, "strict" if self._is_wide else "surrogateescape")

    @property
    def is_unicode(self) -> bool:
        return self.name.startswith("UTF-")

    @property
    def _is_wide(self) -> bool:
        return self.name.startswith(("UTF-16", "UTF-32"))


def detect(data: bytes) -> Encoding:
    """Unicode is not left to chardet, which gives it up at one bad byte and takes some UTF-8 for binary."""
    for bom, name in _BOMS.items():
        if data.startswith(bom):
            return Encoding(name, bom)
    try:
        data.decode()
    except UnicodeDecodeError:
        return _unmarked_utf16(data) or _utf8_with_stray_bytes(data) or _legacy(data)
    # ASCII text saved as UTF-16 is valid UTF-8 too.
    return (_unmarked_utf16(data) if data.isascii() else None) or Encoding(_UTF8)


def _unmarked_utf16(data: bytes) -> Encoding | None:
    """Known by a zero in every other byte. chardet can get the byte order of a short note wrong."""
    head = data[:1024]
    if b"\0" in head and len(data) % 2 == 0:
        even, odd = head[::2].count(0), head[1::2].count(0)
        if max(even, odd) > max(len(head) // 16, 4 * min(even, odd), 1):
            return Encoding("UTF-16-LE" if odd > even else "UTF-16-BE")
    return None


def _utf8_with_stray_bytes(data: bytes) -> Encoding | None:
    text = data.decode(errors="ignore")
    stray, multibyte = len(data) - len(text.encode()), len(text) - len(text.encode("ascii", "ignore"))
    # A few characters of GBK or Shift JIS can pass for UTF-8 by chance.
    return Encoding(_UTF8, is_doubtful=multibyte < 3 * stray) if multibyte >= stray else None


def _legacy(data: bytes) -> Encoding:
    import chardet  # Slow to import, and most vaults never need it.

    # ASCII lines say nothing of the encoding, and would outweigh the lines that do.
    sample = b"".join(line + b"\n" for line in data.replace(b"\0", b"").splitlines() if not line.isascii())
    guess = chardet.detect(sample, include_encodings=_LEGACY, compat_names=False)
    name = _LEGACY.get(guess["encoding"] or "", _WINDOWS)
    # On little evidence chardet takes "café" for Cyrillic, so another script has to show a word of its own.
    words = _NON_LATIN_WORD.findall(Encoding(name).read(sample))
    if name == _WINDOWS or all(len(set(word.encode(name))) < 3 for word in words):
        return Encoding(_WINDOWS, is_doubtful=bool(_NOT_WESTERN.search(sample)))
    non_ascii = len(sample) - len(sample.decode("ascii", "ignore"))
    return Encoding(name, is_doubtful=guess["confidence"] < _SURE_CONFIDENCE or non_ascii < _SURE_BYTES)


def share_an_encoding(*versions: bytes) -> bool:
    """Whether lines from these versions of a note can go in one file."""
    return len({detect(data).name for data in versions if not data.isascii()}) <= 1


def decode(data: bytes) -> str:
    """Any bytes as text, with no byte order mark and with LF line ends."""
    return with_lf(legible(detect(data).read(data)))


def is_text(path: str, data: bytes) -> bool:
    """False for an attachment. A note is text even with the zero bytes that a crash can leave in it."""
    return path.lower().endswith(".md") or not (data.startswith(b"%PDF-") or "\0" in decode(data))


def legible(stored: str) -> str:
    """Shows each stray byte as the Windows-1252 character that it most likely was."""
    try:
        stored.encode()  # Many times quicker than searching for surrogates.
    except UnicodeEncodeError:
        return stored.translate(_STRAY_BYTES)
    return stored


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
