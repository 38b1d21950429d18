"""Usage, the audit log, members, lesson counters and the health trend, as one caller may see them."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from hive_desktop.base.errors import Forbidden
from hive_desktop.base.failures import logged_failure
from hive_desktop.base.profiles import Profile
from hive_desktop.calls.caller import Caller
from hive_desktop.state.audit import AuditEntry
from hive_desktop.state.lessons import Reinforcement
from hive_desktop.state.members import Member
from hive_desktop.state.store import State
from hive_desktop.state.usage import UsageTotal, Use
from hive_desktop.vault.access import Access

log = logging.getLogger(__name__)

_AUDIT_ROWS_AT_ONCE = 500


class VisibleUsage:
    def __init__(self, state: State, access: Access) -> None:
        self._state = state
        self._access = access

    def newest_first(self, before_id: int) -> Iterator[tuple[int, Use]]:
        calls = self._state.usage.newest_first(before_id)
        return ((number, use) for number, use in calls if self._access.can_see(use.path or use.project))

    def totals(self, by: Literal["tool", "project", "actor", "day"], since: float) -> list[UsageTotal]:
        totals = self._state.usage.totals(by, since)
        return [total for total in totals if by != "project" or self._access.can_enter(total.name)]

    def last_visit(self, actor: str, folder: str, connected_at: float) -> float | None:
        return self._state.usage.last_visit(actor, folder, connected_at)

    def extend_trend(self, figures: Mapping[str, int], days: int) -> list[tuple[str, dict[str, int]]]:
        """Records today's health figures, and returns the series. It is of the whole vault, or else empty."""
        if self._access.sees_everything:
            with logged_failure(log, "Today's health figures were not recorded"):
                self._state.trend.record(figures)
                return self._state.trend.series(days)
        return []


class VisibleLessonCounters:
    """By project folder. A counter is not worth failing a read or a saved lesson for."""

    def __init__(self, state: State, access: Access) -> None:
        self._lessons = state.lessons
        self._access = access

    def of(self, project: str | None = None) -> list[Reinforcement]:
        return [row for row in self._lessons.counters(project) if self._access.can_see(row.project)]

    def seed(self, project: str, heading: str, confidence: float) -> None:
        with logged_failure(log, "A lesson's confidence was not recorded"):
            self._lessons.seed(project, heading, confidence)

    def reinforce(self, project: str, headings: Iterable[str]) -> None:
        with logged_failure(log, "The use of a lesson was not counted"):
            self._lessons.reinforce(project, headings)

    def adopt(self, rows: Iterable[Reinforcement]) -> None:
        self._lessons.adopt(rows)


class VisibleTeam:
    """Members and the audit log. `owners_actions` are the operations that only the owner can call."""

    def __init__(self, state: State, caller: Caller, access: Access, owners_actions: Collection[str]) -> None:
        # Such an admin could otherwise issue a token that reaches further than their own.
        if caller.is_limited:
            raise Forbidden(
                "Managing members and reading the audit log need an admin who is not limited to projects."
            )
        self._members = state.members
        self._audit = state.audit
        self._access = access
        # Their details name folders of this machine.
        self._withheld = owners_actions if caller.member else ()

    def members(self) -> list[Member]:
        return list(map(self._without_hidden_folders, self._members.all()))

    def member(self, name: str) -> Member:
        return self._without_hidden_folders(self._members.named(name))

    def add(
        self, name: str, team: str, profile: Profile, folders: Sequence[str] | None, expires_at: float | None
    ) -> str:
        """Returns the token."""
        return self._members.add(name, team, profile, folders, expires_at)

    def rotate(self, name: str) -> str:
        return self._members.rotate(name)

    def revoke(self, name: str) -> None:
        self._members.revoke(name)

    def audit_page(
        self,
        limit: int,
        before_id: int | None,
        since: float | None,
        until: float | None,
        filters: Mapping[str, str],
    ) -> tuple[list[AuditEntry], int | None]:
        """Newest first, and the `before_id` of the next page. A hidden row leaves no gap to be noticed by."""
        entries: list[AuditEntry] = []
        while len(entries) < limit and (
            rows := self._audit.newest_first(
                max(limit, _AUDIT_ROWS_AT_ONCE),
                before_id=before_id,
                since=since,
                until=until,
                hidden_from_reader=self._access.hidden_folders,
                **filters,
            )
        ):
            entries += (row for row in rows if self._access.can_see(row.target))
            before_id = rows[-1].id
        page = [
            replace(entry, detail="") if entry.action in self._withheld else entry
            for entry in entries[:limit]
        ]
        return page, page[-1].id if len(page) == limit else None

    def _without_hidden_folders(self, member: Member) -> Member:
        return replace(member, folders=member.folders and tuple(filter(self._access.can_see, member.folders)))
