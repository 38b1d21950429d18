"""The vaults that the resident serves, open or closed for being idle, and the faults that all of them show."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from hive_desktop.base.errors import Unavailable
from hive_desktop.base.problems import Problem
from hive_desktop.base.signals import Signal
from hive_desktop.engine.closed_vault import ClosedVault
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.engine.protection.entries import path_inside

_ATTEMPTS = 3


class VaultPool:
    def __init__(self) -> None:
        self.changed = Signal()
        """Sent when any vault changes, or the set of vaults does."""
        self.lock = threading.RLock()
        """Held to open, move, reconfigure or close a vault. Looking one up needs no lock."""
        self.is_shut_down = False
        self._vaults: dict[Path, OpenVault | ClosedVault] = {}
        self._problems: dict[str, Problem] = {}

    def served(self) -> list[OpenVault | ClosedVault]:
        """In the order in which they were first opened."""
        return list(self._vaults.values())

    def all(self) -> list[OpenVault]:
        return [vault for vault in self.served() if isinstance(vault, OpenVault)]

    def closed(self) -> list[ClosedVault]:
        return [vault for vault in self.served() if isinstance(vault, ClosedVault)]

    def serves(self, root: Path) -> bool:
        return root in self._vaults

    def open_at(self, root: Path) -> OpenVault | None:
        return vault if isinstance(vault := self._vaults.get(root), OpenVault) else None

    def closed_at(self, root: Path) -> ClosedVault | None:
        return vault if isinstance(vault := self._vaults.get(root), ClosedVault) else None

    def nested_with(self, root: Path) -> list[Path]:
        """The roots of the vaults that lie inside this one, or around it."""
        others = (vault.root for vault in self.served() if vault.root != root)
        return [each for each in others if (path_inside(root, each), path_inside(each, root)) != (None, None)]

    @contextlib.contextmanager
    def using(self, find: Callable[[], OpenVault]) -> Iterator[OpenVault]:
        """Keeps the vault that `find` gives open. If that was closed at that very moment, it is found again."""
        for _ in range(_ATTEMPTS):
            with (vault := find()).users.hold() as is_open:
                if is_open:
                    yield vault
                    return
            with self.lock:  # waits for the closing to end
                pass
        raise Unavailable(f"{vault.name} was closed just now.", "Try again.")

    @contextlib.contextmanager
    def inspecting(self) -> Iterator[list[OpenVault | ClosedVault]]:
        """For a report on all of them. None is closed meanwhile, and none counts as used."""
        with contextlib.ExitStack() as holds:
            yield [
                vault
                if isinstance(vault, ClosedVault) or holds.enter_context(vault.users.hold(is_use=False))
                else ClosedVault(vault.root, vault.id, vault.settings)
                for vault in self.served()
            ]

    @contextlib.contextmanager
    def inspecting_open(self) -> Iterator[list[OpenVault]]:
        with self.inspecting() as served:
            yield [vault for vault in served if isinstance(vault, OpenVault)]

    def start(self, vault: OpenVault) -> None:
        vault.app_problems = self.problems()
        vault.changed.subscribe(self.changed.send)
        vault.protection.open_vaults = lambda: [each.protection for each in self.all()]
        vault.start()
        self._vaults[vault.root] = vault

    def remove(self, root: Path) -> None:
        if isinstance(vault := self._vaults.pop(root, None), OpenVault):
            vault.stop()

    def close(self, vault: OpenVault) -> None:
        self._vaults[vault.root] = ClosedVault(vault.root, vault.id, vault.settings)
        vault.stop()

    def shut_down(self) -> None:
        """Each vault is stopped even if an earlier one fails to."""
        with self.lock, contextlib.ExitStack() as stopping:
            self.is_shut_down = True
            for vault in self.all():
                stopping.callback(vault.stop)
            self._vaults.clear()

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
