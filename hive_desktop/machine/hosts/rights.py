"""`hosts.json`: what the owner last decided for each host.

A launcher's environment is the host's entry as it was when the host read it. This is how a later change
reaches it.
"""

import contextlib
import json
import logging
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from hive_desktop.base import atomic, locations
from hive_desktop.base.errors import Unavailable
from hive_desktop.base.locks import FileLock
from hive_desktop.base.profiles import Profile, asks_first_from, profile_from

log = logging.getLogger(__name__)

HOST_VARIABLE = "HIVE_MCP_HOST"
"""Says which host's entry started a launcher."""

_FORMER_ENTRIES = 20
_LOCK_TIMEOUT_S = 10


@dataclass(frozen=True)
class Rights:
    vault: str
    """Blank for the default vault."""
    profile: Profile
    asks_first: bool
    host: str = ""
    """Blank for an entry that was written by hand, or by 0.1.0."""

    @classmethod
    def from_variables(cls, variables: Mapping[str, str], vault: str) -> "Rights":
        """Raises for a value that would stop the launcher."""
        path = os.path.abspath(os.path.expanduser(vault)) if vault else ""
        host = variables.get(HOST_VARIABLE, "")
        return cls(path, profile_from(variables), asks_first_from(variables), host)


@dataclass(frozen=True)
class Decision:
    rights: Rights | None
    """None once the host is disconnected."""
    former: dict[Rights, float]
    """The entries that its launchers may have been started with, and when each was last in force."""


def read_stored() -> bytes:
    """Cheap enough for every call. `parse` makes sense of it."""
    try:
        return _path().read_bytes()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise Unavailable(f"{_path()} cannot be read: {error.strerror}.", "Check its permissions.") from error


def parse(stored: bytes) -> dict[str, Decision]:
    """By host."""
    try:
        return {
            host: Decision(
                each["rights"] and Rights(**each["rights"]),
                {Rights(**rights): until for rights, until in each["former"]},
            )
            for host, each in json.loads(stored or b"{}").items()
        }
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        log.warning("%s is damaged (%r), so launchers keep the rights that they started with", _path(), error)
        return {}


def record(host: str, before: Sequence[Rights], after: Rights | None) -> None:
    with _locked():
        decisions = parse(read_stored())
        last = decisions.get(host, Decision(None, {}))
        former = last.former | {rights: time.time() for rights in (last.rights, *before) if rights}
        if not (former or after):
            return
        recent = sorted(former.items(), key=lambda item: -item[1])[:_FORMER_ENTRIES]
        decisions[host] = Decision(after, dict(recent))
        stored = {
            name: {
                "rights": each.rights and asdict(each.rights),
                "former": [(asdict(rights), until) for rights, until in each.former.items()],
            }
            for name, each in decisions.items()
        }
        atomic.write_file(_path(), json.dumps(stored, indent=1).encode(), 0o600)


def _path() -> Path:
    return Path(locations.in_home("hosts.json"))


@contextlib.contextmanager
def _locked() -> Iterator[None]:
    """The window and a terminal are different processes."""
    lock = FileLock(locations.in_home("hosts.lock"))
    try:
        locations.ensure_home()
        if not lock.acquire(_LOCK_TIMEOUT_S):
            raise TimeoutError("another change of hosts is under way")
        yield
    except OSError as error:
        raise Unavailable(
            f"The host's entry is saved, but its running agents are not bound by it: {error}.",
            "Restart the host.",
        ) from error
    finally:
        lock.release()
