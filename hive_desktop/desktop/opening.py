"""Handing an address to the user's browser, or to Obsidian."""

import logging
import threading
import webbrowser

log = logging.getLogger(__name__)


def open_outside(address: str) -> threading.Thread:
    # Some browsers' commands return only when the browser exits.
    opening = threading.Thread(target=_open, args=(address,), name="open", daemon=True)
    opening.start()
    return opening


def _open(address: str) -> None:
    if not webbrowser.open(address):
        log.warning("No program here opens %s addresses.", address.partition(":")[0])
