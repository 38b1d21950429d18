"""Listing, adding and removing the launcher's entry in a host's config."""

import contextlib
import os
import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any, Literal, get_args

from hive_desktop.base import config, vault_records
from hive_desktop.base.errors import Conflict, HiveError, Invalid, NotFound
from hive_desktop.base.locations import hive_home
from hive_desktop.base.profiles import ASK_FIRST_VARIABLE, PROFILE_LABELS, Profile, asks_first_from
from hive_desktop.machine.folders import typed_path
from hive_desktop.machine.hosts import rights
from hive_desktop.machine.hosts.catalog import HOSTS, Host, find_host
from hive_desktop.machine.hosts.config_file import ConfigFile
from hive_desktop.machine.hosts.rights import HOST_VARIABLE, Rights
from hive_desktop.machine.installation import launcher_path

PROFILES = get_args(Profile)

_ENTRY_NAMES = ("hive", "hive-desktop")
_HIVE_VAULT_PACKAGE = re.compile(r"(--from=)?hive[-_]vault($|[@=<>~\[])")

Entry = dict[str, Any]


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


@dataclass(frozen=True)
class HostChange:
    host: HostStatus
    changed: bool
    backup: Path | None
    message: str
    summary: str = ""
    """For the audit log, so it names no folder."""
    earlier_vault: str = ""
    """What the entry named before; blank for the default vault."""


def list_hosts() -> list[HostStatus]:
    return [_status(host) for host in HOSTS]


def add_host(
    name: str,
    *,
    vault: Path | Literal["default"] | None = None,
    profile: str | None = None,
    asks_first: bool | None = None,
    replace_hive_vault: bool = False,
) -> HostChange:
    """Adds our entry or repairs it, and binds the host's running agents. What is left as None stays."""
    host = find_host(name)
    earlier = _status(host)
    environment = _environment(host, vault if isinstance(vault, Path) else None, profile)
    file = ConfigFile(host.config, host.servers_key)
    before = _rights(file)
    entry = _claim_entry(file, replace_hive_vault)
    if host.names_transport:
        file.put([entry, "type"], "stdio")
    file.put([entry, "command"], str(launcher_path()))
    file.put([entry, "args"], [])
    if asks_first:
        environment[ASK_FIRST_VARIABLE] = "1"
    for variable, value in environment.items():
        file.put([entry, "env", variable], value)
    unwanted = {
        "VAULT_PATH": vault is not None,
        "HIVE_VAULT_PATH": vault == "default",
        ASK_FIRST_VARIABLE: asks_first is False,
    }
    for variable in _variables(file.servers[entry]):
        if unwanted.get(variable):
            file.remove([entry, "env", variable])
    backup = file.save() if file.changed else None
    # A second entry that the user keeps beside the first is none of this change's business.
    remaining = _rights(file)
    superseded = [each for key, each in before.items() if key == entry or key not in remaining]
    if after := remaining.get(entry):
        rights.record(host.name, superseded, after)
    status = _status(host)
    message = _outcome(earlier, status) if file.changed else f"{host.title} is already connected."
    if status.problem:
        message = f"{host.title} does not work yet. {status.problem}"
    summary = f"connected {host.name} {status.profile}{', asks first' * status.asks_first}"
    if earlier.command and earlier.vault != status.vault:
        summary += ", to another vault"
    earlier_vault = earlier.vault if earlier.command else status.vault
    return HostChange(status, file.changed, backup, message, summary, earlier_vault)


def remove_host(name: str) -> HostChange:
    host = find_host(name)
    earlier = _status(host)
    file = ConfigFile(host.config, host.servers_key)
    before = _rights(file)
    for entry in _ours(file):
        file.remove([entry])
    backup = file.save() if file.changed else None
    rights.record(host.name, list(before.values()), None)
    if not file.changed:
        return HostChange(_status(host), False, None, f"{host.title} was not connected.")
    message = f"Disconnected {host.title}. Its running agents are refused from now on."
    return HostChange(_status(host), True, backup, message, f"disconnected {host.name}", earlier.vault)


def rights_in_config(host: Host) -> list[Rights]:
    """What each of our entries says now. Nothing, if the file cannot be read."""
    try:
        return list(_rights(ConfigFile(host.config, host.servers_key)).values())
    except HiveError:
        return []


def entry_variables(name: str, config: Path) -> dict[str, str] | None:
    """The `env` of our entry in a host's file, or None if we have no entry there."""
    file = ConfigFile(config, find_host(name).servers_key)
    return next((_variables(file.servers[entry]) for entry in _ours(file)), None)


