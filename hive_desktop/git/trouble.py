"""Why git could not do something, in words for people who do not use git."""

from collections.abc import Iterable
from dataclasses import replace

from hive_desktop.base.errors import Unavailable
from hive_desktop.base.problems import Problem, Severity
from hive_desktop.privacy.redaction import redact
from hive_desktop.vault.access import Access

_NAMED_PATHS = 5
_OUTPUT_CHARS = 400
_SAID = " It said: "


class GitTrouble(Unavailable):
    """Paths and git's own output are kept apart from the cause, since either may name a hidden note."""

    def __init__(
        self,
        key: str,
        cause: str,
        hint: str = "",
        *,
        paths: Iterable[str] = (),
        output: str = "",
        severity: Severity = "error",
    ) -> None:
        super().__init__(cause, hint)
        self.key = key
        self.paths = tuple(paths)
        self.in_vault = False
        """Whether `paths` have been made relative to the vault."""
        self.output = " ".join(redact(output[-8 * _OUTPUT_CHARS :]).split())[-_OUTPUT_CHARS:]
        self.severity = severity

    def told_to(self, access: Access) -> str:
        words = self.cause
        if visible := [path for path in self.paths if access.can_see(path)]:
            more = len(visible) - _NAMED_PATHS
            named = ", ".join(visible[:_NAMED_PATHS]) + (f" and {more} more" if more > 0 else "")
            words = f"{words.removesuffix('.')}: {named}."
        if self.output and access.sees_everything:
            words += f'{_SAID}"{self.output}"'
        return words

    def problem(self, access: Access) -> Problem:
        return Problem(self.key, self.severity, self.told_to(access), self.hint)


class Overtaken(GitTrouble):
    """Another program moved HEAD or changed the index first. Nothing was changed, so try again."""

    def __init__(self) -> None:
        super().__init__(
            "git-busy", "Another program keeps changing the repository.", "Hive Desktop will try again."
        )


def without_output(problem: Problem) -> Problem:
    """For a caller who sees only part of the vault: git and its hooks may name or quote any note."""
    return replace(problem, message=problem.message.partition(_SAID)[0])


def spoken(seconds: float) -> str:
    seconds = max(0, seconds)
    for size, unit in ((86_400, "days"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 1 or not seconds else f"{seconds:.1g} s"
