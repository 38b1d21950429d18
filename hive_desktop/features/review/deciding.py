"""Accepting and rejecting proposals."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from pydantic import Field

from hive_desktop.base.errors import HiveError, Invalid, NotFound
from hive_desktop.base.plurals import listed
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.calls.writing import Saved
from hive_desktop.features.review.applying import EditedFile, Terms, apply, follow_renames

COMMENT_CHARS = 2000


class VerdictInput(Input):
    ids: list[int] = Field(default=[], max_length=1000)
    session: str = ""
    """Or all that wait from this session"""
    all: bool = False
    """Or all that wait"""
    comment: str = Field(default="", max_length=COMMENT_CHARS)
    """For the agent"""


class AcceptInput(VerdictInput):
    force: bool = False
    """In a conflict, the agent's words win"""
    version: str = ""
    """From show_proposal; it is refused if the files have changed since"""
    edits: list[EditedFile] = Field(default=[])
    """Your own text in place of the agent's"""


@dataclass(frozen=True)
class Decided:
    id: int
    change_id: int | None = None
    """None if no file changed."""
    notices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Undecided:
    id: int
    reason: str


@dataclass(frozen=True)
class Verdicts:
    decided: list[Decided]
    left: list[Undecided]
    """Each stands alone, so one conflict holds no other back."""


@operation("owner", writes=True, destructive=True, tool=False)
def accept_proposals(call: Call, args: AcceptInput) -> Verdicts:
    """Apply proposals, oldest first, keeping later edits. One that conflicts goes on waiting."""
    chosen = _chosen(call, args)
    if (args.edits or args.version) and len(args.ids) != 1:
        raise Invalid("Edits and a version are for one proposal.", "Name just that one.")
    waiting = [each for each in call.proposals.pending() if each.id in chosen]
    follow_renames(call, waiting)
    # One that was built on keeps its place, ahead of a later move that has to rewrite its links.
    began_as = {each.id: each.first_id for each in waiting}
    chosen.sort(key=lambda number: began_as.get(number, number))
    terms = Terms(args.comment.strip(), args.force, args.version, {each.path: each for each in args.edits})
    return _decide_each(
        call, "accepted", chosen, lambda number: apply(call, call.proposals.waiting(number), terms)
    )


@operation("owner", writes=True, tool=False)
def reject_proposals(call: Call, args: VerdictInput) -> Verdicts:
    """Turn proposals down. No file changes."""
    reject = partial(call.proposals.decide, verdict="rejected", comment=args.comment.strip())
    return _decide_each(call, "rejected", _chosen(call, args), reject)


class ReopenInput(Input):
    ids: list[int] = Field(min_length=1, max_length=1000)


@operation("owner", writes=True, tool=False)
def reopen_proposals(call: Call, args: ReopenInput) -> Verdicts:
    """Put rejected proposals back in the inbox."""
    return _decide_each(call, "reopened", args.ids, call.proposals.reopen)


def _chosen(call: Call, args: VerdictInput) -> list[int]:
    if sum(map(bool, (args.ids, args.session, args.all))) != 1:
        raise Invalid("Name some proposals, or a session, or all of them.")
    if args.ids:
        return sorted(set(args.ids))
    found = [
        each.id for each in call.proposals.pending() if args.all or each.origin.connection == args.session
    ]
    if args.session and not found:
        raise NotFound(f"Nothing waits from the session '{args.session[:80]}'.")
    return found


def _decide_each(
    call: Call, verdict: str, numbers: list[int], decide: Callable[[int], Saved | None]
) -> Verdicts:
    decided, left = [], []
    for number in numbers:
        try:
            saved = decide(number)
        except HiveError as error:
            left.append(Undecided(number, error.for_people or str(error)))
        else:
            decided.append(
                Decided(number, saved.change_id, saved.commit.notices) if saved else Decided(number)
            )
    call.record.audit(f"{verdict} {listed([str(each.id) for each in decided], 50) or 'none'}")
    return Verdicts(decided, left)
