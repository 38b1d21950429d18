"""`search`."""

from typing import Annotated, Any

import typer

from hive_desktop.cli.display import line
from hive_desktop.cli.options import AsJson, Project, Vault
from hive_desktop.cli.plain import print_json, remark
from hive_desktop.cli.resident import Remote

commands = typer.Typer()


@commands.command()
def search(
    words: Annotated[
        list[str] | None, typer.Argument(help="Words or a question. Optional with a filter.")
    ] = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="Every line with this very text, in path order.")
    ] = False,
    regex: Annotated[bool, typer.Option("--regex", help="Every line that this regex matches.")] = False,
    project: Project = "",
    note_type: Annotated[str, typer.Option("--type", help="Only notes with this type property.")] = "",
    status: Annotated[str, typer.Option(help="Only notes with this status property.")] = "",
    tag: Annotated[str, typer.Option(help="Only notes with this tag.")] = "",
    days: Annotated[int, typer.Option(min=0, help="Only notes changed in this many days.")] = 0,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="How many notes.")] = 10,
    offset: Annotated[int, typer.Option(min=0, help="How many to skip.")] = 0,
    vault: Vault = None,
    as_json: AsJson = False,
) -> None:
    """Search the notes, best match first."""
    query = " ".join(words or ())
    found = Remote(vault).call(
        "vault_search",
        query=query,
        ranked=not (exact or regex),
        use_regex=regex,
        project=project,
        type_filter=note_type,
        status_filter=status,
        tag_filter=tag,
        since_days=days,
        max_results=limit,
        max_lines=0,
        offset=offset,
    )
    if as_json:
        return print_json(found)
    marked = [] if regex else [query] if exact else [word for word in query.split() if len(word) > 2]
    for note in found["notes"]:
        _print_note(note, marked)
    for notice in found["notices"]:
        remark(notice)
    if not found["notes"]:
        remark("No note matches.")
    elif found["next_offset"]:
        remark(f"There are more: add --offset {found['next_offset']}.")
    return None


def _print_note(note: dict[str, Any], marked: list[str]) -> None:
    line((note["path"], "bold cyan"), ("  (deleted)" if note["deleted"] else f"  {note['title']}", "dim"))
    for passage in note["passages"]:
        line((f"{passage['line'] or '':>5}  ", "dim"), " ".join(passage["text"].split()), marked=marked)
    if note["more_lines"]:
        line(("       and more lines", "dim"))
