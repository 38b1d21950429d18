"""Each connection's work, told in a line."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from hive_desktop.base.plurals import plural
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.calls.views.history import VisibleHistory
from hive_desktop.features.history import finding
from hive_desktop.features.history.choosing import (
    Choice,
    is_by_owner,
    is_sdd_step,
    standing,
    without_own_undos,
)
from hive_desktop.features.history.file_changes import by_file, cancel_out
from hive_desktop.state.journal import Change, Heading
from hive_desktop.state.undo.ledger import Ledger
from hive_desktop.vault import paths


class StoriesInput(Input):
    agent: str = ""
    since: str = ""
    limit: int = Field(default=20, ge=1, le=200)
    offset: int = Field(default=0, ge=0)


@dataclass(frozen=True)
class Story:
    session: str
    actor: str
    member: str
    is_by_owner: bool
    started: float
    ended: float
    summary: str
    """Of what still stands or, once nothing does, of what it did."""
    paths: list[str]
    """Where those files are now, or were last."""
    changes: int
    undone: int
    """How many of its changes are undone."""
    is_undone: bool
    """Whether all that could be undone has been."""
    can_be_undone: bool


@dataclass(frozen=True)
class Stories:
    stories: list[Story]
    total: int
    next_offset: int | None


@operation("readonly", tool=False)
def session_stories(call: Call, args: StoriesInput) -> Stories:
    """What each connection changed, the most recently active first."""
    found = _stories(call, args)
    # A missing file may have just gone into a hidden folder.
    if call.history.is_complete or all(
        call.files.stat(p.rstrip("/")) for s in found.stories for p in s.paths
    ):
        return found
    call.notice_renames()
    return _stories(call, args)


def _stories(call: Call, args: StoriesInput) -> Stories:
    history = call.history.snapshot()
    # Chosen first, so that a connection whose first write lands in between is left out, not found empty.
    chosen = Choice(agent=args.agent, since=args.since).headings(call, history)
    sessions = defaultdict[str, list[Heading]](list)
    for heading in history.headings():
        sessions[heading.connection].append(heading)
    ids = list(dict.fromkeys(heading.connection for heading in chosen if heading.connection))
    end, ledger = args.offset + args.limit, history.ledger()
    stories = [_story(call, history, ledger, sessions[each]) for each in ids[args.offset : end]]
    return Stories(stories, len(ids), end if end < len(ids) else None)


def _story(call: Call, history: VisibleHistory, ledger: Ledger, headings: Sequence[Heading]) -> Story:
    ids, last = [heading.id for heading in headings], headings[0]
    changes = told(history, ledger, ids)
    open_ones = [each for each in changes if not (ledger.undone_by(each.id) or is_sdd_step(each))]
    undone = sum(bool(ledger.undone_by(each)) for each in without_own_undos(ledger, ids))
    summary, files = summarized(history, changes)
    is_moot = bool(open_ones) and _left_no_trace(history, open_ones)
    return Story(
        last.connection,
        last.actor,
        last.member,
        is_by_owner(last),
        headings[-1].at,
        last.at,
        f"{summary}, which cancelled out" if is_moot else summary,
        files,
        len(ids),
        undone,
        bool(undone) and not open_ones,
        bool(open_ones) and not is_moot and all(finding.may_undo(call, history, each) for each in open_ones),
    )


def _left_no_trace(history: VisibleHistory, changes: Sequence[Change]) -> bool:
    files = by_file(history, changes).values()
    return bool(files) and all(cancel_out([file for _, file in steps]) for steps in files)


def told(history: VisibleHistory, ledger: Ledger, ids: Sequence[int]) -> list[Change]:
    """The changes that an undo would take back or, once there are none, all but the undos among themselves."""
    changes = list(map(history.change, standing(ledger, ids)))
    if all(map(is_sdd_step, changes)):
        changes = list(map(history.change, without_own_undos(ledger, ids)))
    return changes


def summarized(history: VisibleHistory, changes: Sequence[Change]) -> tuple[str, list[str]]:
    """Such as "edited 3 notes, moved 1", and those files. Links that a move rewrote are no edits."""
    deeds: dict[str, list[str]] = {"created": [], "edited": [], "moved": [], "deleted": []}
    others = []
    for trail, all_steps in by_file(history, changes).items():
        steps = [(change, file) for change, file in all_steps if not (change.undoes or is_sdd_step(change))]
        if not steps:
            others.append(trail.path)
        elif not (steps[0][1].old and steps[-1][1].new):
            deeds["created"] += [trail.path] * (not steps[0][1].old)
            deeds["deleted"] += [trail.path] * (not steps[-1][1].new)
        else:
            deeds["edited"] += [trail.path] * any(not change.moved_from for change, _ in steps)
            deeds["moved"] += [trail.path] * any(file.is_move and not change.folder for change, file in steps)

    parts, last_noun = [], ""
    for verb, files in deeds.items():
        if files:
            noun = "note" if all(map(paths.is_note, files)) else "file"
            parts.append(f"{verb} {len(files) if noun == last_noun else plural(len(files), noun)}")
            last_noun = noun
    folders = [change.folder[1] + "/" for change in changes if change.folder and not change.undoes]
    counts = (
        ("moved", len(folders), "folder"),
        ("recorded", sum(map(is_sdd_step, changes)), "SDD step"),
        ("undid", sum(len(change.undoes) for change in changes), "change"),
    )
    parts += (f"{verb} {plural(count, noun)}" for verb, count, noun in counts if count)
    touched = [*(path for files in deeds.values() for path in files), *folders, *others]
    return ", ".join(parts), list(dict.fromkeys(touched))
