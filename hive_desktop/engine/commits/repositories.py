"""Which repository holds each part of a vault: one at or above it, and any below it."""

import os
import re
import sys
import threading
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from hive_desktop.base.settings import Settings
from hive_desktop.engine.commits.obsidian_git import ObsidianGit, read_plugin
from hive_desktop.git.condition import stamp
from hive_desktop.git.process import find_git
from hive_desktop.git.repository import Repository, is_true
from hive_desktop.git.scratch import clear_leftovers
from hive_desktop.git.trouble import GitTrouble, TroubleKind
from hive_desktop.vault import paths
from hive_desktop.vault.obsidian import config_folder

_SUBMODULE_PATH = re.compile(r"^\s*path\s*=\s*(.+?)\s*$", re.MULTILINE)


@dataclass(frozen=True)
class Mount:
    """A repository, and the vault folder that it holds."""

    repository: Repository
    folder: str
    """Blank unless the repository is below the vault's root."""
    prefix: str
    """Where that folder is in the repository; blank unless the repository is above the vault."""

    composes: bool = False
    """On macOS git knows a file by its composed name, however the disk spells it."""

    def to_repository(self, path: str) -> str:
        name = paths.join(self.prefix, paths.relative_to(path, self.folder))
        return unicodedata.normalize("NFC", name) if self.composes else name

    def as_listed(self, path: str) -> str:
        """A vault path as it comes back from git."""
        return self.to_vault(self.to_repository(path)) or path

    def to_vault(self, path: str) -> str | None:
        prefix = self.to_repository(self.folder)
        if not paths.is_within(path, prefix):
            return None
        return paths.join(self.folder, paths.relative_to(path, prefix))

    def in_vault(self, trouble: GitTrouble) -> GitTrouble:
        """A copy of a trouble in this repository, with its paths as the vault knows them."""
        top, location = self.repository.top, trouble.location
        about = [self.folder]
        if location and top in location.parents and not location.is_relative_to(self.repository.common_dir):
            # core.hooksPath can put the hooks in a folder of the vault.
            about.append(self.to_vault(location.relative_to(top).as_posix()) or "")
        listed = (self.to_vault(path) or f"../{path}" for path in trouble.repository_paths)
        return trouble.with_vault_paths(listed, also_about=filter(None, about))


def no_repository() -> GitTrouble:
    return GitTrouble(
        TroubleKind.NO_REPOSITORY,
        "This vault is not a git repository.",
        "Notes are saved, and agents' changes can be undone. For history, create a repository on the "
        "Changes page, or run 'git init' in the vault.",
        severity="warning",
    )


