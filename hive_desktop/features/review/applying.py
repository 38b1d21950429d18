"""Applying one proposal, merged with whatever has happened to its files since."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from hive_desktop.base.errors import Conflict, HiveError, Invalid
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input
from hive_desktop.calls.writing import Saved
from hive_desktop.engine.review.rebasing import Rebased, rebased
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.links.moving import move_plan, with_current_links
from hive_desktop.notes.edits import replace_whole
from hive_desktop.state.proposals import Proposal, ProposedFile
from hive_desktop.text.encoding import decode, is_text, with_lf
from hive_desktop.vault.files import digest
from hive_desktop.vault.paths import folders_above


class EditedFile(Input):
    path: str
    text: str = ""
    """What the file should say"""
    base: str = ""
    """What it said when the editing began"""


@dataclass(frozen=True)
class Terms:
    """On which the owner accepts."""

    comment: str = ""
    force: bool = False
    version: str = ""
    edits: Mapping[str, EditedFile] = field(default_factory=dict)


def follow_renames(call: Call, proposals: Iterable[Proposal]) -> None:
    """The watcher reports a rename a moment late, and a file that seems gone may just have had one."""
    waiting = [each for each in proposals if each.state == "pending"]
    named = {path for each in waiting for path in call.proposals.paths(each)}
    call.wait_for_index_to_load()
    index = call.index_as_it_is()
    absent = (each for path in named for each in (path, *folders_above(path)) if not call.files.stat(each))
    if any(index.count(each) or not call.is_new_to_index(each) for each in absent):
        call.notice_renames()
    elif any(_has_changed(call, each) for each in waiting):
        # It may be another note under the same name, which a scan under way will tell.
        call.index(partial_ok=True)


def _has_changed(call: Call, proposal: Proposal) -> bool:
    """A move keeps no text to compare."""
    files = zip(call.proposals.paths(proposal), call.proposals.as_proposed(proposal), strict=False)
    try:
        return proposal.plan.is_move or any(call.files.read(path) != file.before for path, file in files)
    except HiveError:
        return True


def version_of(files: Iterable[Rebased]) -> str:
    return digest(
        repr([(each.file.path, each.file.before and digest(each.file.before)) for each in files]).encode()
    )


def require_movable(call: Call, old: str, new: str) -> None:
    if not call.files.stat(old):
        raise Conflict(f"'{old}' has been deleted since, or renamed and rewritten.")
    if call.files.spelling(new) != old and call.files.is_taken(call.files.spelling(new)):
        raise Conflict(f"There is another '{new}' now, and a move never overwrites.")


def apply(call: Call, proposal: Proposal, terms: Terms) -> Saved | None:
    """None if the vault already reads that way."""
    call.proposals.annotate(proposal.id, terms.comment, was_edited=bool(terms.edits))
    if terms.edits:  # An edited undo may not bring everything back, so the change keeps its copies.
        proposal = replace(proposal, plan=replace(proposal.plan, undoes=()))
    if proposal.plan.is_move:
        saved = _move(call, proposal, terms)
    else:
        _, saved = call.accept(proposal, partial(_edit, call, proposal, terms))
    if saved and saved.change_id:
        return saved
    call.proposals.decide(proposal.id, "accepted", terms.comment)
    return None


def _move(call: Call, proposal: Proposal, terms: Terms) -> Saved | None:
    if terms.edits:
        raise Invalid("A move has no text to edit.")
    old, new = call.proposals.paths(proposal)
    if old == new:  # The owner has made the same move.
        return None
    require_movable(call, old, new)
    plan = move_plan(call, old, new)
    (_, saved), _ = with_current_links(call, lambda links: call.accept(proposal, partial(plan, links)))
    return saved


def _edit(call: Call, proposal: Proposal, terms: Terms, draft: Draft) -> None:
    files = call.proposals.rebased(proposal, draft.read)
    if terms.version and terms.version != version_of(files):
        raise Conflict(
            "The note has changed again since you looked, so nothing was written.", "Look once more."
        )
    # By either name, as a note may be renamed while it is being edited.
    unused = dict(terms.edits)
    for proposed_as, each in zip(proposal.plan.paths, files, strict=True):
        if edited := unused.pop(each.file.path, None) or unused.pop(proposed_as, None):
            each = _as_edited(each.file, edited)
        file = each.file
        if each.conflict and not terms.force:
            raise Conflict(each.conflict)
        if file.after is not None:
            draft.put(file.path, file.after, file.mode)
        elif file.before is not None:
            draft.remove(file.path, keep_in_git=file.keep_in_git or each.is_merged)
    if unused:
        raise Invalid(f"'{min(unused)}' is not one of the files of proposal {proposal.id}.")


def _as_edited(file: ProposedFile, edited: EditedFile) -> Rebased:
    """The owner's text is merged in its turn, as the note may have changed while they typed."""
    if file.after is None or not all(is_text(file.path, data) for data in (file.before, file.after) if data):
        raise Invalid(f"The change to '{file.path}' has no text to edit.")
    base, text = (with_lf(each).encode() for each in (edited.base, edited.text))
    now = decode(file.before or b"").encode()
    merge = rebased(ProposedFile(file.path, base, text), now)
    written = replace_whole(file.before or file.after, decode(merge.file.after or b""))
    return replace(merge, file=replace(file, after=written))
