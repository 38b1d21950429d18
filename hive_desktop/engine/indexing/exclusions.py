"""Which files stay out of search and health. They are indexed all the same, so links to them resolve."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hive_desktop.base.errors import Invalid
from hive_desktop.base.problems import Problem
from hive_desktop.base.settings import Settings
from hive_desktop.engine.protection.entries import names_in
from hive_desktop.index.catalog import Catalog
from hive_desktop.text import globs
from hive_desktop.vault import obsidian
from hive_desktop.vault.access import is_pattern
from hive_desktop.vault.dependencies import DependencyFolders
from hive_desktop.vault.files import VaultFiles
from hive_desktop.vault.paths import is_note

PathTest = Callable[[str], bool]
"""Takes a file's path, or a folder's with a closing slash."""


class ExclusionRules:
    def __init__(self, root: Path, settings: Settings, by_user: PathTest) -> None:
        self._by_user = by_user
        self.is_dependency: PathTest = (
            DependencyFolders(root).hold if settings.exclude_dependencies else lambda _: False
        )

    def __call__(self, path: str) -> bool:
        return self.is_dependency(path) or self._by_user(path)


@dataclass(frozen=True)
class ExcludedNotes:
    rules: ExclusionRules
    paths: frozenset[str]
    dependencies: frozenset[str]
    """Those of `paths` that are not the user's own notes."""
    catalog: Catalog

    @functools.cached_property
    def with_attachments(self) -> frozenset[str]:
        return self.paths.union(
            path for path in self.catalog.files() if not is_note(path) and self.rules(path)
        )


@dataclass(frozen=True)
class _Choices:
    """What the user excluded, here and in Obsidian."""

    settings: Settings
    excludes: PathTest
    problems: list[Problem]


class Exclusions:
    def __init__(self, files: VaultFiles, settings: Callable[[], Settings]) -> None:
        self._files = files
        self._settings = settings
        self._choices: _Choices | None = None
        self._forgotten = self._read_at = 0
        self._last_good_filters: list[str] = []
        self._notes: tuple[_Choices, int, ExcludedNotes] | None = None

    def current(self) -> ExclusionRules:
        return self._rules(self._current_choices())

    def among(self, catalog: Catalog) -> ExcludedNotes:
        """Worked out again only when the rules change, or a file comes or goes."""
        choices, version, cached = self._current_choices(), catalog.paths_version, self._notes
        if cached is None or cached[0] is not choices or cached[1] != version:
            rules = self._rules(choices)
            paths = frozenset(filter(rules, (note.path for note in catalog.notes())))
            notes = ExcludedNotes(rules, paths, frozenset(filter(rules.is_dependency, paths)), catalog)
            cached = self._notes = choices, version, notes
        return cached[2]

    def version(self) -> int:
        """Changes when Obsidian's settings may have."""
        return self._forgotten

    def forget(self) -> None:
        """Obsidian's settings may have changed."""
        self._forgotten += 1

    def absent(self) -> list[str]:
        """The excluded folders that the vault does not have, patterns apart."""
        names = (name for entry in self._settings().excluded_folders for name in self._names_in(entry))
        return [name for name in names if set(name).isdisjoint("*?[") and not self._exists(name)]

    def problems(self) -> list[Problem]:
        return self._current_choices().problems

    def _rules(self, choices: _Choices) -> ExclusionRules:
        return ExclusionRules(self._files.root, choices.settings, choices.excludes)

    def _current_choices(self) -> _Choices:
        settings, forgotten, choices = self._settings(), self._forgotten, self._choices
        if choices is None or choices.settings is not settings or self._read_at != forgotten:
            choices = self._choices = self._read(settings)
            self._read_at = forgotten
        return choices

    def _names_in(self, entry: str) -> list[str]:
        if is_pattern(entry) and "," not in entry and not entry.startswith(("/", "~/")):
            return [entry]  # Here `Inbox/*.md` means just the notes.
        return names_in(entry, self._files.root, self._exists)

    def _exists(self, path: str) -> bool:
        return self._files.stat(self._files.spelling(path)) is not None

    def _read(self, settings: Settings) -> _Choices:
        app_json = f"{obsidian.config_folder(self._files.root, settings)}/app.json"
        problems = []
        try:
            self._last_good_filters = obsidian.ignore_filters(self._files.root / app_json)
        except Invalid as error:
            problems.append(_unreadable(app_json, error.cause, bool(self._last_good_filters)))
        in_obsidian = obsidian.IgnoreFilters(self._last_good_filters)
        if in_obsidian.faults:
            problems.append(_bad_filters(app_json, in_obsidian.faults))
        names = (name for entry in settings.excluded_folders for name in self._names_in(entry))
        patterns = [f"/{name}" for name in names]

        def excludes(path: str) -> bool:
            return in_obsidian.match(path) or any(globs.matches(pattern, path) for pattern in patterns)

        has_any = patterns or self._last_good_filters
        return _Choices(settings, functools.cache(excludes) if has_any else lambda _: False, problems)


def _unreadable(app_json: str, cause: str, has_earlier: bool) -> Problem:
    meanwhile = "Its earlier excluded files still apply" if has_earlier else "Its excluded files do not apply"
    return Problem(
        "obsidian-settings",
        "warning",
        f"Obsidian's {app_json} cannot be read: {cause}. {meanwhile} in search and health.",
        "Correct the file, or restore it from git or a backup.",
    )


def _bad_filters(app_json: str, faults: list[str]) -> Problem:
    summary = f"{app_json} has an excluded-files filter that is not a valid regex, and so excludes nothing"
    more = f", and {len(faults) - 3} more" if len(faults) > 3 else ""
    return Problem(
        "obsidian-filter",
        "warning",
        f"{summary}: {', '.join(faults[:3])}{more}.",
        "Correct it in Obsidian, under Settings, Files and links, Excluded files.",
        without_quote=f"{summary}.",
    )
