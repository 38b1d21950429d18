"""`doctor` and `hosts`: this computer, rather than a vault."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hive_desktop.base.errors import HiveError
from hive_desktop.base.profiles import Profile
from hive_desktop.cli.display import STYLES, line, table
from hive_desktop.cli.options import AsJson, Vault
from hive_desktop.cli.plain import print_json, say
from hive_desktop.cli.resident import Remote, named_vault

if TYPE_CHECKING:
    from hive_desktop.machine.diagnosis import Check
    from hive_desktop.machine.hosts import HostChange

commands = typer.Typer()
hosts = typer.Typer(no_args_is_help=True, help="Connect MCP hosts to Hive Desktop.")
commands.add_typer(hosts, name="hosts")

HostName = Annotated[str, typer.Argument(help="As `hosts list` names it.")]


@commands.command()
def doctor(vault: Vault = None, as_json: AsJson = False) -> None:
    """Check git, the tray, the window, MCP and each host, and say how to fix them. Exits with 1 on errors."""
    from hive_desktop.machine.diagnosis import diagnose

    checks = [*diagnose(), *_live_checks(vault)]
    if as_json:
        print_json(checks)
    else:
        width = max(len(check.name) for check in checks) + 2
        for check in checks:
            line((f"{check.state:9}", STYLES[check.state]), (check.name.ljust(width), "bold"), check.detail)
            if check.fix:
                line(" " * (9 + width), ("Fix: ", "dim"), check.fix)
    if any(check.state == "error" for check in checks):
        raise typer.Exit(1)


def _live_checks(vault: Path | None) -> "list[Check]":
    from hive_desktop.machine.diagnosis import Check
    from hive_desktop.machine.handshake import shake_hands

    path = named_vault(vault)
    handshake = shake_hands(Path(path) if path else None)
    if not handshake.works:
        return [Check("mcp", "error", handshake.problem)]
    checks = [Check("mcp", "ok", f"The launcher answers, with {handshake.tools} tools.")]
    try:
        found = Remote(vault).call("vault_health")
    except HiveError as refusal:
        # With none named, this may be a first run.
        return [*checks, Check("vault", "error" if path else "warning", refusal.cause, refusal.hint)]
    problems = [Check("vault", each["severity"], each["message"], each["fix"]) for each in found["problems"]]
    return [*checks, *(problems or [Check("vault", "ok", found["server"]["vault_path"])])]


@hosts.command("list")
def list_hosts(as_json: AsJson = False) -> None:
    """Show each host, and whether it is connected."""
    from hive_desktop.machine import hosts as known

    found = known.list_hosts()
    if as_json:
        print_json(found)
        return
    states = {"absent": "not connected"}
    rows = [
        (
            host.name,
            states.get(host.state, host.state) if host.installed else "not installed",
            host.profile,
            host.vault,
            host.config,
        )
        for host in found
    ]
    table(["Host", "State", "Profile", "Vault", "Config"], rows)
    for host in found:
        if host.problem:
            say(f"{host.name}: {host.problem}")
        if host.hive_vault_entry:
            say(f"{host.name} runs hive-vault. To replace it: hive-desktop hosts add {host.name} --replace")


@hosts.command()
def add(
    name: HostName,
    vault: Annotated[
        Path | None, typer.Option(help="Tie the host to this vault, not the app's choice.")
    ] = None,
    profile: Annotated[Profile | None, typer.Option(help="What its agents may do.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Take over its hive-vault entry.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add Hive Desktop to a host's config, keeping the rest of the file and a backup."""
    from hive_desktop.machine.hosts import add_host

    _print_change(add_host(name, vault=vault, profile=profile, replace_hive_vault=replace), as_json)


@hosts.command()
def remove(name: HostName, as_json: AsJson = False) -> None:
    """Take Hive Desktop out of a host's config."""
    from hive_desktop.machine.hosts import remove_host

    _print_change(remove_host(name), as_json)


def _print_change(change: "HostChange", as_json: bool) -> None:
    if as_json:
        print_json(change)
        return
    say(change.message)
    if change.backup:
        say(f"The earlier file is kept as {change.backup}")