class Repositories:
    def __init__(self, root: Path, settings: Callable[[], Settings]) -> None:
        self.root = root
        self._settings = settings
        self._lock = threading.RLock()
        self._evidence: object = None
        self._mounts: dict[str, Mount] = {}
        self._false_leads: dict[str, object] = {}
        self.plugin = ObsidianGit()
        self.main: Mount | None = None
        """The one that obsidian-git, sync and history work on."""
        self.trouble: GitTrouble | None = no_repository()

    def all(self) -> list[Mount]:
        """Innermost first."""
        return sorted(self._mounts.values(), key=lambda mount: -len(mount.folder))

    def refresh(self, *, retry: bool = False) -> None:
        """Runs git only if a repository, or git itself, has come or gone; with `retry`, also if it failed."""
        with self._lock:
            self.plugin = read_plugin(self.root / config_folder(self.root, self._settings()))
            failed = self.trouble is not None and self.trouble.kind is TroubleKind.FAILED
            if (evidence := self._gather_evidence()) == self._evidence and not (retry and failed):
                return
            try:
                self._discover()
            except GitTrouble as trouble:
                self._mounts, self.main, self.trouble = {}, None, trouble
            self._evidence = None if self.trouble and self.trouble.kind is TroubleKind.TIMEOUT else evidence

    def _gather_evidence(self) -> object:
        plugin, real = self.plugin, self.root.resolve()
        base = real / plugin.base_path
        folders = [real, *real.parents, base, *(real / mount.folder for mount in self.all())]
        marks = {mark for folder in folders if (mark := _mark(folder / ".git"))}
        if plugin.git_dir and (mark := _mark(base / plugin.git_dir)):
            marks.add(mark)
        # A refusal, such as one over who owns the folder, is lifted in the user's configuration.
        lifted = stamp(os.path.expanduser("~/.gitconfig")), stamp(real / ".git" / "config")
        return find_git(), real.is_dir(), plugin.base_path, plugin.git_dir, marks, lifted

    def _discover(self) -> None:
        mounts: dict[str, Mount] = {}
        main = None
        if self.root.is_dir():
            usual = self._mount(self.root)
            main = self._plugins_choice() or usual
            mounts = {mount.folder: mount for mount in (usual, main) if mount}
            for folder in {*self._mounts, *self._likely_homes(main)} - {"", *mounts}:
                if _mark(self.root / folder / ".git") and (inner := self._inner(folder)):
                    mounts[folder] = inner
        self._mounts, self._false_leads = mounts, {}
        self.main = main or (mounts[min(mounts)] if mounts else None)
        self.trouble = None if mounts else no_repository()

    def _plugins_choice(self) -> Mount | None:
        base = self.root / self.plugin.base_path.strip("/")
        if not (self.plugin.base_path or self.plugin.git_dir) or not base.is_dir():
            return None
        return self._mount(base, base / self.plugin.git_dir if self.plugin.git_dir else None)

    def _likely_homes(self, main: Mount | None) -> list[str]:
        try:
            folders = [name for name in os.listdir(self.root) if not name.startswith(".")]
            if main and (modules := main.repository.top / ".gitmodules").exists():
                listed = _SUBMODULE_PATH.findall(modules.read_text(errors="replace"))
                folders += [folder for path in listed if (folder := main.to_vault(path))]
        except OSError:
            return []
        return folders

    def _mount(self, folder: Path, git_dir: Path | None = None) -> Mount | None:
        repository = Repository.find(folder, git_dir)
        if repository is None:
            return None
        real, top = self.root.resolve(), repository.top
        # Folders are compared by identity: on a case-blind disk, git may spell them another way.
        if above := next((each for each in (real, *real.parents) if os.path.samefile(each, top)), None):
            mount = Mount(repository, "", "/".join(_as_spelled(top, real.relative_to(above).parts)))
        elif inside := next((each for each in top.parents if os.path.samefile(each, real)), None):
            mount = Mount(repository, top.relative_to(inside).as_posix(), "")
        else:
            return None
        clear_leftovers(repository)
        composes = sys.platform == "darwin" and is_true(repository.config().get("core.precomposeunicode"))
        return replace(mount, composes=composes)

    def _inner(self, folder: str) -> Mount | None:
        try:
            mount = self._mount(self.root / folder)
        except GitTrouble:
            return None
        return mount if mount and mount.folder == folder else None

    def owner(self, path: str) -> Mount | None:
        """The innermost repository above a path. Runs git only on first meeting one."""
        folder, root = path, os.fspath(self.root)
        while folder := folder.rpartition("/")[0]:
            if mount := self._mounts.get(folder):
                return mount
            if os.access(f"{root}/{folder}/.git", os.F_OK) and (mount := self._meet(folder)):
                return mount
        return self._mounts.get("")

    def _meet(self, folder: str) -> Mount | None:
        with self._lock:
            mark = _mark(self.root / folder / ".git")
            if folder not in self._mounts and self._false_leads.get(folder, ()) != mark:
                if mount := self._inner(folder):
                    self._mounts = {**self._mounts, folder: mount}
                    self.main, self.trouble = self.main or mount, None
                else:
                    self._false_leads[folder] = mark
            return self._mounts.get(folder)


def _as_spelled(top: Path, parts: tuple[str, ...]) -> list[str]:
    """Each name as the disk spells it, which is how git knows it."""
    spelled: list[str] = []
    for part in parts:
        names = os.listdir(top.joinpath(*spelled))
        twins = (name for name in names if paths.name_key(name) == paths.name_key(part))
        spelled.append(part if part in names else next(twins, part))
    return spelled


def _mark(git: Path) -> tuple[object, ...] | None:
    """Stays the same while `git` is the same finished repository, or the same pointer to one."""
    if not (found := stamp(git)):
        return None
    if os.path.isdir(git):
        return git, found[0], os.path.exists(git / "HEAD"), os.path.exists(git / "objects")
    return git, found
