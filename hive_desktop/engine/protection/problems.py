"""What the owner is told about protected folders. Agents get the words without the names."""

from collections.abc import Iterable

from hive_desktop.base.plurals import listed
from hive_desktop.base.problems import Problem
from hive_desktop.base.settings import Level
from hive_desktop.engine.protection.rules import Rule
from hive_desktop.vault import paths

_KINDS: dict[Level, str] = {
    "hidden_folders": "hidden",
    "readonly_folders": "read-only",
    "review_folders": "ask-me-first",
}
_IN_SETTINGS = "in Settings, under This vault"


def quoted(folders: Iterable[str]) -> str:
    return listed([f"“{folder}”" if folder else "the vault's top folder" for folder in folders], 3)


def _shown(rule: Rule) -> str:
    return f"“{rule.name}”" if paths.is_storable(rule.name) else repr(rule.name)


def lost(rule: Rule) -> Problem:
    who = "Agents that it applies to" if rule.purpose == "environment" else "Agents"
    until = "are kept out" if rule.level == "hidden_folders" else "cannot write"
    return Problem(
        f"protection-undecided:{_KINDS[rule.level]}",
        "error",
        f"Notes from the {_KINDS[rule.level]} folder {_shown(rule)} seem to be in "
        f"{quoted(rule.whereabouts.suspects)} now. {who} {until} until you decide what to protect.",
        f"Decide {_IN_SETTINGS}. Without the window, run: hive-desktop folders list",
        without_quote=f"A protected folder may have moved. {who} {until} until the vault's owner decides.",
    )


def unmatched(rule: Rule) -> Problem:
    where = " that a host or the environment names" if rule.purpose == "environment" else ""
    state = "is no longer in this vault" if rule.whereabouts.was_seen else "matches nothing in this vault"
    return Problem(
        "protection-unmatched",
        "warning",
        f"The {_KINDS[rule.level]} folder {_shown(rule)}{where} {state}, so it protects nothing for now.",
        "Correct or remove it where it is set."
        if where
        else f"Choose the right folder, or remove it, {_IN_SETTINGS}.",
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
