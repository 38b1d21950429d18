"""The launchers that hosts have started lately, so that a session can be closed once its host has gone.

They are kept in `launches.json`, since a host may leave while no resident runs.
"""

import contextlib
import logging
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from hive_desktop.base import atomic, locations
from hive_desktop.base.errors import HiveError
from hive_desktop.base.failures import log_throttled
from hive_desktop.calls.caller import Caller
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.features.catalog import dispatcher
from hive_desktop.features.memory.handover import record_handover
from hive_desktop.machine import processes
from hive_desktop.server.mcp.connection import Connection
from hive_desktop.state.journal import Change

log = logging.getLogger(__name__)

_KEPT_S = 86_400
_MOST_THAT_LEFT = 100


@dataclass
class Launch:
    connection: str
    """As the journal has it."""
    process: str
    host_process: str
    host: str
    """Blank when its entry does not say."""
    folder: str
    since: float
    """When it started, or its host last ended a conversation."""
    asks_first: bool
    hidden_folders: tuple[str, ...]
    review_folders: tuple[str, ...]
    conversation: str = ""
    left_at: float = 0
    closed_in: set[str] = field(default_factory=set)
    """The ids of the vaults where it has no session open any more."""

    def follow(self, connection: Connection) -> None:
        self.conversation = connection.conversation or self.conversation
        self.asks_first = connection.caller.asks_first


_STORED = TypeAdapter(dict[str, Launch])


class Launches:
    def __init__(self) -> None:
        self._path = Path(locations.in_home("launches.json"))
        self._lock = threading.Lock()
        self._live: dict[str, Connection] = {}
        self._launches: dict[str, Launch] = {}
        with contextlib.suppress(OSError, ValueError):
            self._launches = _STORED.validate_json(self._path.read_bytes())
        self._stored = _STORED.dump_json(self._launches)

    def arrived(self, connection: Connection, hello: Mapping[str, Any]) -> None:
        caller, pid = connection.caller, hello.get("pid", -1)  # 0.1.0's launcher gives none
        launch = Launch(
            caller.connection,
            processes.identity(pid),
            processes.host_of(pid),
            connection.host,
            caller.launched_in.folder if caller.launched_in else "",
            caller.connected_at,
            caller.asks_first,
            caller.hidden_folders,
            caller.review_folders,
        )
        with self._lock:
            if earlier := self._launches.get(launch.connection):
                launch.since, launch.conversation = earlier.since, earlier.conversation
            self._launches[launch.connection], self._live[launch.connection] = launch, connection
            self._store()

    def left(self, connection: Connection, *, for_good: bool) -> None:
        """A launcher that we turn away as we stop will go to the next resident."""
        key = connection.caller.connection
        if self._live.get(key) is connection:
            self._launches[key].follow(self._live.pop(key))
            self._launches[key].left_at = time.time() if for_good else 0

    def present(self) -> list[Launch]:
        return [each for each in self.all() if not each.left_at]

    def all(self) -> list[Launch]:
        with self._lock:
            for key, connection in self._live.copy().items():
                self._launches[key].follow(connection)
            return list(self._launches.values())

    def start_afresh(self, launch: Launch) -> None:
        """Its host has ended a conversation, and may use the same launcher for the next."""
        with self._lock:
            launch.since = time.time()
            if connection := self._live.get(launch.connection):
                connection.caller.start_afresh(launch.since)
            self._store()

    def have_sessions_in(self, vault: OpenVault) -> bool:
        """Whether a session there has yet to be closed for its host. After a pause, the vault is opened anyway."""
        unsettled = (launch for launch in self.all() if vault.id not in launch.closed_in)
        return not vault.settings().paused and any(_changes_with_session(each, vault) for each in unsettled)

    def close_sessions_of_those_gone(self, vaults: list[OpenVault]) -> None:
        for launch in self.all():
            if not (
                launch.left_at or launch.connection in self._live or processes.is_running(launch.process)
            ):
                launch.left_at = time.time()
            for vault in vaults if launch.left_at else ():
                if vault.id not in launch.closed_in and _close_sessions(launch, vault):
                    launch.closed_in.add(vault.id)
        with self._lock:
            gone = sorted(
                (each for each in self._launches.values() if each.left_at), key=lambda e: -e.left_at
            )
            for place, launch in enumerate(gone):
                if place >= _MOST_THAT_LEFT or launch.left_at < time.time() - _KEPT_S:
                    del self._launches[launch.connection]
            self._store()

    def _store(self) -> None:
        if (data := _STORED.dump_json(self._launches)) != self._stored:
            try:
                atomic.write_file(self._path, data, 0o600)
            except OSError as error:
                log_throttled(log, "The list of launchers was not saved", error)
            self._stored = data


def _changes_with_session(launch: Launch, vault: OpenVault) -> list[Change]:
    """All that it has changed in a vault, or nothing if it started no session there."""
    changes = vault.state.journal.of_connection(launch.connection, launch.since)
    return changes if any(change.tool == "vault_session_start" for change in changes) else []


def _close_sessions(launch: Launch, vault: OpenVault) -> bool:
    """Whether that is settled. It waits for the index, for a pause to end, and for the review of its writes."""
    if vault.indexer.is_behind or vault.settings().paused:
        return False
    if any(proposal.origin.connection == launch.connection for proposal in vault.state.proposals.pending()):
        return False
    if changes := _changes_with_session(launch, vault):
        caller = Caller(changes[-1].actor, "agent", connection=launch.connection, connected_at=launch.since)
        caller.hidden_folders, caller.review_folders = launch.hidden_folders, launch.review_folders
        caller.asks_first = launch.asks_first
        try:
            dispatcher.run(vault, caller, record_handover, occasion="host gone")
        except HiveError as error:
            log.info("A session of %s was not closed: %s", caller.name, error.cause)
    return True
