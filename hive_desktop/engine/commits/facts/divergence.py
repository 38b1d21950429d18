"""How a vault's commits differ from the remote's, as git last saw them. It never uses the network."""

from dataclasses import dataclass

from hive_desktop.engine.commits.repositories import Mount
from hive_desktop.git import entries, remote


@dataclass(frozen=True)
class Divergence:
    upstream: str
    unsent: list[str]
    """The vault paths that commits here have changed, and the remote lacks."""
    unmerged: list[str]
    """The other way round."""


def divergence(mount: Mount) -> Divergence:
    """Raises a GitTrouble if there is no remote, or no branch."""
    git = mount.repository
    upstream = remote.find_upstream(git)
    ours, theirs = git.head(), git.resolve(upstream.tracking_ref)
    if ours == theirs:
        return Divergence(upstream.name, [], [])
    base = git.line("merge-base", ours, theirs, ok=(0, 1)) if ours and theirs else None

    def changed_by(commit: str | None) -> list[str]:
        names = entries.between(git, base, commit) if commit else {}
        return list(filter(None, map(mount.to_vault, names)))

    return Divergence(upstream.name, changed_by(ours), changed_by(theirs))
