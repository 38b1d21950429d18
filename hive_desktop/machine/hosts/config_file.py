"""A host's config file. It belongs to the host, so an edit is checked, backed up and atomic."""

import codecs
import itertools
import time
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from hive_desktop.base.atomic import write_file
from hive_desktop.base.errors import Conflict, HiveError, Unavailable
from hive_desktop.machine.hosts import jsonc
from hive_desktop.machine.hosts.jsonc import Key

_OWNER_ONLY = 0o600  # These files often hold API keys.


def _syntax_of(path: Path) -> ModuleType:
    if path.suffix != ".toml":
        return jsonc
    from hive_desktop.machine.hosts import toml  # its library would slow the resident's start

    return toml


class ConfigFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.backup: Path | None = None
        """Where `save` kept the earlier file, if there was one."""
        self._syntax = _syntax_of(path)
        self._original = self._read()
        try:
            self._text = (self._original or b"").decode("utf-8-sig")
            self._values = self._syntax.parse(self._text)
        except (ValueError, RecursionError) as error:
            raise self.refusal(f"does not parse: {error}") from None
        if not isinstance(self._values, dict):
            raise self.refusal("does not hold an object")

    def get(self, keys: Sequence[Key], default: object = None) -> Any:
        value = self._values
        for key in keys:
            if not _has(value, key):
                return default
            value = value[key]
        return value

    def put(self, keys: Sequence[Key], value: object) -> None:
        """Makes what is missing on the way. An index just past the end of a list adds to it."""
        parent = self._values
        for key, inner in itertools.pairwise(keys):
            kind, noun = (list, "list") if isinstance(inner, int) else (dict, "object")
            if not _has(parent, key):
                _set(parent, key, kind())
            if not isinstance(parent := parent[key], kind):
                raise self.refusal(f"has no {noun} at {key}")
        if self.get(keys) != value:
            _set(parent, keys[-1], value)
            self._text = self._syntax.put(self._text, keys, value)

    def remove(self, keys: Sequence[Key]) -> None:
        del self.get(keys[:-1])[keys[-1]]
        self._text = self._syntax.remove(self._text, keys)

    def has_comment(self, keys: Sequence[Key]) -> bool:
        """For JSON only."""
        return jsonc.has_comment(self._text, keys)

    @property
    def changed(self) -> bool:
        return self._encoded() != (self._original or b"")

    def check(self) -> None:
        """Raises what `save` would, as far as that can be told without writing."""
        if not self._says_what_was_meant():
            raise self.refusal("is laid out in a way that cannot be edited safely")
        self._require(self._original)

    def save(self) -> None:
        self.check()
        try:
            self.backup = None if self._original is None else self._back_up(self._original)
            mode = None if self.backup else _OWNER_ONLY
            write_file(self.path, self._encoded(), mode, lambda: self._require(self._original))
        except OSError as error:
            raise Unavailable(
                f"{self.path} cannot be written: {error.strerror}.", "Check its permissions."
            ) from None

    def take_back(self) -> None:
        """Undoes `save`, unless the host has written the file since."""
        if self._original is None:
            self._require(self._encoded())
            self.path.resolve().unlink()
        else:
            write_file(self.path, self._original, None, lambda: self._require(self._encoded()))
        if self.backup:
            self.backup.unlink()

    def _require(self, expected: bytes | None) -> None:
        if self._read() != expected:
            raise Conflict(f"{self.path} changed while it was being edited.", "Try again.")

    def _says_what_was_meant(self) -> bool:
        try:
            written = self._syntax.parse(self._text)
        except ValueError:
            return False
        # TOML's implicit table vanishes with its last server.
        emptied = {key: value for key, value in self._values.items() if value == {}}
        return bool(emptied | written == self._values)

    def _encoded(self) -> bytes:
        had_bom = (self._original or b"").startswith(codecs.BOM_UTF8)
        return self._text.encode("utf-8-sig" if had_bom else "utf-8")

    def _read(self) -> bytes | None:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise self.refusal(f"cannot be read: {error.strerror}") from None

    def _back_up(self, data: bytes) -> Path:
        stem = f"{self.path}.{time.strftime('%Y%m%d-%H%M%S')}"
        names = (Path(f"{stem}-{number}.bak" if number else f"{stem}.bak") for number in itertools.count())
        backup = next(name for name in names if not name.exists())
        write_file(backup, data, _OWNER_ONLY)
        return backup

    def refusal(self, reason: str) -> Conflict:
        return Conflict(f"{self.path} {reason}.", "It was left as it is. Correct it, then try again.")


def save_together(files: Sequence[ConfigFile]) -> None:
    """Those that have changed: all of them, or none."""
    changed = [file for file in files if file.changed]
    for file in changed:
        file.check()
    for done, file in enumerate(changed):
        try:
            file.save()
        except HiveError as error:
            for saved in changed[:done]:
                try:
                    saved.take_back()
                except (HiveError, OSError):
                    raise Conflict(
                        f"{error.cause} {saved.path} was changed already, and stays so.", error.hint
                    ) from None
            raise


def _has(container: object, key: Key) -> bool:
    if isinstance(key, int):
        return isinstance(container, list) and key < len(container)
    return isinstance(container, dict) and key in container


def _set(container: Any, key: Key, value: object) -> None:
    if isinstance(key, int):
        container[key : key + 1] = [value]
    else:
        container[key] = value
