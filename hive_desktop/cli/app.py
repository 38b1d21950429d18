"""The tree of commands."""

import os
from typing import Annotated

import typer

from hive_desktop import __version__
from hive_desktop.cli import running
from hive_desktop.cli.plain import say

app = typer.Typer(pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]})
app.add_typer(running.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"hive-desktop {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Fast, safe memory for AI agents, in your own Obsidian vault.

    `hive-desktop` alone, or with a vault's folder, starts the app.
    """


def run(arguments: list[str]) -> int:
    command = typer.main.get_group(app)
    if (
        not arguments
        or arguments[0] == "--background"
        or (arguments[0] not in command.commands and _is_path(arguments[0]))
    ):
        arguments = ["start", *arguments]
    app(arguments, prog_name="hive-desktop")
    return 0


def _is_path(word: str) -> bool:
    """Any other word is more likely a mistyped command."""
    return not word.startswith("-") and (os.path.exists(word) or any(mark in word for mark in "/\\~"))
