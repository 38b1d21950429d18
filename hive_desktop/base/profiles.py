"""How much a connection may do."""

from collections.abc import Mapping
from typing import Literal, cast, get_args

from hive_desktop.base.errors import Invalid

Profile = Literal["readonly", "agent", "admin"]
Role = Literal["readonly", "agent", "admin", "owner"]
"""`owner` is the person at this computer, in the window or the CLI. No agent or member has it."""

PROFILE_LABELS = {"readonly": "Read only", "agent": "Read and write", "admin": "Admin"}
ASK_FIRST_VARIABLE = "HIVE_MCP_ASK_FIRST"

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
