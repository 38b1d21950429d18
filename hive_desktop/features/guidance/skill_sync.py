"""Copying the vault's skills to where a host looks for them."""

import stat
from collections import Counter
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path

from hive_desktop.base import config
from hive_desktop.base.errors import HiveError, Invalid
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.features.guidance.skills import ListedSkill, all_skills, other_files
from hive_desktop.machine.folders import typed_path
from hive_desktop.machine.skills_folder import SkillFile, SkillsFolder, SyncedFile
from hive_desktop.vault import paths
from hive_desktop.vault.conflicted_copies import is_conflicted_copy


class SyncSkillsInput(Input):
    folder: str
    """An absolute path, such as ~/.claude/skills"""
    dry_run: bool = False


@dataclass(frozen=True)
class SyncedSkills:
    folder: str
    files: list[SyncedFile]
    hidden: list[str]
    """The skills that were left out because agents may not see them."""


@operation("owner", writes=True, tool=False)
def sync_skills(call: Call, args: SyncSkillsInput) -> SyncedSkills:
    """Copy the skills into a host's skills folder. A file that came from elsewhere, or was edited there, stays."""
    folder = _outside_the_notes(call, args.folder)
    agent = call.as_agent()  # what is copied is read by agents
    found = all_skills(agent)
    skills = [skill for skill in found if not is_conflicted_copy(skill.path)]
    names = Counter(skill.name for skill in skills)
    sound, faults = {}, {}
    for skill in skills:
        if fault := skill.problem or ("two skills have this name" if names[skill.name] > 1 else ""):
            faults[skill.name] = fault
            continue
        try:
            sound[skill.name] = _files(agent, skill)
        except HiveError as error:
            faults[skill.name] = error.cause.rstrip(".")
    files = SkillsFolder(folder, call.info.id, dry_run=args.dry_run).sync(sound, faults)
    files += (SyncedFile(name, "skipped", fault) for name, fault in faults.items())
    left_out = (skill.path for skill in found if is_conflicted_copy(skill.path))
    copies = (path for skill in skills for path in other_files(agent, skill) if is_conflicted_copy(path))
    files += (SyncedFile(path, "skipped", "it is a conflicted copy") for path in (*left_out, *copies))
    hidden = [skill.path for skill in all_skills(call) if not agent.files.can_see(skill.path)]
    totals = ", ".join(f"{n} {outcome}" for outcome, n in Counter(file.outcome for file in files).items())
    call.record.audit(f"{'previewed' if args.dry_run else 'synced'} skills to {folder}: {totals or 'none'}")
    return SyncedSkills(str(folder), files, hidden)


def _outside_the_notes(call: Call, given: str) -> Path:
    if not typed_path(given).is_absolute():
        raise Invalid(
            f"'{given}' is not an absolute path.",
            for_people="Give the folder's whole path, such as ~/.claude/skills.",
        )
    folder = config.canonical(given)
    if folder.exists() and not folder.is_dir():
        raise Invalid(f"{folder} is not a folder.", "Name a host's folder, such as ~/.claude/skills.")
    inner = folder.relative_to(call.info.root).parts if folder.is_relative_to(call.info.root) else None
    if inner is not None and not any(part.startswith(".") for part in inner):
        raise Invalid(
            f"{folder} is among the vault's notes.", "Name a host's folder, such as ~/.claude/skills."
        )
    return folder


def _files(call: Call, skill: ListedSkill) -> dict[str, SkillFile]:
    files = {}
    for path in [skill.path, *filterfalse(is_conflicted_copy, other_files(call, skill))]:
        found = call.files.stat(path)
        copy = paths.join(skill.name, paths.relative_to(path, paths.parent(skill.path)))
        files[copy] = SkillFile(
            call.read(call.locate("", path)), bool(found and found.st_mode & stat.S_IXUSR)
        )
    return files
