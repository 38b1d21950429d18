"""Undoing a change, or a session's changes, from our own copies, with or without git."""

from dataclasses import dataclass, field

from pydantic import Field

from hive_desktop.base.errors import Conflict, Invalid, NotFound
from hive_desktop.base.plurals import listed, plural
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.calls.views.links import VisibleLinks
from hive_desktop.calls.writing import Saved
from hive_desktop.engine.writing.claims import WHOLE_VAULT
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.history import finding, stories
from hive_desktop.features.history.changes import EDITS_LISTED, Change, described
from hive_desktop.features.history.choosing import Choice, is_sdd_step, standing
from hive_desktop.features.history.present import Present
from hive_desktop.features.history.reverting import Outcome, Reverting
from hive_desktop.features.history.reverting_several import revert_all, runs_of
from hive_desktop.features.links import mentions
from hive_desktop.features.links.moving import with_current_links
from hive_desktop.state import journal


class RestoreInput(Input):
    project: str = ""
    path: str = ""
    """Undo the latest change to this file"""
    change_id: int = Field(default=0, ge=0)
    """Or this one, from vault_history"""
    session: str = ""
    """Or all of a session's: current, or an id"""
    agent: str = ""
    since: str = ""
    """2h, 14:00 or a date"""
    force: bool = False
    """Drop later edits to the same words"""
    idempotency_key: str = ""


@dataclass(frozen=True)
class Restored:
    undone: Change
    saved: Saved
    paths: list[str] = field(default_factory=list)
    """Where the files that were undone are now."""
    kept_later_edits: bool = False
    was_forced: bool = False
    """Whether it took `force`. A warning then says what that did."""


@dataclass(frozen=True)
class RestoredSeveral:
    change_ids: list[int]
    chosen: str
    """The session, agent or time that was asked for, to follow "changes"."""
    summary: str
    saved: Saved
    paths: list[str]
    kept_later_edits: bool
    was_forced: bool


@operation(writes=True, destructive=True)
def vault_restore(call: Call, args: RestoreInput) -> Restored | RestoredSeveral:
    """Undo a write, move or delete, keeping later edits. A restore can itself be undone."""
    if not (args.session or args.agent or args.since):
        return _restore_one(call, args)
    if args.change_id:
        raise Invalid(
            "change_id names one change, and session, agent and since choose several.",
            "Give one or the other.",
            for_people="Choose one change or one session to undo, not both.",
        )
    (place := call.locate(args.project, args.path)).require_whole()
    choice = Choice(args.session, args.agent, args.since, finding.as_recorded(call, place.path))
    return _restore_several(call, choice, force=args.force)


def _restore_one(call: Call, args: RestoreInput) -> Restored:
    change = _chosen(call, args)
    is_move = bool(change.moved_from)  # which is always undone after a scan
    if not (is_move or finding.is_in_place(call, change)):
        call.notice_renames(partial_ok=not finding.has_missing_files(call, [change]))
    edits = call.history.edits(change.id)

    def write(links: VisibleLinks | None) -> tuple[Change, Outcome, Saved]:
        def plan(draft: Draft) -> Outcome:
            draft.mark_undoing(change.id)
            return Reverting(call, Present(call), draft, change, force=args.force).of(edits, links)

        (undone,) = described(call, [change])
        removes = any(edit.before is None or edit.after is None for edit in edits)
        what = change.folder[0] if change.folder else undone.edits[0].now or undone.edits[0].path
        subject = f"vault: undo change {change.id} to {what}"
        return undone, *call.write(plan, subject=subject, commit=removes or len(change.undoes) > 1)

    undone, outcome, saved = with_current_links(call, write)[0] if is_move else write(None)
    saved = _with_warnings(call, saved, outcome, has_moves=is_move)
    return Restored(undone, saved, outcome.paths, not outcome.is_exact, bool(outcome.overruled))


