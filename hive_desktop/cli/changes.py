"""`commit`, `sync`, `history`, `undo` and `forget`."""

import contextlib
import re
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from hive_desktop.base import limits
from hive_desktop.base.errors import HiveError, Invalid, NotFound
from hive_desktop.base.plurals import plural
from hive_desktop.cli.display import line, moment, offer_the_rest, table
from hive_desktop.cli.options import AsJson, Offset, Vault
from hive_desktop.cli.plain import print_json, say
from hive_desktop.cli.resident import Remote

commands = typer.Typer()

NotePath = Annotated[str, typer.Argument(help="A file or folder, from the vault's root.", show_default=False)]
ChangeId = Annotated[
    int, typer.Option("--change", min=0, help="A change's number, from `history`.", show_default=False)
]
Session = Annotated[str, typer.Option(help="A session's id, from `history --sessions`.", show_default=False)]
Agent = Annotated[str, typer.Option(help="An agent's or a member's name.", show_default=False)]
Since = Annotated[
    str, typer.Option(help="A span such as 2h, a time such as 14:00, or a date.", show_default=False)
]
_AS_COMMANDS = {
    r"vault_restore\(change_id=(\d+)\)": r"`hive-desktop undo --change \1`",
    r"vault_history\(change_id=(\d+)\)": r"`hive-desktop history --change \1`",
    r"\bvault_history\b": "`hive-desktop history`",
    r"\bforce=true\b": "--force",
    r"\bwith vault_move\b": "yourself",
    r"\bpatch the note\b": "edit the note",
}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


@commands.command()
def commit(
    paths: Annotated[
        list[str] | None, typer.Argument(help="Files or folders, from the vault's root.")
    ] = None,
    message: Annotated[str, typer.Option("--message", "-m", help="The commit's message.")] = "",
    vault: Vault = None,
    as_json: AsJson = False,
) -> None:
    """Commit everything, your own edits included, or only some paths."""
    done = Remote(vault).call("commit_changes", message=message, paths=paths or None)
    if as_json:
        print_json(done)
    else:
        committed = f"Committed {(done['sha'] or '')[:10]}. {done['left_out']}".strip()
        say(committed if done["sha"] else "There is nothing to commit.")


@commands.command()
def sync(
    keep_both: Annotated[
        bool, typer.Option("--keep-both", help="On a conflict, add the other side as a conflicted copy.")
    ] = False,
    only_status: Annotated[
        bool, typer.Option("--status", help="Say how sync stands, and contact nothing.")
    ] = False,
    vault: Vault = None,
    as_json: AsJson = False,
) -> None:
    """Fetch from the vault's git remote, merge and push."""
    remote = Remote(vault)
    done = remote.call("sync_status") if only_status else remote.call("sync_now", keep_both=keep_both)
    if as_json:
        print_json(done)
    elif only_status:
        say("\n  ".join([done["summary"], *done["conflicts"]]))
    else:
        say(
            f"Synced with {done['upstream']}: received {plural(done['received'], 'commit')}, sent {done['sent']}."
        )


@commands.command()
def history(
    path: NotePath = "",
    change: ChangeId = 0,
    sessions: Annotated[
        bool, typer.Option("--sessions", help="List each connection's work instead.")
    ] = False,
    session: Session = "",
    agent: Agent = "",
    since: Since = "",
    diff: Annotated[
        bool, typer.Option("--diff", help="Show a session's, agent's or time's changes as one.")
    ] = False,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=200, help="How many changes.")] = 20,
    offset: Offset = 0,
    vault: Vault = None,
    as_json: AsJson = False,
) -> None:
    """List the changes made through Hive Desktop, newest first, or show a diff."""
    if sessions and (path or change or session or diff):
        raise Invalid("--sessions can be narrowed only by --agent and --since.")
    if diff and not (change or session or agent or since):
        raise Invalid("--diff needs --session, --agent or --since.")
    remote, page = Remote(vault), {"agent": agent, "since": since, "limit": limit, "offset": offset}
    with _worded_as_commands():
        if sessions:
            found = remote.call("session_stories", **page)
        else:
            found = remote.call(
                "vault_history", path=path, change_id=change, session=session, diff=diff, **page
            )
    if as_json:
        print_json(found)
    elif found.get("diff") is not None:
        for text in found["diff"].splitlines():
            line((text, _DIFF_STYLES.get(text[:1], "")))
        offer_the_rest(found)
    elif found.get("stories"):
        stories = [(s["session"], moment(s["started"]), _who(s), _summary(s)) for s in found["stories"]]
        table(["Session", "Started", "Who", "What"], stories)
        offer_the_rest(found)
    elif found.get("changes"):
        rows = [
            (c["id"], moment(c["at"]), _who(c), _subject(c) + " (undone)" * bool(c["undone_by"]))
            for c in found["changes"]
        ]
        table(["Change", "When", "Who", "What"], rows)
        offer_the_rest(found)
    else:
        say(f"No {'older ' if offset else 'such ' * bool(session or agent or since)}change is on record.")


