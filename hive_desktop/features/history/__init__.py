"""What agents did, and undoing it."""

from hive_desktop.calls.registry import Feature
from hive_desktop.features.history import activity, changes, forgetting, replies, stories, undo

FEATURE = Feature(
    operations=(
        activity.agent_activity,
        activity.usage_totals,
        changes.vault_history,
        forgetting.forget_changes,
        stories.session_stories,
        undo.vault_restore,
    ),
    replies=(replies.history, replies.restored, replies.restored_several),
)
