"""Commit messages: the subject, a body that lists what changed, and trailers that say who changed it."""

import re
from collections.abc import Iterable, Mapping, Sequence

from hive_desktop.base.actors import OWNERS_INTERFACES
from hive_desktop.git.log import LoggedCommit
from hive_desktop.state.journal import Change, Origin, RecordedEdit

_LISTED_PATHS = 200

Edits = Sequence[tuple[Change, RecordedEdit]]
"""One path's uncommitted changes, oldest first."""


def is_agent(actor: str) -> bool:
    return actor not in ("", *OWNERS_INTERFACES)


def compose(subject: str, authors: Iterable[Change | Origin], body: str = "") -> str:
    who = {(author.actor, author.member) for author in authors}
    trailers = [
        *sorted({f"Hive-Agent: {_one_line(actor)}" for actor, _ in who if is_agent(actor)}),
        *sorted({f"Hive-Member: {_one_line(member)}" for _, member in who if member}),
    ]
    return "\n\n".join(filter(None, (_one_line(subject), body, "\n".join(trailers))))


def editors(commit: LoggedCommit, path: str) -> str:
    """The members, or else the agents, whom a commit names for a path. `commit.paths` has all that it changed."""
    # A commit of several files can also hold the owner's own edits, which its body does not list.
    if len(commit.paths) > 1 and f" {path} (" not in commit.body:
        return ""
    members, agents = (re.findall(rf"^Hive-{kind}: (.+)$", commit.body, re.M) for kind in ("Member", "Agent"))
    return ", ".join(members or agents)


def what_changed(edits: Mapping[str, Edits]) -> str:
    """A line for each path. Each starts with a dash, so that no name can make it a trailer."""
    origins = {path: _moved_from(made) for path, made in edits.items() if made and made[-1][1].after_hash}
    moved = set(origins.values())
    lines = [
        _one_line(f"- {_describe(path, made, origins.get(path))}")
        for path, made in sorted(edits.items())
        if made and (made[-1][1].after_hash or path not in moved)
    ]
    if (more := len(lines) - _LISTED_PATHS) > 0:
        lines[_LISTED_PATHS:] = [f"- and {more} more"]
    return "\n".join(lines)


def _moved_from(made: Edits) -> str | None:
    return next((edit.moved_from for _, edit in reversed(made) if edit.moved_from), None)


def _describe(path: str, made: Edits, moved_from: str | None) -> str:
    if moved_from:
        what = f"move {moved_from} to {path}"
    elif made[-1][1].after_hash is None:
        what = f"delete {path}"
    else:
        what = f"{'update' if made[0][1].before_hash else 'create'} {path}"
    tools = ", ".join(dict.fromkeys(change.tool for change, _ in made))
    actors = ", ".join(dict.fromkeys(change.actor for change, _ in made))
    return f"{what} ({f'{len(made)} changes: ' if len(made) > 1 else ''}{tools} by {actors})"


def _one_line(text: str) -> str:
    """A line break in a client's name or in a path would start a trailer of its choosing."""
    return " ".join(text.splitlines()).translate(dict.fromkeys(range(32), " ")).strip()
