"""What each caller may see and change in one vault, as its folders lie at this moment."""

import functools
import logging
from collections.abc import Callable, Iterable
from pathlib import Path

from hive_desktop.base.failures import logged_failure
from hive_desktop.base.problems import Problem
from hive_desktop.base.settings import FolderLists
from hive_desktop.base.signals import Signal
from hive_desktop.engine.protection import problems
from hive_desktop.engine.protection.following import Follower, Whereabouts
from hive_desktop.engine.protection.nesting import Nesting
from hive_desktop.engine.protection.rules import OwnRules, Rule, covered_by, rules_from, undecided
from hive_desktop.engine.protection.searching import READ_BYTES, fingerprint, start_of
from hive_desktop.engine.vault_settings import VaultSettings
from hive_desktop.index import last_seen
from hive_desktop.state.followed_folders import Fingerprint, FollowedFolders
from hive_desktop.state.members import Member
from hive_desktop.state.store import State
from hive_desktop.vault import paths
from hive_desktop.vault.access import EVERYTHING, Access, Hold
from hive_desktop.vault.files import VaultFiles

log = logging.getLogger(__name__)

_access = functools.lru_cache(maxsize=64)(Access)


def _moves(found: dict[str, Whereabouts]) -> dict[str, str]:
    return {name: now.present[0] for name, now in found.items() if now.present[:1] not in ((), (name,))}


