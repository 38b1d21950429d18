"""What is expected of a note, and which notes have a format of their own."""

from hive_desktop.base.settings import Settings
from hive_desktop.index.catalog import Note
from hive_desktop.notes.properties import as_spelt, name_key
from hive_desktop.vault.projects import Projects
from hive_desktop.vault.required_properties import required_of


def is_memory(path: str) -> bool:
    """Agents' memory is kept for good and found by search, so it is never stale or orphaned."""
    return "/memory/" in f"/{path}"


def is_skill(path: str) -> bool:
    """The format of a skill has its own properties, and allows no others."""
    return f"/{path}".endswith("/SKILL.md")


def absent_properties(note: Note, settings: Settings, projects: Projects) -> list[str]:
    """The required properties that it lacks. As in Obsidian, case does not count in their names."""
    if is_memory(note.path) or is_skill(note.path):
        return []
    names, values = note.property_names, {"type": note.type, "status": note.status}
    return [
        name
        for name in required_of(note.path, settings, projects)
        if as_spelt(name, names) not in names or values.get(name_key(name)) == ""
    ]
