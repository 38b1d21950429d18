"""Fetching from and pushing to the branch's remote. Nothing is ever forced."""

from dataclasses import dataclass

from hive_desktop.git import dot_git
from hive_desktop.git.repository import Repository
from hive_desktop.git.trouble import GitTrouble, TroubleKind

_PUSH_RACE_ERRORS = (
    "fetch first",
    "non-fast-forward",
    "cannot lock ref",
    "failed to update ref",
    "incorrect old value",
)


@dataclass(frozen=True)
class Upstream:
    remote: str
    ref: str
    configured: bool
    """False when it is only the branch of the same name on the usual remote."""

    @property
    def name(self) -> str:
        return f"{self.remote}/{self.ref.removeprefix('refs/heads/')}"

    @property
    def tracking_ref(self) -> str:
        return f"refs/remotes/{self.name}"


def find_upstream(repository: Repository) -> Upstream:
    ref = repository.line("symbolic-ref", "--quiet", "HEAD", ok=(0, 1))
    if not ref:
        raise dot_git.unfinished_or_detached(repository) or dot_git.detached(repository)
    config, branch = repository.config(), ref.removeprefix("refs/heads/")
    remotes = {key[7:-4] for key in config if key.startswith("remote.") and key.endswith(".url")}
    remote, merged = config.get(f"branch.{branch}.remote", ""), config.get(f"branch.{branch}.merge")
    if remote in remotes and merged:
        return Upstream(remote, merged, configured=True)
    if "origin" in remotes or len(remotes) == 1:
        return Upstream("origin" if "origin" in remotes else remotes.pop(), ref, configured=False)
    raise GitTrouble(
        TroubleKind.SYNC_NO_REMOTE,
        "This vault has no remote (a copy on a server) to sync with.",
        "Make an empty private repository, on GitHub for example, and run 'git remote add origin ADDRESS' in "
        "the vault's folder.",
        severity="warning",
    )


def fetch(repository: Repository, upstream: Upstream) -> str | None:
    """The remote branch's commit; None if the remote has no such branch yet."""
    tracking = upstream.tracking_ref
    options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
    doing = f"Fetching from {upstream.remote}"
    finished = repository.attempt(
        "fetch", *options, "--", upstream.remote, f"+{upstream.ref}:{tracking}", doing=doing, may_hang=True
    )
    if not finished.code:
        return repository.resolve(tracking)
    if "couldn't find remote ref" in finished.errors.lower():
        return None
    raise _unreachable(doing, finished.errors)


def push(repository: Repository, upstream: Upstream, commit: str) -> bool:
    """False if another machine pushed first."""
    options = ("--porcelain", "--no-follow-tags", "--recurse-submodules=no")
    doing = f"Pushing to {upstream.remote}"
    finished = repository.attempt(
        "push", *options, "--", upstream.remote, f"{commit}:{upstream.ref}", doing=doing, may_hang=True
    )
    said = finished.out.decode(errors="replace") + finished.errors
    if finished.code and not any(words in said for words in _PUSH_RACE_ERRORS):
        raise _unreachable(doing, said)
    return not finished.code


def _unreachable(doing: str, said: str) -> GitTrouble:
    return GitTrouble(
        TroubleKind.SYNC_REMOTE,
        f"{doing} failed. Your notes are safe on this machine.",
        "If you are online, check that 'git fetch' and 'git push' work in the vault's folder "
        "without asking for a password.",
        output=said,
        severity="warning",
    )
