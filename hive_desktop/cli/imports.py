"""`import`: moving in from Korva and hive-vault."""

import os
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from hive_desktop.cli.options import AsJson, DryRun, Vault
from hive_desktop.cli.plain import print_json, remark, say
from hive_desktop.cli.resident import Remote, absolute

commands = typer.Typer()
imports = typer.Typer(no_args_is_help=True, help="Move in from Korva or hive-vault. Safe to repeat.")
commands.add_typer(imports, name="import")

Database = Annotated[
    Path | None, typer.Argument(metavar="[DB]", help="Its database. By default its usual place.")
]


@imports.command()
def korva(
    database: Database = None, dry_run: DryRun = False, vault: Vault = None, as_json: AsJson = False
) -> None:
    """Bring in Korva's observations, sessions, SDD state and checkpoints, as notes."""
    usual = os.path.join(os.environ.get("APPDATA", "~"), "korva") if sys.platform == "win32" else "~/.korva"
    default = (
        os.environ.get("KORVA_VAULT_DB") or f"{os.environ.get('KORVA_HOME') or usual}/vault/observations.db"
    )
    remote, source = Remote(vault), absolute(database or default)
    _run(
        lambda done: remote.call("import_korva", source=source, dry_run=dry_run, done=done), dry_run, as_json
    )


@imports.command()
def hive(
    database: Database = None, dry_run: DryRun = False, vault: Vault = None, as_json: AsJson = False
) -> None:
    """Bring in hive-vault's lesson counters."""
    default = os.environ.get("HIVE_LESSON_DB_PATH") or "~/.local/share/hive/lesson_reinforcement.db"
    remote, source = Remote(vault), absolute(database or default)
    _run(lambda _: remote.call("import_hive", source=source, dry_run=dry_run), dry_run, as_json)


def _run(next_batch: Callable[[int], dict[str, Any]], dry_run: bool, as_json: bool) -> None:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    imported, already_here, problems = Counter[str](), Counter[str](), []
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), disable=not sys.stderr.isatty()) as progress:
        bar, done, total = progress.add_task("Reading" if dry_run else "Importing", total=None), 0, 1
        while done < total:
            batch = next_batch(done)
            imported.update(batch["imported"])
            already_here.update(batch["already_here"])
            problems += batch["problems"]
            done, total = batch["done"], batch["total"]
            progress.update(bar, completed=done, total=total)
    if as_json:
        print_json(
            {"dry_run": dry_run, "imported": imported, "already_here": already_here, "problems": problems}
        )
        return
    for problem in problems:
        remark(f"Left out: {problem}")
    say(f"{'Would import' if dry_run else 'Imported'}: {_listed(imported) or 'nothing'}.")
    if known := _listed(already_here):
        say(f"Already here: {known}.")


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{kind} {count}" for kind, count in counts.items() if count)
