"""Which notes a search may return."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from hive_desktop.index.catalog import Catalog, Note
from hive_desktop.text.folding import fold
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
            and self._admits_shape(note.type, note.property_names)
            and (not self.status or _is_among(self.status, note.status))
            and (not self.team or _is_among(self.team, note.team))
            and (not self.tag or _has_tag(note, self.tag))
            and (self.visible is None or self.visible(note.path))
        )

    def few_ids(self, catalog: Catalog, most: int) -> list[int] | None:
        """The notes that could be admitted, if the folder or the type quickly narrows them to `most`."""
        if self.folder and catalog.count(self.folder) <= most:
            return [note.id for note in catalog.notes(self.folder)]
        if not (self.type or self.property_name):
            return None
        return catalog.few_shaped(self._admits_shape, self.folder, most)

    def _admits_shape(self, note_type: str, property_names: tuple[str, ...]) -> bool:
        has_property = not self.property_name or self.property_name in property_names
        return has_property and (not self.type or _is_among(self.type, note_type))

    def notes(self, catalog: Catalog) -> Iterator[Note]:
        """In path order."""
        return filter(self.admits, catalog.notes(self.folder))


def _is_among(wanted: str, field: str) -> bool:
    """A property may be a list, which the catalog joins with commas."""
    wanted, field = fold(wanted).strip(), fold(field)
    return wanted == field or wanted in field.split(", ")


def _has_tag(note: Note, tag: str) -> bool:
    return bool(note.tags) and any(is_within(fold(each), fold(tag).strip("# /") or "#") for each in note.tags)
