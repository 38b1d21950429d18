"""The health checks. Each counts its issues from the index, and words only those that are shown."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal, NamedTuple

from hive_desktop.base.problems import Severity
from hive_desktop.calls.call import Call
from hive_desktop.calls.views.index import VisibleIndex
from hive_desktop.features.health.broken_links import BrokenLinks
from hive_desktop.features.health.conventions import absent_properties, is_memory, is_skill
from hive_desktop.features.health.fixes import Fix, can_fill, link_fix
from hive_desktop.features.health.kinds import Kind
from hive_desktop.features.links.backlinks import described, shortened
from hive_desktop.index.catalog import Note
from hive_desktop.vault.conflicted_copies import is_conflicted_copy
from hive_desktop.vault.projects import SECTIONS

Check = Literal["frontmatter", "stale", "links", "orphans", "conflicts", "secrets"]

_DAY_S = 86_400
_OBSIDIAN_GITS_CONFLICTS = "conflict-files-obsidian-git.md"


class Detail(NamedTuple):
    line: int
    message: str
    suggestion: str = ""
    fix: Fix | None = None
    kind: Kind | None = None
    """None for a broken link, whose kind depends on the other links to its target."""
    remark: str = ""
    """What a person needs to know beyond the kind."""


@dataclass(frozen=True)
class Findings:
    severity: Severity
    counts: dict[str, int]
    """The number of issues in each file, in path order."""
    describe: Callable[[str, slice], Iterable[Detail]]
    """Some of one file's issues."""


def _one_each(severity: Severity, details: dict[str, Detail]) -> Findings:
    return Findings(severity, dict.fromkeys(details, 1), lambda path, _: [details[path]])


def idle_days(note: Note) -> float:
    """Since the file or its `updated` property last changed, whichever is later."""
    days = (time.time() - note.mtime) / _DAY_S
    updated = _as_date(note.updated)
    return min(days, (date.today() - updated).days) if updated else days


def is_stale(note: Note, threshold_days: int) -> bool:
    return note.status.lower() == "active" and not is_memory(note.path) and idle_days(note) > threshold_days


def _as_date(written: str) -> date | None:
    try:
        return date.fromisoformat(written[:10]) if written else None
    except ValueError:
        return None


def _never(_path: str) -> bool:
    return False


