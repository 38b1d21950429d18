"""Committing on request, and the uncommitted backlog that the Changes page shows."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from hive_desktop.base.errors import HiveError, NotFound
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.engine.commits.backlog import Uncommitted
from hive_desktop.engine.commits.facts.coverage import Coverage
from hive_desktop.engine.commits.status import NextCommit
from hive_desktop.git.worktree import Status
from hive_desktop.privacy.redaction import redact
from hive_desktop.text.diffing import file_diff
from hive_desktop.vault.files import digest

Author = Literal["agent", "user", "both"]


class CommitInput(Input):
    message: str = Field(default="", max_length=2000)


class CommitChangesInput(CommitInput):
    paths: list[str] | None = None
    """Files or folders; leave it out for everything"""


@dataclass(frozen=True)
class Committed:
    sha: str | None
    """None when there was nothing to commit."""
    left_out: str = ""
    """Which files git refused, and why. Blank when the commit holds everything."""


@operation(writes=True)
def vault_commit(call: Call, args: CommitInput) -> Committed:
    """Commit the whole vault now, the user's own edits included. Your writes commit without it."""
    return _commit(call, redact(args.message, call.settings.private_patterns), None)


@operation("owner", writes=True, tool=False)
def commit_changes(call: Call, args: CommitChangesInput) -> Committed:
    """Commit some uncommitted paths, or all."""
    return _commit(call, args.message, args.paths)


def _commit(call: Call, message: str, paths: list[str] | None) -> Committed:
    call.require_writes_allowed()
    sha, left_out = call.git.commit_everything(message, paths)
    if sha:
        call.record.audit(f"committed {sha}")
    return Committed(sha or None, left_out)


class ChangesInput(Input):
    author: Literal["", "agent", "user"] = ""
    offset: int = Field(default=0, ge=0)
    limit: int = Field(default=100, ge=1, le=1000)


@dataclass(frozen=True)
class PendingChange:
    path: str
    status: Status
    age_s: float
    author: Author
    """`both` when the user has edited the file since an agent wrote to it."""
    actor: str
    member: str


@dataclass(frozen=True)
class Changes:
    git_repo: bool
    count: int | None
    """Of the whole backlog. None when git could not answer, which is not 0."""
    by_agents: int
    oldest_age_s: float | None
    next_commit: NextCommit
    total: int
    """How many match the filter."""
    offset: int
    entries: list[PendingChange]
    coverage: Coverage


@operation("readonly", tool=False)
def list_changes(call: Call, args: ChangesInput) -> Changes:
    """A page of the uncommitted paths, agents' first, and who commits next."""
    backlog = call.git.backlog(fresh=True)
    status = call.git.status()
    everything = backlog.entries if backlog else ()
    agents = [entry for entry in everything if entry.actor]
    users = [entry for entry in everything if not entry.actor]
    matching = {"": agents + users, "agent": agents, "user": users}[args.author]
    written = {entry.path: entry.content_hash for entry in call.history.queued()}
    return Changes(
        git_repo=status.git_repo,
        count=backlog.count if backlog else None,
        by_agents=len(agents),
        oldest_age_s=backlog.oldest_age_s if backlog else None,
        next_commit=status.next_commit,
        total=len(matching),
        offset=args.offset,
        entries=[
            PendingChange(e.path, e.status, e.age_s, _author(call, e, written), e.actor, e.member)
            for e in matching[args.offset : args.offset + args.limit]
        ],
        coverage=call.git.coverage(),
    )


def _author(call: Call, entry: Uncommitted, written: dict[str, str | None]) -> Author:
    if not entry.actor:
        return "user"
    try:
        data = call.files.read(entry.path)
    except HiveError:
        return "both"
    on_disk = None if data is None else digest(data)
    return "agent" if written.get(entry.path, on_disk) == on_disk else "both"


class ChangeDiffInput(Input):
    path: str
    """As list_changes gives it"""


@dataclass(frozen=True)
class ChangeDiff:
    path: str
    status: Status
    diff: str
    """A unified diff from the last commit to the disk."""


@operation("readonly", tool=False)
def change_diff(call: Call, args: ChangeDiffInput) -> ChangeDiff:
    """How one uncommitted file differs from the last commit."""
    backlog = call.git.backlog(fresh=True)
    entry = next((entry for entry in backlog.entries if entry.path == args.path), None) if backlog else None
    if entry is None:
        raise NotFound(f"'{args.path[:200]}' has no uncommitted change.", "It may have just been committed.")
    before, now = call.git.committed(entry.path), call.git.working_copy(entry.path)
    if (
        before
        and now
        and b"\r\n" in before
        and b"\r\n" not in now
        and call.git.converts_line_ends(entry.path)
    ):
        before = before.replace(b"\r\n", b"\n")  # the CRLF is a checkout's, and no change to git
    return ChangeDiff(entry.path, entry.status, file_diff(entry.path, before, now))


@operation("readonly", tool=False)
def git_coverage(call: Call, args: Input) -> Coverage:
    """Whether git keeps all of the vault's notes, some or none, and why."""
    return call.git.coverage()


@dataclass(frozen=True)
class RepositoryCreated:
    created: bool
    """False when the vault already had one."""


@operation("owner", writes=True, tool=False)
def git_init(call: Call, args: Input) -> RepositoryCreated:
    """Make the vault a git repository. Your own notes stay uncommitted until you commit them."""
    if created := call.git.create_repository():
        call.record.audit("created a git repository")
    return RepositoryCreated(created)
