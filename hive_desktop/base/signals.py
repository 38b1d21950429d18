"""Telling listeners that something changed."""

import logging
from collections.abc import Callable

log = logging.getLogger(__name__)


class Signal:
    """Listeners run on the sender's thread, so they should only set a flag or wake a thread."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[], object]] = []

    def subscribe(self, listener: Callable[[], object]) -> Callable[[], None]:
        """Returns the function that ends the subscription."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def send(self) -> None:
        for listener in tuple(self._listeners):
            try:
                listener()
            except Exception:
                # A failing tray or page must never fail the write that woke it.
                log.exception("A listener failed")
