"""Sentinel's check of Hive Desktop's own commits, once the owner has installed its hook.

The hook itself would refuse a whole commit, and for lines that git already has. This holds back only the files
that add a fault, so the rest are committed and no old line strands an agent's write.
"""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from hive_desktop.base.settings import Settings
from hive_desktop.engine.commits.repositories import Mount, Repositories
from hive_desktop.engine.sentinel import Sentinel, is_exempt
from hive_desktop.formats.rule_findings import Line, TooSlow, is_binary, lines_of, only_in, rules_for, scan
from hive_desktop.formats.rules import Rule
from hive_desktop.git import dot_git, sentinel_hook
from hive_desktop.git.committing import Check
from hive_desktop.git.entries import Difference
from hive_desktop.git.repository import Repository
from hive_desktop.git.staging import PathsRefused
from hive_desktop.git.trouble import GitTrouble, TroubleKind
from hive_desktop.git.versions import contents
from hive_desktop.privacy.redaction import find_secrets
from hive_desktop.vault.files import VaultFiles
from hive_desktop.vault.paths import has_dot_name, is_note, is_storable

_HINT = (
    "It is saved, and stays out of git until it is changed, or is committed with 'Skip Sentinel' ticked on the "
    "Changes page."
)


class CommitCheck:
    def __init__(self, repositories: Repositories, settings: Callable[[], Settings]) -> None:
        self._repositories = repositories
        self._settings = settings
        self._is_listed = functools.lru_cache(maxsize=1)(_is_listed)

    @property
    def is_on(self) -> bool:
        """For a vault that never had the hook, it runs git only after a change to git's configuration."""
        if (mount := self._repositories.layout.mounts.get("")) is None:
            return False
        git, root = mount.repository, mount.repository.top / mount.prefix
        return self._is_listed(git, root, dot_git.setup_stamp(git)) and sentinel_hook.is_in_hook(git)

    def for_commit_in(self, mount: Mount) -> Check | None:
        return functools.partial(self._check, mount) if self.is_on else None

    def _check(self, mount: Mount, git: Repository, staged: Mapping[str, Difference]) -> None:
        sentinel = Sentinel(VaultFiles(self._repositories.root, self._settings), self._settings())
        rules = [rule for rule in sentinel.rules if rule.severity == "error"]
        paths = {
            name: path
            for name in staged
            if (path := mount.to_vault(name))
            and is_storable(path)
            and not has_dot_name(path)
            and not is_exempt(path, sentinel.path)
            and (is_note(path) or rules_for(path, rules))
        }
        old = contents(git, {name: staged[name].old.sha for name in paths if staged[name].old.is_file})
        new = contents(git, {name: staged[name].new.sha for name in paths if staged[name].new.is_file})
        # A moved note shows as a removal and a new file, whose lines git has had all along.
        removed = {paths[name]: lines_of(data) for name, data in old.items() if name not in new}
        refusals = {}
        for name, data in new.items():
            if is_note(path := paths[name]) or not is_binary(data):
                faults = _faults(path, lines_of(old.get(name)), lines_of(data), rules, removed)
                for line, fault in itertools.islice(faults, 1):
                    cause = f"Text that {fault} was held back by Sentinel."
                    refusals[name] = GitTrouble(TroubleKind.SENTINEL, cause, _HINT, lines={path: line})
        if refusals:
            raise PathsRefused(refusals)


def _is_listed(repository: Repository, root: Path, _setup: object) -> bool:
    """`_setup` is there for the cache's key."""
    return sentinel_hook.is_listed(repository, root)


def _faults(
    path: str, old: list[Line], new: list[Line], rules: list[Rule], removed: Mapping[str, list[Line]]
) -> Iterator[tuple[int, str]]:
    """Each with its line."""
    added, replaced = only_in(new, old), only_in(old, new)
    for rule in rules_for(path, rules):
        try:
            if scan(rule, path, added, replaced):
                moved = [line for was, lines in removed.items() if rule.applies_to(was) for line in lines]
                for found in scan(rule, path, only_in(added, moved), replaced):
                    yield found.line, f'breaks the rule {rule.id} ("{rule.message.rstrip(".")}")'
        except TooSlow:
            yield 1, f"the rule {rule.id} took too long to check"
    if is_note(path) and (secrets := find_secrets("\n".join(text for _, text in new))):
        unknown = dict(only_in(added, [line for lines in removed.values() for line in lines]))
        yield from ((found.line, "may hold a password or key") for found in secrets if found.line in unknown)
