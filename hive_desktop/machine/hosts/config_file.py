"""A host's config file. It belongs to the host, so an edit is checked, backed up and atomic."""

import codecs
import itertools
import time
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from hive_desktop.base.atomic import write_file
from hive_desktop.base.errors import Conflict, Unavailable
from hive_desktop.machine.hosts import jsonc

_OWNER_ONLY = 0o600  # These files often hold API keys.


def _syntax_of(path: Path) -> ModuleType:
    if path.suffix != ".toml":
        return jsonc
    from hive_desktop.machine.hosts import toml  # its library would slow the resident's start

    return toml


class ConfigFile:
    def __init__(self, path: Path, servers_key: str) -> None:
        self._path = path
        self._servers_key = servers_key
        self._syntax = _syntax_of(path)
        self._original = self._read()
        try:
            self._text = (self._original or b"").decode("utf-8-sig")
            self._values = self._syntax.parse(self._text)
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"does not parse: {error}") from None
        if not isinstance(self._values, dict) or not isinstance(self._values.get(servers_key, {}), dict):
            raise self._refusal(f"has no object at {servers_key}")

    @property
    def servers(self) -> dict[str, dict[str, Any]]:
        listed = self._values.get(self._servers_key, {})
        return {name: entry if isinstance(entry, dict) else {} for name, entry in listed.items()}

    def put(self, keys: Sequence[str], value: object) -> None:
        """`keys` start at a server's name."""
        parent = self._parent(keys)
        if parent.get(keys[-1]) != value:
            parent[keys[-1]] = value
            self._text = self._syntax.put(self._text, [self._servers_key, *keys], value)

    def remove(self, keys: Sequence[str]) -> None:
        del self._parent(keys)[keys[-1]]
        self._text = self._syntax.remove(self._text, [self._servers_key, *keys])

    @property
    def changed(self) -> bool:
        return self._encoded() != (self._original or b"")

    def save(self) -> Path | None:
        """Returns the backup, or None when the file is new."""
        if not self._says_what_was_meant():
            raise self._refusal("is laid out in a way that cannot be edited safely")
        self._require_unchanged()
        try:
            backup = None if self._original is None else self._back_up(self._original)
            write_file(self._path, self._encoded(), None if backup else _OWNER_ONLY, self._require_unchanged)
        except OSError as error:
            raise Unavailable(
                f"{self._path} cannot be written: {error.strerror}.", "Check its permissions."
            ) from None
        return backup

    def _require_unchanged(self) -> None:
        if self._read() != self._original:
            raise Conflict(f"{self._path} changed while it was being edited.", "Try again.")

    def _says_what_was_meant(self) -> bool:
        try:
            written = self._syntax.parse(self._text)
        except ValueError:
            return False
        # TOML's implicit table vanishes with its last server.
        empty: dict[str, object] = {self._servers_key: {}}
        return bool(empty | written == empty | self._values)

    def _parent(self, keys: Sequence[str]) -> dict[str, Any]:
        parent: dict[str, Any] = self._values
        for key in [self._servers_key, *keys[:-1]]:
            if not isinstance(parent.setdefault(key, {}), dict):
                raise self._refusal(f"has no object at {key}")
            parent = parent[key]
        return parent

    def _encoded(self) -> bytes:
        had_bom = (self._original or b"").startswith(codecs.BOM_UTF8)
        return self._text.encode("utf-8-sig" if had_bom else "utf-8")

    def _read(self) -> bytes | None:
        try:
            return self._path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise self._refusal(f"cannot be read: {error.strerror}") from None

    def _back_up(self, data: bytes) -> Path:
        stem = f"{self._path}.{time.strftime('%Y%m%d-%H%M%S')}"
        names = (Path(f"{stem}-{number}.bak" if number else f"{stem}.bak") for number in itertools.count())
        backup = next(name for name in names if not name.exists())
        write_file(backup, data, _OWNER_ONLY)
        return backup

    def _refusal(self, reason: str) -> Conflict:
        return Conflict(f"{self._path} {reason}.", "It was left as it is. Correct it, then try again.")
