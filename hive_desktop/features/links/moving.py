"""Moving or renaming a file or folder, together with the links that would otherwise lead elsewhere."""

import contextlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from hive_desktop.base.errors import Conflict, Forbidden, HiveError, Invalid
from hive_desktop.base.plurals import listed
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.calls.views.files import Place
from hive_desktop.calls.views.index import VisibleIndex
from hive_desktop.calls.views.links import IndexBehind, VisibleLinks
from hive_desktop.calls.writing import Saved
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.links import mentions
from hive_desktop.features.links.destinations import destination
from hive_desktop.features.links.new_links import vault_format
from hive_desktop.git.trouble import GitTrouble
from hive_desktop.index.parsing import has_text
from hive_desktop.notes.relinking import Move
from hive_desktop.notes.resolver import name_key
from hive_desktop.notes.summary import summarize
from hive_desktop.text.encoding import decode
from hive_desktop.vault import paths
from hive_desktop.vault.folders import Contents
from hive_desktop.vault.replacing import Edit

_ATTEMPTS = 5

Result = TypeVar("Result")
Relinked = tuple[dict[str, int], Contents | None]
"""How many links a move rewrote in each file, and what the folder held, if it moved one."""


class MoveInput(Input):
    project: str = ""
    path: str
    to: str
    """The new path in the same project, or a folder to move it into; blank project reaches the whole vault"""
    commit: bool = True
    idempotency_key: str = ""


@dataclass(frozen=True)
class Moved:
    path: str
    to: str
    rewritten: dict[str, int]
    """How many links were rewritten in each file."""
    saved: Saved
    files: int = 0
    """How many went along, if it was a folder."""
    checked_all: bool = True
    """Whether every note's links were known. If not, a warning names the others."""


@operation(writes=True, destructive=True)
def vault_move(call: Call, args: MoveInput) -> Moved:
    """Move or rename a note, attachment or folder and rewrite the links that need it: all or nothing, in one commit."""
    call.require_writes_allowed()
    source = _source(call, args)
    old, new = source.path, destination(call, source, args.path, args.to)
    call.record.about(source)
    plan = move_plan(call, old, new)

    def write(links: VisibleLinks) -> tuple[Relinked, Saved]:
        return call.write(partial(plan, links), subject=f"vault: move {old} to {new}", commit=args.commit)

    ((rewritten, contents), saved), index = with_current_links(call, write)
    warnings = mentions.of_folder(call, old, new) if contents else mentions.of_file(call, index, old, new)
    if contents and contents.takes_dot_files and saved.commit.state != "untracked":
        warnings.append("It holds dot files, which are left out of the commit.")
    unread = mentions.of_unread_files(call)
    files = len(contents.sizes) if contents else 0
    return Moved(old, new, rewritten, saved.with_warnings(warnings + unread), files, not unread)


def move_plan(call: Call, old: str, new: str) -> Callable[[VisibleLinks, Draft], Relinked]:
    is_folder = call.files.is_folder(old)
    if is_folder:
        _refuse_leaving_gitignore(call, old, new)

    def plan(links: VisibleLinks, draft: Draft) -> Relinked:
        contents = draft.folder_contents(old) if is_folder else None
        if contents:
            move_folder(call, draft, contents, new)
        else:
            draft.move(old, new)
            if (taken := call.files.spelling(new)) not in (old, new) and call.files.is_taken(taken):
                raise Conflict(
                    f"'{taken}' already exists, and a move never overwrites.", "Choose another name."
                )
        return relink(call, links, draft, old, new), contents

    return plan


def with_current_links(call: Call, write: Callable[[VisibleLinks], Result]) -> tuple[Result, VisibleIndex]:
    """Scans the vault, and then makes a write that moves a file. Returns its result, and the index that it used."""
    attempts_left = _ATTEMPTS
    with call.lock("move"):  # or each move's scan would make the one before it start again
        while True:
            index = call.index(rescan="")
            try:
                return write(index.links), index
            except IndexBehind:
                if not (attempts_left := attempts_left - 1):
                    raise


