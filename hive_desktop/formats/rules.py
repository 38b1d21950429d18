"""Sentinel's rules file. One bad rule is reported, and leaves the others in force."""

import difflib
import functools
import re
from dataclasses import dataclass
from typing import Any, Literal, get_args

import regex

from hive_desktop.base import limits
from hive_desktop.base.errors import HiveError, Invalid
from hive_desktop.formats.records import one_line, text
from hive_desktop.notes import yaml_reader
from hive_desktop.text import globs
from hive_desktop.text.encoding import decode
from hive_desktop.text.folding import compose
from hive_desktop.text.regexes import compile_bounded

Severity = Literal["error", "warning", "info"]

_PATTERN_CHARS = 1000
_FILE_KEYS = ("version", "profile", "rules")
_RULE_KEYS = ("id", "pattern", "severity", "message", "description", "paths_include", "paths_exclude")
_ID = re.compile(r"[\w.:/-]{1,64}")


@dataclass(frozen=True)
class Rule:
    id: str
    pattern: str
    severity: Severity
    message: str
    description: str
    paths_include: tuple[str, ...]
    paths_exclude: tuple[str, ...]

    @functools.cached_property
    def compiled(self) -> regex.Pattern[str]:
        return compile_bounded(compose(self.pattern), 0, _PATTERN_CHARS)

    def applies_to(self, path: str) -> bool:
        included = not self.paths_include or any(globs.matches(each, path) for each in self.paths_include)
        return included and not any(globs.matches(each, path) for each in self.paths_exclude)


@dataclass(frozen=True)
class Fault:
    line: int
    message: str


@dataclass(frozen=True)
class RuleSet:
    rules: tuple[Rule, ...] = ()
    faults: tuple[Fault, ...] = ()


@functools.lru_cache(maxsize=8)
def parse(data: bytes) -> RuleSet:
    """Never raises. Cached, since every write by an agent needs the rules."""
    if len(data) > limits.FRONTMATTER_BYTES:
        return _unusable(f"It is larger than {limits.FRONTMATTER_BYTES // 1024} KiB.")
    source = decode(data)
    try:
        reading = yaml_reader.read(source)
    except yaml_reader.Unreadable as error:
        return _unusable(f"It is not valid YAML: {error.reason}.", source.count("\n", 0, error.offset) + 1)
    document = {} if reading.value is None else reading.value
    if reading.repeated:
        line = source.count("\n", 0, reading.repeated.start) + 1
        return _unusable(f"{reading.repeated.key[:80]} appears twice.", line)
    if not isinstance(document, dict) or not isinstance(entries := document.get("rules") or [], list):
        return _unusable("It needs a list under `rules:`.")
    faults = [Fault(1, _unknown(key, _FILE_KEYS)) for key in document if key not in _FILE_KEYS]
    rules: dict[str, Rule] = {}
    for number, entry in enumerate(entries, 1):
        try:
            if (rule := _rule(entry)).id in rules:
                raise Invalid("An earlier rule has this id.")
            rules[rule.id] = rule
        except HiveError as error:
            name = text(entry, "id")[:64] if isinstance(entry, dict) else ""
            faults.append(Fault(_line_of(name, source), f"Rule {one_line(name) or number}: {error}"))
    return RuleSet(tuple(rules.values()), tuple(faults))


def _unusable(message: str, line: int = 1) -> RuleSet:
    return RuleSet((), (Fault(line, message),))


def _unknown(key: str, known: tuple[str, ...]) -> str:
    nearest = difflib.get_close_matches(key[:80], known, n=1)
    hint = f"Did you mean {nearest[0]}?" if nearest else f"The keys are {', '.join(known)}."
    return f"There is no key {key[:80]!r}. {hint}"


def _line_of(rule_id: str, source: str) -> int:
    found = rule_id and re.search(rf"\bid: +['\"]?{re.escape(rule_id)}(?![\w-])", source)
    return source.count("\n", 0, found.start()) + 1 if found else 1


def _rule(entry: Any) -> Rule:
    if not isinstance(entry, dict):
        raise Invalid("It needs an id and a pattern.")
    for key in entry:
        if key not in _RULE_KEYS:
            raise Invalid(_unknown(key, _RULE_KEYS))
    if not _ID.fullmatch(rule_id := text(entry, "id")):
        raise Invalid("It needs an id of up to 64 letters, digits and hyphens.")
    if not isinstance(pattern := entry.get("pattern"), str) or not pattern:
        raise Invalid("It needs a pattern, as text.", "Put it in single quotes.")
    if re.search(r"[\0-\x08\n]", pattern):
        raise Invalid("Its pattern holds a line break or a control character.", "Put it in single quotes.")
    severity: Any = entry.get("severity") or "error"
    if severity not in get_args(Severity):
        raise Invalid("Its severity has to be error, warning or info.")
    description = one_line(text(entry, "description"))
    message = one_line(text(entry, "message")) or description or "This line matches the rule's pattern"
    paths = (_paths(entry, key) for key in ("paths_include", "paths_exclude"))
    rule = Rule(rule_id, pattern, severity, message[:500], description, *paths)
    _ = rule.compiled  # Raises now if the pattern is invalid.
    return rule


def _paths(entry: dict[str, object], key: str) -> tuple[str, ...]:
    given = entry.get(key) or []
    patterns = given if isinstance(given, list) else [given]
    if not all(isinstance(each, str | int) and each != "" for each in patterns):
        raise Invalid(f"{key} has to be a list of path patterns.")
    if any(re.search(r"^!|\{[^{}]*,", str(each)) for each in patterns):
        raise Invalid(f"{key} takes neither braces nor a leading `!`.", "List each pattern on its own.")
    return tuple(map(str, patterns))
