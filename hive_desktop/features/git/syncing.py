"""Syncing with the vault's git remote."""

from hive_desktop.base.errors import Conflict
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.engine.commits.sync import Synced, SyncStatus
from hive_desktop.git.trouble import GitTrouble


class SyncInput(Input):
    keep_both: bool = False
    """On a conflict, keep this machine's version and add the other as a conflicted copy"""


@operation("owner", writes=True, open_world=True, tool=False)
def sync_now(call: Call, args: SyncInput) -> Synced:
    """Commit agents' writes, then fetch, merge and push. Works while the sync timer is off."""
    call.vault.files.require_online()
    try:
        synced = call.vault.sync.now(keep_both=args.keep_both)
    except GitTrouble as trouble:
        raise Conflict(trouble.told_to(call.access), trouble.hint) from None
    call.audit_detail = str(synced)
    return synced


@operation("readonly", tool=False)
def sync_status(call: Call, args: Input) -> SyncStatus:
    """Whether sync is on, when it last worked, and any conflict."""
    return call.vault.sync.status(call.access)
