"""A private copy of the index to work on, and the one moment at which it becomes the real one.

Our index.lock holds the name of our scratch folder, and that folder holds an OS lock. So after a crash
a leftover can be proved to be ours, and abandoned, before it is removed.
"""

import contextlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from hive_desktop.base import atomic
from hive_desktop.base.locks import FileLock
from hive_desktop.git import condition, entries
from hive_desktop.git.repository import Repository
from hive_desktop.git.trouble import GitTrouble, Overtaken, TroubleKind

_PREFIX = "hive-desktop-"
_LAST_STEP_S = 5
_SYNC_REASON = "merge: sync"


class Scratch:
    def __init__(self, repository: Repository, folder: Path) -> None:
        self.repository = repository
        self.folder = folder
        self.gives_way = False
        """Whether to step back for a pull that has just begun."""
        self._real = repository.git_dir / "index"
        self._original = folder / "original"
        self._next = folder / "next"
        self._branch = condition.branch_ref(repository)
        # Git compares files' times with the index's own, so the copies keep it.
        with contextlib.suppress(FileNotFoundError), open(self._real, "rb") as index:
            data, found = index.read(), os.fstat(index.fileno())
            self._original.write_bytes(data)
            os.utime(self._original, ns=(found.st_atime_ns, found.st_mtime_ns))
            shutil.copymode(self._real, self._original)
            shutil.copy2(self._original, self._next)
        self.head = repository.head()
        self.next = repository.with_index(self._next)
        """Git on the index as it is going to be."""

    def fork(self, name: str) -> Repository:
        """Git on a throw-away copy of `next`."""
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(self._next, self.folder / name)
        return self.repository.with_index(self.folder / name)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Holds index.lock, provided that nothing has moved since the copy was made."""
        if self.gives_way and condition.just_fetched(self.repository):
            raise Overtaken
        lock = self.repository.git_dir / "index.lock"
        self._take(lock)
        try:
            moved = (
                condition.interruption(self.repository)
                or condition.branch_ref(self.repository) != self._branch
            )
            if moved or _read(self._real) != _read(self._original):
                raise Overtaken
            yield
        finally:
            _release(lock, self.folder)

    def _take(self, lock: Path) -> None:
        claim = self.folder / "claim"
        claim.write_text(self.folder.name)
        try:
            try:
                os.link(claim, lock)  # appears with its content in one step
            except OSError:
                with open(lock, "x") as file:  # FAT and some mounts have no hard links
                    file.write(self.folder.name)
        except FileExistsError:
            raise Overtaken from None

    def check_out(self, commit: str, deadline: float) -> None:
        """Moves the files too. Git refuses, before it touches any, if that would lose an uncommitted edit."""
        git = self.next.until(deadline)
        git.run("update-index", "-q", "--refresh", ok=(0, 1))
        (self.folder / "checkout").write_text(f"{self.head or ''} {commit}")
        with self.locked():
            git.run("read-tree", "-m", "-u", "--no-recurse-submodules", git.tree_of(self.head), commit)
            self.publish(commit, _SYNC_REASON)

    def publish(self, commit: str | None, reason: str) -> None:
        """Within `locked`. The index goes first: cut short, it has our change staged, never its undoing."""
        if not self._next.exists():
            return
        atomic.rename(str(self._next), str(self._real))
        if commit is None:
            return
        # The last step is quick, and is not begun with no time left.
        git = self.repository.until(max(self.repository.deadline or 0, time.monotonic() + _LAST_STEP_S))
        try:
            git.run("update-ref", "-m", reason, "HEAD", commit, self.head or "")
        except GitTrouble:
            now = self.repository.until(None).head()
            if now == commit:
                return
            if self._original.exists():
                atomic.rename(str(self._original), str(self._real))
            else:
                self._real.unlink()
            if now != self.head or _ref_is_locked(self.repository, self._branch):
                raise Overtaken from None
            raise


def _ref_is_locked(repository: Repository, branch: str | None) -> bool:
    return (repository.git_dir / "HEAD.lock").exists() or (repository.common_dir / f"{branch}.lock").exists()


def _read(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return None


def _release(lock: Path, folder: Path) -> None:
    if _read(lock) == folder.name.encode():
        lock.unlink()


@contextlib.contextmanager
def scratch(repository: Repository) -> Iterator[Scratch]:
    try:
        with contextlib.ExitStack() as stack:
            folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=repository.git_dir))
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            owner = FileLock(str(folder / "owner"))
            owner.acquire()
            stack.callback(owner.release)
            yield Scratch(repository, folder)
    except OSError as error:
        raise GitTrouble(
            TroubleKind.DISK,
            f"Git's folder cannot be written to: {error.strerror}.",
            f"Check the free space and the permissions of {repository.git_dir}.",
            location=repository.git_dir,
        ) from error


def clear_leftovers(repository: Repository) -> None:
    """Removes what a killed Hive Desktop left, and nothing else."""
    for temp in atomic.temp_files(str(repository.common_dir / "info"), atomic.WHOLE_FILE):
        atomic.discard(temp)
    for folder in repository.git_dir.glob(f"{_PREFIX}*"):
        owner = FileLock(str(folder / "owner"))
        with contextlib.suppress(OSError):
            if owner.acquire():
                owner.release()
                lock = repository.git_dir / "index.lock"
                if _read(lock) == folder.name.encode():
                    with contextlib.suppress(GitTrouble):
                        _finish_checkout(repository, folder)
                    lock.unlink()
                shutil.rmtree(folder)


def _finish_checkout(repository: Repository, folder: Path) -> None:
    """Git outlives us and moves the files. Without HEAD, another machine's text would pass for this one's."""
    if not (planned := _read(folder / "checkout")):
        return
    give_up = time.monotonic() + _LAST_STEP_S
    while (folder / "next.lock").exists() and time.monotonic() < give_up:
        time.sleep(0.05)
    old, _, new = planned.decode().partition(" ")
    unpublished = (folder / "next").exists()
    git = repository.with_index(folder / "next") if unpublished else repository
    behind = entries.between(git, old or None, new).keys() & entries.staged(git, new).keys()
    if not behind and repository.head() == (old or None):
        if unpublished:
            atomic.rename(str(folder / "next"), str(repository.git_dir / "index"))
        repository.run("update-ref", "-m", _SYNC_REASON, "HEAD", new, old)
