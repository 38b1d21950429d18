"""Connecting MCP hosts. `machine.hosts` loads a TOML library, so it is imported only when needed."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from hive_desktop.base import config
from hive_desktop.base.errors import Unavailable
from hive_desktop.machine.handshake import shake_hands
from hive_desktop.server.pages.routing import action
from hive_desktop.server.pages.visit import Done, Visit

if TYPE_CHECKING:
    from hive_desktop.machine.hosts import HostStatus


@dataclass(frozen=True)
class HostRow:
    status: "HostStatus"
    serves_this_vault: bool

    @property
    def lost_its_vault(self) -> bool:
        """Repairing a launcher's path must not move the host to another vault."""
        return bool(self.status.vault) and self.status.vault in self.status.problem


def host_rows(visit: Visit) -> list[HostRow]:
    """Those that are installed come first."""
    from hive_desktop.machine import hosts

    vault = visit.vault
    is_default = vault.root == visit.site.vaults.chosen_root
    return [
        HostRow(host, config.canonical(host.vault) == vault.root if host.vault else is_default)
        for host in sorted(hosts.list_hosts(), key=lambda host: not host.installed)
    ]


def connect(visit: Visit) -> Done:
    """What the form leaves out stays as the host's entry has it."""
    from hive_desktop.machine import hosts

    change = hosts.add_host(
        visit.text("host"),
        vault=visit.vault.root if visit.text("this_vault") else None,
        profile=visit.text("profile") or None,
        replace_hive_vault=bool(visit.text("replace")),
    )
    visit.record("hosts", f"connected {visit.text('host')} {visit.text('profile')}".strip())
    return Done(change.message)


def disconnect(visit: Visit) -> Done:
    from hive_desktop.machine import hosts

    change = hosts.remove_host(visit.text("host"))
    visit.record("hosts", f"disconnected {visit.text('host')}")
    return Done(change.message)


def test_launcher(visit: Visit) -> Done:
    if not (handshake := shake_hands(visit.vault.root)).works:
        raise Unavailable(handshake.problem)
    return Done(f"MCP works: the launcher started and offered {handshake.tools} tools.")


ROUTES = [
    action("/hosts/connect", connect),
    action("/hosts/disconnect", disconnect),
    action("/hosts/test", test_launcher),
]
