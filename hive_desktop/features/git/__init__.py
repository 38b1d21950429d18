"""Committing on request, the uncommitted backlog, and sync."""

from hive_desktop.calls.registry import Feature
from hive_desktop.features.git import committing, replies, syncing

FEATURE = Feature(
    operations=(
        committing.vault_commit,
        committing.commit_changes,
        committing.list_changes,
        committing.change_diff,
        committing.draft_notice,
        committing.git_coverage,
        committing.git_init,
        syncing.sync_now,
        syncing.sync_status,
    ),
    replies=(replies.committed,),
)
