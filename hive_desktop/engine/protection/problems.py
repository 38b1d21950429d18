"""What the owner is told about protected folders. Agents get the words without the names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from hive_desktop.base.plurals import listed
from hive_desktop.base.problems import Problem
from hive_desktop.base.settings import Level
from hive_desktop.base.terminal import printable
from hive_desktop.engine.protection.rules import Rule

_KINDS: dict[Level, str] = {
    "hidden_folders": "hidden",
    "readonly_folders": "read-only",
    "review_folders": "ask-me-first",
}
_IN_SETTINGS = "in Settings, under This vault"


def quoted(folders: Iterable[str]) -> str:
    return listed([f"“{printable(folder)}”" if folder else "the vault's top folder" for folder in folders], 3)


def lost(rule: Rule) -> Problem:
    who = "Agents that it applies to" if rule.purpose == "environment" else "Agents"
    until = "are kept out" if rule.level == "hidden_folders" else "cannot write"
    return Problem(
        f"protection-undecided:{_KINDS[rule.level]}",
        "error",
        f"Notes from the {_KINDS[rule.level]} folder {quoted([rule.name])} seem to be in "
        f"{quoted(rule.whereabouts.suspects)} now. {who} {until} until you decide what to protect.",
        f"Decide {_IN_SETTINGS}. Without the window, run: hive-desktop folders list",
        without_quote=f"A protected folder may have moved. {who} {until} until the vault's owner decides.",
    )


def unmatched(rules: Iterable[Rule]) -> Iterator[Problem]:
    """One for each list."""
    lists = defaultdict[tuple[Level, bool], list[str]](list)
    for rule in rules:
        lists[rule.level, rule.purpose == "config"].append(rule.name)
    for (level, is_saved), names in lists.items():
        folders = f"{_KINDS[level]} folder{'s' * (len(names) > 1)} {quoted(names)}"
        source = "" if is_saved else ", set by a host or the environment"
        yield Problem(
            "protection-unmatched",
            "warning",
            f"Nothing in this vault matches the {folders}{source}.",
            f"Pick the right folder, or remove the entry, {_IN_SETTINGS}."
            if is_saved
            else "Correct or remove the entry where it is set.",
            local=True,
            without_quote="An entry among the protected folders matches nothing.",
        )


def closed_by(vault: str, *, is_undecided: bool) -> Problem:
    message, fix = (
        (
            f"A protected folder of the vault “{vault}” may have moved, so what it shares with this one is closed.",
            "Open that vault, and decide in its Settings.",
        )
        if is_undecided
        else (
            f"This vault lies in a hidden folder of the vault “{vault}”, so agents are kept out of it.",
            "To let them in, stop hiding that folder in the other vault's Settings.",
        )
    )
    plain = "Another vault's protected folders keep agents out of some or all of this one."
    return Problem("protection-nested", "warning", message, fix, local=True, without_quote=plain)
