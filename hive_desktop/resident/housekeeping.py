"""The resident's periodic tasks."""

import logging
import time
from datetime import date

from hive_desktop.base import garbage
from hive_desktop.base.failures import logged_failure
from hive_desktop.calls.caller import Caller
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.engine.vaults import Vaults
from hive_desktop.features.catalog import dispatcher
from hive_desktop.features.health.grouping import grouped_issues
from hive_desktop.features.memory.handover import close_abandoned_sessions
from hive_desktop.resident.clients import Clients
from hive_desktop.resident.idle_vaults import IdleVaults

log = logging.getLogger(__name__)

_SETTLED_AFTER_S = 600
_RELEASE_MEMORY_EVERY_S = 20


class Housekeeping:
    def __init__(self, vaults: Vaults, clients: Clients, *, open_known: bool, idle_close_s: float) -> None:
        self._vaults = vaults
        self._clients = clients
        self._open_known = open_known
        self._done_on: dict[str, date] = {}
        self._release_memory_at = 0.0
        self._idle_vaults = IdleVaults(vaults, clients.launches, idle_close_s, self._daily_round)

    def do_round(self) -> None:
        try:
            self._vaults.reload_config()
            if self._open_known:
                self._vaults.opener.open_known()
            self._idle_vaults.reopen_where_due()
            self._vaults.opener.keep_track()
            self._vaults.write_queued_audit_rows()
            self._clients.update_vaults()
            self._look_after_open_vaults()
            self._idle_vaults.close_unused(keep_known=self._open_known)
            if time.monotonic() > self._release_memory_at:
                self._release_memory_at = time.monotonic() + _RELEASE_MEMORY_EVERY_S
                garbage.release_free_memory()
        except Exception:
            log.exception("Housekeeping failed")

    def _look_after_open_vaults(self) -> None:
        for vault in self._vaults.all():
            vault.housekeeping()
            if time.time() - vault.opened_at > _SETTLED_AFTER_S and not vault.indexer.is_behind:
                self._daily_round(vault)
        self._clients.launches.close_sessions_of_those_gone(self._vaults.all())

    def _daily_round(self, vault: OpenVault) -> None:
        """The health check gives the trend a point for days on which nobody looked."""
        if self._done_on.get(vault.id) != date.today():
            self._done_on[vault.id] = date.today()
            caller, present = Caller("housekeeping", "owner"), self._clients.launches.present()
            with logged_failure(log, "The health trend has no point for today"):
                dispatcher.run(vault, caller, grouped_issues)
            with logged_failure(log, "Abandoned sessions were not closed today"):
                dispatcher.run(
                    vault, caller, close_abandoned_sessions, connected=[each.connection for each in present]
                )
