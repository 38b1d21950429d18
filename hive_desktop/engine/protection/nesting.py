"""The protected folders of the vaults that lie inside one vault, or around it."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from hive_desktop.base import vault_records
from hive_desktop.base.config import Config
from hive_desktop.base.settings import Level
from hive_desktop.engine.protection.entries import path_inside
from hive_desktop.engine.protection.following import Follower, Whereabouts
from hive_desktop.engine.protection.rules import GRACE_S, OwnRules, Rule, covered_by, undecided
from hive_desktop.engine.vault_identity import data_folder
from hive_desktop.engine.vault_settings import VaultSettings
from hive_desktop.state import followed_folders
from hive_desktop.text import globs
from hive_desktop.vault import paths
from hive_desktop.vault.access import EVERYTHING, is_pattern
from hive_desktop.vault.files import VaultFiles


class Nesting:
    def __init__(self, root: Path, settings: VaultSettings, follower: Follower) -> None:
        self._root = root
        self._settings = settings
        self._follower = follower
        self._known: tuple[Config | None, dict[Path, OwnRules]] = (None, {})

    def rules(self, open_vaults: Iterable[OwnRules]) -> list[Rule]:
        opened = {each.files.root: each for each in open_vaults if _overlap(self._root, each.files.root)}
        rules = [
            rule
            for root, other in sorted((self._unopened() | opened).items())
            for rule in self._rules_of(other, is_open=root in opened)
        ]
        self._follower.keep_only("nested", {rule.name for rule in rules}, GRACE_S)
        return rules

    def _rules_of(self, other: OwnRules, *, is_open: bool) -> Iterator[Rule]:
        """We follow its folders too, since it may not be open to do so, or be itself what is renamed."""
        root, theirs, is_online = other.files.root, other.current(), other.files.online()
        named = [
            (level, name)
            for level, folders in covered_by(theirs).items()
            for folder in folders
            if (name := _translate(folder, root, self._root))
        ]
        found = self._follower.follow("nested", {name for _, name in named})
        for level, name in named:
            yield Rule(
                level, "nested", name, name, Whereabouts() if is_open and is_online else found[name], root
            )
        for rule in undecided(theirs) if is_online else ():
            closed: Level = "hidden_folders" if rule.level == "hidden_folders" else "readonly_folders"
            in_common = path_inside(self._root, root) or EVERYTHING
            yield Rule(closed, "nested", in_common, in_common, Whereabouts(), root, awaits_decision=True)

    def _unopened(self) -> dict[Path, OwnRules]:
        """Removed vaults too, or removing one would open its folders to our agents without a word."""
        config = self._settings.config
        if self._known[0] is not config:
            removed = {
                each.root: each.settings or {} for each in vault_records.load() if each.removed and each.root
            }
            whole = replace(config, vaults=removed | config.vaults)
            roots = (root for root in {*removed, *self._settings.other_vaults} if _overlap(self._root, root))
            self._known = config, {root: self._read(root, whole) for root in roots}
        return self._known[1]

    def _read(self, root: Path, config: Config) -> OwnRules:
        settings = self._settings.for_vault(root, config)
        files = VaultFiles(root, settings)
        records = followed_folders.peek(data_folder(root) / "state.db") if files.online() else {}
        return OwnRules(files, settings, Follower(files, records))


@functools.lru_cache(maxsize=256)
def _overlap(one: Path, other: Path) -> bool:
    return one != other and (path_inside(one, other) is not None or path_inside(other, one) is not None)


def _translate(name: str, theirs: Path, ours: Path) -> str | None:
    """A folder or pattern of their vault, as ours knows it. None if it is no part of ours."""
    if (their_place := path_inside(ours, theirs)) is not None:
        return their_place if name == EVERYTHING else paths.join(their_place, name)
    our_place, steps = path_inside(theirs, ours) or "", name.split("/")
    if is_pattern(name) and globs.matches(f"/{name}", our_place):
        return EVERYTHING
    for folder in our_place.split("/"):
        if not steps or steps[0] == "**":
            break
        step = steps.pop(0)
        if not (
            globs.matches(step, folder)
            if is_pattern(step)
            else paths.name_key(step) == paths.name_key(folder)
        ):
            return None
    return "/".join(steps) or EVERYTHING
