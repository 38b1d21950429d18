"""What each host's files say about us now, and what is wrong with it."""

import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

from hive_desktop.base import config, vault_records
from hive_desktop.base.errors import HiveError, Invalid
from hive_desktop.base.profiles import Profile, asks_first_from, tool_sets_from
from hive_desktop.machine.hosts.catalog import HOSTS, Host, find_host
from hive_desktop.machine.hosts.hooks import HookState, existing_hooks
from hive_desktop.machine.hosts.servers import Servers
from hive_desktop.machine.hosts.tool_sets import HOOKS_NEED

PROFILES = get_args(Profile)


@dataclass(frozen=True)
class HostStatus:
    name: str
    title: str
    config: Path
    installed: bool
    state: Literal["connected", "absent", "broken", "unreadable"] = "absent"
    """`broken`: our entry names a launcher or vault that is gone. `unreadable`: the file does not parse."""
    problem: str = ""
    command: str = ""
    vault: str = ""
    """Blank when the entry follows the vault chosen in the app."""
    profile: str = ""
    hive_vault_entry: str = ""
    """The name of a hive-vault entry that `add_host` can replace."""
    asks_first: bool = False
    moved_to: str = ""
    """Where the entry's vault is now, if it has moved. The host follows it."""
    lacks_vault: bool = False
    """Whether the entry's vault is missing, or was removed from the app."""
    tools: tuple[str, ...] = ()
    """Its tool sets. None of them when there is no entry, or the entry names one that does not exist."""
    hooks: HookState = "unsupported"
    hooks_problem: str = ""

    @property
    def has_hooks(self) -> bool:
        return self.hooks not in ("unsupported", "absent")

    @property
    def has_bad_tools(self) -> bool:
        return self.state == "broken" and not self.tools


def list_hosts() -> list[HostStatus]:
    return [host_status(host.name) for host in HOSTS]


def host_status(name: str) -> HostStatus:
    host = find_host(name)
    status = HostStatus(
        name, host.title, host.config, host.installed, hooks="absent" if host.hooks else "unsupported"
    )
    try:
        servers = Servers(host)
    except HiveError as error:
        return replace(status, state="unreadable", problem=error.cause)
    status = replace(status, hive_vault_entry=servers.hive_vault_entry)
    if servers.ours:
        status = _with_entry(status, servers, servers.ours[0])
    return _with_hooks(status, host, servers)


def _with_entry(status: HostStatus, servers: Servers, entry: str) -> HostStatus:
    variables = servers.variables(entry)
    profile = variables.get("HIVE_MCP_PROFILE") or variables.get("KORVA_MCP_PROFILE") or "agent"
    command = servers.entries[entry]["command"]
    status = replace(status, command=command, vault=servers.vault(entry), profile=profile.strip().lower())
    faults = []
    # Only the host can expand its own ${variables}.
    if "$" not in status.command and not shutil.which(status.command):
        faults.append(f"The launcher {status.command} is not there.")
    if status.vault and "$" not in status.vault:
        named = config.canonical(status.vault)
        root = vault_records.present_root(named)
        if fault := _vault_fault(root):
            faults.append(fault)
        status = replace(status, moved_to="" if root == named else str(root), lacks_vault=bool(fault))
    if status.profile not in PROFILES:
        faults.append(f"There is no profile named {profile!r}.")
    try:
        status = replace(status, asks_first=asks_first_from(variables))
    except Invalid as error:
        faults.append(error.cause)
    try:
        status = replace(status, tools=tool_sets_from(variables))
    except Invalid as error:
        faults.append(error.cause)
    return replace(status, state="broken" if faults else "connected", problem=" ".join(faults))


def _with_hooks(status: HostStatus, host: Host, servers: Servers) -> HostStatus:
    try:
        hooks = existing_hooks(host, servers)
    except HiveError as error:
        return replace(status, hooks="broken", hooks_problem=error.cause)
    if hooks is None:
        return status
    state, problem = hooks.state()
    if state != "broken" and status.tools and HOOKS_NEED not in status.tools:
        state, problem = "broken", f"Its hooks need the {HOOKS_NEED} tools, which it does not have."
    return replace(status, hooks=state, hooks_problem=problem)


def _vault_fault(root: Path) -> str:
    if not os.path.isdir(root):
        return f"The vault {root} is not there."
    return f"The vault {root} was removed from Hive Desktop." if vault_records.is_removed(root) else ""
