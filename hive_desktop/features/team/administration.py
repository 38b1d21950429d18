"""Administration: the members that a vault is served to, and the audit log."""

import time
from dataclasses import dataclass, replace
from datetime import datetime

from pydantic import Field

from hive_desktop.base.errors import Forbidden, Invalid
from hive_desktop.base.profiles import Profile
from hive_desktop.calls.call import Call, Place
from hive_desktop.calls.operation import Input, operation, operations
from hive_desktop.state.audit import AuditEntry
from hive_desktop.state.members import Member
from hive_desktop.vault.projects import ROOT

# A name goes into notes, commits and the audit log, so it is one line with no markup.
_NAME = r"^[\p{L}\p{N}]([\p{L}\p{M}\p{N} ._@+'-]{0,62}[\p{L}\p{M}\p{N}])?$"


class MemberInput(Input):
    name: str


class NewMemberInput(Input):
    name: str = Field(pattern=_NAME)
    profile: Profile = "agent"
    team: str = Field(default="", pattern=f"^$|{_NAME}")
    projects: list[str] = Field(default=[], max_length=100)
    """Limit the member to these; none is the whole vault"""
    expires_days: float | None = Field(default=None, gt=0, le=36_500)


@dataclass(frozen=True)
class IssuedToken:
    member: Member
    token: str
    """Shown this once; only its hash is stored."""


@dataclass(frozen=True)
class Team:
    members: list[Member]


def _require_whole_vault(call: Call) -> None:
    """An admin who is limited to some projects could otherwise mint a way out of them."""
    if call.caller.member and call.caller.member.folders is not None:
        raise Forbidden(
            "Managing members and reading the audit log need an admin who is not limited to projects."
        )


def _audit(call: Call, name: str, detail: str = "") -> None:
    call.target, call.audit_detail = Place(ROOT, f"member {name}"), detail


@operation("admin", writes=True, tool=False)
def team_add(call: Call, args: NewMemberInput) -> IssuedToken:
    """Add a member and issue their token."""
    _require_whole_vault(call)
    folders = [call.projects.resolve(reference).folder for reference in args.projects]
    if "" in folders:
        raise Invalid("A blank project is the whole vault.", "Name projects, or give none.")
    expires_at = time.time() + args.expires_days * 86_400 if args.expires_days else None
    members = call.vault.state.members
    token = members.add(args.name, args.team, args.profile, folders or None, expires_at)
    _audit(
        call,
        args.name,
        f"profile {args.profile}, team {args.team or 'none'}, in {', '.join(folders) or 'the whole vault'}",
    )
    return IssuedToken(members.named(args.name), token)


@operation("admin", writes=True, tool=False)
def team_rotate(call: Call, args: MemberInput) -> IssuedToken:
    """Issue a member a new token. The old one stops working at once."""
    _require_whole_vault(call)
    token = call.vault.state.members.rotate(args.name)
    _audit(call, args.name)
    return IssuedToken(call.vault.state.members.named(args.name), token)


@operation("admin", writes=True, destructive=True, tool=False)
def team_revoke(call: Call, args: MemberInput) -> Member:
    """End a member's access at once, open connections included."""
    _require_whole_vault(call)
    call.vault.state.members.revoke(args.name)
    _audit(call, args.name)
    return call.vault.state.members.named(args.name)


@operation("admin", tool=False)
def team_list(call: Call, args: Input) -> Team:
    """Every member, revoked and expired ones included."""
    _require_whole_vault(call)
    return Team(call.vault.state.members.all())


class AuditInput(Input):
    actor: str = ""
    action: str = ""
    outcome: str = Field(default="", pattern="^(|changed|refused|admin)$")
    target: str = ""
    since: datetime | None = None
    until: datetime | None = None
    before_id: int = Field(default=0, ge=0)
    limit: int = Field(default=50, ge=1, le=5000)


@dataclass(frozen=True)
class AuditPage:
    logs: list[AuditEntry]
    count: int
    next_before_id: int | None


@operation("admin", tool=False)
def audit_log(call: Call, args: AuditInput) -> AuditPage:
    """Changes, refusals and admin actions, newest first. Follow next_before_id to export them all."""
    _require_whole_vault(call)
    entries = call.vault.state.audit.newest_first(
        args.limit,
        before_id=args.before_id or None,
        since=args.since.timestamp() if args.since else None,
        until=args.until.timestamp() if args.until else None,
        **args.model_dump(include={"actor", "action", "outcome", "target"}),
    )
    visible = [e for e in entries if call.access.can_see(e.target) and call.access.may_hear(e.detail)]
    if call.caller.member:  # what only the owner can do concerns this machine, and names its folders
        owners = {name for name, found in operations().items() if found.profile == "owner"}
        visible = [replace(e, detail="") if e.action in owners else e for e in visible]
    return AuditPage(visible, len(visible), entries[-1].id if len(entries) == args.limit else None)
