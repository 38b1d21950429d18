"""Committing on request, and the uncommitted backlog that the Changes page shows."""

import os
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from hive_desktop.base.errors import Conflict, HiveError, NotFound
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.engine.commits.backlog import Backlog, Uncommitted
from hive_desktop.engine.commits.status import NextCommit
from hive_desktop.features.history.changes import unified_diff
from hive_desktop.git.trouble import GitTrouble
from hive_desktop.git.worktree import Status
from hive_desktop.privacy.redaction import redact
from hive_desktop.vault.files import digest
from hive_desktop.vault.replacing import Edit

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
    call.vault.files.require_online()
    member = call.caller.member
    try:
        status = call.vault.reconciler.commit_everything(
            message,
            paths,
            member=member.name if member else "",
            # A commit reveals no note, but a member who is limited to projects has no say in others.
            allowed=call.access.can_write if member and member.folders is not None else lambda _: True,
            exclusive=call.vault.writer.exclusive,
        )
    except GitTrouble as trouble:
        raise Conflict(f"The commit was not made. {trouble.told_to(call.access)}", trouble.hint) from None
    if status.sha:
        call.audit_detail = f"committed {status.sha}"
    return Committed(status.sha or None)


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


@operation("readonly", tool=False)
def list_changes(call: Call, args: ChangesInput) -> Changes:
    """A page of the uncommitted paths, agents' first, and who commits next."""
    backlog = _visible_backlog(call)
    status = call.vault.reconciler.status()
    everything = backlog.entries if backlog else ()
    agents = [entry for entry in everything if entry.actor]
    users = [entry for entry in everything if not entry.actor]
    matching = {"": agents + users, "agent": agents, "user": users}[args.author]
    written = {entry.path: entry.content_hash for entry in call.vault.state.journal.queued()}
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
    )


def _visible_backlog(call: Call) -> Backlog | None:
    """Only the owner sees into dot folders, where plugins keep their secrets."""
    backlog = call.vault.reconciler.backlog(fresh=True)
    if backlog is None or call.caller.role == "owner":
        return backlog
    return Backlog.of(e for e in backlog.entries if "/." not in f"/{e.path}" and call.access.can_see(e.path))


def _author(call: Call, entry: Uncommitted, written: dict[str, str | None]) -> Author:
    if not entry.actor:
        return "user"
    try:
        data = call.vault.files.read(entry.path)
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
    reconciler = call.vault.reconciler
    backlog = _visible_backlog(call)
    entry = next((entry for entry in backlog.entries if entry.path == args.path), None) if backlog else None
    if entry is None:
        raise NotFound(f"'{args.path[:200]}' has no uncommitted change.", "It may have just been committed.")
    location = call.vault.files.location(entry.path)
    if os.path.islink(location):
        now: bytes | None = os.fsencode(os.readlink(location))
    else:
        is_gone = os.path.isdir(location) or os.path.realpath(location) != location  # a folder became a link
        now = None if is_gone else call.vault.files.read(entry.path)
    edit = Edit(entry.path, reconciler.history.content(entry.path), now)
    return ChangeDiff(entry.path, entry.status, unified_diff(edit))


@dataclass(frozen=True)
class RepositoryCreated:
    created: bool
    """False when the vault already had one."""


@operation("owner", writes=True, tool=False)
def git_init(call: Call, args: Input) -> RepositoryCreated:
    """Make the vault a git repository. Your own notes stay uncommitted until you commit them."""
    call.vault.files.require_online()
    if created := call.vault.reconciler.create_repository():
        call.audit_detail = "created a git repository"
    return RepositoryCreated(created)
