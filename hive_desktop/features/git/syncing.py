"""Syncing with the vault's git remote."""

from dataclasses import dataclass

from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.engine.commits.facts.coverage import Coverage
from hive_desktop.engine.commits.sync import Synced, SyncStatus


class SyncInput(Input):
    keep_both: bool = False
    """On a conflict, keep this machine's version and add the other as a conflicted copy"""


@operation("owner", writes=True, open_world=True, tool=False)
def sync_now(call: Call, args: SyncInput) -> Synced:
    """Commit agents' writes, then fetch, merge and push. Works while the sync timer is off."""
    synced = call.git.sync(keep_both=args.keep_both)
    call.record.audit(str(synced))
    return synced


@dataclass(frozen=True)
class SyncReport(SyncStatus):
    in_step: bool
    """The last sync worked, and the remote has every note as it is now."""
    uncommitted: int | None
    """Files, which no sync sends. None when git could not answer."""
    coverage: Coverage


@operation("readonly", tool=False)
def sync_status(call: Call, args: Input) -> SyncReport:
    """Whether sync is on, when it last worked, what the remote lacks, and any conflict."""
    backlog, coverage, status = call.git.backlog(), call.git.coverage(fresh=False), call.git.sync_status()
    uncommitted = backlog.count if backlog else None
    in_step = (
        status.last_success_at is not None
        and not (status.failure or status.unsent or status.unmerged or status.other_repositories)
        and bool(status.upstream)
        and uncommitted == 0
        and coverage.extent == "all"
    )
    return SyncReport(**vars(status), in_step=in_step, uncommitted=uncommitted, coverage=coverage)
