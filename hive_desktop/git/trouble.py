"""Why git could not do something, in words for people who do not use git."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from hive_desktop.base.errors import Unavailable
from hive_desktop.base.plurals import listed
from hive_desktop.base.problems import Problem, Severity
from hive_desktop.privacy.redaction import redact
from hive_desktop.vault.access import Access

_OUTPUT_CHARS = 400
_SAID = " It said: "


class TroubleKind(StrEnum):
    """The values are the keys of problems in replies, so they never change."""

    NO_REPOSITORY = "git-no-repository"
    MISSING = "git-missing"
    FAILED = "git-failed"
    TIMEOUT = "git-timeout"
    DISK = "git-disk"
    BUSY = "git-busy"
    LOCKED = "git-lock"
    CONFLICT = "git-conflict"
    UNFINISHED = "git-unfinished"
    DETACHED = "git-detached"
    HOOK = "git-hook"
    COMMIT = "git-commit"
    REFUSED = "git-refused"
    SENTINEL = "git-sentinel"
    NO_IDENTITY = "git-identity"
    IGNORED = "git-ignored"
    EDITED_SINCE = "git-edited-since"
    DISCARDED = "git-discarded"
    SYNC_NO_REMOTE = "sync-no-remote"
    SYNC_REMOTE = "sync-remote"
    SYNC_UNRELATED = "sync-unrelated"
    SYNC_MERGE = "sync-merge"
    SYNC_CONFLICT = "sync-conflict"
    SYNC_UNCOMMITTED = "sync-uncommitted"
    SYNC_BUSY = "sync-busy"
    SYNC_INTERRUPTED = "sync-interrupted"


@dataclass(frozen=True)
class Audience:
    """Who is told of a trouble. The default is the vault's owner."""

    access: Access = field(default_factory=Access)
    is_member: bool = False
    """A member is on another machine, and is not told this one's paths."""

    @property
    def may_read_output(self) -> bool:
        """What git or a hook prints can name any note, and any folder of this machine."""
        return self.access.sees_everything and not self.is_member


ANYBODY = Audience(Access(only=()), is_member=True)
"""Is told only what every caller may know."""


class GitTrouble(Unavailable):
    """Paths and git's output stay out of the cause and the hint, since either may name a hidden note."""

    def __init__(
        self,
        kind: TroubleKind,
        cause: str,
        hint: str = "",
        *,
        repository_paths: Iterable[str] = (),
        paths: Iterable[str] = (),
        also_about: Iterable[str] = (),
        lines: Mapping[str, int] | None = None,
        location: Path | None = None,
        output: str = "",
        severity: Severity = "error",
    ) -> None:
        super().__init__(cause, hint, local=location is not None)
        self.kind = kind
        self.repository_paths = tuple(repository_paths)
        """As git names them. Nobody is told of these until `with_vault_paths` has replaced them."""
        self.paths = tuple(paths)
        """The vault paths that the message lists."""
        self.also_about = tuple(also_about)
        """Vault paths that it concerns but does not list, such as the folder of a nested repository."""
        self.lines = lines or {}
        """By vault path, the line that it is about."""
        self.location = location
        """The file or folder of this machine that the hint names."""
        self.output = " ".join(redact(output[-8 * _OUTPUT_CHARS :]).split())[-_OUTPUT_CHARS:]
        self.severity = severity

    @property
    def key(self) -> str:
        if self.kind is TroubleKind.LOCKED and self.location:
            return f"{self.kind}-{self.location.name}"
        return self.kind.value

    def with_vault_paths(
        self, paths: Iterable[str], also_about: Iterable[str], lines: Mapping[str, int] | None = None
    ) -> "GitTrouble":
        """A copy that has `paths` in place of its `repository_paths`."""
        return GitTrouble(
            self.kind,
            self.cause,
            self.hint,
            paths=(*self.paths, *paths),
            also_about=also_about,
            lines=lines or self.lines,
            location=self.location,
            output=self.output,
            severity=self.severity,
        )

    def told_to(self, audience: Audience) -> str:
        return self._cause_and_paths(audience.access) + self._quote(audience)

    def told_with_hint(self, audience: Audience) -> str:
        """Git's own words come last, since a desktop notice shows only the start."""
        return f"{self._cause_and_paths(audience.access)} {self.hint_for(audience)}{self._quote(audience)}"

    def _quote(self, audience: Audience) -> str:
        return f'{_SAID}"{self.output}"' if self.output and audience.may_read_output else ""

    def hint_for(self, audience: Audience) -> str:
        hides_location = audience.is_member or not all(map(audience.access.can_see, self.also_about))
        if self.local and hides_location:
            return "The vault's owner can see what to do in Hive Desktop."
        return self.hint

    def _cause_and_paths(self, access: Access) -> str:
        if not (visible := [path for path in self.paths if access.can_see(path)]):
            return self.cause
        named = [f"{path}:{self.lines[path]}" if path in self.lines else path for path in visible]
        return f"{self.cause.removesuffix('.')}: {listed(named)}."

    def for_log(self) -> tuple[str, str]:
        # Its wording can change while it lasts, as a lock file's age does.
        return self.key, self.told_to(Audience())

    def problem(self) -> Problem:
        owner = Audience()
        return Problem(
            self.key,
            self.severity,
            self.told_to(owner),
            self.hint,
            paths=(*self.paths, *self.also_about),
            local=self.local,
            without_quote=self._cause_and_paths(owner.access) if self.output else "",
        )


class Overtaken(GitTrouble):
    """Another program moved HEAD or changed the index first. Nothing was changed, so try again."""

    def __init__(self) -> None:
        super().__init__(
            TroubleKind.BUSY,
            "Another program keeps changing the repository.",
            "Nothing was changed, and that usually passes.",
        )


def format_duration(seconds: float) -> str:
    seconds = max(0, seconds)
    for size, unit in ((86_400, "days"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 1 or not seconds else f"{seconds:.1g} s"
