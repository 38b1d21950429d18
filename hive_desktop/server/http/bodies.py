"""Request bodies: none past the limit, and only a few large ones in memory at once."""

import asyncio
import contextlib
from collections.abc import Iterator

from starlette.types import Message, Receive

from hive_desktop.base import limits
from hive_desktop.base.errors import TooBusy, TooLarge

_SLOT_TIMEOUT_S = 30


def too_large() -> TooLarge:
    return TooLarge(f"The request is larger than the limit of {limits.REQUEST_BYTES // limits.MIB} MiB.")


class BodyLimiter:
    def __init__(self) -> None:
        self._large_slots = asyncio.Semaphore(limits.LARGE_REQUESTS_IN_FLIGHT)

    @contextlib.contextmanager
    def bounded(self, receive: Receive) -> Iterator[Receive]:
        """Counts bytes, since a chunked body declares no length. A large body is read on only when a slot is free."""
        received = 0

        async def receive_counting() -> Message:
            nonlocal received
            message = await receive()
            earlier, received = received, received + len(message.get("body", b""))
            if received > limits.REQUEST_BYTES:
                raise too_large()
            if earlier <= limits.LARGE_REQUEST_BYTES < received:
                await self._acquire_slot()
                held.callback(self._large_slots.release)
            return message

        with contextlib.ExitStack() as held:
            yield receive_counting

    async def _acquire_slot(self) -> None:
        try:
            async with asyncio.timeout(_SLOT_TIMEOUT_S):
                await self._large_slots.acquire()
        except TimeoutError:
            raise TooBusy("Other large requests are still under way.", "Try again shortly.") from None
