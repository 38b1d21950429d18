"""A skill's earlier versions, which are the commits that touched its `SKILL.md`."""

from dataclasses import dataclass

from pydantic import Field

from hive_desktop.calls import paging
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import operation
from hive_desktop.features.guidance import guides
from hive_desktop.features.guidance.guides import Named
from hive_desktop.features.guidance.skills import VERSIONS_COUNTED, find_skill
from hive_desktop.formats import records


class SkillHistoryInput(Named):
    limit: int = Field(default=20, ge=1, le=100)
    offset: int = Field(default=0, ge=0)


@dataclass(frozen=True)
class SkillVersion:
    version: int
    sha: str
    body: str
    changed_by: str
    summary: str
    changed_at: str


@dataclass(frozen=True)
class SkillHistory:
    history: list[SkillVersion]
    total: int
    next_offset: int | None


@operation("readonly", tool=False)
def skill_history(call: Call, args: SkillHistoryInput) -> SkillHistory:
    """A skill's versions from git, newest first."""
    skill = find_skill(call, args.name)
    saved = f"vault: save skill {skill.name}"
    commits, versions = call.git.log(VERSIONS_COUNTED, skill.path, safe_subject=saved), []
    editors = call.git.editors(VERSIONS_COUNTED, skill.path)
    page = paging.rows(commits, args.offset, args.limit)
    for age, commit in enumerate(page.items, page.start):
        body = guides.body_of(call.git.committed(skill.path, commit.sha) or b"")
        summary = commit.subject.removeprefix(f"{saved}: ")
        at = records.stamp_at(commit.at)
        who = editors.get(commit.sha) or commit.author
        versions.append(SkillVersion(len(commits) - age, commit.sha, body, who, summary, at))
    return SkillHistory(versions, page.total, page.next_offset)
