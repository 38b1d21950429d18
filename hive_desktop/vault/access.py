"""What one caller may see and change."""

from collections.abc import Iterable

from hive_desktop.base.errors import Forbidden, NotFound
from hive_desktop.vault.paths import name_key


def missing(path: str, hint: str = "") -> NotFound:
    """One wording for absent and hidden, so that a refusal does not tell them apart."""
    return NotFound(f"'{path}' was not found.", hint)


def closed(path: str) -> Forbidden:
    """One wording for read-only and hidden, whether or not the file exists."""
    return Forbidden(
        f"'{path}' is in a folder that is read-only or closed to you.",
        "Write elsewhere, or ask the vault's owner to change that in Hive Desktop's settings.",
    )


def _prefixes(folders: Iterable[str]) -> tuple[str, ...]:
    return tuple(f"{name_key(folder)}/" for folder in folders)


class Access:
    """Hidden, read-only and reviewed folders match in any case. `only` matches exactly, and None is no limit."""

    def __init__(
        self,
        hidden: Iterable[str] = (),
        readonly: Iterable[str] = (),
        only: Iterable[str] | None = None,
        reviewed: Iterable[str] = (),
    ) -> None:
        self.hidden_folders = tuple(hidden)
        self._hidden = _prefixes(self.hidden_folders)
        self._readonly = _prefixes(readonly)
        self._reviewed = _prefixes(reviewed)
        self._only = None if only is None else tuple(f"{folder}/" for folder in only)
        self.sees_everything = not self._hidden and self._only is None

    def can_see(self, path: str) -> bool:
        if self.sees_everything:
            return True
        if self._only is not None and not f"{path}/".startswith(self._only):
            return False
        return not f"{name_key(path)}/".startswith(self._hidden)

    def can_enter(self, folder: str) -> bool:
        """Also true on the way down to a folder that the caller is limited to."""
        if not folder or self.can_see(folder):
            return True
        return any(only.startswith(f"{folder}/") and self.can_see(only[:-1]) for only in self._only or ())

    def can_write(self, path: str) -> bool:
        return self.can_see(path) and not f"{name_key(path)}/".startswith(self._readonly)

    def needs_review(self, path: str) -> bool:
        return f"{name_key(path)}/".startswith(self._reviewed)

    def check_write(self, path: str) -> None:
        if not self.can_write(path):
            raise closed(path)
