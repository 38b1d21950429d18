"""How much a connection may do."""

from collections.abc import Mapping
from typing import Literal, cast, get_args

from hive_desktop.base.errors import Invalid

Profile = Literal["readonly", "agent", "admin"]
Role = Literal["readonly", "agent", "admin", "owner"]
"""`owner` is the person at this computer, in the window or the CLI. No agent or member has it."""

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
