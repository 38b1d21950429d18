"""Which folder each vault's path led to when we last looked, and when to look again."""

import logging
import math
import time
from collections.abc import Collection
from pathlib import Path

from hive_desktop.base import vault_records
from hive_desktop.base.failures import logged_failure
from hive_desktop.base.vault_records import VaultRecord
from hive_desktop.engine.moves import fingerprints, handover, recognition

log = logging.getLogger(__name__)

_FINGERPRINT_AFTER_S = 5


def follow(root: Path) -> Path:
    """Where to look for the vault that was at `root`."""
    root = vault_records.present_root(root)
    record = vault_records.at(root) if vault_records.is_vacant(root) else None
    return (record and recognition.found_by_obsidian(record)) or root


class Tracker:
    def __init__(self) -> None:
        self._folders: dict[Path, tuple[int, int] | None] = {}
        self._due_at: dict[Path, float] = {}

    def remember(self, root: Path, folder: tuple[int, int] | None) -> None:
        self._folders[root] = folder

    def forget(self, root: Path) -> None:
        self._folders.pop(root, None)
        self._due_at.pop(root, None)

    def knows(self, root: Path) -> bool:
        return root in self._folders

    def is_replaced(self, root: Path) -> bool:
        """Whether another folder is there now. A missing one is only offline."""
        return fingerprints.identity(root) not in (None, self._folders.get(root))

    def note_change(self, root: Path) -> None:
        self._due_at.setdefault(root, time.monotonic() + _FINGERPRINT_AFTER_S)

    def refresh_if_due(self, root: Path) -> VaultRecord | None:
        """The vault's record with a new fingerprint, some seconds after its notes have changed."""
        if time.monotonic() < self._due_at.get(root, math.inf):
            return None
        del self._due_at[root]
        return (record := vault_records.at(root)) and handover.refresh(record)

    def refresh_changed(self, roots: Collection[Path]) -> None:
        """As we stop watching these vaults, since one can be moved while we are away."""
        changed = [root for root in roots if self._due_at.pop(root, None) and not self.is_replaced(root)]
        with logged_failure(log, "The vaults' fingerprints were not saved"):
            for record in vault_records.load():
                if record.root in changed:
                    handover.refresh(record)
