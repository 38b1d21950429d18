"""`call`: any tool, from a shell."""

import json
import os
import sys
from typing import Annotated

import typer

from hive_desktop.base.errors import Invalid
from hive_desktop.base.profiles import Role, allows, profile_from
from hive_desktop.cli.display import table
from hive_desktop.cli.options import AsJson, Vault
from hive_desktop.cli.plain import print_json, say
from hive_desktop.cli.resident import Remote

commands = typer.Typer()


@commands.command()
def call(
    tool: Annotated[str, typer.Argument(help="Leave it out to list the tools.", show_default=False)] = "",
    arguments: Annotated[
        list[str] | None,
        typer.Argument(help="NAME=TEXT, NAME:=JSON, a JSON object, or - for one on standard input."),
    ] = None,
    profile: Annotated[Role | None, typer.Option(help="By default HIVE_MCP_PROFILE, or admin.")] = None,
    vault: Vault = None,
    as_json: AsJson = False,
) -> None:
    """Call a tool, and print what an agent would be told."""
    is_set = os.environ.get("HIVE_MCP_PROFILE") or os.environ.get("KORVA_MCP_PROFILE")
    role = profile or (profile_from(os.environ) if is_set else "admin")
    given = {name: value for word in arguments or () for name, value in _parsed(word).items()}
    if not tool:
        _list_tools(role, as_json)
    elif as_json:
        print_json(Remote(vault, role).call(tool, **given))
    else:
        say(Remote(vault, role).reply(tool, **given))


def _parsed(word: str) -> dict[str, object]:
    name, equals, value = word.partition("=")
    try:
        if word == "-" or word.lstrip().startswith("{"):
            if isinstance(whole := json.loads(sys.stdin.buffer.read() if word == "-" else word), dict):
                return whole
        elif equals:
            return {name[:-1]: json.loads(value)} if name.endswith(":") else {name: value}
    except (ValueError, RecursionError) as error:
        raise Invalid(f"The argument '{word[:80]}' is not valid JSON: {error}.") from None
    raise Invalid(f"The argument '{word[:80]}' has no name.", "Write NAME=TEXT, or give a JSON object.")


def _list_tools(role: Role, as_json: bool) -> None:
    from hive_desktop.features.catalog import registry

    tools = {
        name: list(found.input_type.model_json_schema().get("properties", ()))
        for name, found in registry.operations.items()
        if allows(role, found.profile) and (found.tool or role == "owner")
    }
    if as_json:
        print_json(tools)
    else:
        table(["Tool", "Arguments"], [(name, ", ".join(fields)) for name, fields in tools.items()])
