"""The rules that lists of folders come to, once their entries are understood and their folders followed."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from hive_desktop.base.settings import LEVELS, FolderLists, Level
from hive_desktop.engine.protection.entries import names_in
from hive_desktop.engine.protection.following import Follower, Whereabouts
from hive_desktop.engine.vault_settings import VaultSettings
from hive_desktop.state.followed_folders import Key, Purpose
from hive_desktop.vault import paths
from hive_desktop.vault.access import Access
from hive_desktop.vault.files import VaultFiles

GRACE_S = 3600
"""An entry that is cut and pasted in `config.toml`, or read in the middle of a save, keeps its folders."""


class Rule(NamedTuple):
    level: Level
    purpose: Purpose
    entry: str
    """As it was typed."""
    name: str
    """One folder or pattern that the entry means."""
    whereabouts: Whereabouts
    vault: Path | None = None
    """The vault whose rule it is, if that is another."""
    awaits_decision: bool = False
    """Whether it closes all that we have in common with that vault, until its owner has placed a lost folder."""

    @property
    def key(self) -> Key:
        return self.purpose, self.name

    def covered(self) -> list[str]:
        """Earlier paths too: history and git still know the notes by them, and a new folder may take one."""
        literal = [] if paths.is_within(self.entry, self.name) or "*" in self.entry else [self.entry]
        return [self.name, *literal, *self.whereabouts.present, *self.whereabouts.former]


def rules_from(
    lists: FolderLists, purpose: Purpose, root: Path, follower: Follower, other_vaults: Collection[Path]
) -> list[Rule]:
    meant = [
        (level, entry, name)
        for level, entries in lists.items()
        for entry in entries
        for name in names_in(entry, root, follower.is_known, other_vaults)
    ]
    found = follower.follow(purpose, {name for *_, name in meant})
    return [Rule(level, purpose, entry, name, found[name]) for level, entry, name in meant]


class OwnRules:
    """Those of one vault's settings, whether or not it is open."""

    def __init__(self, files: VaultFiles, settings: VaultSettings, follower: Follower) -> None:
        self.files = files
        self.settings = settings
        self._follower = follower

    def current(self, grace_s: float = GRACE_S) -> list[Rule]:
        root, others = self.files.root, self.settings.other_vaults
        with self._follower.lock:
            saved = rules_from(self.settings.saved_folders, "config", root, self._follower, others)
            self._follower.keep_only("config", {rule.name for rule in saved}, grace_s)
            return saved + rules_from(
                self.settings.added_folders, "environment", root, self._follower, others
            )


def covered_by(rules: Iterable[Rule]) -> Mapping[Level, tuple[str, ...]]:
    covered: dict[Level, list[str]] = {level: [] for level in LEVELS}
    for rule in rules:
        covered[rule.level] += rule.covered()
    return {level: tuple(dict.fromkeys(folders)) for level, folders in covered.items()}


def undecided(rules: Collection[Rule]) -> list[Rule]:
    """Those that have lost a folder, whose notes may be somewhere that is less well protected."""
    if not (unsure := [rule for rule in rules if rule.whereabouts.suspects]):
        return []
    found: dict[Key, Rule] = {}
    as_strict: list[str] = []
    for level, folders in covered_by(rules).items():
        as_strict += folders
        is_outside = Access(as_strict).can_see
        for rule in unsure:
            if rule.level == level and any(map(is_outside, rule.whereabouts.suspects)):
                found.setdefault(rule.key, rule)  # One answer does for a folder that is on two lists.
    return list(found.values())
