"""The Review page: what agents propose, session by session, to accept, edit or reject."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from operator import itemgetter

from hive_desktop.base.errors import Conflict
from hive_desktop.base.plurals import plural
from hive_desktop.features.git.committing import draft_notice
from hive_desktop.features.review.applying import EditedFile
from hive_desktop.features.review.deciding import (
    COMMENT_CHARS,
    Verdicts,
    accept_proposals,
    reject_proposals,
    reopen_proposals,
)
from hive_desktop.features.review.listing import ProposalRow, list_proposals
from hive_desktop.features.review.showing import ShownProposal, show_proposal
from hive_desktop.server.pages.routing import action, page, part
from hive_desktop.server.pages.visit import PAGE_ROWS, Done, View, Visit
from hive_desktop.text.encoding import with_lf

_LISTED_CHARS = 10_000
"""Of one proposal's diffs in the list. Its own page has the rest."""


def review(visit: Visit) -> View:
    offset = visit.number("offset")
    if visit.text("tab") == "decided":
        decided = visit.run(list_proposals, state="decided", offset=offset, limit=PAGE_ROWS)
        return View("review.html", decided=decided.proposals, total=decided.total, pending=decided.pending)
    waiting = visit.run(list_proposals, state="pending", limit=1000)
    sessions: dict[str, list[ShownProposal]] = {}
    for row in _by_session(waiting.proposals)[offset : offset + PAGE_ROWS]:
        shown = visit.run(show_proposal, id=row.id, max_chars=_LISTED_CHARS, with_links=False)
        sessions.setdefault(row.session, []).append(shown)
    return View(
        "review.html",
        sessions=sessions,
        draft_notice=_draft_notice(visit, [shown for each in sessions.values() for shown in each]),
        total=waiting.total,
        pending=waiting.pending,
        comment_chars=COMMENT_CHARS,
    )


def _by_session(rows: list[ProposalRow]) -> list[ProposalRow]:
    """A proposal keeps its place while its agent builds on it."""
    rows = sorted(rows, key=lambda row: row.first_id)
    starts = {row.session: row.first_id for row in reversed(rows)}
    return sorted(rows, key=lambda row: starts[row.session])


def _draft_notice(visit: Visit, proposals: list[ShownProposal]) -> str:
    """Once for the page, as it runs git."""
    paths = {path for each in proposals if each.proposal.state == "pending" for path in each.proposal.paths}
    return visit.run(draft_notice, paths=sorted(paths)).text if paths else ""


def one(visit: Visit) -> View:
    shown = visit.run(show_proposal, id=visit.number("id"))
    if successor := shown.proposal.replaced_by:
        shown = visit.run(show_proposal, id=successor)
    return View(
        "proposal.html", shown=shown, draft_notice=_draft_notice(visit, [shown]), comment_chars=COMMENT_CHARS
    )


def links(visit: Visit) -> View:
    return View("parts/relinked.html", shown=visit.run(show_proposal, id=visit.number("id")))


def editor(visit: Visit) -> View:
    shown = visit.run(show_proposal, id=visit.number("id"), with_text=True)
    if shown.proposal.state != "pending":
        raise Conflict("This proposal has been decided or added to meanwhile.", "Update the page.")
    drafts = [file for file in shown.files if file.text is not None]
    return View("dialogs/edit_proposal.html", shown=shown, drafts=drafts, comment_chars=COMMENT_CHARS)


def accept(visit: Visit) -> Done:
    force = bool(visit.text("force"))
    version = visit.text("version") if force else ""
    decide = partial(visit.run, accept_proposals, force=force, version=version)
    return _accepted(visit, _with_comments(visit, decide))


def _with_comments(visit: Visit, decide: Callable[..., Verdicts]) -> Verdicts:
    """Decides the form's proposals, oldest first, each with the comment that was typed under it."""
    ids, comments = visit.form.getlist("id"), visit.form.getlist("comment")
    if len(comments) != len(ids) or not ids:
        return decide(ids=ids, comment=visit.text("comment"))
    oldest_first = sorted(zip(ids, comments, strict=True), key=lambda pair: (len(pair[0]), pair[0]))
    parts = [
        decide(ids=[number for number, _ in run], comment=comment)
        for comment, run in groupby(oldest_first, key=itemgetter(1))
    ]
    return Verdicts(
        [each for found in parts for each in found.decided], [each for found in parts for each in found.left]
    )


def accept_edited(visit: Visit) -> Done | View:
    """If the note's same words have changed meanwhile, the editor returns and offers to overrule that."""
    number, version = visit.number("id"), visit.text("version")
    fields = (visit.form.getlist(name) for name in ("path", "base", "text"))
    drafts = [
        EditedFile(path=path, base=with_lf(base), text=with_lf(text))
        for path, base, text in zip(*fields, strict=False)
    ]
    shown = visit.run(show_proposal, id=number, with_text=True)
    as_proposed = {(file.path, file.text) for file in shown.files if not file.conflict}
    verdicts = visit.run(
        accept_proposals,
        ids=[number],
        comment=visit.text("comment"),
        edits=[draft for draft in drafts if (draft.path, draft.text) not in as_proposed],
        force=bool(version),
        version=version,
    )
    bases = {None, *(draft.base for draft in drafts)}
    changed = [file for file in shown.files if file.base not in bases]
    if verdicts.decided or not changed or shown.proposal.state != "pending":
        return _accepted(visit, verdicts)
    return View(
        "dialogs/edit_proposal.html",
        shown=shown,
        drafts=drafts,
        changed=changed,
        refusal=verdicts.left[0].reason,
        comment_chars=COMMENT_CHARS,
    )


def _accepted(visit: Visit, verdicts: Verdicts) -> Done:
    only = verdicts.decided[0].change_id if len(verdicts.decided) == 1 else None
    return _done("Accepted", verdicts, visit.undo_url(only))


def reject(visit: Visit) -> Done:
    verdicts = _with_comments(visit, partial(visit.run, reject_proposals))
    rejected = ",".join(str(each.id) for each in verdicts.decided)
    return _done("Rejected", verdicts, visit.url("/review/reopen", ids=rejected))


def reopen(visit: Visit) -> Done:
    return _done("Put back", visit.run(reopen_proposals, ids=visit.text("ids").split(",")))


def _done(verb: str, verdicts: Verdicts, undo: str = "") -> Done:
    reasons = [each.reason for each in verdicts.left]
    if not verdicts.decided:
        raise Conflict(
            reasons[0], f"{plural(len(reasons) - 1, 'other')} could not be either." * (len(reasons) > 1)
        )
    notices = list(dict.fromkeys(notice for each in verdicts.decided for notice in each.notices))
    if reasons:
        notices.append(
            f"Left {len(reasons)} as {'it was' if len(reasons) == 1 else 'they were'}. {reasons[0]}"
        )
    message = " ".join([f"{verb} {plural(len(verdicts.decided), 'proposal')}.", *notices])
    return Done(message, undo=undo, is_partial=bool(notices))


ROUTES = [
    page("/review", review, "owner"),
    page("/review/proposal", one, "owner"),
    part("/review/links", links, "owner"),
    part("/review/editor", editor, "owner"),
    action("/review/accept", accept),
    action("/review/accept-edited", accept_edited),
    action("/review/reject", reject),
    action("/review/reopen", reopen),
]
