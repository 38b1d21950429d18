"""A vault's index as one caller may see it. Hidden notes are in no result and no count."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from hive_desktop.calls.views.attachments import VisibleAttachments
from hive_desktop.calls.views.links import VisibleLinks
from hive_desktop.calls.views.properties import VisibleProperties
from hive_desktop.calls.views.queried import QueriedVault
from hive_desktop.calls.views.tasks import VisibleTasks
from hive_desktop.engine.indexing.exclusions import ExcludedNotes
from hive_desktop.engine.indexing.indexer import Indexer
from hive_desktop.index.catalog import OBSERVATION_PROPERTY, Note
from hive_desktop.index.projections.observations import Observations
from hive_desktop.index.search import passages, scanning, scoring
from hive_desktop.index.search.hits import Hit
from hive_desktop.index.search.question import Clock, Question, read_question
from hive_desktop.index.search.ranking import Ranking, ranked
from hive_desktop.index.search.selection import Selection, Source
from hive_desktop.vault.access import Access
from hive_desktop.vault.files import VaultFiles
from hive_desktop.vault.paths import is_within


class VisibleIndex:
    def __init__(self, indexer: Indexer, files: VaultFiles, access: Access, *, is_partial: bool) -> None:
        self.is_partial = is_partial
        """Whether the wait for the indexer ran out, so that answers may be incomplete."""
        self._indexer = indexer
        self._index = indexer.index
        self._catalog = indexer.index.catalog
        self._files = files
        self._access = access
        # None lets the queries skip their filters.
        visible = None if access.sees_everything else access.can_see
        self.links = VisibleLinks(indexer, files, visible)
        self.tasks = VisibleTasks(self._index, visible)
        self.property_use = VisibleProperties(self._index, visible)
        self.observations = Observations(self._index.database, visible)

    @property
    def progress(self) -> tuple[int, int] | None:
        """Files done and in all. None when a fault has stopped the indexing."""
        return None if not self._indexer.indexing and self._indexer.problems() else self._indexer.progress

    @cached_property
    def attachments(self) -> VisibleAttachments:
        return VisibleAttachments(self._indexer.extractor, self._catalog, self._access.can_see)

    @cached_property
    def _excluded(self) -> ExcludedNotes:
        return self._indexer.exclusions.among(self._catalog)

    @property
    def is_excluded(self) -> Callable[[str], bool]:
        """By Obsidian, by the settings, or as a dependency. That is not hidden: each feature decides if it counts."""
        return self._excluded.rules

    @property
    def is_dependency(self) -> Callable[[str], bool]:
        return self._excluded.rules.is_dependency

    def excluded_notes(self, folder: str = "") -> frozenset[str]:
        """The excluded notes below a folder. None when it is excluded itself, since it was then asked for."""
        paths = self._excluded.paths
        if not paths or (folder and self.is_excluded(f"{folder}/")):
            return frozenset()
        if folder:
            paths = paths.intersection(note.path for note in self._catalog.notes(folder))
        return paths if self._access.sees_everything else frozenset(filter(self._access.can_see, paths))

    def note(self, path: str) -> Note | None:
        return self._catalog.get(path) if self._access.can_see(path) else None

    def notes(self, folder: str = "", *, with_dependencies: bool = False) -> list[Note]:
        """The notes below a folder, in path order. Dependency folders inside it are left out."""
        notes = self._visible(self._catalog.notes(folder))
        return notes if with_dependencies else self._own(notes, folder)

    def unreadable(self, folder: str = "") -> list[Note]:
        """The notes that are known by name only."""
        return [note for note in self._visible(self._catalog.unreadable()) if is_within(note.path, folder)]

    def of_type(self, note_type: str, folder: str = "") -> list[Note]:
        return self._own(self._visible(self._catalog.of_type(note_type, folder)), folder)

    def decision_records(self, folder: str) -> list[Note]:
        """Without excluded ones. Each save asks, so it does no work for each observation or note of the vault."""
        others = self._catalog.shaped(lambda _, names: OBSERVATION_PROPERTY not in names, folder)
        is_excluded = self._indexer.exclusions.current()
        return self._visible(
            [note for note in others if note.is_decision_record and not is_excluded(note.path)]
        )

    def count(self, folder: str = "") -> int:
        """How many `notes` gives."""
        is_unfiltered = self._access.sees_everything and not self._excluded.dependencies
        return self._catalog.count(folder) if is_unfiltered else len(self.notes(folder))

    def files(self, folder: str = "") -> list[str]:
        """The path of every file below a folder, attachments included, in order."""
        return list(filter(self._access.can_see, self._catalog.files(folder)))

    def properties(self, path: str) -> dict[str, Any]:
        return self._index.properties(path) if self._access.can_see(path) else {}

    def queried(self, *, with_excluded: bool = False) -> QueriedVault:
        visible = None if self._access.sees_everything else self._access.can_see
        return QueriedVault(
            self._index,
            self._files,
            visible,
            frozenset() if with_excluded else self._excluded.with_attachments,
        )

    def is_excluded_file(self, path: str) -> bool:
        """As `is_excluded`, and quicker, for a file that exists."""
        return path in self._excluded.with_attachments

    def select(self, selection: Selection) -> Iterator[Note]:
        """In path order."""
        return self._narrowed(selection).notes(self._catalog)

    def ranked(self, query: str, selection: Selection, limit: int, offset: int = 0) -> list[Hit]:
        """By the words as typed, and nothing else."""
        notes = Source(self._index, self._narrowed(selection))
        return ranked(notes, Question(query, is_literal=True), limit, offset).hits

    def ranking(
        self,
        query: str,
        selection: Selection,
        clock: Clock,
        limit: int,
        offset: int = 0,
        *,
        width: int = scoring.PASSAGE_CHARS,
        attachments: Selection | None = None,
    ) -> Ranking:
        """By words, meaning and time. `attachments` selects PDFs and canvases to rank with the notes."""
        notes, others = Source(self._index, self._narrowed(selection)), self._source_of(attachments)
        question = read_question(
            self._index, query, clock, notes.selection.admits, self._indexer.embedder.meaning
        )
        return ranked(notes, question, limit, offset, attachments=others, width=width)

    def related(self, path: str) -> Iterator[tuple[str, float]]:
        """The other notes that are near it in meaning, nearest first, with their cosines."""
        near = self._indexer.embedder.related(path) if self._access.can_see(path) else ()
        return (
            each for each in near if each[0] != path and self.note(each[0]) and not self.is_excluded(each[0])
        )

    def scan(
        self, query: str, selection: Selection, *, is_regex: bool
    ) -> Generator[scanning.Match, None, None]:
        """The notes that hold a text, or match a pattern. Close it when done."""
        return self.scanner(query, selection, is_regex=is_regex).matches()

    def scanner(
        self, query: str, selection: Selection, *, is_regex: bool, attachments: Selection | None = None
    ) -> scanning.Scan:
        """As `scan`, for a caller that shows the lines or may stop early. Any `attachments` follow the notes."""
        sources = [Source(self._index, self._narrowed(selection)), self._source_of(attachments)]
        return scanning.Scan(list(filter(None, sources)), query, is_regex=is_regex)

    def best_passage(self, query: str, text: str, width: int) -> str:
        return passages.of_text(self._index, query, text, width)

    def _source_of(self, attachments: Selection | None) -> Source | None:
        return self.attachments.source(attachments) if attachments else None

    def _own(self, notes: list[Note], folder: str) -> list[Note]:
        dependencies = self._excluded.dependencies
        if not dependencies or self.is_dependency(f"{folder}/"):
            return notes
        return [note for note in notes if note.path not in dependencies]

    def _visible(self, notes: list[Note]) -> list[Note]:
        if self._access.sees_everything:
            return notes
        return [note for note in notes if self._access.can_see(note.path)]

    def _narrowed(self, selection: Selection) -> Selection:
        if self._access.sees_everything:
            return selection
        can_see, wanted = self._access.can_see, selection.visible
        return replace(selection, visible=lambda path: can_see(path) and (wanted is None or wanted(path)))
