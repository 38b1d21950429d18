"""The tree of commands."""

import os
from typing import Annotated

import typer

from hive_desktop import __version__
from hive_desktop.cli import (
    calling,
    changes,
    checking,
    computer,
    folders,
    imports,
    knowledge,
    review,
    running,
    searching,
    team,
)
from hive_desktop.cli.plain import say

app = typer.Typer(context_settings={"help_option_names": ["-h", "--help"]})
for module in (
    running,
    searching,
    checking,
    changes,
    review,
    calling,
    computer,
    folders,
    team,
    knowledge,
    imports,
):
    app.add_typer(module.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"hive-desktop {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", "-V", callback=_print_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    """Fast, safe memory for AI agents, in your own Obsidian vault.

    `hive-desktop` alone, or with a vault's folder, starts the app.
    """


def run(arguments: list[str]) -> int:
    first = arguments[0] if arguments else ""
    if first in ("", "--background") or (_is_path(first) and first not in typer.main.get_group(app).commands):
        arguments = ["start", *arguments]
    typer.main.get_command(app).main(arguments, prog_name="hive-desktop")  # exits
    return 0


def _is_path(word: str) -> bool:
    """Any other word is more likely a mistyped command."""
    return not word.startswith("-") and (os.path.exists(word) or any(mark in word for mark in "/\\~"))
