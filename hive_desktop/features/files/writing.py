"""Creating, appending to, replacing and patching notes."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath
from typing import Literal

from pydantic import Field

from hive_desktop.base import limits
from hive_desktop.base.errors import Conflict, Forbidden, Invalid, TooLarge
from hive_desktop.calls.call import Call, Place, Saved
from hive_desktop.calls.operation import Input, operation
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.notes import damage, edits, frontmatter, patches, properties
from hive_desktop.privacy.redaction import find_secrets
from hive_desktop.text import encoding
from hive_desktop.vault import paths
from hive_desktop.vault.files import digest


class WriteInput(Input):
    project: str = ""
    content: str
    operation: Literal["append", "replace", "create"] = "append"
    section: str = ""
    """context, tasks, roadmap or lessons"""
    path: str = ""
    """Any file, with its extension; beats section"""
    heading: str = ""
    """Append under this heading"""
    doc_type: str = ""
    """type property of a new note"""
    commit: bool = False
    """Commit now, not at the next tick"""
    idempotency_key: str = ""


@dataclass(frozen=True)
class Written:
    label: str
    """The target as the caller named it."""
    path: str
    operation: str
    doc_type: str
    saved: Saved


@operation(writes=True, destructive=True)
def vault_write(call: Call, args: WriteInput) -> Written:
    """Append to, replace or create a note. Create adds frontmatter and never overwrites; append makes a
    missing note. The note is on disk when this returns, and is committed at the next tick."""
    if not (args.path or args.section):
        raise Invalid("Nothing says which note to write.", "Give a path or a section.")
    if args.heading and args.operation != "append":
        raise Invalid("heading goes with append only.", "vault_patch changes text under a heading.")
    if args.operation == "append" and not args.content:
        raise Invalid("content is empty, so there is nothing to append.")
    if len(args.content) > limits.NOTE_BYTES:
        raise TooLarge(f"content is larger than the limit of {limits.NOTE_BYTES // limits.MIB} MiB.")
    project = call.project(args.project)
    place = call.place(project, args.path) if args.path else call.section(project, args.section)
    call.access.check_write(place.path)
    done: str = args.operation
    doc_type = ""

    def edit(current: bytes | None) -> bytes:
        nonlocal done, doc_type
        if args.operation == "replace":
            return _replaced(call, place, current, args)
        if current is None:
            if args.heading:
                raise call.not_found(place)
            text = _new_note(call, place, args)
            done = "create" if args.path else args.operation
            doc_type = str(frontmatter.parse(text).properties.get("type", "file"))
            return text.encode()
        if args.operation == "create":
            raise Conflict(
                f"'{place.path}' already exists.", "Use operation='append' to add to it, or another path."
            )
        if args.heading:
            return edits.append_under(current, args.heading, args.content)
        return edits.append(current, args.content)

    label = paths.join(args.project, place.relative if args.path else args.section)
    is_new = args.operation == "create" or (args.path and not call.vault.files.stat(place.path))
    subject = commit_subject(
        "create" if is_new else "update", args.project, place, "" if args.path else args.section
    )
    saved = _save(call, place.path, edit, subject, args.commit)
    saved.warnings.extend(secret_warnings(args.content))
    return Written(label, place.path, done, doc_type, saved)


def _save(call: Call, path: str, edit: Callable[[bytes | None], bytes], subject: str, commit: bool) -> Saved:
    warnings: list[str] = []

    def plan(draft: Draft) -> None:
        if (current := draft.read(path)) and not encoding.is_text(path, current):
            raise Invalid(f"'{path}' is not a text file, and writing to it would ruin it.", "Name a note.")
        draft.put(path, edited := edit(current))
        warnings[:] = damage.check(path, current or b"", edited)

    saved = call.write(plan, subject=subject, commit=commit)
    saved.warnings.extend(warnings)
    return saved


def commit_subject(verb: str, project: str, place: Place, section: str = "") -> str:
    shown = place.project.folder if project == "_meta" else project
    return f"vault: {verb} {paths.join(shown, section or place.relative)}"


def refuse_symlink(call: Call, place: Place, asked: str) -> None:
    """`place` is where the link leads, which is not the file that was named."""
    files = call.vault.files
    if os.path.islink(files.location(files.spelling(paths.join(place.project.folder, paths.clean(asked))))):
        raise Forbidden(
            f"'{asked}' is a symlink, so this would act on what it points to.", "Name the file itself."
        )


def check_new_folders(call: Call, path: str) -> None:
    for folder in PurePosixPath(path).parents:
        if not call.vault.files.stat(str(folder)):
            paths.check_new_name(folder.name)


def default_properties(path: str, doc_type: str = "") -> dict[str, str]:
    note_id, doc_type = (re.sub(r"[^\w.-]", "_", text) for text in (PurePosixPath(path).stem, doc_type))
    return {"id": note_id, "type": doc_type or "note", "status": "draft"}


def _new_note(call: Call, place: Place, args: WriteInput) -> str:
    name = PurePosixPath(place.path)
    if not re.fullmatch(r"\.[^\W_]{1,12}", name.suffix):
        raise Invalid(f"'{place.relative}' has no file extension.", f"Did you mean '{place.relative}.md'?")
    paths.check_new_name(name.name)
    check_new_folders(call, place.path)
    if not paths.is_note(place.path):
        return args.content
    defaults = default_properties(place.path, args.doc_type) | {"created": date.today().isoformat()}
    text = properties.with_defaults(args.content, defaults)
    if member := call.caller.member:  # not a default, or a member could sign as anyone
        return properties.set_properties(text.encode(), {"author": member.name}).decode()
    return text


def _replaced(call: Call, place: Place, current: bytes | None, args: WriteInput) -> bytes:
    if current is None and args.path:
        raise Invalid(f"'{place.path}' was not found, so it cannot be replaced.", "Use operation='create'.")
    if current is not None and call.caller.versions_read.get(place.path) not in (None, digest(current)):
        raise Conflict(
            f"'{place.path}' has changed since you read it, and replacing it would lose that change.",
            "Read it again, or use vault_patch.",
        )
    required = call.settings.required_properties
    if required and paths.is_note(place.path) and call.projects.in_scope_folder(place.path):
        given = frontmatter.parse(args.content.removeprefix("\ufeff").replace("\r\n", "\n"))
        if given.problem:
            raise Invalid(f"The new content's frontmatter is not valid: {given.problem}")
        if absent := [name for name in required if given.properties.get(name) in (None, "")]:
            raise Invalid(
                f"The new content's frontmatter is missing {', '.join(absent)}.",
                f"A note in a scope folder starts with a YAML block that has {', '.join(required)}.",
            )
    return args.content.encode() if current is None else edits.replace_whole(current, args.content)


def secret_warnings(*texts: str) -> list[str]:
    kinds = ", ".join(sorted({secret.kind for text in texts for secret in find_secrets(text)}))
    return (
        [f"This looks like it holds a secret ({kinds}). It was stored as given, and goes into git."]
        if kinds
        else []
    )


class Patch(Input):
    find: str
    replace: str


class PatchInput(Input):
    project: str = ""
    path: str
    find: str = ""
    """Must occur exactly once"""
    replace: str = ""
    old_string: str = ""
    """Alias of find"""
    new_string: str = ""
    """Alias of replace"""
    patches: list[Patch] = Field(default=[], max_length=limits.PATCHES_PER_CALL)
    """Several, in order, all or nothing; here replace may be empty"""
    commit: bool = False
    idempotency_key: str = ""


@dataclass(frozen=True)
class Patched:
    label: str
    path: str
    count: int
    saved: Saved


@operation(writes=True, destructive=True)
def vault_patch(call: Call, args: PatchInput) -> Patched:
    """Find and replace in one note, leaving every other byte as it is. An ambiguous match is refused."""
    find, replace = args.find or args.old_string, args.replace or args.new_string
    if args.patches and (find or replace):
        raise Invalid("Both patches and find/replace were given.", "Give one or the other.")
    if not args.patches and not (find and replace):
        raise Invalid(
            "find and replace are both needed.", "To delete text, use patches with an empty replace."
        )
    pairs = [(patch.find, patch.replace) for patch in args.patches] or [(find, replace)]
    place = call.locate(args.project, args.path)
    call.access.check_write(place.path)

    def edit(current: bytes | None) -> bytes:
        if current is None:
            raise call.not_found(place)
        return patches.apply(current, pairs)

    saved = _save(call, place.path, edit, commit_subject("patch", args.project, place), args.commit)
    saved.warnings.extend(secret_warnings(*(replacement for _, replacement in pairs)))
    return Patched(paths.join(args.project, place.relative), place.path, len(pairs), saved)
