"""Reading history."""

from dataclasses import dataclass

from hive_desktop.git.repository import Repository, literal, nul_split

# The user's configuration must not change the shape of what is parsed.
_PLAIN = ("--no-show-signature", "--no-color", "--no-renames", "--root", "--encoding=UTF-8")


@dataclass(frozen=True)
class LoggedCommit:
    sha: str
    at: float
    author: str
    subject: str
    paths: tuple[str, ...]
    """Those within the folder or file that was asked for."""
    body: str = ""


def read_log(repository: Repository, head: str, within: str, *limits: str) -> list[LoggedCommit]:
    # Each commit starts with an empty field, which cannot be mistaken for a path.
    shape = ("--format=%x00%H%x00%ct%x00%an%x00%s%x00%b", "--name-only", "-z")
    output = repository.run(
        "-c", "log.follow=false", "log", *_PLAIN, *shape, *limits, head, *literal([within])
    )
    fields = nul_split(output)
    commits, position = [], 0
    while position < len(fields):
        sha, at, author, subject, body = fields[position + 1 : position + 6]
        position = end = position + 6
        while end < len(fields) and fields[end]:
            end += 1
        paths = tuple(path.removeprefix("\n") for path in fields[position:end])
        commits.append(
            LoggedCommit(sha, float(at), _printable(author), _printable(subject), paths, _printable(body))
        )
        position = end
    return commits


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()


def was_committed(repository: Repository, head: str, path: str, blob: str, since: float) -> bool:
    """Whether `head` holds this blob at the path, or a commit after `since` added or removed it."""
    if repository.resolve(f"{head}:{path}") == blob:
        return True
    return bool(read_log(repository, head, path, "-1", f"--find-object={blob}", f"--max-age={int(since)}"))


def commits_beyond(repository: Repository, commit: str | None, other: str | None) -> int:
    if commit is None:
        return 0
    return int(repository.line("rev-list", "--count", commit, *([f"^{other}"] if other else []), "--"))
