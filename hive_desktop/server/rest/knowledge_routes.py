"""Korva's routes for scrolls and skills, and routes for Sentinel."""

from hive_desktop.features.guidance.scrolls import (
    SavedScroll,
    delete_scroll,
    list_scrolls,
    read_scroll,
    save_scroll,
    switch_scroll,
)
from hive_desktop.features.guidance.skill_history import skill_history
from hive_desktop.features.guidance.skills import (
    SavedSkill,
    delete_skill,
    list_skills,
    read_skill,
    save_skill,
)
from hive_desktop.features.sentinel.checking import check_vault, read_rules, save_rules, try_rules
from hive_desktop.server.rest.endpoints import Endpoint

_SCROLLS = "/admin/scrolls/private"
_SKILLS = "/admin/skills"
_KORVAS_NAMES = {"id": "name", "team_id": "team"}


def _saved(result: SavedScroll | SavedSkill) -> dict[str, object]:
    return {"status": "saved", **vars(result)}


def _deleted(result: SavedScroll | SavedSkill) -> dict[str, object]:
    return {"status": "deleted", "id": result.id}


ENDPOINTS = [
    Endpoint("GET", _SCROLLS, list_scrolls, renamed=_KORVAS_NAMES, fixed={"with_content": True}),
    Endpoint("POST", _SCROLLS, save_scroll, renamed=_KORVAS_NAMES, shape=_saved),
    Endpoint("GET", _SCROLLS + "/{id}", read_scroll, renamed=_KORVAS_NAMES),
    Endpoint("DELETE", _SCROLLS + "/{id}", delete_scroll, renamed=_KORVAS_NAMES, shape=_deleted),
    Endpoint("PUT", _SCROLLS + "/{id}/switch", switch_scroll, renamed=_KORVAS_NAMES, shape=_saved),
    Endpoint("GET", _SKILLS, list_skills, renamed=_KORVAS_NAMES, fixed={"with_body": True}),
    Endpoint("POST", _SKILLS, save_skill, renamed=_KORVAS_NAMES, shape=_saved),
    Endpoint("GET", _SKILLS + "/{id}", read_skill, renamed=_KORVAS_NAMES),
    Endpoint("DELETE", _SKILLS + "/{id}", delete_skill, renamed=_KORVAS_NAMES, shape=_deleted),
    Endpoint("GET", _SKILLS + "/{id}/history", skill_history, renamed=_KORVAS_NAMES),
    Endpoint("GET", "/admin/sentinel/rules", read_rules),
    Endpoint("PUT", "/admin/sentinel/rules", save_rules),
    Endpoint("POST", "/admin/sentinel/try", try_rules),
    Endpoint("GET", "/admin/sentinel/check", check_vault),
]
