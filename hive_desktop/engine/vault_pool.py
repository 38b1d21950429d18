"""The vaults that the resident has open, and the faults that all of them show."""

import contextlib
import threading
from dataclasses import replace
from pathlib import Path

from hive_desktop.base.problems import Problem
from hive_desktop.base.signals import Signal
from hive_desktop.engine.open_vault import OpenVault


class VaultPool:
    def __init__(self) -> None:
        self.changed = Signal()
        """Sent when any vault changes, or the set of vaults does."""
        self.lock = threading.RLock()
        """Held to open, move, reconfigure or close a vault. Looking one up needs no lock."""
        self.is_shut_down = False
        self._vaults: dict[Path, OpenVault] = {}
        self._problems: dict[str, Problem] = {}

    def all(self) -> list[OpenVault]:
        return list(self._vaults.values())

    def open_at(self, root: Path) -> OpenVault | None:
        return self._vaults.get(root)

    def start(self, vault: OpenVault) -> None:
        vault.app_problems = self.problems()
        vault.changed.subscribe(self.changed.send)
        vault.protection.open_vaults = lambda: [each.protection for each in self.all()]
        vault.start()
        self._vaults[vault.root] = vault

    def remove(self, root: Path) -> None:
        if vault := self._vaults.pop(root, None):
            vault.stop()

    def shut_down(self) -> None:
        """Each vault is stopped even if an earlier one fails to."""
        with self.lock, contextlib.ExitStack() as stopping:
            self.is_shut_down = True
            while self._vaults:
                stopping.callback(self._vaults.popitem()[1].stop)

    def problems(self) -> list[Problem]:
        return list(self._problems.values())

    def report(self, key: str, problem: Problem | None) -> None:
        """Raises or clears a fault of the resident as a whole."""
        problem = problem and replace(problem, local=True)
        if self._problems.get(key) == problem:
            return
        if problem is None:
            del self._problems[key]
        else:
            self._problems[key] = problem
        for vault in self.all():
            vault.app_problems = self.problems()
            vault.changed.send()
