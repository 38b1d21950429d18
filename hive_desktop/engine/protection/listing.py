"""The protected folders as the owner thinks of them: one line for each, under its present name."""

from dataclasses import dataclass

from hive_desktop.base import vault_records
from hive_desktop.base.settings import LEVELS, Level
from hive_desktop.engine.protection.problems import quoted
from hive_desktop.engine.protection.protection import Protection
from hive_desktop.engine.protection.rules import Rule
from hive_desktop.vault import paths
from hive_desktop.vault.access import EVERYTHING, is_pattern


@dataclass(frozen=True)
class ProtectedFolder:
    level: Level
    path: str
    name: str
    """What the list calls it, which a rename leaves as it was."""
    remark: str
    is_missing: bool
    is_removable: bool


@dataclass(frozen=True)
class Question:
    """Where has a protected folder gone?"""

    level: Level
    name: str
    suspects: tuple[str, ...]
    """Where its notes seem to be. Blank is the vault's root."""


def questions(protection: Protection) -> list[Question]:
    asked = (Question(rule.level, rule.name, rule.whereabouts.suspects) for rule in protection.undecided())
    return list(dict.fromkeys(asked))


def protected_folders(protection: Protection) -> list[ProtectedFolder]:
    found = dict.fromkeys(folder for rule in protection.rules() for folder in _folders_of(rule, protection))
    return sorted(found, key=lambda folder: (LEVELS.index(folder.level), paths.name_key(folder.path)))


def is_own_name(rule: Rule, path: str) -> bool:
    return paths.name_key(path) == paths.name_key(rule.name)


def _folders_of(rule: Rule, protection: Protection) -> list[ProtectedFolder]:
    def folder(path: str, remark: str = "") -> ProtectedFolder:
        is_removable = rule.purpose == "config" or not (rule.vault or is_own_name(rule, path))
        is_missing = protection.matches_nothing(rule) or bool(where.suspects and not where.present)
        remark = f"{remark} {_source(rule)}".strip()
        return ProtectedFolder(rule.level, path, rule.name, remark, is_missing, is_removable)

    where = rule.whereabouts
    if rule.name == EVERYTHING:
        return [folder(rule.name, "The whole vault.")]
    if is_pattern(rule.name):
        return [folder(rule.name, f"Covers {quoted(where.present)}." if where.present else "")]
    followed = f"Followed from “{rule.name}”. That name stays protected too."
    present = [folder(path, "" if is_own_name(rule, path) else followed) for path in where.present]
    retaken = [
        folder(path, f"“{rule.name}” once had this name.")
        for path in where.former
        if protection.own.files.is_folder(path) and not is_own_name(rule, path)
    ]
    return (present or [folder(rule.name)]) + retaken


def _source(rule: Rule) -> str:
    if rule.vault:
        advice = " It was removed: add it again to change this." * vault_records.is_removed(rule.vault)
        return f"Set in the vault “{rule.vault.name}”.{advice}"
    if rule.purpose == "environment":
        return "Set by a host, or by the environment."
    return f"Typed as “{rule.entry}”." if rule.entry != rule.name else ""
