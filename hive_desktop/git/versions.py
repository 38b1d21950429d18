"""Whether a commit holds one of a note's versions, though filters and line-end rules change its bytes."""

from collections.abc import Callable, Collection, Mapping

from hive_desktop.base.errors import NotFound
from hive_desktop.git import entries, staging
from hive_desktop.git.repository import Repository, literal, nul_joined, nul_split
from hive_desktop.git.worktree import fits_command_line
from hive_desktop.vault.files import digest


def contents(repository: Repository, blobs: Mapping[str, str]) -> dict[str, bytes]:
    """By path, what each blob holds. A filter, such as encryption, is undone; line ends may be either kind."""
    if not blobs:
        return {}
    found = entries.read_blobs(repository, blobs)
    asked = ("check-attr", "-z", "--stdin", "filter", "working-tree-encoding")
    fields = nul_split(repository.run(*asked, stdin=nul_joined(blobs)))
    for name in {
        name for name, value in zip(fields[::3], fields[2::3], strict=True) if value != "unspecified"
    }:
        if not (filtered := repository.attempt("cat-file", "--filters", f"--path={name}", blobs[name])).code:
            found[name] = filtered.out
    return found


def last_committed(repository: Repository, names: Collection[str]) -> dict[str, bytes]:
    """The `contents` of those paths that are files in the last commit."""
    if (head := repository.head()) is None:
        return {}
    listed = repository.run("ls-tree", "-r", "-z", head, *literal(names if fits_command_line(names) else []))
    rows = (row.partition("\t") for row in nul_split(listed))
    return contents(
        repository, {name: row.split()[2] for row, _, name in rows if name in names and " blob " in row}
    )


class CommittedFile:
    """A path as one commit has it. A version is the hash of a file's bytes, or None for no file."""

    def __init__(self, repository: Repository, commit: str | None, name: str) -> None:
        self._repository = repository
        self._name = name
        self._blob = repository.resolve(f"{commit}:{name}") if commit else None
        self._versions: set[str | None] = {None}
        if commit and self._blob:
            # An editor may have kept the line ends that git stores, or those that a checkout writes.
            stored = repository.attempt("cat-file", "blob", self._blob).out
            checked_out = repository.file_at(commit, name)
            self._versions = {digest(data) for data in (stored, checked_out) if data is not None}

    def is_plainly(self, versions: Collection[str | None]) -> bool:
        """Whether one of them has the very bytes. This runs no git."""
        return not self._versions.isdisjoint(versions)

    def is_one_of(self, versions: Collection[str | None], load: Callable[[str], bytes]) -> bool:
        """Also true if git would store one of them as it. That takes a git process for each."""
        if self.is_plainly(versions):
            return True
        return self._blob is not None and any(self._is_stored_as(v, load) for v in versions if v)

    def _is_stored_as(self, version: str, load: Callable[[str], bytes]) -> bool:
        try:
            data = load(version)
        except NotFound:
            return False  # our copy has expired
        return staging.store(self._repository, self._name, data, write=False) == self._blob
