"""A vault's Sentinel rules, and the report of checking files against them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from hive_desktop.base.errors import HiveError
from hive_desktop.base.problems import Problem
from hive_desktop.base.settings import Settings
from hive_desktop.formats import rules
from hive_desktop.formats.rule_findings import Finding, TooSlow, is_binary, lines_of, rules_for, scan
from hive_desktop.formats.rules import Fault, RuleSet
from hive_desktop.vault.files import VaultFiles
from hive_desktop.vault.paths import is_note, name_key

_ATTACHMENTS = (
    ".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".avif", ".heic", ".pdf", ".zip", ".mp3", ".wav", ".m4a",
    ".ogg", ".flac", ".3gp", ".mp4", ".webm", ".ogv", ".mov", ".mkv",
)  # fmt: skip


@dataclass(frozen=True)
class Report:
    errors: int
    warnings: int
    total: int
    findings: list[Finding]
    """Errors first, then by path and line. It may be a page of the `total`."""
    bad_rules: list[Finding]


def report(findings: Iterable[Finding], bad_rules: list[Finding], page: slice = slice(None)) -> Report:
    ordered = sorted(findings, key=lambda found: (found.severity != "error", found.path, found.line))
    errors, warnings = (sum(found.severity == kind for found in ordered) for kind in ("error", "warning"))
    return Report(errors, warnings, len(ordered), ordered[page], bad_rules)


def is_exempt(path: str, rules_file: str) -> bool:
    return path.lower().endswith(_ATTACHMENTS) or name_key(path) == name_key(rules_file)


class Sentinel:
    """The rules as they are on disk at this moment. With no rules file, there are none."""

    def __init__(self, files: VaultFiles, settings: Settings) -> None:
        self.path = settings.rules_file.replace("\\", "/").removeprefix("./")
        try:
            found = rules.parse(files.read(self.path) or b"") if self.path else RuleSet()
        except HiveError as error:
            found = RuleSet((), (Fault(1, error.cause),))
        self.rules = list(found.rules)
        self.bad_rules = [self._about_rules(fault) for fault in found.faults]

    def _about_rules(self, fault: Fault) -> Finding:
        return Finding(self.path, fault.line, "rules", "error", fault.message)

    def check(self, paths: Iterable[str], read: Callable[[str], bytes | None]) -> list[Finding]:
        """A rule that takes too long joins `bad_rules`, and is not tried on later files."""
        findings = []
        for path in paths if self.rules else ():
            if is_exempt(path, self.path) or not (applying := rules_for(path, self.rules)):
                continue
            try:
                lines = lines_of(data := read(path))
            except HiveError as error:
                findings.append(Finding(path, 0, "unchecked", "warning", error.cause))
                continue
            if data and not is_note(path) and is_binary(data):
                continue
            for rule in applying:
                try:
                    findings += scan(rule, path, lines)
                except TooSlow as slow:
                    self.rules.remove(rule)
                    self.bad_rules.append(self._about_rules(Fault(1, str(slow))))
        return findings

    def problems(self) -> list[Problem]:
        return [
            Problem(
                "sentinel-rules",
                "error",
                f"Sentinel is not applying all of {self.path} (line {fault.line}). {fault.message}",
                "The vault's owner can see each fault with `hive-desktop check`.",
                paths=(self.path,),
            )
            for fault in self.bad_rules[:1]
        ]