class Protection:
    def __init__(self, files: VaultFiles, settings: VaultSettings, state: State, index_path: Path) -> None:
        self.open_vaults: Callable[[], Iterable[Protection]] = tuple
        """Those of every vault that the resident has open."""
        self.changed = Signal()
        """Sent when the owner has changed what is protected, other than through the settings."""
        self._files = files
        self._settings = settings
        self._state = state
        self._index_path = index_path
        store = FollowedFolders(state.database)
        self._follower = Follower(files, store.load(), store, self._recall)
        self.own = OwnRules(files, settings, self._follower)
        self._nesting = Nesting(files.root, settings, self._follower)
        self._hosts: dict[object, FolderLists] = {}
        self._held: dict[object, FolderLists] = {}
        """The lists of callers that were kept out. The owner is asked about them even after they have left."""
        state.members.added.subscribe(self._follow_members)

    def access(self, added: FolderLists | None = None, only: tuple[str, ...] | None = None) -> Access:
        """For an agent. `added` are the lists of its own environment, and `only` a member's projects."""
        rules = [*self._for_everyone(), *self._of_host(added or {})]
        unsure = {rule.level for rule in undecided(rules)}
        hidden, readonly, reviewed = covered_by(rules).values()
        hold: Hold | None = "all" if "hidden_folders" in unsure else "writes" if unsure else None
        if hold and added:
            self._held[tuple(added.items())] = added
        return _access(hidden, readonly, only, reviewed, hold)

    def rules(self) -> list[Rule]:
        """Every rule in force, connected hosts' own included."""
        of_hosts = (rule for lists in tuple(self._hosts.values()) for rule in self._of_host(lists))
        return list(dict.fromkeys([*self._for_everyone(), *of_hosts]))

    def undecided(self) -> list[Rule]:
        # One host's own folders protect nothing from the others.
        common = self._for_everyone()
        hosts = [{}, *(self._hosts | self._held).values()]
        each = (undecided([*common, *self._of_host(lists)]) for lists in hosts)
        return list(dict.fromkeys(rule for rules in each for rule in rules))

    def connect(self, connection: object, lists: FolderLists) -> None:
        """From now on a host's own folders are followed, and it is told of those that match nothing."""
        self._hosts[connection] = lists
        self._of_host(lists)

    def disconnect(self, connection: object) -> None:
        self._hosts.pop(connection, None)

    def is_closed_to_a_host(self, folder: str) -> bool:
        """Whether a connected host's own settings make this very folder hidden or read-only."""
        rules = (rule for lists in tuple(self._hosts.values()) for rule in self._of_host(lists))
        named = (each for rule in rules if rule.level != "review_folders" for each in rule.covered())
        return paths.name_key(folder) in map(paths.name_key, named)

    def settle(self, rule: Rule, places: Iterable[str]) -> None:
        self._follower.settle(rule.key, places)
        self.changed.send()

    def release(self, rule: Rule, path: str) -> None:
        self._follower.release(rule.key, path)
        self.changed.send()

    def forget_removed(self) -> None:
        """After the owner has removed an entry on purpose, so that adding its name again starts afresh."""
        self.own.current(grace_s=0)

    def folder_now(self, folder: str) -> str:
        """Where a project's folder has gone since it was first asked about."""
        return next(iter(self._follower.follow("project", [folder])[folder].present), folder)

    def moved_folders(self) -> dict[str, str]:
        """The old and present path of each that `folder_now` was ever asked about, and that has moved."""
        return _moves(self._follower.follow("project", self._follower.names("project")))

    def member_now(self, member: Member) -> Member:
        """With the present paths of the projects that they are limited to."""
        if member.folders is None:
            return member
        stored = (each for each in self._follow_members() if each.name == member.name)
        return next((each for each in stored if each.created_at == member.created_at), member)

    def files_changed(self, changed: Iterable[str]) -> None:
        self._follower.files_changed(changed)

    def look(self, *, is_last: bool = False) -> None:
        """Gets to know new folders, and follows those that have moved, with no call to prompt it."""
        with logged_failure(log, "Protected folders were not looked at"):
            self.rules()
            self._follow_members()
            self._follower.housekeeping(is_last=is_last)

    def problems(self) -> list[Problem]:
        found = [problems.lost(rule) for rule in self.undecided()]
        for rule in (rules := self.rules()):
            if rule.vault and (
                rule.awaits_decision or (rule.name, rule.level) == (EVERYTHING, "hidden_folders")
            ):
                found.append(problems.closed_by(rule.vault.name, is_undecided=rule.awaits_decision))
        found += problems.unmatched(filter(self.matches_nothing, rules))
        return list(dict.fromkeys(found))

    def matches_nothing(self, rule: Rule) -> bool:
        """An entry that all vaults share need only match in one."""
        where = rule.whereabouts
        if (
            rule.vault
            or rule.name == EVERYTHING
            or where.present
            or where.suspects
            or not self._files.online()
        ):
            return False
        is_shared = not where.was_seen and rule.purpose == "config" and self._settings.is_shared(rule.level)
        return not (is_shared and any((root / rule.name).exists() for root in self._settings.other_vaults))

    def _for_everyone(self) -> list[Rule]:
        return [*self.own.current(), *self._nesting.rules(each.own for each in self.open_vaults())]

    def _of_host(self, lists: FolderLists) -> list[Rule]:
        return rules_from(lists, "environment", self._files.root, self._follower, self._settings.other_vaults)

    def _follow_members(self) -> list[Member]:
        members = self._state.members
        with self._follower.lock:
            limited = members.limited()
            names = {folder for member in limited for folder in member.folders or ()}
            self._follower.keep_only("member", names)
            if not (moves := _moves(self._follower.follow("member", names))):
                return limited
            # As one step, or after a crash two folders that swapped names would be swapped back.
            with self._state.database.transaction():
                members.move_folders(moves)
                self._follower.keep_only("member", names - moves.keys() - set(moves.values()))
            self._follower.follow("member", set(moves.values()))
            return members.limited()

    def _recall(self, folder: str) -> dict[str, Fingerprint]:
        """The index may know a folder that was renamed before we were told to protect it, or first saw it."""
        indexed = last_seen.files_below(self._index_path, folder, READ_BYTES)
        known = {path: fingerprint(size, mtime, text) for path, size, mtime, text in indexed}
        renames, prefix = self._state.renames, f"{paths.name_key(folder)}/"
        for old, _ in renames.moves():
            if paths.name_key(old).startswith(prefix) and (
                stat := self._files.stat(now := renames.follow(old, 0))
            ):
                inside = old.split("/", folder.count("/") + 1)[-1]
                known[inside] = fingerprint(stat.st_size, stat.st_mtime, start_of(self._files, now))
        return known
