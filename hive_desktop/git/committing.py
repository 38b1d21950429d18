"""Making a commit of chosen paths, without `git commit`.

That command holds index.lock through hooks and signing, takes its bytes from the disk, and moves HEAD before
the index. Here all slow work is done on a copy, and HEAD moves only if it is still where the work began.
"""

import contextlib
import logging
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from hive_desktop.git import condition, entries
from hive_desktop.git.hooks import hooks_folder, is_installed, run_hook
from hive_desktop.git.repository import Repository, is_true
from hive_desktop.git.scratch import Scratch, clear_leftovers, scratch
from hive_desktop.git.trouble import GitTrouble, Overtaken, TroubleKind

log = logging.getLogger(__name__)
T = TypeVar("T")

STAND_IN_IDENTITY = {"name": "Hive Desktop", "email": "hive-desktop@localhost"}
LOCK_PATIENCE_S = 2.0
_ATTEMPTS = 8
_ATTEMPTS_GIVING_WAY = 2


@dataclass(frozen=True)
class Commit:
    sha: str
    parent: str | None
    paths: tuple[str, ...]
    anonymous: bool
    """Git had no identity, so ours stood in."""


def transact(repository: Repository, work: Callable[[Scratch], T]) -> T:
    """Runs `work` on a fresh copy of the index, again if another program gets in first."""
    for attempt in range(_ATTEMPTS):
        # A merge that meets a lock can be left open with nothing merged, and the next commit then drops the
        # other side's changes. So a pull is let through first, though not for ever.
        gives_way = attempt < _ATTEMPTS_GIVING_WAY
        if gives_way and condition.just_fetched(repository):
            time.sleep(condition.PULL_S)
        _wait_for_locks(repository)
        with contextlib.suppress(Overtaken), scratch(repository) as copy:
            copy.gives_way = gives_way
            if unmerged := copy.next.unmerged():
                raise condition.conflict(unmerged)
            if trouble := condition.interruption(repository):
                raise trouble
            uses_reftable = (repository.common_dir / "reftable").is_dir()
            if uses_reftable and not repository.line("symbolic-ref", "--quiet", "HEAD", ok=(0, 1)):
                raise condition.detached(repository)
            return work(copy)
    raise Overtaken


def _wait_for_locks(repository: Repository) -> None:
    give_up = time.monotonic() + LOCK_PATIENCE_S
    if condition.held_lock(repository):
        clear_leftovers(repository)
    while lock := condition.held_lock(repository):
        if lock.age_s > LOCK_PATIENCE_S or time.monotonic() > give_up:
            raise lock.trouble()
        time.sleep(0.02)


def commit_staged(
    copy: Scratch, is_ours: Callable[[str], bool], message: Callable[[list[str]], str], *, verify: bool
) -> Commit | None:
    """Commits our paths as `copy.next` has them. Whatever else is staged stays staged."""
    staged = entries.staged(copy.next, copy.head)
    paths = [path for path in staged if is_ours(path)]
    if not paths:
        if any(map(is_ours, entries.staged(copy.repository, copy.head))):
            with copy.locked():
                copy.publish(None, "")
        return None

    config = copy.repository.config()
    hooks = hooks_folder(copy.repository, config)
    checked = verify and is_installed(hooks / "pre-commit")
    ours, theirs = copy.next, _separable(staged, paths)
    if checked or theirs:
        ours = copy.fork("ours")
        entries.put(ours, {path: staged[path].old for path in theirs})
    # The tree comes first: a hook may stage from the disk, where the user's later edits are.
    tree = ours.line("write-tree")
    if checked:
        run_hook(ours, hooks / "pre-commit")

    text = message(paths)
    message_file = copy.folder / "COMMIT_EDITMSG"
    message_file.write_bytes(f"{text}\n".replace("\0", "").encode(errors="replace"))
    run_hook(ours, hooks / "prepare-commit-msg", str(message_file), "message")
    if verify:
        run_hook(ours, hooks / "commit-msg", str(message_file))

    parents = [copy.head] if copy.head else []
    sha = write_commit(copy.repository, config, tree, parents, message_file.read_bytes())
    with copy.locked():
        copy.publish(sha, "commit: " + text.partition("\n")[0].replace("\0", "")[:200])
    _after_commit(copy.repository, config, sha)
    return Commit(sha, copy.head, tuple(paths), bool(missing_identity(config)))


def _separable(staged: Mapping[str, entries.Difference], ours: list[str]) -> list[str]:
    """What else is staged, less the removal of a file whose name one of ours takes for a folder, or the reverse."""
    added = {path for path in ours if staged[path].new.exists}
    folders = {folder for path in added for folder in entries.folders_above(path)}
    return [path for path in staged.keys() - ours - folders if added.isdisjoint(entries.folders_above(path))]


def missing_identity(config: Mapping[str, str]) -> dict[str, str]:
    """The variables that fill in for an identity that the user never set."""
    if is_true(config.get("user.useconfigonly")):
        return {}
    return {
        variable: value
        for role in ("author", "committer")
        for part, value in STAND_IN_IDENTITY.items()
        if not os.environ.get(variable := f"GIT_{role}_{part}".upper())
        and not (config.get(f"{role}.{part}") or config.get(f"user.{part}"))
        and not (part == "email" and os.environ.get("EMAIL"))
    }


def write_commit(
    repository: Repository, config: Mapping[str, str], tree: str, parents: list[str], message: bytes
) -> str:
    signed = is_true(config.get("commit.gpgsign"))
    options = [*(["-S"] if signed else []), *(word for parent in parents for word in ("-p", parent))]
    doing = "Signing the commit" if signed else "Writing the commit"
    finished = repository.with_env(**missing_identity(config)).attempt(
        "commit-tree", *options, tree, stdin=message, doing=doing, may_hang=signed
    )
    if finished.code:
        hint = "Check that 'git commit' works in the vault without asking you anything."
        raise GitTrouble(TroubleKind.COMMIT, f"{doing} failed.", hint, output=finished.errors)
    return finished.out.decode().strip()


def _after_commit(repository: Repository, config: Mapping[str, str], sha: str) -> None:
    try:
        run_hook(repository, hooks_folder(repository, config) / "post-commit")
        # `git commit` offers to pack loose objects every time; one commit in 256 is enough.
        if sha.startswith("00"):
            repository.run("gc", "--auto", "--quiet")
    except GitTrouble as trouble:
        log.warning("After commit %s: %s", sha, trouble)
