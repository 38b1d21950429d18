"""The plan of undoing several changes at once: each is undone in turn, newest first, and only the result is written."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hive_desktop.base.plurals import listed, plural
from hive_desktop.calls.call import Call
from hive_desktop.calls.views.history import VisibleHistory
from hive_desktop.calls.views.links import VisibleLinks
from hive_desktop.calls.views.planned_links import PlannedLinks
from hive_desktop.engine.writing.combining import Combination
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.history.present import Planned
from hive_desktop.features.history.reverting import STAYS_ON_RECORD, NeedsForce, Outcome, Reverting
from hive_desktop.state.journal import Change
from hive_desktop.state.undo.store import effects_of
from hive_desktop.vault.replacing import Edit

_CONFLICTS_NAMED = 5


@dataclass
class Run:
    """One change, or several to one note with nobody else's edit between them, which are then undone as one."""

    change: Change
    ids: list[int]
    edits: list[Edit] = field(default_factory=list)


def runs_of(history: VisibleHistory, changes: Sequence[Change]) -> list[Run]:
    """Newest first, as `changes` are, and with their bytes."""
    runs: list[Run] = []
    latest: dict[str, Run] = {}
    for change in changes:
        edit, is_alone = change.edits[0], len(change.edits) == 1
        run = latest.get(edit.path)
        if run and is_alone and edit.after_hash and run.change.edits[0].before_hash == edit.after_hash:
            joined = replace(run.change.edits[0], before_hash=edit.before_hash)
            run.change = replace(run.change, edits=(joined,))
            run.ids.append(change.id)
            continue
        runs.append(run := Run(change, [change.id]))
        if not is_alone:
            latest.clear()
        elif edit.after_hash:
            latest[edit.path] = run
        else:
            latest.pop(edit.path, None)
    for run in runs:
        run.edits = history.loaded(run.change)
    return runs


def revert_all(
    call: Call, draft: Draft, runs: Sequence[Run], links: VisibleLinks | None, *, force: bool
) -> Outcome:
    """`links` are needed if any of them moved a file."""
    combination, outcome = Combination(draft), Outcome()
    present, links = Planned(call, combination), links and PlannedLinks(links, combination)
    for run in runs:
        step = combination.step()
        done = Reverting(call, present, step, run.change, force=True, is_among_others=True).of(
            run.edits, links
        )
        # Text that a change removed is let go once it counts as undone, so it must really have come back.
        if step.edits() or not any(each.discards for each in effects_of(run.edits, run.change.moved_from)):
            for change_id in run.ids:
                draft.mark_undoing(change_id)
        combination.add(step)
        for deleted, path in done.restored.items():
            present.restored(run.change, deleted, path)
        outcome.is_exact &= done.is_exact
        outcome.overruled += done.overruled
        outcome.gone += done.gone
    if outcome.overruled and not force:
        raise _refusal([overruled.refusal for overruled in outcome.overruled])
    combination.finish()
    outcome.paths = [edit.path for edit in draft.edits() if edit.after is not None]
    outcome.gone = list(dict.fromkeys(outcome.gone))
    return outcome


def _refusal(conflicts: list[NeedsForce]) -> NeedsForce:
    causes = list(dict.fromkeys(conflict.cause for conflict in conflicts))
    named, more = causes[:_CONFLICTS_NAMED], len(causes) - _CONFLICTS_NAMED
    if more > 0:
        others = list(dict.fromkeys(each.path for each in conflicts if each.cause not in named))
        named.append(f"And {plural(more, 'more conflict')}, in {listed(others, 20)}.")
    effect = ", and ".join(dict.fromkeys(conflict.effect for conflict in conflicts))
    effect = effect.replace("that edit is", "those edits are") if len(causes) > 1 else effect
    hint = f"Undo the other changes singly, or pass force=true, and {effect}. {STAYS_ON_RECORD}"
    return NeedsForce(" ".join(["Nothing was undone.", *named]), effect, hint, conflicts[0].path)
