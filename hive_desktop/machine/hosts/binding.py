"""Which of the owner's decisions about hosts binds a running launcher."""

from dataclasses import replace

from hive_desktop.base.errors import Forbidden
from hive_desktop.base.profiles import allows
from hive_desktop.machine.hosts import rights
from hive_desktop.machine.hosts.catalog import HOSTS, Host, host_called
from hive_desktop.machine.hosts.entries import rights_in_config
from hive_desktop.machine.hosts.rights import Decision, Rights


class Binding:
    def __init__(self, own: Rights, started_at: float) -> None:
        """`own` is what the launcher's environment says."""
        self._own = own
        self._started_at = started_at
        self._last: tuple[tuple[bytes, str], Rights] | None = None

    def in_force(self, client_name: str) -> Rights:
        """Raises Forbidden when the host has been disconnected."""
        inputs = rights.read_stored(), client_name
        if self._last is None or self._last[0] != inputs:
            self._last = inputs, self._resolve(rights.parse(inputs[0]), client_name)
        return self._last[1]

    def _resolve(self, decisions: dict[str, Decision], client_name: str) -> Rights:
        marked = next((host for host in HOSTS if host.name == self._own.host), None)
        if host := marked or host_called(client_name):
            decision = decisions.get(host.name)
            return self._as_decided(host, decision) if decision else self._own
        # It could be any host that had this very entry, so it gets the least that one of them has.
        least = self._own
        for host in HOSTS:
            decision = decisions.get(host.name)
            if decision and decision.former.get(self._own, 0) > self._started_at:
                least = _narrowed(least, host, decision.rights)
        return least

    def _as_decided(self, host: Host, decision: Decision) -> Rights:
        entry = next((each for each, until in decision.former.items() if self._came_from(each, until)), None)
        if entry is None:
            return self._own
        # An entry that was edited by hand since then has the last word.
        present = rights_in_config(host)
        if any(self._agrees_with(each) and (each.vault or not entry.vault) for each in present):
            return self._own
        if decision.rights is None:
            raise Forbidden(
                f"The vault's owner has disconnected {host.title} from Hive Desktop.",
                "Nothing was read or changed. Only they can connect it again.",
            )
        # The launcher may have inherited a vault that its entry never named.
        inherited = "" if entry.vault else self._own.vault
        return replace(decision.rights, vault=decision.rights.vault or inherited)

    def _came_from(self, entry: Rights, until: float) -> bool:
        if self._own.host:  # however late it started, since a host may keep an entry in memory
            return self._could_have(entry.vault)
        return self._started_at < until and self._agrees_with(entry)

    def _agrees_with(self, entry: Rights) -> bool:
        own = self._own
        return (entry.profile, entry.asks_first) == (own.profile, own.asks_first) and self._could_have(
            entry.vault
        )

    def _could_have(self, vault: str) -> bool:
        # Only the host can expand its own ${variables}.
        return vault in ("", self._own.vault) or "$" in vault


def _narrowed(held: Rights, host: Host, decided: Rights | None) -> Rights:
    if decided is None or decided.vault != held.vault:
        change = "disconnected" if decided is None else "chosen another vault for"
        raise Forbidden(
            f"The vault's owner has {change} {host.title}, whose entry this connection seems to come from.",
            "Nothing was read or changed. Ask them to restart this MCP server.",
        )
    profile = held.profile if allows(decided.profile, held.profile) else decided.profile
    return replace(held, profile=profile, asks_first=held.asks_first or decided.asks_first)
