"""Swapping two files in one step, where the OS can."""

import ctypes
import os
import sys

_AT_FDCWD = -100
_SWAP = 2  # RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS

if sys.platform == "win32":

    def exchange(first: str, second: str) -> bool:
        return False

else:
    _libc = ctypes.CDLL(None)

    def exchange(first: str, second: str) -> bool:
        """False, with nothing changed, when the OS or the file system cannot do it."""
        one, other = os.fsencode(first), os.fsencode(second)
        if hasattr(_libc, "renameat2"):
            return bool(_libc.renameat2(_AT_FDCWD, one, _AT_FDCWD, other, _SWAP) == 0)
        return hasattr(_libc, "renamex_np") and _libc.renamex_np(one, other, _SWAP) == 0
