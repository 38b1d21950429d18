"""Agents' memory: observations, sessions and conventions."""

from hive_desktop.calls.registry import Feature
from hive_desktop.features.memory import (
    conventions,
    curating,
    handover,
    observations,
    overview,
    saving,
    sessions,
    standing,
)

FEATURE = Feature(
    operations=(
        conventions.get_conventions,
        conventions.set_conventions,
        conventions.save_prompt,
        handover.record_handover,
        handover.close_abandoned_sessions,
        curating.read_memory_entry,
        curating.correct_memory_entry,
        curating.archive_memory_entry,
        curating.remove_memory_entry,
        observations.vault_get,
        observations.vault_update,
        overview.search_observations,
        overview.list_decision_records,
        overview.memory_stats,
        overview.vault_stats,
        overview.memory_status,
        overview.export_observations,
        overview.remove_observation,
        overview.purge_observations,
        overview.try_privacy_filter,
        saving.vault_save,
        saving.create_observation,
        saving.vault_bulk_save,
        sessions.vault_session_start,
        sessions.vault_session_end,
        sessions.list_sessions,
        standing.memory_standing,
    ),
)
