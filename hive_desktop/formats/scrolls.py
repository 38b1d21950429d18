"""The properties that say for which projects a scroll (a note of guidance for agents) is switched on."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from hive_desktop.text.folding import fold

TYPE = "scroll"
EVERY_PROJECT = "*"


def listed(value: object) -> list[str]:
    """A property as a list of words, whether it is written as a list or with commas."""
    items = value if isinstance(value, list) else [] if value is None else str(value).split(",")
    return [word for item in items if item is not None and (word := str(item).strip())]


def names_any(written: Collection[str], spellings: Collection[str]) -> bool:
    return not {*map(fold, written)}.isdisjoint(map(fold, spellings))


@dataclass(frozen=True)
class Switch:
    projects: list[str]
    except_projects: list[str]
    paused_projects: list[str]
    """What `projects` held when the whole scroll was switched off."""

    @classmethod
    def of(cls, properties: Mapping[str, object]) -> "Switch":
        return cls(
            *(listed(properties.get(key)) for key in ("projects", "except_projects", "paused_projects"))
        )

    @property
    def names(self) -> list[str]:
        return [*self.projects, *self.except_projects, *self.paused_projects]

    def is_on(self, spellings: Collection[str]) -> bool:
        """`spellings` are the ways to write one project."""
        named = names_any(self.projects, [EVERY_PROJECT, *spellings])
        return named and not names_any(self.except_projects, spellings)

    def paused(self) -> "Switch":
        return Switch([], self.except_projects, self.projects or self.paused_projects)

    def resumed(self, otherwise: list[str]) -> "Switch":
        """On as it was before it was paused, or else for `otherwise`."""
        return self if self.projects else Switch(self.paused_projects or otherwise, self.except_projects, [])

    def everywhere(self) -> "Switch":
        named = self.projects or self.paused_projects
        return Switch(named if EVERY_PROJECT in named else [EVERY_PROJECT, *named], [], [])

    def turned(self, on: bool, label: str, spellings: Collection[str]) -> "Switch":
        """For one project."""
        if self.is_on(spellings) == on:
            return self
        projects = [name for name in self.projects if not names_any([name], spellings)]
        excepted = [name for name in self.except_projects if not names_any([name], spellings)]
        if EVERY_PROJECT in projects:
            return replace(self, projects=projects, except_projects=excepted if on else [*excepted, label])
        return replace(self, projects=[*projects, label] if on else projects, except_projects=excepted)

    def as_properties(self) -> dict[str, object]:
        return {
            "projects": self.projects,
            "except_projects": self.except_projects or None,
            "paused_projects": self.paused_projects or None,
        }
