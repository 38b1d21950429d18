"""The resident's periodic tasks."""

import logging
import time
from datetime import date

from hive_desktop.base.errors import HiveError
from hive_desktop.calls.caller import Caller
from hive_desktop.engine.open_vault import OpenVault
from hive_desktop.engine.vaults import Vaults
from hive_desktop.features.catalog import dispatcher
from hive_desktop.features.health.grouping import grouped_issues
from hive_desktop.resident.clients import Clients

log = logging.getLogger(__name__)

_SETTLED_AFTER_S = 600


class Housekeeping:
    def __init__(self, vaults: Vaults, clients: Clients, *, open_known: bool) -> None:
        self._vaults = vaults
        self._clients = clients
        self._open_known = open_known
        self._trend_days: dict[str, date] = {}

    def do_round(self) -> None:
        try:
            self._vaults.reload_config()
            if self._open_known:
                self._vaults.open_known()
            self._vaults.keep_track()
            self._vaults.write_queued_audit_rows()
            self._clients.update_vaults()
            for vault in self._vaults.all():
                vault.housekeeping()
                self._extend_trend(vault)
        except Exception:
            log.exception("Housekeeping failed")

    def _extend_trend(self, vault: OpenVault) -> None:
        """So that the health trend has a point for days on which nobody looked."""
        is_settled = time.time() - vault.opened_at > _SETTLED_AFTER_S and not vault.indexer.indexing
        if is_settled and self._trend_days.get(vault.id) != date.today():
            self._trend_days[vault.id] = date.today()
            try:
                dispatcher.run(vault, Caller("housekeeping", "owner"), grouped_issues)
            except HiveError as error:
                log.warning("The health trend has no point for today: %s", error.cause)
