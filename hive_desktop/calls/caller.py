"""Who is calling, and what their connection remembers."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from hive_desktop.base.profiles import Role
from hive_desktop.base.settings import Settings, validate
from hive_desktop.privacy.redaction import redact
from hive_desktop.state.journal import Change
from hive_desktop.state.members import Member
from hive_desktop.vault.access import Access

_READS_REMEMBERED = 10_000
_SESSION = "/session"  # shares its keys with notes' paths, which never start with a slash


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
    connection: str = field(default_factory=lambda: secrets.token_hex(8))
    """Journalled with each change, so that one connection's work can be told from another's."""
    session_id: str = ""
    """Of the session that this connection started and has not ended."""
    recalled: dict[str, list[str]] = field(default_factory=dict)
    """By project folder, the observations that vault_context has sent."""
    versions_read: dict[str, str] = field(default_factory=dict)
    """The hash of each note as this connection last knew it."""
    keep: Callable[[str, str | None], object] = lambda _key, _value: None
    """Hands a value to the launcher, which gives it back to `resume` after a restart. None removes the key."""

    @classmethod
    def from_settings(cls, name: str, role: Role, values: Mapping[str, str]) -> "Caller":
        """With those of a process's own settings that belong to its connection."""
        own = validate(values)
        scopes = own.vault_scopes if "vault_scopes" in values else None
        return cls(name, role, None, scopes, own.hidden_folders, own.readonly_folders)

    @property
    def actor(self) -> str:
        return f"{self.member.name} ({self.name})" if self.member else self.name

    def access(self, settings: Settings) -> Access:
        if self.role == "owner":
            return Access()
        return Access(
            settings.hidden_folders + self.hidden_folders,
            settings.readonly_folders + self.readonly_folders,
            self.member.folders if self.member else None,
        )

    def signature(self, author: str = "", team: str = "") -> tuple[str, str]:
        """The author and team to put in a note. A member cannot write under another's name."""
        return (self.member.name, self.member.team) if self.member else (author, team)

    def introduce(self, name: str) -> None:
        """A client's name ends up in menus and commits, so it is kept to one short line."""
        self.name = "".join(filter(str.isprintable, redact(name[:500])[:60])).strip() or self.name

    def resume(self, kept: Mapping[str, str]) -> None:
        self.versions_read = dict(kept)
        self.session_id = self.versions_read.pop(_SESSION, "")

    def set_session(self, session_id: str) -> None:
        self.session_id = session_id
        self.keep(_SESSION, session_id)

    def remember(self, path: str, content_hash: str | None) -> None:
        if self.versions_read.pop(path, None) != content_hash:
            self.keep(path, content_hash)
        if content_hash is not None:
            self.versions_read[path] = content_hash
        if len(self.versions_read) > _READS_REMEMBERED:
            self.remember(next(iter(self.versions_read)), None)

    def remember_own(self, change: Change) -> None:
        """A connection's own edit keeps its copy current, unless somebody else's came in between."""
        for edit in change.edits:
            if edit.before_hash is None or self.versions_read.get(edit.path) == edit.before_hash:
                self.remember(edit.path, edit.after_hash)
