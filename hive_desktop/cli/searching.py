"""`search` and `find`."""

import functools
import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from hive_desktop.base.plurals import plural
from hive_desktop.cli.display import line, offer_the_rest, table
from hive_desktop.cli.options import AsJson, Offset, Project, Vault
from hive_desktop.cli.plain import print_json, remark
from hive_desktop.cli.resident import Remote
from hive_desktop.index.search.other_files import notes_and_attachments
from hive_desktop.vault.paths import is_note

commands = typer.Typer()

_EXCLUDED_TERM = re.compile(r"-(?!n[0-9]+$)[^-].", re.DOTALL)
_PLAIN_WORDS = re.compile(r"(-?(?:path|file):)?[\w./-]+(?: [\w./]+)+")

Excluded = Annotated[
    bool, typer.Option("--include-excluded", help="Also dependency folders and excluded files.")
]


@commands.command()
def search(
    words: Annotated[
        list[str] | None, typer.Argument(help="Words or a question. Optional with a filter.")
    ] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Lines with this very text, in path order.")] = False,
    regex: Annotated[bool, typer.Option("--regex", help="Lines that this regex matches.")] = False,
    every_line: Annotated[
        bool,
        typer.Option("--all", help="Every matching line of every note. Implies --exact, unless --regex."),
    ] = False,
    excluded: Excluded = False,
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
    """Search the notes, PDFs and canvases, best match first."""
    query = " ".join(words or ())
    exact = exact or every_line
    page = functools.partial(
        Remote(vault).call,
        "vault_search",
        query=query,
        ranked=not (exact or regex),
        use_regex=regex,
        project=project,
        type_filter=note_type,
        status_filter=status,
        tag_filter=tag,
        since_days=days,
        max_results=0 if every_line else limit,
        max_lines=0,
        offset=offset,
        all_lines=every_line,
        include_excluded=excluded,
    )
    found = _all_pages(page) if every_line else page()
    if as_json:
        return print_json(found)
    marked = [] if regex else [query] if exact else [word for word in query.split() if len(word) > 2]
    for note in found["notes"]:
        _print_note(note, marked)
    for each in (*_standing(found), *found["notices"]):
        remark(each)
    return None


class _WithExcludedTerms(TyperCommand):
    """In `find meeting -work`, `-work` is a term, and not the option `-w` with the value `ork`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        take_values = {
            name
            for each in self.params
            if not getattr(each, "is_flag", False)
            for name in each.opts
            if name[0] == "-"
        }
        # With a space before it, it is no option.
        spaced = [
            f" {each}" if _EXCLUDED_TERM.match(each) and before not in take_values else each
            for before, each in zip(["", *args], args, strict=False)
        ]
        return super().parse_args(ctx, spaced)


@commands.command(cls=_WithExcludedTerms)
def find(
    query: Annotated[
        list[str] | None,
        typer.Argument(help="Obsidian's search syntax, in single quotes."),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option("--where", "-w", help="A filter as in a base: 'rating > 6'. Repeatable."),
    ] = None,
    columns: Annotated[
        list[str] | None, typer.Option("--column", "-c", help="A property or an expression. Repeatable.")
    ] = None,
    sort: Annotated[
        list[str] | None,
        typer.Option("--sort", "-s", help="As a column, or with desc: 'year desc'. Repeatable."),
    ] = None,
    excluded: Excluded = False,
    project: Project = "",
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=1000, help="How many rows.")] = 50,
    offset: Offset = 0,
    vault: Vault = None,
    as_json: AsJson = False,
) -> None:
    """List every note that meets exact conditions, with the columns you choose."""
    filters = where or [""]
    page = functools.partial(
        Remote(vault).call,
        "vault_find",
        query=" ".join(each.strip() for each in query or ()),
        where=filters[0] if len(filters) == 1 else " && ".join(f"({each})" for each in filters),
        columns=columns or [],
        sort=sort or [],
        project=project,
        include_excluded=excluded,
    )
    found = page(limit=limit, offset=offset)
    # The tool ends a page early when its cells are long, which a terminal has no need of.
    while found["next_offset"] and (missing := limit - len(found["rows"])):
        more = page(limit=missing, offset=found["next_offset"])
        found |= {"rows": found["rows"] + more["rows"], "next_offset": more["next_offset"]}
    if as_json:
        return print_json(found)
    _print_rows(found["columns"], found["rows"])
    total = notes_and_attachments(found["total"], found["attachments"])
    remark(f"In all, {total}." if found["total"] else "No note matches.")
    offer_the_rest(found)
    for notice in (*_lost_quotes(query or []), *found["notices"]):
        remark(notice.replace("include_excluded=true", "--include-excluded"))
    return None


def _lost_quotes(arguments: list[str]) -> Iterator[str]:
    """The shell makes `path:"Daily notes"` into `path:Daily notes`, which is two terms."""
    for each in arguments:
        if (found := _PLAIN_WORDS.fullmatch(each.strip())) and (found[1] or len(arguments) > 1):
            yield f"""{found[0]!r} was taken as separate terms. For a phrase, write '"in both kinds of quotes"'."""


def _print_rows(columns: list[str], rows: list[dict[str, Any]]) -> None:
    """A line break in a cell would look like another row."""
    if columns and rows:
        texts = ([row["path"], *(" ".join(cell["text"].split()) for cell in row["cells"])] for row in rows)
        table(["path", *columns], texts)
        return
    for row in rows:
        line((row["path"], "bold cyan"))
        for each in row["lines"]:
            line((f"{each['line'] or '':>5}  ", "dim"), each["text"])


def _all_pages(page: Callable[..., Any]) -> dict[str, Any]:
    """As if it were one. A note that a page ends in is joined with its rest."""
    first = found = page()
    notes, notices = found["notes"], found["notices"]
    while found["next_cursor"] or found["next_offset"]:
        found = page(cursor=found["next_cursor"], offset=found["next_offset"] or 0)
        notices += found["notices"]
        for note in found["notes"]:
            if notes[-1]["path"] == note["path"]:
                notes[-1]["passages"] += note["passages"]
                notes[-1]["more_lines"] = note["more_lines"]
            else:
                notes.append(note)
    return {**found, "notes": notes, "notices": list(dict.fromkeys(notices)), "offset": first["offset"]}


def _standing(found: dict[str, Any]) -> list[str]:
    """The totals, and the way to what is left out."""
    at_least = "" if found["is_total_exact"] else "at least "
    total = at_least + notes_and_attachments(found["total"], found.get("total_attachments", 0))
    if found["total_lines"]:
        total += f"{',' * (' and ' in total)} and {at_least}{plural(found['total_lines'], 'matching line')}"
    said = [f"In all, {total}." if found["total"] else "No note matches.", *found.get("understood", ())]
    if found["next_offset"]:
        said.append(f"There are more: add --offset {found['next_offset']}.")
    if any(note["more_lines"] for note in found["notes"]):
        said.append("For every line, add --all.")
    for kind in ("note", "attachment"):
        if excluded := found["skipped"].get(f"excluded_{kind}s"):
            said.append(f"Not searched: {plural(excluded, f'excluded {kind}')}. Add --include-excluded.")
    return said + list(found["skipped"].get("attachment_faults", ()))


def _print_note(note: dict[str, Any], marked: list[str]) -> None:
    line((note["path"], "bold cyan"), ("  (deleted)" if note["deleted"] else f"  {note['title']}", "dim"))
    for passage in note["passages"]:
        place = passage["line"] or "" if is_note(note["path"]) else passage["heading"]
        for number, text in enumerate(passage["text"].split("\n")):
            line((f"{'' if number else place:>5}  ", "dim"), text, marked=marked)
    copies = [f"near-identical: {', '.join(note['copies'])}"] if note.get("copies") else []
    for said in (*note.get("remarks", ()), *copies):
        line((f"       {said}", "dim"))
    if note["more_lines"]:
        line((f"       and more lines: {note['matching_lines']} in all", "dim"))
