"""What accepting a proposal would do to the vault as it is now, word by word."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from pydantic import Field

from hive_desktop.base.errors import HiveError
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.engine.review.rebasing import Rebased
from hive_desktop.features.links.moving import move_plan, with_current_links
from hive_desktop.features.review.applying import follow_renames, require_movable, version_of
from hive_desktop.features.review.listing import ProposalRow, rows
from hive_desktop.state.proposals import Proposal, ProposedFile
from hive_desktop.text.encoding import decode, is_text
from hive_desktop.text.word_diff import Run, word_diff


class ShowInput(Input):
    id: int
    max_chars: int = Field(default=1_000_000, ge=1)
    """Of all its diffs together"""
    with_links: bool = True
    """For a move, work out which links change, which takes a scan of the vault"""
    with_text: bool = False
    """Add each file's text, for editing"""


@dataclass(frozen=True)
class ShownFile:
    path: str
    kind: Literal["new", "edited", "deleted"]
    is_text: bool
    diff: list[Run]
    is_cut: bool
    """Whether the diff stops short."""
    conflict: str
    is_merged: bool
    """Whether it has been edited since it was proposed."""
    text: str | None = None
    """As accepting would leave it."""
    base: str | None = None
    """As it is now."""


@dataclass(frozen=True)
class ShownProposal:
    proposal: ProposalRow
    files: list[ShownFile]
    """For a move, those whose links change. Empty once it has been accepted or replaced."""
    obstacle: str = ""
    """Why it cannot be accepted as things stand, not even over a conflict."""
    version: str = ""
    """Of its files as they are now."""

    @property
    def has_conflict(self) -> bool:
        return any(file.conflict for file in self.files)


@operation("owner", tool=False)
def show_proposal(call: Call, args: ShowInput) -> ShownProposal:
    """A proposal's diff against the vault as it is now, and any conflict."""
    proposal, obstacle = call.proposals.get(args.id), ""
    follow_renames(call, [proposal])
    try:
        files = _files(call, proposal, args.with_links)
    except HiveError as error:
        files, obstacle = [], error.for_people or error.cause
    (row,) = rows(call, [proposal])
    return ShownProposal(
        row, list(_shown(files, args.max_chars, args.with_text)), obstacle, version_of(files)
    )


def _files(call: Call, proposal: Proposal, with_links: bool) -> list[Rebased]:
    if proposal.state != "pending":
        return (
            list(map(Rebased, call.proposals.as_proposed(proposal))) if proposal.state == "rejected" else []
        )
    if not proposal.plan.is_move:
        return call.proposals.rebased(proposal)
    old, new = call.proposals.paths(proposal)
    if old == new:
        return []
    require_movable(call, old, new)
    if not with_links:
        return []
    plan = move_plan(call, old, new)
    edits, _ = with_current_links(call, lambda links: call.rehearse(partial(plan, links)))
    befores = {edit.path: edit.before for edit in edits}
    relinked = (
        ProposedFile(edit.path, edit.before or befores.get(old + edit.path.removeprefix(new)), edit.after)
        for edit in edits
        if edit.after is not None
    )
    return [Rebased(file) for file in relinked if file.before != file.after]


def _shown(files: Iterable[Rebased], room: int, with_text: bool) -> Iterator[ShownFile]:
    for each in files:
        path, before, after = each.file.path, each.file.before, each.file.after
        is_textual = all(is_text(path, data) for data in (before, after) if data)
        old, new = (decode(data or b"") if is_textual else "" for data in (before, after))
        diff, is_cut = [], False
        for run in word_diff(old, new):
            if is_cut := len(run.text) > room:
                diff += [Run(run.kind, run.text[:room])] if run.kind != "skipped" else []
                room = 0
                break
            diff.append(run)
            room -= len(run.text)
        is_editable = with_text and is_textual and after is not None
        yield ShownFile(
            path,
            "deleted" if after is None else "new" if before is None else "edited",
            is_textual,
            diff,
            is_cut,
            each.conflict,
            each.is_merged,
            new if is_editable else None,
            old if is_editable else None,
        )
