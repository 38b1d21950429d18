"""Applying Sentinel's rules to a file, a line at a time."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from hive_desktop.formats.rules import Rule, Severity
from hive_desktop.text.encoding import decode
from hive_desktop.text.folding import compose

_RULE_S = 0.5
_EXTRA_PER_CHARACTER_S = 1e-6

Line = tuple[int, str]


@dataclass(frozen=True)
class Finding:
    """It never quotes the line, which may hold a secret."""

    path: str
    line: int
    """0 when it concerns the whole file."""
    rule: str
    severity: Severity
    message: str


class TooSlow(Exception):
    def __init__(self, rule: Rule, path: str) -> None:
        super().__init__(f"Rule {rule.id}: Its pattern takes too long on {path}. Simplify it.")


def rules_for(path: str, rules: Iterable[Rule]) -> list[Rule]:
    return [rule for rule in rules if rule.applies_to(path)]


def is_binary(data: bytes) -> bool:
    return "\0" in decode(data[:8192])


def lines_of(data: bytes | None) -> list[Line]:
    text = decode(data or b"")
    return list(enumerate(compose(text).removesuffix("\n").split("\n"), 1)) if text else []


def only_in(lines: Sequence[Line], others: Sequence[Line]) -> list[Line]:
    """The lines that `others` lacks. Position is ignored, so a line that only moved is not among them."""
    spare, unmatched = Counter(text for _, text in others), []
    for line in lines:
        spare[line[1]] -= 1
        if spare[line[1]] < 0:
            unmatched.append(line)
    return unmatched


def scan(rule: Rule, path: str, lines: Sequence[Line], replaced: Sequence[Line] = ()) -> list[Finding]:
    """Raises TooSlow. A match that the `replaced` lines already had is not a finding."""
    carried = Counter(found for _, matches in _matches(rule, path, replaced) for found in matches)
    findings = []
    for number, matches in _matches(rule, path, lines):
        carried.subtract(matches)
        if any(carried[found] < 0 for found in matches):
            findings.append(Finding(path, number, rule.id, rule.severity, rule.message))
    return findings


def _matches(rule: Rule, path: str, lines: Sequence[Line]) -> Iterator[tuple[int, list[str]]]:
    characters = sum(len(text) + 10 for _, text in lines)
    deadline = time.thread_time() + _RULE_S + characters * _EXTRA_PER_CHARACTER_S
    for number, text in lines:
        allowed_s = _RULE_S + len(text) * _EXTRA_PER_CHARACTER_S
        try:
            # Releasing the GIL for each short line would cost far more than the search.
            found = rule.compiled.finditer(text, timeout=allowed_s, concurrent=len(text) > 10_000)
            matches = [match[0] for match in found]
        except (TimeoutError, MemoryError):
            raise TooSlow(rule, path) from None
        if time.thread_time() > deadline:
            raise TooSlow(rule, path)
        if matches:
            yield number, matches
