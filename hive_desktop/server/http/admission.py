"""Letting a request in or not: the rate limits, and the audit log's rows for sign-ins and bad credentials."""

import time
from collections import deque
from collections.abc import Callable

from starlette.requests import HTTPConnection

from hive_desktop.base import limits
from hive_desktop.base.errors import Forbidden, HiveError, TooBusy, Unauthenticated
from hive_desktop.server.http.credentials import Identity, WithdrawnToken
from hive_desktop.server.http.site import Site

_ENDED_SESSIONS_REMEMBERED = 1000


class RateLimit:
    """A leaky bucket for each key, which allows a burst of two seconds' worth of requests."""

    def __init__(self, per_second: float) -> None:
        self._interval = 1 / per_second
        self._due: dict[str, float] = {}

    def admit(self, key: str) -> None:
        now = time.monotonic()
        if len(self._due) > 10_000:
            self._due = {key: due for key, due in self._due.items() if due > now}
        if (due := max(self._due.get(key, now), now)) - now > 2:
            raise TooBusy(f"More than {1 / self._interval:.0f} requests a second came in.", "Slow down.")
        self._due[key] = due + self._interval


class Admission:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._rate = RateLimit(limits.HTTP_REQUESTS_PER_SECOND)
        self._refusal_rate = RateLimit(limits.HTTP_REFUSALS_PER_SECOND)
        self._ended_sessions = deque[int](maxlen=_ENDED_SESSIONS_REMEMBERED)

    def admit(
        self, request: HTTPConnection, identify: Callable[[], Identity], *, session: str | None = None
    ) -> Identity:
        """`session` is a browser's cookie, or blank if it has none. An open tab asks again by itself, so
        only a session's first refusal is recorded."""
        try:
            identity = identify()
        except (Unauthenticated, Forbidden) as refusal:
            self._refusal_rate.admit(_address(request))
            if session is None or isinstance(refusal, Forbidden) or self._has_just_ended(session):
                self._record_refusal(_address(request), refusal)
            raise
        self._rate.admit(identity.secret)
        return identity

    def _has_just_ended(self, session: str) -> bool:
        if not session or hash(session) in self._ended_sessions:
            return False
        self._ended_sessions.append(hash(session))
        return True

    def _record_refusal(self, address: str, refusal: HiveError) -> None:
        if isinstance(refusal, WithdrawnToken):
            detail = f"{refusal.cause} Tried from {address}."
            refusal.vault.state.audit.record(refusal.member, "authenticate", "refused", detail=detail)
        elif self._site.is_shared:
            self._site.vaults.audit_in_all(address, "authenticate", "refused", refusal.cause)

    def record_sign_in(self, request: HTTPConnection, identity: Identity) -> None:
        """In every vault that the browser can now reach."""
        actor = self._site.credentials.caller_for(identity, "window").actor
        detail = f"Signed a browser in from {_address(request)}."
        if identity.vault:  # It has members, so it is never closed.
            identity.vault.state.audit.record(actor, "sign_in", "admin", detail=detail)
        else:
            self._site.vaults.audit_in_all(actor, "sign_in", "admin", detail)


def _address(request: HTTPConnection) -> str:
    return request.client.host if request.client else "unknown"
