"""`config.toml`: the vaults chosen in the app, and settings for all of them or for one."""

import contextlib
import os
import threading
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hive_desktop.base import atomic, locations, settings
from hive_desktop.base.errors import Invalid, Unavailable

_editing = threading.Lock()


def config_path() -> Path:
    return Path(locations.in_home("config.toml"))


def canonical(vault: str | os.PathLike[str]) -> Path:
    """One spelling per vault, so that two routes to a folder never get two writers."""
    return Path(os.path.realpath(os.path.expanduser(vault)))


@dataclass(frozen=True)
class Config:
    default_vault: Path | None = None
    shared: dict[str, Any] = field(default_factory=dict)
    vaults: dict[Path, dict[str, Any]] = field(default_factory=dict)

    def values_for(self, vault: Path) -> dict[str, Any]:
        return self.shared | self.vaults.get(vault, {})


def _read() -> str:
    try:
        return config_path().read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except (OSError, UnicodeError) as error:
        raise Unavailable(f"{config_path()} cannot be read: {error}.") from error


def _parse(text: str) -> Config:
    try:
        shared = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Invalid(f"{config_path()} is not valid TOML: {error}.", "Correct it and save.") from None
    default, vaults = shared.pop("default_vault", ""), shared.pop("vaults", {})
    if not (isinstance(default, str) and isinstance(vaults, dict)) or not all(
        isinstance(table, dict) for table in vaults.values()
    ):
        raise Invalid(
            f'In {config_path()}, default_vault is a path and each vault is a [vaults."PATH"] table.'
        )
    for table in (shared, *vaults.values()):
        if secrets := settings.SECRET_SETTINGS & table.keys():
            raise Invalid(
                f"{min(secrets)} does not belong in config.toml.", "Use the keyring or the environment."
            )
        settings.validate(shared | table)
    return Config(
        canonical(default) if default else None,
        shared,
        {canonical(path): table for path, table in vaults.items()},
    )


def load() -> Config:
    return _parse(_read())


@contextlib.contextmanager
def _editable() -> Iterator[Any]:
    """Keeps the user's comments and layout, and saves nothing that would not load."""
    import tomlkit

    with _editing:
        _parse(text := _read())
        document = tomlkit.parse(text)
        yield document
        _parse(text := tomlkit.dumps(document))
        locations.ensure_home()
        try:
            atomic.write_file(config_path(), text.encode(), 0o600)
        except OSError as error:
            raise Unavailable(f"{config_path()} cannot be saved: {error.strerror}.") from error


def _key_of(document: Any, vault: Path) -> str:
    return next((key for key in document.get("vaults", {}) if canonical(key) == vault), str(vault))


def save_vault(vault: Path, values: Mapping[str, object] | None = None, *, default: bool = False) -> None:
    """Remembers a vault, with these settings on top of its earlier ones. None resets a setting."""
    with _editable() as document:
        if default:
            document["default_vault"] = str(vault)
        key = _key_of(document, vault)
        document.setdefault("vaults", {})
        document["vaults"].setdefault(key, {})
        for name, value in (values or {}).items():
            if value is None:
                document["vaults"][key].pop(name, None)
            else:
                document["vaults"][key][name] = value


def forget_vault(vault: Path) -> None:
    with _editable() as document:
        document.get("vaults", {}).pop(_key_of(document, vault), None)
        if (default := document.get("default_vault")) and canonical(default) == vault:
            del document["default_vault"]
