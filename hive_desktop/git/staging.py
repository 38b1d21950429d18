"""Staging files when git may refuse some: it stops at the first, so this finds out which, and why."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from hive_desktop.git import entries
from hive_desktop.git.process import Finished
from hive_desktop.git.repository import Repository, nul_joined, nul_split
from hive_desktop.git.trouble import GitTrouble, TroubleKind


class PathsRefused(GitTrouble):
    """Nothing was committed, but another attempt without these paths can succeed."""

    def __init__(self, refusals: Mapping[str, GitTrouble]) -> None:
        first = next(iter(refusals.values()))
        super().__init__(first.kind, first.cause, first.hint, repository_paths=refusals, output=first.output)
        self.refusals = refusals
        """Why, by each path in the repository."""


def add_from_disk(repository: Repository, paths: Iterable[str]) -> None:
    """Raises PathsRefused, naming every path that git will not take."""
    if not (names := sorted(paths)) or _add(repository, names) is None:
        return
    refusals: dict[str, GitTrouble] = {}
    for name, group in _by_filter(repository, names).items():
        # A filter that fails on no input at all is broken, and thousands of photos need not each be tried.
        if name != "unspecified" and len(group) > 1 and (broken := _filter_failure(repository, group[0])):
            refusals |= dict.fromkeys(group, broken)
        else:
            refusals |= _bisect(repository, group)
    if refusals:
        raise PathsRefused(refusals)


def store(repository: Repository, path: str, data: bytes, *, write: bool = True) -> str:
    """The blob that `git add` would make of these bytes at that path. Raises PathsRefused.

    They are no longer on the disk, so nobody could mend their line endings, and core.safecrlf is passed over.
    """
    rules = "--no-filters" if b"\r\n" in data and _keeps_crlf(repository, path) else f"--path={path}"
    command = ("hash-object", *(["-w"] if write else []), "--stdin", rules)
    finished = repository.attempt("-c", "core.safecrlf=false", *command, stdin=data, doing="Storing a file")
    if finished.code:
        raise PathsRefused({path: _refusal(finished)})
    return finished.out.decode().strip()


def _keeps_crlf(repository: Repository, path: str) -> bool:
    """`git add` converts no file by guesswork once it is tracked with CRLF. `git hash-object` would."""
    listed = repository.line(
        "ls-files", "--eol", "--", f":(literal,attr:!filter !working-tree-encoding){path}"
    )
    tracked, _, attribute = [*listed.partition("\t")[0].split(), "", "", ""][:3]
    return tracked in ("i/crlf", "i/mixed") and attribute in ("attr/", "attr/text=auto")


def _add(repository: Repository, names: Sequence[str]) -> GitTrouble | None:
    options = ("--add", "--remove", "--replace", "--ignore-skip-worktree-entries")
    finished = entries.update_index(repository, *options, "-z", "--stdin", stdin=nul_joined(names))
    # Git passes over a name that it does not allow, and still reports success.
    return _refusal(finished) if finished.code or "Ignoring path " in finished.errors else None


def _bisect(repository: Repository, names: Sequence[str]) -> dict[str, GitTrouble]:
    if (refusal := _add(repository, names)) is None:
        return {}
    if len(names) == 1:
        return {names[0]: refusal}
    half = len(names) // 2
    return _bisect(repository, names[:half]) | _bisect(repository, names[half:])


def _by_filter(repository: Repository, names: Sequence[str]) -> dict[str, list[str]]:
    fields = nul_split(repository.run("check-attr", "-z", "--stdin", "filter", stdin=nul_joined(names)))
    groups = defaultdict(list)
    for path, name in zip(fields[::3], fields[2::3], strict=True):
        groups[name].append(path)
    return groups


def _filter_failure(repository: Repository, path: str) -> GitTrouble | None:
    finished = repository.attempt("hash-object", "--stdin", f"--path={path}")
    return _refusal(finished) if finished.code else None


def _refusal(finished: Finished) -> GitTrouble:
    """The cause is put in our own words too, since not every caller may read git's."""
    said = "\n".join(line for line in finished.errors.splitlines() if not line.startswith("warning: "))
    if finished.filter_failed:
        reason = "a filter that they need, such as Git LFS, failed or is not installed"
        hint = "Install or repair the filter that .gitattributes names for them."
    elif "would be replaced by" in said:
        reason = "its setting core.safecrlf forbids converting their line endings"
        hint = "Run 'git config core.safecrlf warn', or commit them with the line endings that git expects."
    elif "Ignoring path " in said:
        reason, hint = "it does not allow their names", "Rename them."
    else:
        reason, hint = "it could not store them", "Run 'git add' on one to see more."
    return GitTrouble(
        TroubleKind.REFUSED,
        f"Git refuses some files, because {reason}.",
        f"{hint} Other files are committed meanwhile.",
        output=said,
    )
