"""A hook's command line: for a POSIX shell, or for PowerShell, in which hosts run hooks on Windows.

Gemini CLI expands `$NAME` anywhere in its settings, quoted or not, so a quoted piece ends after each `$`.
"""

import re
import shlex
from collections.abc import Sequence

_CALL = "& "
"""Without it, PowerShell prints a quoted program's name and runs nothing."""
_QUOTES = "'\u2018\u2019\u201a\u201b"  # PowerShell takes the typographic ones for quotes too
_QUOTED = rf"'((?:[^{_QUOTES}]|[{_QUOTES}]{{2}})*)'"
_PLAIN = r"[A-Za-z-]+"
_WORD = rf"{_PLAIN}|{_QUOTED}|\({_QUOTED}(?: \+ {_QUOTED})*\)"


def join(words: Sequence[str], platform: str) -> str:
    if platform == "win32":
        return _CALL + " ".join(map(_for_powershell, words))
    return " ".join("".join(map(shlex.quote, _pieces(word))) for word in words)


def split(line: str) -> list[str]:
    """The words of a line that `join` made on any platform. Of another line, there may be none."""
    if not line.startswith(_CALL):
        try:
            return shlex.split(line)
        except ValueError:
            return []
    written = [match[0] for match in re.finditer(_WORD, line)]
    return list(map(_from_powershell, written)) if line == _CALL + " ".join(written) else []


def _pieces(word: str) -> list[str]:
    return re.split(r"(?<=\$)(?=[\w{])", word)


def _for_powershell(word: str) -> str:
    if re.fullmatch(_PLAIN, word):
        return word
    quoted = ["'" + re.sub(f"[{_QUOTES}]", r"\g<0>\g<0>", piece) + "'" for piece in _pieces(word)]
    return quoted[0] if len(quoted) == 1 else f"({' + '.join(quoted)})"


def _from_powershell(written: str) -> str:
    pieces = re.findall(_QUOTED, written)
    return re.sub(f"[{_QUOTES}]([{_QUOTES}])", r"\1", "".join(pieces)) if pieces else written
