"""What is known of every file without reading it, held in memory and safe to use from any thread."""

import bisect
import itertools
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from hive_desktop.formats import decision_records, retirement, sessions
from hive_desktop.formats.retirement import Retirement
from hive_desktop.privacy.redaction import Secret

OBSERVATION_PROPERTY = "content_hash"

Item = TypeVar("Item")
Shape = Callable[[str, tuple[str, ...]], bool]
"""A predicate on a note's type and the names of their properties."""


class Note(NamedTuple):
    id: int
    path: str
    mtime: float
    size: int
    lines: int = 0
    title: str = ""
    type: str = ""
    status: str = ""
    team: str = ""
    created: str = ""
    """As written in the properties, so possibly not a date."""
    updated: str = ""
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    property_names: tuple[str, ...] = ()
    has_frontmatter: bool = False
    body_line: int = 1
    problem: str = ""
    """What is wrong with the frontmatter, as a clause; or, when `unreadable`, with the file."""
    problem_line: int = 1
    unreadable: bool = False
    conflict_line: int = 0
    has_plugin_data: bool = False
    """Whether the index holds less than its whole text."""
    secrets: tuple[Secret, ...] = ()

    @property
    def is_observation(self) -> bool:
        return OBSERVATION_PROPERTY in self.property_names

    @property
    def is_decision_record(self) -> bool:
        return not self.is_observation and decision_records.is_decision_record(self.path, self.type)

    @property
    def is_memory_entry(self) -> bool:
        return self.is_observation or self.type == sessions.TYPE or self.is_decision_record

    @property
    def retired(self) -> Retirement:
        """For memory only. Another note may be archived and still be true."""
        retired = retirement.of_status(self.status) if self.status else ""
        return retired if retired and self.is_memory_entry else ""


def retired_last(items: Iterable[Item], is_retired: Callable[[Item], object]) -> Iterator[Item]:
    """In the order given otherwise, and as lazily."""
    held = []
    for item in items:
        if is_retired(item):
            held.append(item)
        else:
            yield item
    yield from held


class Entry(NamedTuple):
    id: int
    stamp: int
    """Changes when the file does; 0 when only its content can tell."""
    note: Note | None
    """None for anything but Markdown."""


def _span(paths: list[str], folder: str) -> tuple[int, int]:
    if not folder:
        return 0, len(paths)
    # "0" is the character after "/".
    return bisect.bisect_left(paths, f"{folder}/"), bisect.bisect_left(paths, f"{folder}0")


