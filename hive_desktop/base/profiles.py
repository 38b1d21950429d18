"""How much a connection may do, and which tools it is shown."""

import re
from collections.abc import Mapping
from typing import Literal, cast, get_args

from hive_desktop.base.errors import Invalid

Profile = Literal["readonly", "agent", "admin"]
Role = Literal["readonly", "agent", "admin", "owner"]
"""`owner` is the person at this computer, in the window or the CLI. No agent or member has it."""

PROFILE_LABELS = {"readonly": "Read only", "agent": "Read and write", "admin": "Admin"}
ASK_FIRST_VARIABLE = "HIVE_MCP_ASK_FIRST"
TOOLS_VARIABLE = "HIVE_MCP_TOOLS"
TOOL_SETS = ("notes", "memory", "sdd", "worker")

_YES, _NO = ("1", "true", "yes", "on"), ("", "0", "false", "no", "off")
_RANK = {role: rank for rank, role in enumerate(get_args(Role))}


def allows(held: Role, needed: Role) -> bool:
    return _RANK[held] >= _RANK[needed]


def profile_from(environment: Mapping[str, str]) -> Profile:
    for name in ("HIVE_MCP_PROFILE", "KORVA_MCP_PROFILE"):
        if value := environment.get(name, "").strip().lower():
            if value not in get_args(Profile):
                raise Invalid(
                    f"{name} is '{value}', which is not a profile.", "Use readonly, agent or admin."
                )
            return cast(Profile, value)
    return "agent"


def asks_first_from(environment: Mapping[str, str]) -> bool:
    """Whether every write waits for the owner's review. A misspelt yes must not pass for a no."""
    value = environment.get(ASK_FIRST_VARIABLE, "").strip().lower()
    if value not in (*_YES, *_NO):
        raise Invalid(f"{ASK_FIRST_VARIABLE} is '{value}', which is neither yes nor no.", "Use 1 or 0.")
    return value in _YES


def tool_sets_from(environment: Mapping[str, str]) -> tuple[str, ...]:
    """All of them when none is named. Commas, spaces and a JSON list's marks may stand between the names."""
    named = set(re.findall(r"[^\s,;\[\]\"']+", environment.get(TOOLS_VARIABLE, "").lower()))
    if unknown := sorted(named - {*TOOL_SETS, "all"}):
        raise Invalid(
            f"{TOOLS_VARIABLE} names '{unknown[0][:40]}', which is not a tool set.",
            f"Use any of {', '.join(TOOL_SETS)}.",
        )
    return tuple(name for name in TOOL_SETS if name in named or "all" in named or not named)
