"""`review`: the inbox of agents' proposals."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

import typer

from hive_desktop.base.actors import author_name
from hive_desktop.base.errors import Conflict, Invalid, Unavailable
from hive_desktop.base.plurals import listed, plural
from hive_desktop.cli.display import line, moment, offer_the_rest, table
from hive_desktop.cli.options import AsJson, Offset, Vault
from hive_desktop.cli.plain import print_json, remark, say
from hive_desktop.cli.resident import Remote

commands = typer.Typer()
review = typer.Typer(no_args_is_help=True, help="Accept, edit or reject what agents propose.")
commands.add_typer(review, name="review")

Id = Annotated[int, typer.Argument(min=1, help="A proposal's number, from `review list`.")]
Ids = Annotated[list[int] | None, typer.Argument(min=1, help="Proposals' numbers, from `review list`.")]
Every = Annotated[bool, typer.Option("--all", help="All that wait.")]
Session = Annotated[str, typer.Option(help="All that wait from this session.", show_default=False)]
Comment = Annotated[str, typer.Option("--comment", "-m", help="For the agent.", show_default=False)]

_MARKS = {"removed": ("[-", "-]", "red"), "added": ("{+", "+}", "green"), "same": ("", "", "")}


@review.command("list")
def list_waiting(
    decided: Annotated[bool, typer.Option("--decided", help="List the verdicts instead.")] = False,
    offset: Offset = 0,
    vault: Vault = None,
    as_json: AsJson = False,
) -> None:
    """List the proposals that wait, oldest first."""
    found = Remote(vault).call("list_proposals", state="decided" if decided else "pending", offset=offset)
    if as_json:
        print_json(found)
    elif found["proposals"]:
        rows = [
            (row["id"], moment(row["at"]), _author(row), row["state" if decided else "session"], _what(row))
            for row in found["proposals"]
        ]
        table(["Proposal", "When", "Who", "Verdict" if decided else "Session", "What"], rows)
        offer_the_rest(found)
    else:
        say(
            "There are no more."
            if offset
            else "No verdict is on record."
            if decided
            else "Nothing waits for review."
        )


@review.command()
def show(ids: Ids = None, vault: Vault = None, as_json: AsJson = False) -> None:
    """Show, word by word, what accepting would change. With no number, it shows all that wait."""
    remote = Remote(vault)
    ids = ids or [
        row["id"] for row in remote.call("list_proposals", state="pending", limit=1000)["proposals"]
    ]
    found = [remote.call("show_proposal", id=number) for number in ids]
    if as_json:
        print_json(found)
        return
    for shown in found:
        _print(shown)
    if not found:
        say("Nothing waits for review.")


def _print(shown: dict[str, Any]) -> None:
    row = shown["proposal"]
    state = f"now part of proposal {row['replaced_by']}" if row["replaced_by"] else row["state"]
    line((f"Proposal {row['id']} by {_author(row)}, {state}: {_what(row)}", "bold"))
    if shown["obstacle"]:
        line((f"It cannot be accepted. {shown['obstacle']}", "yellow"))
    for file in shown["files"]:
        line((f"{file['path']} ({file['kind']}{'' if file['is_text'] else ', not text'})", "cyan"))
        if file["conflict"]:
            line((f"Conflict: {file['conflict']} With --force, this is the result:", "yellow"))
        line(*map(_marked, file["diff"]))
        if file["is_cut"]:
            line(("The diff is too long to show to its end.", "yellow"))


def _marked(run: dict[str, str]) -> tuple[str, str]:
    if run["kind"] == "skipped":
        return f"… {plural(int(run['text']), 'unchanged line')}\n", "dim"
    opening, closing, style = _MARKS[run["kind"]]
    text = run["text"].removesuffix("\n") or run["text"]
    return f"{opening}{text}{closing}{run['text'][len(text) :]}", style


@review.command()
def accept(
    ids: Ids = None,
    every: Every = False,
    session: Session = "",
    comment: Comment = "",
    force: Annotated[bool, typer.Option("--force", help="In a conflict, the agent's words win.")] = False,
    vault: Vault = None,
    as_json: AsJson = False,
) -> None:
    """Apply proposals, keeping your later edits. Exits with 1 if any was left, as for a conflict."""
    done = Remote(vault).call(
        "accept_proposals", **_chosen(ids, every, session), comment=comment, force=force
    )
    _report("Accepted", done, as_json)


@review.command()
def reject(
    ids: Ids = None,
    every: Every = False,
    session: Session = "",
    comment: Comment = "",
    vault: Vault = None,
    as_json: AsJson = False,
) -> None:
    """Turn proposals down. No file changes."""
    _report(
        "Rejected",
        Remote(vault).call("reject_proposals", **_chosen(ids, every, session), comment=comment),
        as_json,
    )


@review.command()
def reopen(number: Id, vault: Vault = None, as_json: AsJson = False) -> None:
    """Put a rejected proposal back in the inbox."""
    _report("Put back", Remote(vault).call("reopen_proposals", ids=[number]), as_json)


@review.command()
def edit(number: Id, comment: Comment = "", vault: Vault = None) -> None:
    """Edit the proposed text in $VISUAL or $EDITOR, and accept that. If you change nothing, it goes on waiting."""
    from hive_desktop.text.encoding import decode  # Every other command starts faster without it.

    remote = Remote(vault)
    shown = remote.call("show_proposal", id=number, with_text=True, with_links=False)
    files = [file for file in shown["files"] if file["text"] is not None]
    if shown["proposal"]["state"] != "pending" or not files:
        raise Conflict(
            f"Proposal {number} has no waiting text to edit.", f"`review show {number}` says more."
        )
    folder = Path(tempfile.mkdtemp(prefix="hive-review-"))
    copies = [folder / f"{at}-{PurePosixPath(file['path']).name}" for at, file in enumerate(files, 1)]
    for copy, file in zip(copies, files, strict=True):
        copy.write_text(file["text"], "utf-8")
    try:
        _run_editor(copies)
        edits = [
            {"path": file["path"], "base": file["base"], "text": text}
            for copy, file in zip(copies, files, strict=True)
            if (text := decode(copy.read_bytes())) != file["text"]
        ]
        if edits:
            _report("Accepted", remote.call("accept_proposals", ids=[number], edits=edits, comment=comment))
        else:
            say(f"Nothing was edited, so proposal {number} still waits.")
    except BaseException:
        remark(f"Your text is kept in {folder}.")
        raise
    shutil.rmtree(folder)


def _run_editor(files: list[Path]) -> None:
    is_windows = sys.platform == "win32"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if is_windows else "vi")
    try:
        command = [word.strip('"') for word in shlex.split(editor, posix=not is_windows)]
        for file in files:
            subprocess.run([shutil.which(command[0]) or command[0], *command[1:], file], check=True)
    except (OSError, ValueError, subprocess.CalledProcessError):
        raise Unavailable(f"The editor '{editor}' failed, so nothing was accepted.", "Set EDITOR.") from None


def _chosen(ids: list[int] | None, every: bool, session: str) -> dict[str, object]:
    if sum(map(bool, (ids, every, session))) != 1:
        raise Invalid("Give proposals' numbers, or --session, or --all.", "`review list` shows what waits.")
    return {"ids": ids or [], "all": every, "session": session}


def _report(verb: str, done: dict[str, Any], as_json: bool = False) -> None:
    if as_json:
        print_json(done)
    else:
        for each in done["decided"]:
            change = f" as change {each['change_id']}" if each["change_id"] else ""
            say(" ".join([f"{verb} proposal {each['id']}{change}.", *each["notices"]]))
        for each in done["left"]:
            remark(f"Proposal {each['id']} was left as it was. {each['reason']}")
        if not (done["decided"] or done["left"]):
            say("Nothing waits for review.")
    if done["left"]:
        raise typer.Exit(1)


def _author(row: dict[str, Any]) -> str:
    return author_name(row["actor"], row["member"])


def _what(row: dict[str, Any]) -> str:
    if row["is_move"]:
        return f"move {' to '.join(row['paths'])}"
    names = listed(row["paths"], 3, total=row["total_paths"])
    if row["deletions"] == row["total_paths"] > 0:
        return f"delete {names}"
    return f"{names} (deletes {row['deletions']})" if row["deletions"] else names
