"""Server-sent events. They carry no data: each tells the page to fetch itself again."""

import asyncio
import contextlib
import weakref
from collections.abc import AsyncIterator

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from hive_desktop.base.errors import HiveError
from hive_desktop.base.signals import Signal
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.server.http.site import identity_of, site_of, vault_of
from hive_desktop.server.threads import run_in_thread_pool

_GATHER_S = 0.05
_BETWEEN_EVENTS_S = 0.4
_KEEP_ALIVE_S = 50  # below the minute after which proxies close a silent stream


class _Tally:
    count = 0

    def add(self) -> None:
        self.count += 1


_tallies = weakref.WeakKeyDictionary[Signal, _Tally]()


def stamp(request: Request) -> str:
    """Differs once anything that this visitor could see has changed."""
    if (signal := _changes(request)) not in _tallies:
        _tallies[signal] = _Tally()
        signal.subscribe(_tallies[signal].add)
    return str(_tallies[signal].count)


def _changes(request: Request) -> Signal:
    vault = identity_of(request).vault
    return vault.changed if vault else site_of(request).vaults.changed


async def events(request: Request) -> Response:
    """`?reads=1` adds agents' reads, which change nothing but the Activity page."""
    signals, vault = [_changes(request)], None
    if request.query_params.get("reads"):
        vault = await run_in_thread_pool(lambda: vault_of(request))
        signals.append(vault.used)
    elif request.query_params.get("vault"):
        with contextlib.suppress(HiveError):  # the page is still to be told when its vault is back
            vault = await run_in_thread_pool(lambda: vault_of(request))
    return StreamingResponse(
        _stream(request, signals, vault), media_type="text/event-stream", headers={"x-accel-buffering": "no"}
    )


async def _stream(request: Request, signals: list[Signal], shown: OpenVault | None) -> AsyncIterator[str]:
    """The vault that the page shows stays open for as long as the page listens."""
    loop, due, closing = asyncio.get_running_loop(), asyncio.Event(), asyncio.Event()

    def wake() -> None:
        if not due.is_set():
            loop.call_soon_threadsafe(due.set)

    def close() -> None:
        closing.set()
        wake()

    with contextlib.ExitStack() as subscriptions:
        subscriptions.callback(site_of(request).closing.subscribe(close))
        if shown:
            subscriptions.enter_context(shown.users.hold())
        for signal in signals:
            subscriptions.callback(signal.subscribe(wake))
        # Reads leave no stamp, so a page that follows them may always have missed one.
        if request.query_params.get("reads") or request.query_params.get("stamp") != stamp(request):
            due.set()
        yield "retry: 2000\n\n"
        while not closing.is_set():
            if not await _comes(due, _KEEP_ALIVE_S):
                yield ":\n\n"
            elif not await _comes(closing, _GATHER_S):
                due.clear()
                yield "data: changed\n\n"
                await _comes(closing, _BETWEEN_EVENTS_S)


async def _comes(event: asyncio.Event, within_s: float) -> bool:
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), within_s)
    return event.is_set()
