"""What every HTTP handler needs: the resident's parts, and the way from a request to an operation."""

import logging
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from starlette.requests import HTTPConnection

from hive_desktop.base.errors import HiveError
from hive_desktop.base.signals import Signal
from hive_desktop.calls.operation import AnyOperation
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.engine.vaults import Vaults
from hive_desktop.features.catalog import dispatcher
from hive_desktop.server.http.credentials import Credentials, Identity
from hive_desktop.server.threads import run_in_thread_pool
from hive_desktop.state.audit import Outcome

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ConnectedAgent:
    name: str
    profile: str
    vault: str
    since: float
    asks_first: bool = False


@dataclass
class Site:
    vaults: Vaults
    credentials: Credentials
    url: str
    port: int
    agents: Callable[[], list[ConnectedAgent]]
    public_names: tuple[str, ...] = ()
    """Host names that we answer to, besides loopback's."""
    is_shared: bool = False
    """Whether other machines can reach us."""
    closing: Signal = field(default_factory=Signal)
    """Sent when the resident begins to stop, so that event streams end."""

    def entry_url(self, page: str = "/", identity: Identity | None = None) -> str:
        """A one-use link that signs a browser in."""
        return (
            f"{self.url}/enter?{urlencode({'ticket': self.credentials.issue_ticket(identity), 'next': page})}"
        )


def site_of(request: HTTPConnection) -> Site:
    site: Site = request.scope["site"]
    return site


def identity_of(request: HTTPConnection) -> Identity:
    identity: Identity = request.scope["identity"]
    return identity


def vault_of(request: HTTPConnection) -> OpenVault:
    """Named by `?vault=` or `X-Hive-Vault`, else the default. It may have to be opened: call this off the loop."""
    reference = request.query_params.get("vault") or request.headers.get("x-hive-vault", "")
    return site_of(request).credentials.vault_for(identity_of(request), reference)


def using_vault(request: HTTPConnection) -> AbstractContextManager[OpenVault]:
    """The request's vault, which stays open meanwhile."""
    return site_of(request).vaults.pool.using(lambda: vault_of(request))


def record(request: HTTPConnection, interface: str, action: str, outcome: Outcome, detail: str = "") -> None:
    """Writes the audit row for an action that does not go through the dispatcher."""
    actor = site_of(request).credentials.caller_for(identity_of(request), interface).actor
    try:
        with using_vault(request) as vault:
            vault.state.audit.record(actor, action, outcome, detail=detail)
    except HiveError as error:
        log.warning("No audit row was written for %s: %s", action, error.cause)


async def perform(
    request: HTTPConnection,
    interface: str,
    operation: AnyOperation,
    arguments: Mapping[str, object],
    present: Callable[[Any], Any] = lambda result: result,
) -> Any:
    """Runs an operation as whoever sent the request."""
    identity = identity_of(request)
    caller = site_of(request).credentials.caller_for(identity, interface)
    key = request.headers.get("idempotency-key", "")

    def run() -> Any:
        with using_vault(request) as vault:
            return dispatcher.dispatch(vault, caller, operation, arguments, present, chosen_key=key)

    return await run_in_thread_pool(run)
