"""Scrolls and skills: guidance that agents are handed."""

from hive_desktop.calls.registry import Feature
from hive_desktop.features.guidance import scrolls, skill_history, skill_sync, skills

FEATURE = Feature(
    operations=(
        scrolls.list_scrolls,
        scrolls.read_scroll,
        scrolls.save_scroll,
        scrolls.switch_scroll,
        scrolls.delete_scroll,
        skill_history.skill_history,
        skill_sync.sync_skills,
        skills.vault_skill_match,
        skills.list_skills,
        skills.read_skill,
        skills.save_skill,
        skills.delete_skill,
    ),
    guards=(scrolls.scrolls_stay_in_their_writers_projects, skills.limited_members_add_no_skills),
)
