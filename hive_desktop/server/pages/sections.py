"""The pages in the sidebar, in order."""

from typing import NamedTuple

from hive_desktop.base.profiles import Role


class Section(NamedTuple):
    path: str
    title: str
    icon: str
    chord: str
    """The key that leads there, after `g`."""
    group: str
    role: Role = "readonly"


SECTIONS = (
    Section("/", "Health", "health", "h", "vault"),
    Section("/changes", "Changes", "commit", "c", "vault", "owner"),
    Section("/activity", "Activity", "clock", "a", "vault"),
    Section("/search", "Search", "search", "s", "vault"),
    Section("/memory", "Memory", "memory", "m", "vault"),
    Section("/scrolls", "Scrolls", "scroll", "r", "guidance"),
    Section("/skills", "Skills", "skill", "k", "guidance"),
    Section("/sentinel", "Sentinel", "shield", "n", "guidance"),
    Section("/sync", "Sync", "sync", "y", "sharing"),
    Section("/team", "Team", "team", "t", "sharing", "admin"),
    Section("/audit", "Audit log", "list", "l", "sharing", "admin"),
    Section("/settings", "Settings", "settings", ",", "app", "owner"),
)
