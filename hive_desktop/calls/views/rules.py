"""Sentinel's rules for one caller. They bind it even when their file is hidden from it."""

import contextlib
from collections.abc import Callable, Iterable

from hive_desktop.base.errors import Conflict, Forbidden
from hive_desktop.base.settings import Settings
from hive_desktop.engine.sentinel import Sentinel
from hive_desktop.formats.rule_findings import Finding
from hive_desktop.formats.rules import Rule
from hive_desktop.vault import paths
from hive_desktop.vault.access import Access
from hive_desktop.vault.files import VaultFiles


class VisibleRules:
    """As they are on disk at this moment."""

    def __init__(self, files: VaultFiles, settings: Settings, access: Access) -> None:
        self._sentinel = Sentinel(files, settings)
        self._files = files
        self._is_visible = access.can_see(self._sentinel.path)

    @property
    def in_force(self) -> list[Rule]:
        return self._sentinel.rules

    @property
    def bad_rules(self) -> list[Finding]:
        return self._sentinel.bad_rules if self._is_visible else []

    def warnings(self) -> list[str]:
        """That some rule cannot be applied."""
        return [
            problem.message if self._is_visible else "Sentinel has rules that it cannot apply."
            for problem in self._sentinel.problems()
        ]

    def check(self, paths: Iterable[str], read: Callable[[str], bytes | None]) -> list[Finding]:
        return self._sentinel.check(paths, read)

    def path(self) -> str:
        if not self._sentinel.path:
            raise Conflict(
                "Sentinel's rules are switched off.",
                "Give the rules_file setting a path.",
                for_people="Sentinel's rules are switched off: no file is set to hold them.",
            )
        if not self._is_visible:
            raise Forbidden("Sentinel's rules are kept outside the folders that are open to you.")
        return self._sentinel.path

    def read(self) -> bytes | None:
        """The owner may have put the file in a dot folder, which `VisibleFiles` does not enter."""
        return self._files.read(self.path())

    def are_kept_at(self, path: str) -> bool:
        """Whether writing to `path` would change the rules, directly or through a symlink."""
        places = [self._sentinel.path]
        with contextlib.suppress(Forbidden):  # a symlink that leads where no agent can go
            places.append(self._files.follow(self._sentinel.path))
        return any(place and paths.is_within(paths.name_key(path), paths.name_key(place)) for place in places)
