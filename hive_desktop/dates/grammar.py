"""The patterns of `phrases.toml` and the names of `languages.toml`, as one tree for all languages."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib import resources
from typing import Any

from hive_desktop.dates.locales import languages, locale_for
from hive_desktop.dates.words import fold, split

ANY_LANGUAGE = -1
"""A set of languages is an int with one bit for each."""
LITERAL = "="
"""Put before a word, so that the word `month` is not the kind `month`."""
_CLEAR_NAME_CHARS = 6
"""A shorter name is likely to be a word or a person in some language."""


class Branch(dict[str, "Branch"]):
    """What may come next in a pattern, by kind."""

    __slots__ = ("ends",)

    def __init__(self) -> None:
        self.ends: dict[tuple[str, int], int] = {}
        """The kind and value of each pattern that ends here, and its languages."""

    def __missing__(self, kind: str) -> "Branch":
        return self.setdefault(kind, Branch())


class Grammar:
    def __init__(self, table: dict[str, Any]) -> None:
        self.root = Branch()
        self.everyday = frozenset(fold(table.pop("everyday")).split())
        self.common_words: dict[int, frozenset[str]] = {}
        """By language."""
        self._never = fold(table.pop("never")).split()
        self._add_patterns(table.pop("all"), ANY_LANGUAGE)
        for place, (code, names) in enumerate(_names_by_language().items()):
            language, patterns = 1 << place, table.get(code, {})
            if common := patterns.pop("common", ""):
                self.common_words[language] = frozenset(fold(common).split())
            forms = fold(patterns.pop("month_forms", "#")).split("|")
            for kind, listed in names:
                for value, name in enumerate(fold(listed).split("|")):
                    for form in forms if kind == "month" else "#":
                        self._add_name(kind, value, form.replace("#", name), language)
            self._add_patterns(patterns, language)

    def _add_name(self, kind: str, value: int, name: str, language: int) -> None:
        if name in self._never:
            return
        ends = _grown(self.root, name).ends
        is_everyday = name.rstrip(".") in self.everyday
        kinds = ["everyday_short_month" if is_everyday and kind == "short_month" else kind]
        if kind != "short_month" and len(name) >= _CLEAR_NAME_CHARS and not is_everyday:
            kinds.append(f"clear_{kind}")
        for each in kinds:
            ends[each, value] = ends.get((each, value), 0) | language

    def _add_patterns(self, patterns: dict[str, str | list[str]], language: int) -> None:
        for kind, values in patterns.items():
            for value, alternatives in enumerate([values] if isinstance(values, str) else values):
                for branch in self._ends_of(fold(alternatives)):
                    branch.ends[kind, value] = branch.ends.get((kind, value), 0) | language

    def _ends_of(self, alternatives: str) -> Iterator[Branch]:
        for pattern in filter(str.strip, alternatives.split("|")):
            branches = [self.root]
            for step in pattern.split():
                choices = step.removesuffix("?").split("/")
                grown = [_grown(branch, choice) for branch in branches for choice in choices]
                branches = branches + grown if step.endswith("?") else grown
            yield from branches


@cache
def grammar() -> Grammar:
    return Grammar(tomllib.loads((resources.files("hive_desktop.dates") / "phrases.toml").read_text("utf-8")))


def _grown(branch: Branch, choice: str) -> Branch:
    if choice.startswith("<"):
        return branch[choice[1:-1]]
    for word in split(choice) or [choice]:
        branch = branch[LITERAL + word]
    return branch


def _names_by_language() -> dict[str, dict[tuple[str, str], None]]:
    """Each kind of name with each list of them, once. Regions count as their language."""
    names: dict[str, dict[tuple[str, str], None]] = {}
    for code in languages():
        locale, own = locale_for(code), names.setdefault(code.partition("-")[0], {})
        for token, kind in (("MMMM", "month"), ("MMM", "short_month"), ("dddd", "weekday")):
            own.update({(kind, "|".join(each)): None for each in locale.spellings(token)})
    return names
