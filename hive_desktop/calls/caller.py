"""Who is calling, and what their connection remembers."""

import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from hive_desktop.base.actors import OWNERS_INTERFACES, author_name
from hive_desktop.base.profiles import Role
from hive_desktop.base.settings import FolderLists, validate
from hive_desktop.calls.reads import Reads
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.machine.workplace import Workplace
from hive_desktop.privacy.redaction import redact
from hive_desktop.state.members import Member
from hive_desktop.vault.access import Access

_SESSION, _BRIEFED = (
    "/session",
    "/briefed",
)  # they share their keys with notes' paths, which never start with a slash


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
    review_folders: tuple[str, ...] = ()
    asks_first: bool = False
    """Whether every write of this connection waits for the owner's review."""
    is_person: bool = False
    """Somebody looking at pages, whose calls are not agents' usage."""
    connection: str = field(default_factory=lambda: secrets.token_hex(8))
    """Journalled with each change, so that one connection's work can be told from another's."""
    connected_at: float = field(default_factory=time.time)
    launched_in: Workplace | None = None
    roots: tuple[Workplace, ...] = ()
    """The host's MCP roots, as it last gave them."""
    session_id: str = ""
    """Of the session that this connection started and has not ended."""
    briefed: str = ""
    """The folder of the project that it last asked to be briefed on."""
    is_shared: bool = False
    """Whether it stands for every program that has one token."""
    is_oriented: bool = False
    """Whether a briefing has described the vault to this connection."""
    names: dict[tuple[str, str], str] = field(default_factory=dict)
    """By project folder and `[[name]]`, the note that it last led this connection to."""
    recalled: dict[str, list[str]] = field(default_factory=dict)
    """By project folder, the observations that vault_context has sent."""
    keep: Callable[[str, str | None], object] = lambda _key, _value: None
    """Hands a value to the launcher, which gives it back to `resume` after a restart. None removes the key."""
    reads: Reads = field(init=False, compare=False)

    def __post_init__(self) -> None:
        self.reads = Reads(lambda path, value: self.keep(path, value))

    @classmethod
    def from_settings(cls, name: str, role: Role, values: Mapping[str, str]) -> "Caller":
        """With those of a process's own settings that belong to its connection."""
        own = validate(values)
        scopes = own.vault_scopes if "vault_scopes" in values else None
        return cls(name, role, None, scopes, own.hidden_folders, own.readonly_folders, own.review_folders)

    @property
    def actor(self) -> str:
        return author_name(self.name, self.member.name if self.member else "")

    @property
    def is_limited(self) -> bool:
        """Whether this is a member who is limited to some projects."""
        return self.member is not None and self.member.folders is not None

    @property
    def workplaces(self) -> tuple[Workplace, ...]:
        return self.roots + ((self.launched_in,) if self.launched_in else ())

    @property
    def folder_lists(self) -> FolderLists:
        return {
            "hidden_folders": self.hidden_folders,
            "readonly_folders": self.readonly_folders,
            "review_folders": self.review_folders,
        }

    def access(self, vault: OpenVault) -> Access:
        """As the vault's folders lie at this moment."""
        if self.role == "owner":
            return Access()
        if vault.undecided:
            return Access(hold="all")
        self.member = self.member and vault.protection.member_now(self.member)
        return vault.protection.access(self.folder_lists, self.member.folders if self.member else None)

    def signature(self, author: str = "", team: str = "") -> tuple[str, str]:
        """The author and team to put in a note. A member cannot write under another's name."""
        return (self.member.name, self.member.team) if self.member else (author, team)

    def introduce(self, name: str) -> None:
        """A client's name ends up in menus and commits, so it is kept to one short line."""
        self.name = "".join(filter(str.isprintable, redact(name[:500])[:60])).strip() or self.name
        if self.name in OWNERS_INTERFACES:  # which pages show as "You"
            self.name += " (MCP)"

    def resume(self, kept: Mapping[str, str]) -> None:
        self.session_id, self.briefed = kept.get(_SESSION, ""), kept.get(_BRIEFED, "")
        self.reads.resume({path: value for path, value in kept.items() if path not in (_SESSION, _BRIEFED)})

    def start_afresh(self, at: float) -> None:
        """For a new conversation on the same connection, whose model has been told nothing."""
        self.set_session("")
        self.set_briefed("")
        self.connected_at, self.is_oriented, self.recalled = at, False, {}

    def set_briefed(self, folder: str) -> None:
        if not self.is_shared:
            self.briefed = folder
            self.keep(_BRIEFED, folder)

    def set_session(self, session_id: str) -> None:
        self.session_id = session_id
        self.keep(_SESSION, session_id)
