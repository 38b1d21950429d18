"""The MCP servers that a host's file lists, and which of them are ours."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

from hive_desktop.base.errors import Invalid
from hive_desktop.client.environment import named_vault
from hive_desktop.machine.hosts.catalog import Host
from hive_desktop.machine.hosts.config_file import ConfigFile
from hive_desktop.machine.hosts.rights import Rights

LAUNCHER = "hive-mcp"

_HIVE_VAULT_PACKAGE = re.compile(r"(--from=)?hive[-_]vault($|[@=<>~\[])")


def program_of(command: object) -> str:
    # A Windows path splits at both kinds of slash.
    return PureWindowsPath(str(command)).stem.lower()


class Servers:
    def __init__(self, host: Host, path: Path | None = None) -> None:
        self.file = ConfigFile(path or host.config)
        self._key = host.servers_key
        if not isinstance(self.file.get([self._key], {}), dict):
            raise self.file.refusal(f"has no object at {self._key}")

    @property
    def entries(self) -> dict[str, dict[str, Any]]:
        listed = self.file.get([self._key], {})
        return {name: entry if isinstance(entry, dict) else {} for name, entry in listed.items()}

    def put(self, keys: Sequence[str], value: object) -> None:
        """`keys` start at a server's name."""
        self.file.put([self._key, *keys], value)

    def remove(self, keys: Sequence[str]) -> None:
        self.file.remove([self._key, *keys])

    @property
    def ours(self) -> list[str]:
        return [name for name, entry in self.entries.items() if program_of(entry.get("command")) == LAUNCHER]

    @property
    def hive_vault_entry(self) -> str:
        for name, entry in self.entries.items():
            arguments = entry["args"] if isinstance(entry.get("args"), list) else []
            by_package = any(_HIVE_VAULT_PACKAGE.match(str(argument)) for argument in arguments)
            is_hive = program_of(entry.get("command")) in ("hive-vault", "hive")
            if by_package or (is_hive and arguments[:1] in ([], ["client"])):
                return name
        return ""

    @property
    def our_variables(self) -> dict[str, str] | None:
        """None when we have no entry."""
        return next(map(self.variables, self.ours), None)

    def variables(self, name: str) -> dict[str, str]:
        variables = self.entries[name].get("env")
        return {key: str(value) for key, value in variables.items()} if isinstance(variables, dict) else {}

    def vault(self, name: str) -> str:
        return named_vault(self.variables(name))

    def rights(self) -> dict[str, Rights]:
        """By entry. One with a value that stops the launcher has no agents to bind."""
        found = {}
        for name in self.ours:
            with contextlib.suppress(Invalid):
                found[name] = Rights.from_variables(self.variables(name), self.vault(name))
        return found
