"""Connecting MCP hosts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hive_desktop.base import config
from hive_desktop.base.errors import HiveError, Unavailable
from hive_desktop.base.profiles import PROFILE_LABELS
from hive_desktop.machine import hosts
from hive_desktop.machine.handshake import shake_hands
from hive_desktop.machine.sample import is_sample
from hive_desktop.server.pages.routing import action
from hive_desktop.server.pages.visit import Done, Visit

_ASKS = "+ask"
_CHOICES = {
    "readonly": PROFILE_LABELS["readonly"],
    f"agent{_ASKS}": "Ask me first",
    "agent": PROFILE_LABELS["agent"],
    f"admin{_ASKS}": "Admin, ask me first",
    "admin": PROFILE_LABELS["admin"],
}


@dataclass(frozen=True)
class HostRow:
    status: hosts.HostStatus
    gets: Path | None
    """The vault that its agents get. None when there is none, or only the host can tell."""
    follows_default: bool

    @property
    def has_no_vault(self) -> bool:
        """Whether it follows a default that is missing, or that there is none of."""
        return (
            self.status.state == "connected"
            and self.follows_default
            and not (self.gets and self.gets.is_dir())
        )

    @property
    def rights(self) -> str:
        status = self.status
        return status.profile + _ASKS * (status.asks_first and status.profile != "readonly")

    @property
    def choices(self) -> dict[str, str]:
        """An admin that asks first is rare, so it is offered only to one that is an admin."""
        is_admin = self.status.profile == "admin"
        return {value: label for value, label in _CHOICES.items() if is_admin or value != f"admin{_ASKS}"}


def host_rows(visit: Visit) -> list[HostRow]:
    """Those that are installed come first."""

    def row(host: hosts.HostStatus) -> HostRow:
        path = host.moved_to or host.vault
        try:
            gets = None if "$" in path else visit.site.vaults.root_for_host(path)
        except HiveError:
            return HostRow(host, None, follows_default=True)
        return HostRow(host, gets, not path or gets not in (None, config.canonical(path)))

    return [row(host) for host in sorted(hosts.list_hosts(), key=lambda host: not host.installed)]


def connect(visit: Visit) -> Done:
    """What the form leaves out stays as the host's entry has it."""
    rights, vaults, root = visit.text("profile"), visit.site.vaults, visit.vault.root
    vault: Path | Literal["default"] | None = root if visit.text("this_vault") else None
    # A sample stands in until the user has a vault of their own, which its hosts should then get.
    if vault and is_sample(root) and root == vaults.chosen_root:
        vault = "default"
    change = hosts.add_host(
        visit.text("host"),
        vault=vault,
        profile=rights.removesuffix(_ASKS) or None,
        asks_first=rights.endswith(_ASKS) if rights else None,
        replace_hive_vault=bool(visit.text("replace")),
    )
    if vault == "default":
        return _report(visit, change, "It gets this sample until you choose a vault of your own.")
    if vault and is_sample(root) and root not in vaults.config.known:
        then = f"your default vault, {vaults.chosen_root.name}" if vaults.chosen_root else "the default vault"
        return _report(visit, change, f"It gets this sample until you quit, and then {then}.")
    return _report(visit, change)


def disconnect(visit: Visit) -> Done:
    return _report(visit, hosts.remove_host(visit.text("host")))


def _report(visit: Visit, change: hosts.HostChange, remark: str = "") -> Done:
    if change.changed:
        visit.record("hosts", change.summary)
    visit.site.vaults.changed.send()
    return Done(f"{change.message} {remark}".strip(), is_partial=bool(change.host.problem))


def test_launcher(visit: Visit) -> Done:
    if not (handshake := shake_hands(visit.vault.root)).works:
        raise Unavailable(handshake.problem)
    return Done(f"MCP works: the launcher started and offered {handshake.tools} tools.")


ROUTES = [
    action("/hosts/connect", connect),
    action("/hosts/disconnect", disconnect),
    action("/hosts/test", test_launcher),
]