def _restore_several(call: Call, choice: Choice, *, force: bool) -> RestoredSeveral:
    call.require_writes_allowed()
    call.notice_renames(partial_ok=False)
    history = call.history.snapshot()
    waiting = _still_waiting(choice.proposals(call))
    if not (ids := choice.ids(call, history)):
        cause = " ".join([f"No changes {choice} are on record.", *waiting])
        raise NotFound(cause, "vault_history lists what can be undone.", for_people=cause)
    chosen = standing(history.ledger(), ids)
    found = list(map(history.change, chosen))
    changes = [change for change in found if not is_sdd_step(change)]
    steps = len(found) - len(changes)
    steps_stay = [f"The SDD record is never undone, so its {plural(steps, 'step')} stayed."] * bool(steps)
    whose = f" ({found[0].actor})" if choice.session and found else ""
    subject = f"vault: undo the changes {choice.resolved(call)}{whose}"
    runs, has_moves = runs_of(history, changes), any(change.moved_from for change in changes)

    def write(links: VisibleLinks | None) -> tuple[tuple[Outcome, list[int]], Saved]:
        def plan(draft: Draft) -> tuple[Outcome, list[int]]:
            draft.depend_on([WHOLE_VAULT])
            if standing(call.history.ledger(), ids) != chosen:
                raise Conflict(
                    "Some of these changes were undone just now, so nothing was changed.", "Try again."
                )
            outcome = revert_all(call, draft, runs, links, force=force)
            if not draft.edits():
                remarks = [*_left_out(outcome), *steps_stay, *waiting]
                raise _nothing_left(choice, remarks, were_undone=not changes)
            return outcome, sorted(draft.intent().undoes)

        return call.write(plan, subject=subject, commit=True)

    (outcome, undone), saved = with_current_links(call, write)[0] if has_moves else write(None)
    saved = _with_warnings(call, saved, outcome, has_moves=has_moves).with_warnings([*steps_stay, *waiting])
    summary, _ = stories.summarized(history, [change for change in changes if change.id in undone])
    is_forced = bool(outcome.overruled)
    return RestoredSeveral(
        undone, str(choice), summary, saved, outcome.paths, not outcome.is_exact, is_forced
    )


def _still_waiting(proposals: list[int]) -> list[str]:
    named = f"proposal{'s' * (len(proposals) > 1)} {listed(list(map(str, proposals)), EDITS_LISTED)}"
    return [f"An undo leaves what waits for review, which the owner can reject: {named}."] * bool(proposals)


def _nothing_left(choice: Choice, remarks: list[str], *, were_undone: bool) -> Conflict:
    why = "" if were_undone else " They cancel out, or later edits have removed what they wrote."
    rest = " ".join(["", *remarks]) + why * (not remarks)
    return Conflict(
        f"Already undone: nothing is left of the changes {choice}.{rest}",
        for_people=f"Nothing is left to undo.{rest}",
    )


def _left_out(outcome: Outcome) -> list[str]:
    why = "Not undone, as deleted since, or renamed and rewritten"
    return [f"{why}: {listed(outcome.gone, EDITS_LISTED)}."] if outcome.gone else []


def _with_warnings(call: Call, saved: Saved, outcome: Outcome, *, has_moves: bool) -> Saved:
    if outcome.folder:
        saved = saved.with_warnings(mentions.of_folder(call, *outcome.folder))
    if has_moves:
        saved = saved.with_warnings(mentions.of_unread_files(call))
    saved = saved.with_warnings(_left_out(outcome))
    if forced := list(dict.fromkeys(each.done for each in outcome.overruled)):
        way_back = [f"vault_restore(change_id={saved.change_id}) takes this back."] if saved.change_id else []
        saved = saved.with_warnings([" ".join([*forced, *way_back])])
    return saved


def _chosen(call: Call, args: RestoreInput) -> journal.Change:
    if not (args.path or args.change_id):
        raise Invalid(
            "Nothing says what to undo.",
            "Give a path, or a change_id or session from vault_history.",
            for_people="Nothing was chosen to undo.",
        )
    (place := call.locate(args.project, args.path)).require_whole()
    path = finding.as_recorded(call, place.path)
    if not args.path:
        return call.history.change(args.change_id)
    if not finding.is_as_journalled(call, path):
        call.notice_renames()
    if not args.change_id:
        _refuse_if_proposed(call, path)
    change = call.history.change(args.change_id) if args.change_id else finding.latest_change(call, path)
    if change is None or not _is_about(call, change, path):
        raise NotFound(f"No such change to '{path}' is on record.", "vault_history lists what can be undone.")
    return change


def _refuse_if_proposed(call: Call, path: str) -> None:
    """An agent that takes back its latest write must not undo the one before it."""
    for proposal in call.proposals.pending() if call.caller.role != "owner" else ():
        if path in call.proposals.paths(proposal):
            raise Conflict(
                f"Your latest change to '{path}' is proposal {proposal.id}, which waits for review, "
                "so nothing was undone.",
                "To take it back, edit the note back, or ask the owner to reject it. "
                "For an earlier change, give its change_id.",
            )


def _is_about(call: Call, change: journal.Change, path: str) -> bool:
    names = {name for then, trail in call.history.trails(change).items() for name in (then, trail.path)}
    return path in (*names, *(change.folder or ())) or call.history.moved_to(path) in names
