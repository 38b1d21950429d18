"""Choosing changes by session, agent, time or place, and which of those an undo has to take back."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from datetime import time as time_of_day

from hive_desktop.base.actors import OWNERS_INTERFACES
from hive_desktop.base.errors import Invalid
from hive_desktop.calls.call import Call
from hive_desktop.calls.views.history import VisibleHistory
from hive_desktop.formats import sdd
from hive_desktop.state.journal import Change, Heading
from hive_desktop.state.undo.ledger import Ledger
from hive_desktop.vault import paths

CURRENT = "current"
_SPAN = re.compile(r"([0-9]{1,4}(?:\.[0-9]+)?) ?(m|min|minute|h|hour|d|day|w|week)s?(?: ago)?")
_CLOCK = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])")
_UNIT_S = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def is_by_owner(change: Heading | Change) -> bool:
    return not change.member and change.actor in OWNERS_INTERFACES


def is_sdd_step(change: Change) -> bool:
    """Those are a record, which no undo may alter. A move only updates the links in one."""
    is_plain = not (change.moved_from or change.undoes)
    return is_plain and any(sdd.is_own_path(edit.path) for edit in change.edits)


@dataclass(frozen=True)
class Choice:
    """Blank is any. All that are given must hold."""

    session: str = ""
    agent: str = ""
    since: str = ""
    within: str = ""

    @property
    def is_of_several(self) -> bool:
        return bool(self.session or self.agent or self.since)

    def resolved(self, call: Call) -> "Choice":
        """With the id for which `current` stands."""
        session = self.session.strip().lower()
        return replace(self, session=call.caller.connection if session == CURRENT else session)

    def headings(self, call: Call, history: VisibleHistory) -> list[Heading]:
        """Newest first."""
        return list(filter(self._test(call), history.headings(self.within)))

    def proposals(self, call: Call) -> list[int]:
        """Those that would be among its changes once accepted, but for undos."""
        is_chosen = self._test(call)
        return [
            each.id
            for each in call.proposals.pending()
            if is_chosen(Heading(0, each.at, each.origin.actor, each.origin.member, each.origin.connection))
            and any(paths.is_within(path, self.within) for path in call.proposals.paths(each))
            and not each.plan.undoes
        ]

    def _test(self, call: Call) -> Callable[[Heading], bool]:
        connection, agent = self.resolved(call).session, self.agent.strip().casefold()
        since = _moment(self.since) if self.since else 0

        def is_chosen(change: Heading) -> bool:
            if self.session and (not connection or change.connection != connection):
                return False
            if self.agent:
                return agent in filter(None, (change.actor.casefold(), change.member.casefold()))
            return bool(self.session or not self.since) or not is_by_owner(change)

        return lambda change: change.at >= since and is_chosen(change)

    def ids(self, call: Call, history: VisibleHistory) -> list[int]:
        return [heading.id for heading in self.headings(call, history)]

    def __str__(self) -> str:
        """To follow "changes"."""
        session = (
            "this session" if self.session.strip().lower() == CURRENT else f"session {self.session[:40]}"
        )
        is_agents = bool(self.since and not self.session)
        parts = (
            self.session and f"of {session}",
            f"by {self.agent[:80]}" if self.agent else "by agents" * is_agents,
            self.since and f"since {datetime.fromtimestamp(_moment(self.since)):%Y-%m-%d %H:%M}",
            self.within and f"to {self.within}",
        )
        return " ".join(filter(None, parts))


def _moment(written: str) -> float:
    """Local, unless it has a zone. A time of day is the last time that the clock showed it."""
    text, today = written.strip().lower(), date.today()
    if span := _SPAN.fullmatch(text):
        return max(86_400, time.time() - float(span[1]) * _UNIT_S[span[2][0]])
    if text in ("today", "yesterday"):
        return datetime.combine(today - timedelta(text == "yesterday"), time_of_day()).timestamp()
    if clock := _CLOCK.fullmatch(text):
        at = datetime.combine(today, time_of_day(int(clock[1]), int(clock[2])))
        return (at - timedelta(at > datetime.now())).timestamp()
    try:
        return max(86_400, datetime.fromisoformat(written.strip()).timestamp())
    except (ValueError, OverflowError, OSError):
        raise Invalid(
            f"'{written[:40]}' is not a time.", "Write it as 30m, 2h, 3d, 14:00, today or 2027-05-01T14:00."
        ) from None


def without_own_undos(ledger: Ledger, ids: Sequence[int]) -> list[int]:
    """Less the undos, and redos, of others among them."""
    among = set(ids)
    return [each for each in ids if each in (effect := ledger.effect(each)) or not among.issuperset(effect)]


def standing(ledger: Ledger, ids: Sequence[int]) -> list[int]:
    """Those to take back, newest first as `ids` are, so that it is as if none had been made."""
    chosen, stands = [], dict[int, bool]()
    for change_id in without_own_undos(ledger, ids):
        if stands.get(change_id, not ledger.undone_by(change_id)):
            chosen.append(change_id)
            stands |= {original: not left for original, left in ledger.effect(change_id).items()}
    return chosen
