"""Moving or renaming a file, together with the links that would otherwise lead elsewhere."""

import contextlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from hive_desktop.base.errors import Conflict, Forbidden, HiveError, Invalid
from hive_desktop.calls.call import Call, Place, Saved
from hive_desktop.calls.operation import Input, operation
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.files.writing import check_new_folders, refuse_symlink
from hive_desktop.features.links.backlinks import visibility
from hive_desktop.index.links import Links
from hive_desktop.notes.relinking import Move
from hive_desktop.notes.resolver import Resolver
from hive_desktop.notes.summary import summarize
from hive_desktop.text.encoding import decode
from hive_desktop.text.folding import fold
from hive_desktop.vault import paths

_LOOKS_LIKE_AN_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,5}")
_WITH_LINKS = (".md", ".canvas")
_BASES_LISTED = 10


class MoveInput(Input):
    project: str = ""
    path: str
    to: str
    """The new path in the same project, or a folder; blank project reaches the whole vault"""
    commit: bool = True
    idempotency_key: str = ""


@dataclass(frozen=True)
class Moved:
    path: str
    to: str
    rewritten: dict[str, int]
    """How many links were rewritten in each file."""
    saved: Saved


@operation(writes=True, destructive=True)
def vault_move(call: Call, args: MoveInput) -> Moved:
    """Move or rename a note or attachment and rewrite the links that need it: all or nothing, in one commit."""
    call.require_writes_allowed()
    source = _source(call, args)
    old, new = source.path, _destination(call, source, args.to)
    call.target = source
    catch_up_with_links(call)
    rewritten: dict[str, int] = {}

    def plan(draft: Draft) -> None:
        nonlocal rewritten
        rewritten = move_with_links(call, draft, old, new)

    saved = call.write(plan, subject=f"vault: move {old} to {new}", commit=args.commit)
    if outdated := call.caller.versions_read.get(old):  # a replace is as unsafe under the new name
        call.caller.remember(old, None)
        call.caller.remember(new, outdated)
    if bases := _bases_naming(call, old, new):
        listed = ", ".join(bases[:_BASES_LISTED])
        saved.warnings.append(f"Formulas are not rewritten, and these bases mention the old name: {listed}.")
    return Moved(old, new, rewritten, saved)


def catch_up_with_links(call: Call) -> None:
    """The watcher may not have reported a link that was saved a moment ago."""
    call.vault.indexer.refresh({""})
    call.index()


def move_with_links(
    call: Call, draft: Draft, old: str, new: str, relinks: Callable[[str], bool] = lambda _: True
) -> dict[str, int]:
    """Returns how many links it rewrote in each file. `relinks` says which files it may rewrite."""
    links = call.index().links
    sources = set(links.naming([old, new], visibility(call)))
    if old.lower().endswith(_WITH_LINKS):
        sources.add(old)
    move = _move(call, links, draft, old, new)
    relinked = {path: _relinked(call, move, draft, path) for path in sorted(filter(relinks, sources))}
    draft.move(old, new)
    for path, (data, count) in relinked.items():
        if count:
            draft.put(move.moved(path), data)
    return {move.moved(path): count for path, (_, count) in relinked.items() if count}


def _source(call: Call, args: MoveInput) -> Place:
    files = call.vault.files
    source = call.locate(args.project, args.path)
    if files.is_folder(source.path):
        raise Invalid(f"'{source.path}' is a folder.", "Move its files one at a time.")
    if not files.stat(source.path):
        raise call.not_found(source)
    refuse_symlink(call, source, args.path)
    call.access.check_write(source.path)
    return source


def _destination(call: Call, source: Place, to: str) -> str:
    if not to.strip():
        raise Invalid("to is empty.", "Give the new path, or a folder.")
    files, old = call.vault.files, PurePosixPath(source.path)
    asked = call.place(source.project, to)
    # `Plan` beside `Plan.md` may well be a folder, and then it is the folder that is meant.
    if to.endswith(("/", "\\")) or files.is_folder(asked.path):
        new = paths.join(asked.path, old.name)
    else:
        folder, _, name = paths.clean(to).rpartition("/")
        new = paths.join(call.place(source.project, folder).path, _with_extension(name, old.suffix))
    call.access.check_write(new)
    if new == source.path:
        raise Invalid(f"'{new}' is where the file already is.")
    if (taken := files.spelling(new)) != source.path and os.path.lexists(files.location(taken)):
        raise Conflict(f"'{taken}' already exists, and a move never overwrites.", "Choose another name.")
    if (name := PurePosixPath(new).name) != old.name:
        paths.check_new_name(name)
    check_new_folders(call, new)
    return new


def _with_extension(name: str, extension: str) -> str:
    given = PurePosixPath(name).suffix.lower()
    if given == extension.lower():
        return name
    if not _LOOKS_LIKE_AN_EXTENSION.fullmatch(given):
        return name + extension
    if given in _WITH_LINKS or extension.lower() in _WITH_LINKS:
        raise Invalid(f"'{name}' would change the kind of file.", f"Did you mean '{name}{extension}'?")
    return name


def _move(call: Call, links: Links, draft: Draft, old: str, new: str) -> Move:
    """Only files that share a name with the moved one, or with one that it links to, bear on the move."""
    data = draft.existing(old)
    own = summarize(old, decode(data)).links if old.lower().endswith(_WITH_LINKS) else ()
    names = {old, new, *(link.target for link in own)}
    others = {path for name in names for path in links.resolver.namesakes(name)} - {old, new}
    return Move(old, new, Resolver([*others, old]), Resolver([*others, new]), call.access.can_see)


def _relinked(call: Call, move: Move, draft: Draft, path: str) -> tuple[bytes, int]:
    try:
        data, count = move.relinked(path, draft.read(path) or b"")
    except HiveError as error:
        cause = f"Nothing was moved, because the links in '{path}' cannot be updated. {error.cause}"
        raise type(error)(cause, error.hint) from None
    if count and not call.access.can_write(path):
        raise Forbidden(
            f"Nothing was moved, because a link in '{path}' would have to change and its folder is read-only.",
            "Ask the vault's owner to move the file.",
        )
    return data, count


def _bases_naming(call: Call, old: str, new: str) -> list[str]:
    renamed = fold(PurePosixPath(old).name) != fold(PurePosixPath(new).name)
    stem = fold(PurePosixPath(old).stem if renamed else old.removesuffix(".md"))
    mention = re.compile(rf"""["'/\[]{re.escape(stem)}(\.\w+)?["'\]#|]""")
    bases = []
    for path in call.vault.indexer.index.catalog.files(""):
        if path.endswith(".base") and call.access.can_see(path):
            with contextlib.suppress(HiveError):
                if mention.search(fold(decode(call.vault.files.read(path) or b""))):
                    bases.append(path)
    return bases
