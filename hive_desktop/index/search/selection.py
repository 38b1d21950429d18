"""Which notes a search may return."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from hive_desktop.index.catalog import Catalog, Note
from hive_desktop.notes.encoding import fold
from hive_desktop.vault.paths import is_within


@dataclass(frozen=True)
class Selection:
    """A blank field is no limit. Type, status, team and tag match whatever their case."""

    folder: str = ""
    type: str = ""
    status: str = ""
    team: str = ""
    tag: str = ""
    """With or without `#`. It also matches the tags nested below it, as in Obsidian."""
    property_name: str = ""
    """A property that the note must have."""
    visible: Callable[[str], bool] | None = None

    def admits(self, note: Note) -> bool:
        return (
            is_within(note.path, self.folder)
            and (not self.type or _is_among(self.type, note.type))
            and (not self.status or _is_among(self.status, note.status))
            and (not self.team or _is_among(self.team, note.team))
            and (not self.tag or _has_tag(note, self.tag))
            and (not self.property_name or self.property_name in note.property_names)
            and (self.visible is None or self.visible(note.path))
        )

    def notes(self, catalog: Catalog) -> Iterator[Note]:
        """In path order."""
        return filter(self.admits, catalog.notes(self.folder))


def _is_among(wanted: str, field: str) -> bool:
    """A property may be a list, which the catalog joins with commas."""
    wanted, field = fold(wanted).strip(), fold(field)
    return wanted == field or wanted in field.split(", ")


def _has_tag(note: Note, tag: str) -> bool:
    return bool(note.tags) and any(is_within(fold(each), fold(tag).strip("# /") or "#") for each in note.tags)
