"""What one launcher is connected to: its vault, and its rights as the owner has them now."""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hive_desktop.base import settings, vault_records
from hive_desktop.base.errors import Conflict, HiveError
from hive_desktop.base.profiles import tool_sets_from
from hive_desktop.calls.caller import Caller
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.engine.vaults import Vaults
from hive_desktop.machine import workplace
from hive_desktop.machine.hosts.binding import Binding
from hive_desktop.machine.hosts.rights import Rights

# Keys in the state that the launcher keeps for us, where no note's path starts with a slash.
_OUR_KEYS = ("/vault", "/vault-id", "/asked-for", "/client", "/started-at", "/switched")
_ROOT, _ID, _ASKED_FOR, _CLIENT, _STARTED_AT, _SWITCHED = _OUR_KEYS


class Connection:
    def __init__(self, vaults: Vaults, hello: Mapping[str, Any]) -> None:
        """Raises for an unknown profile or an invalid setting. A missing vault only fails the calls."""
        self._vaults = vaults
        self.launcher: str = hello["launcher"]
        self._values = settings.from_environment(hello["environment"])
        self._own = Rights.from_variables(hello["environment"], hello["vault"])
        self.tool_sets = tool_sets_from(hello["environment"])
        self.host = self._own.host
        self.conversation = ""
        """The host's id for it, if it has said."""
        self._folder: str = hello.get("folder", "")
        self._kept: dict[str, str] = dict(hello.get("kept", {}))
        self.state_updates = deque[tuple[str, str | None]]()
        """For the launcher to keep, and to hand to the next resident."""
        if not self._kept:
            self._keep(_STARTED_AT, str(time.time()))
        # 0.1.0 kept no time, and its launchers are older than any decision.
        self._binding = Binding(self._own, float(self._kept.get(_STARTED_AT, 0)))
        self.caller = self._new_caller()
        self.caller.resume({key: value for key, value in self._kept.items() if key not in _OUR_KEYS})
        self.vault: OpenVault | None = None
        self.is_refused = False
        """Whether the owner has disconnected its host."""
        self._is_closed = False
        self._lock = threading.Lock()
        self.update_vault()

    def introduce(self, client_name: str) -> None:
        self.caller.introduce(client_name)
        self._keep(_CLIENT, self.caller.name)
        if self.vault is not None:
            self.vault.settings.name_launcher(self.launcher, self.caller.name)

    def update_rights(self) -> None:
        with contextlib.suppress(HiveError):
            self._rights()

    def update_vault(self) -> None:
        with self._lock, contextlib.suppress(HiveError):
            if not self._is_closed:
                self._open_vault()

    def vault_for(self, caller: Caller) -> OpenVault:
        """For one call. One that was meant for another vault must not land in this one."""
        with self._lock:
            vault = self._open_vault()
            if _SWITCHED in self._kept or caller is not self.caller:
                self._keep(_SWITCHED, None)
                raise Conflict(
                    f"The owner has given this connection another vault, {vault.name}. Nothing was read or changed.",
                    "What you read earlier was in the old one. Further calls go to the new one.",
                )
            return vault

    def close(self) -> None:
        self._is_closed = True
        self.caller.reads.drop_copies()  # the rest of a Caller waits for a full garbage collection
        self._leave_vault()

    def _leave_vault(self) -> None:
        vault, self.vault = self.vault, None
        if vault is not None:
            self._leave(vault)

    def _leave(self, vault: OpenVault) -> None:
        vault.settings.withdraw(self.launcher)
        vault.protection.disconnect(self)
        vault.users.remove(self)

    def _keep(self, key: str, value: str | None) -> None:
        if value is None:
            self._kept.pop(key, None)
        else:
            self._kept[key] = value
        self.state_updates.append((key, value))

    def _new_caller(self) -> Caller:
        caller = Caller.from_settings(self._kept.get(_CLIENT, "agent"), self._own.profile, self._values)
        caller.connection = self.launcher[:16]  # the launcher outlives a restart of the resident
        caller.connected_at = float(self._kept.get(_STARTED_AT, 0))
        caller.launched_in = workplace.on_this_machine(self._folder) if self._folder else None
        caller.keep = self._keep
        return caller

    def _rights(self) -> Rights:
        try:
            rights = self._binding.in_force(self.caller.name)
        except HiveError:
            self.is_refused = True
            raise
        self.is_refused = False
        self.caller.role, self.caller.asks_first = rights.profile, rights.asks_first
        return rights

    def _open_vault(self) -> OpenVault:
        asked_for = self._rights().vault
        # Once found, the vault stays this connection's even if the app's default changes.
        stays = _ROOT in self._kept and self._kept.get(_ASKED_FOR, self._own.vault) == asked_for
        if stays and self.vault and self._vaults.opener.is_current(self.vault):
            return self.vault
        self._leave_vault()
        root = self._vaults.root_for_host(self._last_root() if stays else asked_for)
        with self._vaults.pool.using(
            lambda: self._vaults.open_with(root, self._values, self.launcher)
        ) as vault:
            vault.users.add(self)
        self.vault = vault
        if _ROOT in self._kept and vault.root != vault_records.present_root(Path(self._last_root())):
            self._start_afresh()
        vault.protection.connect(self, self.caller.folder_lists)
        for key, value in ((_ROOT, str(vault.root)), (_ID, vault.id), (_ASKED_FOR, asked_for)):
            self._keep(key, value)
        if self._is_closed:  # a call can outlast its launcher, which must not then keep the vault open
            self._leave(vault)
        return vault

    def _last_root(self) -> str:
        record = vault_records.with_id(self._kept.get(_ID, ""))
        return str(record.root) if record and record.root else self._kept[_ROOT]

    def _start_afresh(self) -> None:
        """The notes that it has read, and its session, were in the other vault."""
        for key in self._kept.keys() - _OUR_KEYS:
            self._keep(key, None)
        self.caller = self._new_caller()
        self._keep(_SWITCHED, "yes")
        self._rights()