def move_folder(
    call: Call, draft: Draft, contents: Contents, new: str, staying: Collection[str] = ()
) -> None:
    """Refuses one that our own settings name. Where those lie is the owner's to decide."""
    settings = call.settings
    relied_on = {
        "is a scope folder": call.projects.scopes.values(),
        "is hidden from agents": settings.hidden_folders,
        "is read-only for agents": settings.readonly_folders,
        "has agents' writes reviewed": settings.review_folders,
    }
    inside = {paths.name_key(each): each for each in (contents.folder, *contents.subfolders)}
    for reason, folders in relied_on.items():
        for folder in filter(None, (inside.get(paths.name_key(each)) for each in folders)):
            raise Forbidden(
                f"Nothing was moved, because '{folder}' {reason}.",
                "The vault's owner can move it.",
            )
    # The draft refuses one that is closed to this caller, and can name it.
    if any(call.is_closed_to_a_host(each) and call.files.can_write(each) for each in inside.values()):
        raise Forbidden(
            f"Nothing was moved, because '{contents.folder}' is or holds a folder that is hidden from another "
            "connected host, or read-only for it.",
            "The vault's owner can move it.",
        )
    draft.move_folder(contents, new, staying)


def relink(
    call: Call,
    links: VisibleLinks,
    draft: Draft,
    old: str,
    new: str,
    may_relink: Callable[[str], bool] = lambda _: True,
) -> dict[str, int]:
    """For a draft that has moved `old` to `new`. Returns how many links it rewrote in each file."""
    moved_from = draft.intent().moved_from
    with_links = {was: path for path, was in moved_from.items() if has_text(was)}
    own_targets = {
        link.target
        for was, path in with_links.items()
        for link in summarize(was, decode(draft.existing(path))).links
    }
    move, sources = links.plan_move(old, new, moved_from, own_targets, vault_format(call).paths)
    names = set(map(name_key, (*moved_from, *moved_from.values(), *own_targets)))
    draft.depend_on_edits(partial(_bears_on, call, move, names))
    rewritten = {}
    for path in sorted(filter(may_relink, sources.union(with_links))):
        data, count = _relinked(call, move, draft, path)
        if count:
            draft.put(move.moved(path), data)
            rewritten[move.moved(path)] = count
    return rewritten


def _bears_on(call: Call, move: Move, names: Collection[str], edit: Edit) -> bool:
    """Whether another change makes or removes a namesake, or has a link that this move would rewrite."""
    if (edit.before is None or edit.after is None) and name_key(edit.path) in names:
        return True
    if not (has_text(edit.path) and call.files.can_see(edit.path)):
        return False
    try:
        # Its old text counts too, since the change may yet be taken back.
        return any(move.relinked(edit.path, data)[1] for data in (edit.before, edit.after) if data)
    except HiveError:
        return True


def _source(call: Call, args: MoveInput) -> Place:
    source = call.locate(args.project, args.path)
    if source.path == source.project.folder:
        raise Invalid(
            "path names no file or folder to move.",
            "To move a project's own folder, leave project blank and give both paths from the vault root.",
        )
    if not call.files.stat(source.path):
        raise call.not_found(source)
    if call.files.is_folder(source.path) and call.is_only_proposed(source.path):
        raise Invalid(
            f"'{source.path}' holds only notes that wait for the owner's review, so it cannot be moved yet.",
            "Move the notes one by one.",
        )
    call.require_whole_file(source, args.path)
    call.files.check_write(source.path)
    return source


def _refuse_leaving_gitignore(call: Call, old: str, new: str) -> None:
    call.wait_for_changes(old)
    # A broken git must not stop a move, and commits nothing.
    with contextlib.suppress(GitTrouble):
        if exposed := call.git.exposed_by_move(old, new, call.index(rescan=old).files(old)):
            raise Forbidden(
                f"Nothing was moved, because git ignores {listed(exposed, 3)}, and would commit that at '{new}'.",
                "Ask the vault's owner to add the new path to .gitignore first.",
            )


def _relinked(call: Call, move: Move, draft: Draft, path: str) -> tuple[bytes, int]:
    try:
        data, count = move.relinked(path, draft.peek(move.moved(path)) or b"")
    except HiveError as error:
        cause = f"Nothing was moved, because the links in '{path}' cannot be updated. {error.cause}"
        raise type(error)(cause, error.hint) from None
    if count and not call.files.can_write(path):
        raise Forbidden(
            f"Nothing was moved, because a link in '{path}' would have to change and its folder is read-only.",
            "Ask the vault's owner to move the file.",
        )
    return data, count
