"""`SKILL.md` in the Agent Skills format, and how well a skill suits a task.

The format allows no properties but its own, so triggers are strings under `metadata`.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from hive_desktop.formats.records import text
from hive_desktop.formats.scrolls import listed, names_any
from hive_desktop.text import globs
from hive_desktop.text.folding import compose, fold

FILE_NAME = "SKILL.md"

_NAME = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_NAME_CHARS = 64
_DESCRIPTION_CHARS = 1024
_WORD = re.compile(r"[^\W_]{4,}")
# The format asks every description to say "use when ...", so these words do not tell skills apart.
_STOP_WORDS = {"about", "also", "asks", "from", "have", "into", "need", "needs", "should", "skill", "that", "them",
               "their", "then", "this", "user", "using", "want", "wants", "what", "when", "with", "your"}  # fmt: skip
_UNSPACED_SCRIPTS_FROM = "\u0e00"  # Thai, and later scripts such as Chinese, put no spaces between words.


@dataclass(frozen=True)
class Triggers:
    keywords: list[str]
    file_patterns: list[str]
    projects: list[str]
    tags: list[str]
    priority: int
    auto_load: bool | None
    """True matches every task, False none."""


def is_skill(path: str) -> bool:
    return path.endswith(f"/{FILE_NAME}")


def metadata(properties: Mapping[str, object]) -> dict[str, object]:
    found = properties.get("metadata")
    return found if isinstance(found, dict) else {}


def read_triggers(properties: Mapping[str, object]) -> Triggers:
    found = metadata(properties)
    priority = text(found, "priority")
    return Triggers(
        keywords=listed(found.get("keywords")),
        file_patterns=listed(found.get("file-patterns")),
        projects=listed(found.get("projects")),
        tags=listed(found.get("tags")),
        priority=int(priority) if re.fullmatch(r"-?[0-9]{1,9}", priority) else 0,
        auto_load={"true": True, "false": False}.get(text(found, "auto-load").lower()),
    )


def with_metadata(
    properties: Mapping[str, object], changes: Mapping[str, object]
) -> dict[str, object] | None:
    """The `metadata` property with these changes, as strings. None keeps a value, and a blank removes it."""
    merged = dict(metadata(properties))
    for name, value in changes.items():
        if value is not None:
            written = ", ".join(value) if isinstance(value, list) else str(value)
            merged[key := name.replace("_", "-")] = written.lower() if isinstance(value, bool) else written
            if not written:
                del merged[key]
    return merged or None


def name_fault(name: str) -> str:
    if len(name) <= _NAME_CHARS and _NAME.fullmatch(name) and name == name.lower():
        return ""
    return f"its name has to be up to {_NAME_CHARS} lowercase letters, digits and single hyphens"


def fault(properties: Mapping[str, object], folder_name: str) -> str:
    """Why hosts would reject the skill, as a clause; blank when they would not."""
    name, description = compose(text(properties, "name")), text(properties, "description").strip()
    if not name:
        return "it has no name property"
    if wrong := name_fault(name):
        return wrong
    if name != compose(folder_name):
        return f"its name is {name}, but its folder has another"
    if not 0 < len(description) <= _DESCRIPTION_CHARS:
        return f"it needs a description of up to {_DESCRIPTION_CHARS} characters"
    return ""


class Task:
    """What an agent is about to do."""

    def __init__(self, prompt: str, project_spellings: Collection[str], file_paths: Collection[str]) -> None:
        self._prompt = fold(prompt)
        self._words = _words(self._prompt)
        self._project = project_spellings
        self._files = file_paths

    def fit(self, triggers: Triggers, description: str) -> tuple[float, str]:
        """A score from 0 to 1, with its reason. The weights are Korva's."""
        if triggers.auto_load is False:
            return 0, ""
        hits = [
            (0.45, "file", [p for p in triggers.file_patterns if self._has_file(p)]),
            (0.30, "keyword", [word for word in triggers.keywords if self._mentions(word)]),
            (0.15, "project", [name for name in triggers.projects if names_any([name], self._project)]),
            (0.10, "tag", [tag for tag in triggers.tags if self._mentions(tag)]),
        ]
        if not (triggers.file_patterns or triggers.keywords or triggers.projects):
            shared = sorted(self._words & _words(fold(description)))
            hits.append((0.05 * min(len(shared), 4), "description", shared))
        reasons = "; ".join(f"{kind}: {', '.join(found[:4])}" for _, kind, found in hits if found)
        if not reasons:
            return (0.05, "always loaded") if triggers.auto_load else (0, "")
        return round(sum(weight for weight, _, found in hits if found), 2), reasons

    def _has_file(self, pattern: str) -> bool:
        # Agents often give absolute paths, so a pattern may start at any depth.
        return any(globs.matches(f"**/{pattern.removeprefix('./')}", path) for path in self._files)

    def _mentions(self, phrase: str) -> bool:
        """As whole words, in scripts that put spaces between them."""
        phrase = fold(phrase)
        if phrase[0] >= _UNSPACED_SCRIPTS_FROM:
            return phrase in self._prompt
        return bool(re.search(rf"(?<![^\W_]){re.escape(phrase)}s?(?![^\W_])", self._prompt))


def _words(folded: str) -> set[str]:
    return {word.removesuffix("s") for word in _WORD.findall(folded) if word not in _STOP_WORDS}
