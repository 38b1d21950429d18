"""Administration: the members that a vault is served to, and the audit log."""

import time
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

import regex
from pydantic import AfterValidator, Field

from hive_desktop.base.errors import Invalid
from hive_desktop.base.profiles import Profile
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.calls.views.files import Place
from hive_desktop.state.audit import AuditEntry
from hive_desktop.state.members import Member
from hive_desktop.vault.projects import ROOT

# A name goes into notes, commits and the audit log, so it is one line with no markup.
_NAME = regex.compile(r"[\p{L}\p{N}]([\p{L}\p{M}\p{N} ._@+'-]{0,62}[\p{L}\p{M}\p{N}])?")


def _plain_name(name: str) -> str:
    if name and not _NAME.fullmatch(name):
        raise ValueError(
            "use up to 64 letters, digits, spaces and the marks . _ @ + ' - with a letter or digit first and last"
        )
    return name


Name = Annotated[str, AfterValidator(_plain_name)]


class MemberInput(Input):
    name: str


class NewMemberInput(Input):
    name: Name = Field(min_length=1)
    profile: Profile = "agent"
    team: Name = ""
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
    missing_folders: list[str]
    """Those that a member is limited to, and that are no longer in the vault."""


def _audit(call: Call, name: str, detail: str = "") -> None:
    call.record.about(Place(ROOT, f"member {name}"))
    call.record.audit(detail, names_paths=bool(detail))


@operation("admin", writes=True, tool=False)
def team_add(call: Call, args: NewMemberInput) -> IssuedToken:
    """Add a member and issue their token."""
    team = call.team()
    folders = [call.projects.resolve(reference).folder for reference in args.projects]
    if "" in folders:
        raise Invalid("A blank project is the whole vault.", "Name projects, or give none.")
    expires_at = time.time() + args.expires_days * 86_400 if args.expires_days else None
    token = team.add(args.name, args.team, args.profile, folders or None, expires_at)
    _audit(
        call,
        args.name,
        f"profile {args.profile}, team {args.team or 'none'}, in {', '.join(folders) or 'the whole vault'}",
    )
    return IssuedToken(team.member(args.name), token)


@operation("admin", writes=True, tool=False)
def team_rotate(call: Call, args: MemberInput) -> IssuedToken:
    """Issue a member a new token. The old one stops working at once."""
    team = call.team()
    token = team.rotate(args.name)
    _audit(call, args.name)
    return IssuedToken(team.member(args.name), token)


@operation("admin", writes=True, destructive=True, tool=False)
def team_revoke(call: Call, args: MemberInput) -> Member:
    """End a member's access at once, open connections included."""
    team = call.team()
    team.revoke(args.name)
    _audit(call, args.name)
    return team.member(args.name)


@operation("admin", tool=False)
def team_list(call: Call, args: Input) -> Team:
    """Every member, revoked and expired ones included."""
    members = call.team().members()
    limits = {folder for member in members for folder in member.folders or ()}
    # In a vault that is out of reach, every folder would look missing.
    return Team(members, sorted(f for f in limits if call.files.is_online() and not call.files.is_folder(f)))


class AuditInput(Input):
    actor: str = ""
    action: str = ""
    outcome: Literal["", "changed", "refused", "admin"] = ""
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
    team = call.team()
    since, until = (moment.timestamp() if moment else None for moment in (args.since, args.until))
    filters = args.model_dump(include={"actor", "action", "outcome", "target"})
    entries, next_before_id = team.audit_page(args.limit, args.before_id or None, since, until, filters)
    return AuditPage(entries, len(entries), next_before_id)
