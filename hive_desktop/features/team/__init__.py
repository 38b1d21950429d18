"""Members and the audit log."""

from hive_desktop.calls.registry import Feature
from hive_desktop.features.team import administration

FEATURE = Feature(
    operations=(
        administration.team_add,
        administration.team_rotate,
        administration.team_revoke,
        administration.team_list,
        administration.audit_log,
    ),
)
