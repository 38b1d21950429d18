"""Refusals, warnings and problems in words for people. Most are written for agents, and name their tools."""

import functools
import re

from hive_desktop.base.errors import HiveError
from hive_desktop.base.settings import Settings
from hive_desktop.calls.arguments import fields_of
from hive_desktop.features.catalog import registry

_PAGES = {
    "vault_history": "the Activity page",
    "vault_restore": "the Activity page",
    "vault_health": "the Health page",
    "vault_commit": "the Changes page",
}
SETTING_LABELS = {
    "hidden_folders": "Hidden folders",
    "readonly_folders": "Read-only folders",
    "review_folders": "Ask me first",
    "excluded_folders": "Excluded folders",
    "required_properties": "Required properties",
    "stale_threshold_days": "Days until a note is stale",
    "obsidian_language": "Obsidian's language",
    "undo_store_mib": "Room for undo",
    "commit_tick_s": "Seconds between commits",
    "sync_interval_s": "Sync by itself",
    "private_patterns": "More keywords",
    "worker_base_url": "Endpoint",
    "worker_model": "Model",
    "worker_budget_usd": "Monthly budget",
}
_SENTENCE_END = re.compile(r"(?<=[.?])( +)")
# What is in quotes, or is part of a path or a file's name, is the user's own text.
_NAME = re.compile(
    r"(?<!\w)'[^'\n]*'|“[^“”]*”|\[\[.*?\]\]"
    r"|(?<![\w/\\.-])(?P<name>[a-z]+(?:_[a-z]+)+(?![\w/\\-]|\.\w)|[a-z]+(?==))(?:\([^()]*\))?"
)


def for_people(message: HiveError | str) -> str:
    """Without wording of its own for people, an error loses the advice that only an agent can follow."""
    if isinstance(message, HiveError):
        return message.for_people or for_people(str(message))
    first, *rest = _SENTENCE_END.split(message.replace(" (with project left blank)", ""))
    advice = (space + _relabelled(sentence) for space, sentence in zip(rest[::2], rest[1::2], strict=True))
    return _relabelled(first) + "".join(each for each in advice if not is_for_agents(each))


def advice_for_people(advice: str) -> str:
    """The same for a text that states no cause, of which nothing may be left."""
    return for_people(f". {advice}").removeprefix(".").lstrip()


def is_for_agents(text: str) -> bool:
    return any(hit["name"] in _agents_words() for hit in _NAME.finditer(text))


def _relabelled(sentence: str) -> str:
    """Pages in place of tools, and labels in place of settings' keys."""

    def label(hit: re.Match[str]) -> str:
        if page := _PAGES.get(name := hit["name"]):
            return page if hit.start() else page[0].upper() + page[1:]
        # Somebody who has to edit the file needs the key.
        if name not in Settings.model_fields or "config.toml" in sentence:
            return hit[0]
        return f"“{SETTING_LABELS[name]}”" if name in SETTING_LABELS else f"{hit[0]} (in config.toml)"

    return _NAME.sub(label, sentence)


@functools.cache
def _agents_words() -> frozenset[str]:
    parameters = (name for each in registry.operations.values() for name in fields_of(each.input_type))
    return frozenset({*registry.operations, *parameters} - Settings.model_fields.keys())