class Checker:
    """The checks of one folder."""

    def __init__(self, call: Call, index: VisibleIndex, folder: str) -> None:
        self._call = call
        self._index = index
        self._folder = folder
        # A folder that is asked for by name is checked, excluded or not.
        self._excluded = _never if folder and index.is_excluded(f"{folder}/") else index.is_excluded
        self._is_dependency = _never if index.is_dependency(f"{folder}/") else index.is_dependency
        self.broken_links = BrokenLinks(call, index, folder, self._excluded)

    def run(self, check: Check) -> list[Findings]:
        checks = {
            "frontmatter": self._frontmatter,
            "stale": self._stale,
            "links": self._links,
            "orphans": self._orphans,
            "conflicts": self._conflicts,
            "secrets": self._secrets,
        }
        return list(checks[check]())

    @cached_property
    def notes(self) -> list[Note]:
        return self._index.notes(self._folder)

    @cached_property
    def _checked(self) -> list[Note]:
        """What the user excluded is checked only for conflicts and secrets, and dependencies for nothing."""
        excluded = self._index.excluded_notes(self._folder)
        return [note for note in self.notes if note.path not in excluded]

    def stale_notes(self) -> list[Note]:
        return [note for note in self._checked if is_stale(note, self._call.settings.stale_threshold_days)]

    def _frontmatter(self) -> Iterator[Findings]:
        faulty = {note.path: note for note in self._checked if note.problem or self._absent(note)}
        yield Findings(
            "error", dict.fromkeys(faulty, 1), lambda path, _: [self._property_error(faulty[path])]
        )
        dates = {note.path: detail for note in self._checked if (detail := _bad_date(note))}
        yield _one_each("warning", dates)

    def _absent(self, note: Note) -> list[str]:
        return absent_properties(note, self._call.settings, self._call.projects)

    def _property_error(self, note: Note) -> Detail:
        if note.unreadable:
            return Detail(0, f"Unreadable file: {note.problem}", kind="unreadable", remark=note.problem)
        if note.problem:
            return Detail(
                note.problem_line, f"Invalid frontmatter: {note.problem}", kind="invalid_properties"
            )
        absent = self._absent(note)
        message = (
            "Missing required fields" if note.has_frontmatter else "Missing frontmatter and required fields"
        )
        fix = Fix(path=note.path, kind="properties") if can_fill(absent) else None
        names = ", ".join(absent)
        return Detail(0, f"{message}: {names}", fix=fix, kind="missing_properties", remark=f"Lacks {names}")

    def _stale(self) -> Iterator[Findings]:
        threshold = self._call.settings.stale_threshold_days
        details = {}
        for note in self.stale_notes():
            days = f"{idle_days(note):.0f} days"
            message = f"Stale: active, but unchanged for {days} (threshold {threshold})"
            details[note.path] = Detail(0, message, kind="stale", remark=f"Unchanged for {days}")
        yield _one_each("warning", details)

    def _links(self) -> Iterator[Findings]:
        def describe(path: str, shown: slice) -> Iterator[Detail]:
            for broken in self._index.links.broken_in(path)[shown]:
                said = described(broken, self.broken_links.suggestion(broken))
                message = f"Broken link {said.link}: {said.reason}"
                yield Detail(
                    said.line, message, said.suggestion, link_fix(broken) if said.suggestion else None
                )

        yield Findings("warning", self.broken_links.counts, describe)

    def _orphans(self) -> Iterator[Findings]:
        # Agents reach sections, scrolls and skills through their own tools.
        scrolls = {note.path for note in self._index.of_type("scroll", self._folder)}
        sections = tuple(f"/{name}" for name in SECTIONS.values())
        orphans = [
            path
            for path in self._index.links.orphans(self._folder)
            if not (
                path.endswith(sections)
                or path in scrolls
                or is_skill(path)
                or is_memory(path)
                or self._excluded(path)
            )
        ]
        detail = Detail(0, "Orphan: nothing links to this note", kind="orphan")
        yield _one_each("warning", dict.fromkeys(orphans, detail))

    def _conflicts(self) -> Iterator[Findings]:
        message = "Conflict markers: keep the text that you want, and remove the marker lines"
        marked = (note for note in self.notes if note.conflict_line)
        yield _one_each("error", {n.path: Detail(n.conflict_line, message, kind="conflict") for n in marked})
        every_file = self._index.files(self._folder)
        copies = (path for path in every_file if is_conflicted_copy(path) or path == _OBSIDIAN_GITS_CONFLICTS)
        files = [path for path in copies if not self._is_dependency(path)]
        message = "Conflicted copy left by a sync: merge what you need from it, then delete it"
        yield _one_each("warning", dict.fromkeys(files, Detail(0, message, kind="conflicted_copy")))

    def _secrets(self) -> Iterator[Findings]:
        secrets = {note.path: note.secrets for note in self.notes if note.secrets}

        def describe(path: str, shown: slice) -> Iterator[Detail]:
            for secret in secrets[path][shown]:
                message = f"Possible secret ({secret.kind}): remove it and have it replaced"
                yield Detail(secret.line, message, kind="secret", remark=secret.kind)

        yield Findings("error", {path: len(found) for path, found in secrets.items()}, describe)


def _bad_date(note: Note) -> Detail | None:
    for name, written in (("created", note.created), ("updated", note.updated)):
        if written and not _as_date(written) and "{{" not in written and "<%" not in written:
            value = shortened(written)
            message = f"Unparseable date in {name}: '{value}' is not a real YYYY-MM-DD"
            return Detail(0, message, kind="date", remark=f"{name}: {value}")
    return None