@commands.command()
def undo(
    path: NotePath = "",
    change: ChangeId = 0,
    session: Session = "",
    agent: Agent = "",
    since: Since = "",
    force: Annotated[bool, typer.Option("--force", help="Drop later edits to the same words.")] = False,
    vault: Vault = None,
    as_json: AsJson = False,
) -> None:
    """Undo the latest change made through Hive Desktop, or all of a session's, an agent's or a time's."""
    remote, is_several = Remote(vault), bool(session or agent or since)
    if change and is_several:
        raise Invalid("--change names one change, and --session, --agent and --since choose several.")
    with _worded_as_commands():
        if is_several:
            done = remote.call(
                "vault_restore", path=path, session=session, agent=agent, since=since, force=force
            )
        else:
            done = remote.call(
                "vault_restore", change_id=change or _latest_standing(remote, path), force=force
            )
    if as_json:
        print_json(done)
        return
    if is_several:
        say(f"Undid {plural(len(done['change_ids']), 'change')} {done['chosen']}: {done['summary']}")
    else:
        undone = done["undone"]
        say(f"Undid change {undone['id']} by {_who(undone, 'you')}: {_subject(undone)}")
    for warning in done["saved"]["warnings"]:
        say(_as_commands(warning))
    say(f"To have it back: hive-desktop undo --change {done['saved']['change_id']}")


@commands.command()
def forget(
    days: Annotated[int, typer.Option("--older-than", min=0, help="In days; 0 is every change.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    vault: Vault = None,
    as_json: AsJson = False,
) -> None:
    """Give up old changes, to make room in the undo store."""
    if not yes:
        question = "What those changes deleted or replaced is then gone for good, unless git holds it. Go on?"
        typer.confirm(question, abort=True, err=True)
    done = Remote(vault).call("forget_changes", older_than_days=days)
    if as_json:
        print_json(done)
    else:
        say(
            f"Forgot {plural(done['changes'], 'change')}, and freed {done['freed_bytes'] / limits.MIB:.1f} MiB."
        )


def _as_commands(text: str) -> str:
    """Refusals and warnings name the tools that an agent would use."""
    for pattern, command in _AS_COMMANDS.items():
        text = re.sub(pattern, command, text)
    return text


@contextlib.contextmanager
def _worded_as_commands() -> Iterator[None]:
    try:
        yield
    except HiveError as refusal:
        raise HiveError(_as_commands(str(refusal))) from None


def _who(author: dict[str, Any], owner: str = "You") -> str:
    return owner if author["is_by_owner"] else str(author["member"] or author["actor"])


def _subject(change: dict[str, Any]) -> str:
    return str(change["subject"]).removeprefix("vault: ")


def _summary(story: dict[str, Any]) -> str:
    return str(story["summary"]) + " (undone)" * bool(story["is_undone"])


def _latest_standing(remote: Remote, path: str) -> int:
    """Passes over undos and what they undid, or a second `undo` would only redo."""
    for change in _newest_first(remote, path):
        if not (change["undoes"] or change["undone_by"]):
            return int(change["id"])
    raise NotFound(f"There is no change{f' to {path}' if path else ''} left to undo.")


def _newest_first(remote: Remote, path: str) -> Iterator[dict[str, Any]]:
    offset = 0
    while offset is not None:
        page = remote.call("vault_history", path=path, offset=offset, limit=200)
        yield from page["changes"]
        offset = page["next_offset"]
