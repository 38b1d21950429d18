"""API keys in the OS keyring. Each belongs to one origin, so a changed URL is never sent the old key."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hive_desktop.base.errors import Unavailable
from hive_desktop.base.locations import ensure_home, in_home

_SERVICE = "hive-desktop"


def has_stored_key(origin: str) -> bool:
    return _marker(origin).exists()


def stored_key(origin: str) -> str:
    if not has_stored_key(origin):
        return ""
    with _keyring_errors():
        import keyring

        return keyring.get_password(_SERVICE, origin) or ""


def store_key(origin: str, key: str) -> None:
    """A blank key removes the stored one."""
    with _keyring_errors():
        import keyring
        from keyring.errors import PasswordDeleteError

        if key:
            keyring.set_password(_SERVICE, origin, key)
            ensure_home()
            _marker(origin).touch()
        elif has_stored_key(origin):
            with suppress(PasswordDeleteError):
                keyring.delete_password(_SERVICE, origin)
            _marker(origin).unlink()


def _marker(origin: str) -> Path:
    """An empty file says that a key exists, since merely asking a locked keyring prompts the user."""
    return Path(in_home(f"keyring-{hashlib.sha256(origin.encode()).hexdigest()[:16]}"))


@contextmanager
def _keyring_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each backend raises its own kinds: D-Bus's, Win32's, the Keychain's
        raise Unavailable(
            f"The OS keyring could not be used ({type(error).__name__}).",
            "Unlock it, or give the key in HIVE_WORKER_API_KEY.",
        ) from None
