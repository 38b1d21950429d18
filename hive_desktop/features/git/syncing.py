"""Syncing with the vault's git remote."""

from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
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


@operation("readonly", tool=False)
def sync_status(call: Call, args: Input) -> SyncStatus:
    """Whether sync is on, when it last worked, and any conflict."""
    return call.git.sync_status()
