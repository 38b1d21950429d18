"""Who is calling, and what their connection remembers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from hive_desktop.base.profiles import Role
from hive_desktop.base.settings import validate
from hive_desktop.notes.redaction import redact
from hive_desktop.state.members import Member

_READS_REMEMBERED = 10_000


@dataclass
class Caller:
    name: str
    """The MCP host's name for itself, or the interface: "window", "cli", "rest"."""
    role: Role
    member: Member | None = None
    scopes: Mapping[str, str] | None = None
    """None takes the vault's."""
    hidden_folders: tuple[str, ...] = ()
    readonly_folders: tuple[str, ...] = ()
    is_person: bool = False
    """Somebody looking at pages, whose calls are not agents' usage."""
    remembered: dict[str, str] = field(default_factory=dict)
    """What operations keep for this connection, such as the session that it started."""
    versions_read: dict[str, str] = field(default_factory=dict)
    """The hash of each note as this connection last knew it."""

    @classmethod
    def from_settings(cls, name: str, role: Role, values: Mapping[str, str]) -> "Caller":
        """With those of a process's own settings that belong to its connection."""
        own = validate(values)
        scopes = own.vault_scopes if "vault_scopes" in values else None
        return cls(name, role, None, scopes, own.hidden_folders, own.readonly_folders)

    @property
    def actor(self) -> str:
        return f"{self.member.name} ({self.name})" if self.member else self.name

    def introduce(self, name: str) -> None:
        """A client's name ends up in menus and commits, so it is kept to one short line."""
        self.name = "".join(filter(str.isprintable, redact(name[:500])[:60])).strip() or self.name

    def remember(self, path: str, content_hash: str | None) -> None:
        self.versions_read.pop(path, None)
        if content_hash is not None:
            self.versions_read[path] = content_hash
        if len(self.versions_read) > _READS_REMEMBERED:
            self.versions_read.pop(next(iter(self.versions_read)), None)
