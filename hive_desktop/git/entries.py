"""Reading and setting the entries of an index."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from hive_desktop.git.dot_git import stamp
from hive_desktop.git.process import Finished
from hive_desktop.git.repository import Repository, failure, literal, nul_joined, nul_split
from hive_desktop.vault.paths import folders_above

# In `ls-files -v --stage`: skip-worktree, assume-unchanged, or a submodule.
_SKIPPED = re.compile(rb"\0(?:[Sa-z] \d+|H 160000) [^\t]*\t([^\0]*)")
_FILE = re.compile(rb"\0[HM] 100[^\t]*\t([^\0]*)")
_LINK = re.compile(rb"\0H 120000 [^\t]*\t([^\0]*)")
# The header of an index in version 2, which has no room for the skip-worktree flag.
_INDEX_WITHOUT_FLAGS = b"DIRC\0\0\0\2"


@dataclass(frozen=True)
class Entry:
    mode: str
    sha: str

    @property
    def exists(self) -> bool:
        return int(self.mode) != 0

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


@dataclass(frozen=True)
class Difference:
    old: Entry
    new: Entry


def _differences(raw: bytes) -> dict[str, Difference]:
    fields = nul_split(raw)
    found = {}
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_sha, new_sha, _ = header[1:].split()
        found[path] = Difference(Entry(old_mode, old_sha), Entry(new_mode, new_sha))
    return found


_RAW = ("--raw", "-z", "--no-renames", "--ignore-submodules=none")


def staged(repository: Repository, head: str | None) -> dict[str, Difference]:
    return _differences(repository.run("diff-index", "--cached", *_RAW, repository.tree_of(head), "--"))


def between(repository: Repository, old: str | None, new: str) -> dict[str, Difference]:
    return _differences(repository.run("diff-tree", "-r", *_RAW, repository.tree_of(old), new, "--"))


@dataclass(frozen=True)
class Tracked:
    files: list[str]
    links: list[str]
    skipped: list[str]
    """What git was told not to look at, and submodules."""


def tracked(repository: Repository, within: str) -> Tracked:
    listed = b"\0" + repository.run("ls-files", "-v", "--stage", "-z", *literal([within]))
    return Tracked(*(list(map(os.fsdecode, kind.findall(listed))) for kind in (_FILE, _LINK, _SKIPPED)))


def skipped(repository: Repository, paths: Collection[str]) -> set[str]:
    """Those that git was told not to look at, or that are in a submodule whose repository is absent."""
    listed = repository.run("ls-files", "-v", "--stage", "-z") if paths else b""
    flagged = set(map(os.fsdecode, _SKIPPED.findall(b"\0" + listed)))
    return {path for path in paths if not flagged.isdisjoint([path, *folders_above(path)])}


def skip_worktree(repository: Repository) -> list[str]:
    """The tracked files that git does not expect on the disk, as outside a sparse checkout."""
    with open(repository.git_dir / "index", "rb") as index:
        if index.read(8) == _INDEX_WITHOUT_FLAGS:
            return []
    return [line[2:] for line in nul_split(repository.run("ls-files", "-t", "-z")) if line.startswith("S ")]


def update_index(repository: Repository, *arguments: str, stdin: bytes) -> Finished:
    """A non-zero exit code is left to the caller."""
    finished = repository.attempt("update-index", *arguments, stdin=stdin)
    if finished.filter_failed and (racy := _racy_with_filter(repository)):
        # Git reads a "racily clean" file again whenever it writes the index, so a broken filter would stop
        # every update. An entry that is put back has no timestamp, and is not read.
        repository.attempt("update-index", "-z", "--index-info", stdin=nul_joined(racy))
        return repository.attempt("update-index", *arguments, stdin=stdin)
    return finished


def _racy_with_filter(repository: Repository) -> list[str]:
    """The entries of filtered files that were saved no earlier than the index, to the second."""
    index = stamp(repository.env.get("GIT_INDEX_FILE") or repository.git_dir / "index")
    listed = nul_split(repository.run("ls-files", "-v", "--stage", "-z", "--", ":(exclude,attr:!filter)"))
    saved = {line[2:]: stamp(repository.top / line.partition("\t")[2]) for line in listed if line[0] == "H"}
    return [line for line, file in saved.items() if index and file and file[1] // 10**9 >= index[1] // 10**9]


def _update(repository: Repository, *arguments: str, stdin: bytes) -> None:
    if stdin and (finished := update_index(repository, *arguments, stdin=stdin)).code:
        raise failure("update-index", finished)


def put(repository: Repository, entries: Mapping[str, Entry]) -> None:
    lines = (f"{entry.mode} {entry.sha}\t{path}" for path, entry in entries.items())
    _update(repository, "-z", "--index-info", stdin=nul_joined(lines))


def put_blob(repository: Repository, path: str, blob: str) -> None:
    """Keeps the entry's mode."""
    is_executable = repository.line("ls-files", "--stage", *literal([path])).startswith("100755")
    put(repository, {path: Entry("100755" if is_executable else "100644", blob)})


def remove(repository: Repository, paths: Iterable[str]) -> None:
    _update(repository, "--force-remove", "-z", "--stdin", stdin=nul_joined(paths))


def staged_files(repository: Repository) -> dict[str, bytes]:
    """What the next `git commit` would add or change, with the staged bytes.

    Inside a hook, pass `repository.with_index(GIT_INDEX_FILE)`: `git commit -a` stages in another file.
    """
    blobs = {p: d.new.sha for p, d in staged(repository, repository.head()).items() if d.new.is_file}
    return read_blobs(repository, blobs)


def read_blobs(repository: Repository, blobs: Mapping[str, str]) -> dict[str, bytes]:
    """Each key's blob as git stores it, with no filter run."""
    if not blobs:
        return {}
    output = repository.run("cat-file", "--batch", stdin="".join(f"{s}\n" for s in blobs.values()).encode())
    files, position = {}, 0
    for path in blobs:
        start = output.index(b"\n", position) + 1
        end = start + int(output[position:start].split()[2])
        files[path], position = output[start:end], end + 1
    return files
