"""The vault's health: its report, its checks and their fixes."""

from hive_desktop.calls.registry import Feature
from hive_desktop.features.health import dismissing, fixes, grouping, replies, report

FEATURE = Feature(
    operations=(
        fixes.preview_fix,
        fixes.apply_fix,
        report.vault_health,
        report.issue_counts,
        report.vault_problems,
        grouping.grouped_issues,
        dismissing.dismiss_issue,
        dismissing.restore_issue,
    ),
    replies=(replies.health,),
)
