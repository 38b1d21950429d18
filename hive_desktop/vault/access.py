"""What one caller may see and change."""

from collections.abc import Iterable
from typing import Literal

from hive_desktop.base.errors import Conflict, Forbidden, NotFound
from hive_desktop.text import globs
from hive_desktop.vault.paths import name_key

EVERYTHING = "**"
"""Among folders, the whole vault."""
Hold = Literal["writes", "all"]
"""What is refused throughout the vault, until its owner has decided what to protect."""


def missing(path: str, hint: str = "") -> NotFound:
    """One wording for absent and hidden, so that a refusal does not tell them apart."""
    return NotFound(f"'{path}' was not found.", hint)


def closed(path: str) -> Forbidden:
    """One wording for read-only and hidden, whether or not the file exists."""
    return Forbidden(
        f"'{path}' is in a folder that is read-only or closed to you.",
        "Write elsewhere, or ask the vault's owner to change that in Hive Desktop's settings.",
    )


def _held(refused: str) -> Conflict:
    return Conflict(
        f"{refused} until its owner has answered a question in Hive Desktop.",
        "Ask them to open Hive Desktop, and try again after that.",
    )


def is_pattern(folder: str) -> bool:
    return "*" in folder


class _Folders:
    def __init__(self, folders: Iterable[str]) -> None:
        self.names = tuple(folders)
        self._prefixes = tuple(f"{name_key(folder)}/" for folder in self.names)
        self._patterns = tuple(f"/{folder}" for folder in self.names if is_pattern(folder))

    def contain(self, path: str) -> bool:
        if f"{name_key(path)}/".startswith(self._prefixes):
            return True
        return bool(self._patterns) and any(globs.matches(pattern, path) for pattern in self._patterns)


class Access:
    """Hidden, read-only and reviewed folders match in any case. `only` matches exactly, and None is no limit."""

    def __init__(
        self,
        hidden: Iterable[str] = (),
        readonly: Iterable[str] = (),
        only: Iterable[str] | None = None,
        reviewed: Iterable[str] = (),
        hold: Hold | None = None,
    ) -> None:
        self._hidden, self._readonly, self._reviewed = map(_Folders, (hidden, readonly, reviewed))
        self.hidden_folders = self._hidden.names
        self.hold = hold
        only = () if hold == "all" else only
        self._only = None if only is None else tuple(f"{folder}/" for folder in only)
        self.sees_everything = not self.hidden_folders and self._only is None

    def is_same_as(self, other: "Access") -> bool:
        return self._terms() == other._terms()

    def _terms(self) -> object:
        return self.hidden_folders, self._readonly.names, self._reviewed.names, self._only, self.hold

    def can_see(self, path: str) -> bool:
        if self.sees_everything:
            return True
        if self._only is not None and not f"{path}/".startswith(self._only):
            return False
        return not self._hidden.contain(path)

    def can_enter(self, folder: str) -> bool:
        """Also true on the way down to a folder that the caller is limited to."""
        if not folder or self.can_see(folder):
            return True
        return any(only.startswith(f"{folder}/") and self.can_see(only[:-1]) for only in self._only or ())

    def can_write(self, path: str) -> bool:
        return not self.hold and self.can_see(path) and not self._readonly.contain(path)

    def needs_review(self, path: str) -> bool:
        return self._reviewed.contain(path)

    def check_entry(self) -> None:
        """Says so when nothing at all can be seen, or the vault would seem to be empty."""
        if self.hold == "all":
            raise _held("This vault is closed to agents")
        if EVERYTHING in self.hidden_folders:
            raise Forbidden("This vault is closed to agents.", "Its owner can change that in Hive Desktop.")

    def check_write(self, path: str) -> None:
        if self.hold:
            raise _held("Nothing can be changed in this vault")
        if not self.can_write(path):
            raise closed(path)