class Catalog:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: dict[str, Entry] = {}
        self._by_id: dict[int, Note] = {}
        self._paths: list[str] = []
        self._note_paths: list[str] = []
        self._notes: list[Note] = []
        self._by_shape: defaultdict[tuple[str, tuple[str, ...]], set[str]] = defaultdict(set)
        self._unreadable: set[str] = set()
        self.paths_version = 0
        """Rises when a file comes or goes."""
        self.version = 0
        """Rises with every change, for callers that cache what they work out from the catalog."""

    def get(self, path: str) -> Note | None:
        entry = self._entries.get(path)
        return entry.note if entry else None

    def entry(self, path: str) -> Entry | None:
        return self._entries.get(path)

    def by_id(self, file_id: int) -> Note | None:
        return self._by_id.get(file_id)

    def notes(self, folder: str = "") -> list[Note]:
        """Every note below a folder, in path order."""
        with self._lock:
            return self._notes[slice(*_span(self._note_paths, folder))]

    def files(self, folder: str = "") -> list[str]:
        """The path of every file below a folder, attachments included, in order."""
        with self._lock:
            return self._paths[slice(*_span(self._paths, folder))]

    def entries(self, wanted: Callable[[str], bool] | None) -> tuple[list[str], list[Entry]]:
        """The paths of files in order, and the entry of each."""
        with self._lock:
            paths, entries = list(self._paths), list(map(self._entries.__getitem__, self._paths))
        if wanted is None:
            return paths, entries
        kept = list(map(wanted, paths))
        return list(itertools.compress(paths, kept)), list(itertools.compress(entries, kept))

    def count(self, folder: str = "") -> int:
        """How many notes lie below a folder."""
        with self._lock:
            start, end = _span(self._note_paths, folder)
        return end - start

    def unreadable(self) -> list[Note]:
        """The notes whose text the index lacks, in path order."""
        with self._lock:
            return [self._by_id[self._entries[path].id] for path in sorted(self._unreadable)]

    def subfolders(self, folder: str = "") -> list[str]:
        """The names of the folders directly inside one that hold a file at any depth."""
        names, depth = [], len(folder) + 1 if folder else 0
        with self._lock:
            position, end = _span(self._paths, folder)
            while position < end:
                path = self._paths[position]
                if (slash := path.find("/", depth)) < 0:
                    position += 1
                else:
                    names.append(path[depth:slash])
                    position = bisect.bisect_left(self._paths, f"{path[:slash]}0", position, end)
        return sorted(names)

    def of_type(self, note_type: str, folder: str = "") -> list[Note]:
        return self.shaped(lambda found, _: found == note_type, folder)

    def shaped(self, wanted: Shape, folder: str = "") -> list[Note]:
        """In path order. The notes that are not wanted cost nothing."""
        prefix = f"{folder}/" if folder else ""
        with self._lock:
            groups = [paths for shape, paths in self._by_shape.items() if wanted(*shape)]
            found = sorted(path for paths in groups for path in paths if path.startswith(prefix))
            return [self._by_id[self._entries[path].id] for path in found]

    def few_shaped(self, wanted: Shape, folder: str, most: int) -> list[int] | None:
        """The ids of such notes in any order, or None when there are more than `most`."""
        prefix = f"{folder}/" if folder else ""
        with self._lock:
            groups = [paths for shape, paths in self._by_shape.items() if wanted(*shape)]
            if sum(map(len, groups)) > most * (3 if folder else 1):
                return None
            ids = [self._entries[path].id for paths in groups for path in paths if path.startswith(prefix)]
        return ids if len(ids) <= most else None

    def replace_all(self, entries: Iterable[tuple[str, Entry]]) -> None:
        fresh = Catalog()
        fresh.apply(sorted(entries))
        with self._lock:
            self._entries, self._by_id, self._by_shape = fresh._entries, fresh._by_id, fresh._by_shape
            self._paths, self._note_paths, self._notes = fresh._paths, fresh._note_paths, fresh._notes
            self._unreadable = fresh._unreadable
            self.paths_version += 1
            self.version += 1

    def apply(self, changes: Iterable[tuple[str, Entry | None]]) -> None:
        with self._lock:
            for path, entry in changes:
                old = self._entries.get(path)
                if old and old.note:
                    self._forget_shape(old.note)
                    self._unreadable.discard(path)
                self.paths_version += (old is None) != (entry is None)
                if entry is not None:
                    self._put(path, entry, is_new=old is None)
                elif old is not None:
                    self._remove(path, old)
            self.version += 1

    def _put(self, path: str, entry: Entry, is_new: bool) -> None:
        self._entries[path] = entry
        if is_new:
            bisect.insort(self._paths, path)
        if note := entry.note:
            self._by_id[note.id] = note
            self._by_shape[note.type, note.property_names].add(path)
            if note.unreadable and not note.lines:
                self._unreadable.add(path)
            position = bisect.bisect_left(self._note_paths, path)
            if is_new:
                self._note_paths.insert(position, path)
                self._notes.insert(position, note)
            else:
                self._notes[position] = note

    def _remove(self, path: str, old: Entry) -> None:
        del self._entries[path], self._paths[bisect.bisect_left(self._paths, path)]
        if old.note:
            position = bisect.bisect_left(self._note_paths, path)
            del self._by_id[old.id], self._note_paths[position], self._notes[position]

    def _forget_shape(self, note: Note) -> None:
        shape = note.type, note.property_names
        self._by_shape[shape].discard(note.path)
        if not self._by_shape[shape]:
            del self._by_shape[shape]
