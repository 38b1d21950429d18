"""Which agent read or wrote what, and how much the vault is used."""

import contextlib
import itertools
import time
from dataclasses import dataclass

from pydantic import Field

from hive_desktop.base.errors import NotFound
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.features.history.changes import Change, described
from hive_desktop.state.usage import UsageTotal, Use


class ActivityInput(Input):
    actor: str = ""
    before_id: int = Field(default=0, ge=0)
    limit: int = Field(default=50, ge=1, le=500)


@dataclass(frozen=True)
class AgentCall:
    id: int
    at: float
    tool: str
    actor: str
    project: str
    path: str
    refused: bool
    change_id: int | None
    undone: bool = False
    extent: str = ""
    """All that its change touched, in a few words, if that was more than one path."""
    change: Change | None = None
    """None too for one that has expired, or whose note is hidden now."""
    proposal_id: int | None = None


@dataclass(frozen=True)
class Activity:
    calls: list[AgentCall]
    next_before_id: int | None


@operation("readonly", tool=False)
def agent_activity(call: Call, args: ActivityInput) -> Activity:
    """Agents' calls, newest first."""
    uses = (each for each in call.usage.newest_first(args.before_id) if args.actor in ("", each[1].actor))
    found = list(itertools.islice(uses, args.limit + 1))
    history, on_record = call.history.snapshot(), []
    for change_id in filter(None, (use.change_id for _, use in found[: args.limit])):
        with contextlib.suppress(NotFound):  # The journal keeps fewer days than the usage table.
            on_record.append(history.change(change_id))
    changes = {change.id: change for change in described(call, on_record)}
    shown = [_call(number, use, changes.get(use.change_id or 0)) for number, use in found[: args.limit]]
    return Activity(shown, shown[-1].id if len(found) > args.limit else None)


def _call(number: int, use: Use, change: Change | None) -> AgentCall:
    return AgentCall(
        number,
        use.at,
        use.tool,
        use.actor,
        use.project,
        use.path,
        use.refused,
        use.change_id,
        bool(change and change.undone_by),
        change.extent if change else "",
        change,
        use.proposal_id,
    )


class UsageInput(Input):
    days: int = Field(default=30, ge=1, le=3650)


@dataclass(frozen=True)
class UsageTotals:
    by_day: list[UsageTotal]
    by_tool: list[UsageTotal]
    by_actor: list[UsageTotal]
    by_project: list[UsageTotal]


@operation("readonly", tool=False)
def usage_totals(call: Call, args: UsageInput) -> UsageTotals:
    """Calls counted by day, tool, agent and project."""
    usage, since = call.usage, time.time() - args.days * 86_400
    projects = [total for total in usage.totals("project", since) if total.name]
    return UsageTotals(
        usage.totals("day", since), usage.totals("tool", since), usage.totals("actor", since), projects
    )