def _outcome(before: HostStatus, after: HostStatus) -> str:
    title = after.title
    if before.state != "connected":
        return f"Connected {title}. Restart it to load the tools."
    changes, gains_tools = [], False
    if (before.moved_to or before.vault) != (after.moved_to or after.vault):
        changes.append(f"now uses {Path(after.vault).name if after.vault else 'the default vault'}")
    if before.profile != after.profile:
        changes.append(f"is now set to {PROFILE_LABELS[after.profile]}")
        gains_tools = PROFILES.index(after.profile) > PROFILES.index(before.profile)
    if before.asks_first != after.asks_first and after.profile != "readonly":
        changes.append("now asks you before each write" if after.asks_first else "now writes without asking")
    if not changes:
        return f"Saved {title}'s entry. What it may do is unchanged."
    is_wider = gains_tools or (before.asks_first and not after.asks_first and after.profile != "readonly")
    # A host lists tools once, and a connection that may be another host's is never given more.
    effect = "Restart it for that to take full effect." if is_wider else "That binds its running agents too."
    return f"{title} {' and '.join(changes)}. {effect}"


def _environment(host: Host, vault: Path | None, profile: str | None) -> dict[str, str]:
    environment = {}
    if vault is not None:
        vault = Path(os.path.abspath(typed_path(vault)))
        if not vault.is_dir():
            raise NotFound(f"{vault} is not a folder.", "Give the path of an existing vault.")
        environment["HIVE_VAULT_PATH"] = str(vault)
    if profile is not None:
        if profile not in PROFILES:
            raise Invalid(f"There is no profile named {profile!r}.", f"Choose one of {', '.join(PROFILES)}.")
        environment["HIVE_MCP_PROFILE"] = profile
    if os.environ.get("HIVE_HOME"):
        # Hosts pass on few variables, and the launcher has to find this same resident.
        environment["HIVE_HOME"] = hive_home()
    return environment | {HOST_VARIABLE: host.name}


def _claim_entry(file: ConfigFile, replace_hive_vault: bool) -> str:
    """A replaced entry keeps its name, which the host's tool permissions refer to."""
    if replace_hive_vault and (old := _hive_vault_entry(file)):
        for entry in _ours(file):
            file.remove([entry])
        return old
    for entry in [*_ours(file), *(name for name in _ENTRY_NAMES if name not in file.servers)]:
        return entry
    raise Conflict(f"Other servers are named {' and '.join(_ENTRY_NAMES)}.", "Rename one, then try again.")


def _status(host: Host) -> HostStatus:
    status = HostStatus(host.name, host.title, host.config, host.installed)
    try:
        file = ConfigFile(host.config, host.servers_key)
    except HiveError as error:
        return replace(status, state="unreadable", problem=error.cause)
    status = replace(status, hive_vault_entry=_hive_vault_entry(file))
    if not (ours := _ours(file)):
        return status
    entry = file.servers[ours[0]]
    variables = _variables(entry)
    profile = variables.get("HIVE_MCP_PROFILE") or variables.get("KORVA_MCP_PROFILE") or "agent"
    status = replace(status, command=entry["command"], vault=_vault(entry), profile=profile.strip().lower())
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
    return replace(status, state="broken" if faults else "connected", problem=" ".join(faults))


def _vault_fault(root: Path) -> str:
    if not os.path.isdir(root):
        return f"The vault {root} is not there."
    return f"The vault {root} was removed from Hive Desktop." if vault_records.is_removed(root) else ""


def _rights(file: ConfigFile) -> dict[str, Rights]:
    """By entry. One with a value that stops the launcher has no agents to bind."""
    found = {}
    for name in _ours(file):
        with contextlib.suppress(Invalid):
            found[name] = Rights.from_variables(_variables(file.servers[name]), _vault(file.servers[name]))
    return found


def _vault(entry: Entry) -> str:
    variables = _variables(entry)
    return variables.get("HIVE_VAULT_PATH") or variables.get("VAULT_PATH", "")


def _variables(entry: Entry) -> dict[str, str]:
    variables = entry.get("env")
    return {name: str(value) for name, value in variables.items()} if isinstance(variables, dict) else {}


def _program(entry: Entry) -> str:
    # A Windows path splits at both kinds of slash.
    return PureWindowsPath(str(entry.get("command", ""))).stem.lower()


def _ours(file: ConfigFile) -> list[str]:
    return [name for name, entry in file.servers.items() if _program(entry) == "hive-mcp"]


def _hive_vault_entry(file: ConfigFile) -> str:
    for name, entry in file.servers.items():
        arguments = entry["args"] if isinstance(entry.get("args"), list) else []
        by_package = any(_HIVE_VAULT_PACKAGE.match(str(argument)) for argument in arguments)
        by_program = _program(entry) in ("hive-vault", "hive") and arguments[:1] in ([], ["client"])
        if by_package or by_program:
            return name
    return ""
