"""The settings in force for one vault: `config.toml`, then the environment that opened it."""

import json
from collections.abc import Mapping
from pathlib import Path

from hive_desktop.base.config import Config
from hive_desktop.base.problems import Problem
from hive_desktop.base.settings import LEVELS, FolderLists, Settings, folder_lists, validate

_ONLY_ADDED_TO = (*LEVELS, "private_patterns")
_PER_CONNECTION = ("vault_scopes", *LEVELS)


def _layered(base: Mapping[str, object], overrides: Mapping[str, object]) -> Settings:
    """A later layer can add to what is protected, but never take from it."""
    lower, upper = validate(base), validate({**base, **overrides})
    joined = {key: tuple(dict.fromkeys(getattr(lower, key) + getattr(upper, key))) for key in _ONLY_ADDED_TO}
    return upper.model_copy(update=joined)


class VaultSettings:
    def __init__(self, root: Path, config: Config, environment: Mapping[str, str]) -> None:
        self._root = root
        self._environment = dict(environment)
        self.unsaved: dict[str, object] = {}
        """In force until `config.toml` can be written again. Call `reload` after a change."""
        self._claimed = False
        self._disagreements: dict[str, tuple[str, str]] = {}
        self.reload(config)

    def __call__(self) -> Settings:
        return self._current

    @property
    def overridden(self) -> frozenset[str]:
        """The keys that the environment decides, whatever `config.toml` says."""
        return frozenset(self._environment.keys() - _ONLY_ADDED_TO)

    def reload(self, config: Config) -> None:
        stored = config.values_for(self._root)
        self.unsaved = {key: value for key, value in self.unsaved.items() if stored.get(key) != value}
        values = stored | self.unsaved
        self._current = _layered(values, self._environment)
        self.saved = validate(values)
        """Without the environment."""
        self.saved_folders: FolderLists = folder_lists(self.saved)
        self.added_folders: FolderLists = folder_lists(validate(self._environment))
        self.other_vaults = set(config.known) - {self._root}
        self.config = config

    def for_vault(self, root: Path, config: Config) -> "VaultSettings":
        """With the protected folders that another vault would be opened with."""
        environment: dict[str, str] = {
            key: value for key, value in self._environment.items() if key in LEVELS
        }
        return VaultSettings(root, config, environment)

    def is_shared(self, key: str) -> bool:
        """Whether its saved value comes from the part of `config.toml` that is for every vault."""
        return key not in self.config.vaults.get(self._root, {})

    def offer(self, values: Mapping[str, str], launcher: str, *, opened_vault: bool) -> None:
        """A launcher's settings apply if it opened the vault, or is the first launcher to bring any.

        Where a later one's differ, they are overruled and reported as a problem.
        """
        shared = {key: value for key, value in values.items() if key not in _PER_CONNECTION}
        if not self._claimed and (opened_vault or shared):
            self._claimed = True
            self._environment = shared | self._environment
            self.reload(self.config)
        elif patterns := validate(shared).private_patterns:
            known = dict.fromkeys(self._current.private_patterns + patterns)
            self._environment["private_patterns"] = json.dumps(list(known))
            self.reload(self.config)
        wanted = _layered(self._current.model_dump(), shared)
        if differing := [key for key in shared if getattr(wanted, key) != getattr(self._current, key)]:
            self._disagreements[launcher] = ("A host", ", ".join(f"HIVE_{key.upper()}" for key in differing))

    def name_launcher(self, launcher: str, host: str) -> None:
        if launcher in self._disagreements:
            self._disagreements[launcher] = (f"The host {host}", self._disagreements[launcher][1])

    def withdraw(self, launcher: str) -> None:
        self._disagreements.pop(launcher, None)

    def problems(self) -> list[Problem]:
        return [
            Problem(
                f"settings-differ:{names}",
                "warning",
                f"{host} asks for a different {names} than this vault was opened with, and is overruled.",
                "Give every host the same value, or move the setting to config.toml, then restart Hive Desktop.",
                local=True,
            )
            for host, names in sorted(set(self._disagreements.values()))
        ]
