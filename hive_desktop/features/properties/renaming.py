"""Renaming a tag, or merging it into another, across the vault."""

from dataclasses import dataclass

from hive_desktop.base import limits
from hive_desktop.base.errors import Conflict, Forbidden, HiveError, Invalid, NotFound, TooLarge
from hive_desktop.base.plurals import listed
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.calls.writing import Saved
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.properties.mentions import Mentions
from hive_desktop.features.properties.retagging import is_left_by_a_repeat, retagged
from hive_desktop.index.catalog import Note
from hive_desktop.notes import tags
from hive_desktop.notes.properties import name_key
from hive_desktop.notes.summary import summarize
from hive_desktop.text.encoding import decode
from hive_desktop.text.folding import compose
from hive_desktop.text.nearest import did_you_mean, nearest
from hive_desktop.vault.paths import is_note
from hive_desktop.vault.replacing import Edit


class RenameTagInput(Input):
    old: str
    new: str
    """If it exists, the two are merged"""
    commit: bool = True
    idempotency_key: str = ""


@dataclass(frozen=True)
class TagRenamed:
    old: str
    new: str
    is_merge: bool
    nested: list[str]
    """The tags below the old one, by their old names."""
    changed: list[str]
    saved: Saved


@operation(writes=True, destructive=True)
def vault_rename_tag(call: Call, args: RenameTagInput) -> TagRenamed:
    """Rename a tag and those nested in it, in every note's text and properties: all or nothing, in one commit."""
    call.require_writes_allowed()
    old, new = _name(args.old, "old").rstrip("/"), compose(_name(args.new, "new"))
    if fault := tags.fault(new):
        raise Invalid(f"'{new}' is not a tag: {fault}.", "Use letters, digits, _, - and /.")

    def has_tag(edit: Edit) -> bool:
        """Before or after another change, since that may yet be taken back."""
        if not (is_note(edit.path) and call.files.can_see(edit.path)):
            return False
        found = (summarize(edit.path, decode(data)).tags for data in (edit.before, edit.after) if data)
        return any(tags.renamed(tag, old, new) for each in found for tag in each)

    # A note that moved between the scan and the write would be missed.
    with call.lock("move"), call.watching_changes() as others:
        index = call.index(rescan="")
        notes = index.notes()
        in_use = {tag for note in notes for tag in note.tags}
        affected = {tag for tag in in_use if tags.renamed(tag, old, new)}
        paths = [note.path for note in notes if not affected.isdisjoint(note.tags)]
        warnings = Mentions(call, index, old).warnings(paths)
        if left := _left_by_a_repeat(call, notes, old):
            warnings.append(
                f"The old name is left as it was in properties that have a name twice: {listed(left, 10)}."
            )
        if not (paths or any(map(has_tag, others[:]))):
            hint = did_you_mean(nearest(old, in_use)) or "vault_list(kind='tags') shows those in use."
            raise NotFound(f"No note has the tag #{old}.", " ".join([hint, *warnings]))

        def plan(draft: Draft) -> None:
            draft.depend_on_edits(has_tag)
            changed = {edit.path for edit in others[:] if has_tag(edit)}
            for path in (*paths, *sorted(changed.difference(paths))):
                if path not in changed or draft.read(path) is not None:
                    _rename_in(call, draft, path, old, new)

        _, saved = call.write(plan, subject=f"vault: rename tag #{old} to #{new}", commit=args.commit)
    is_merge = any(tags.renamed(tag, new, new) for tag in in_use - affected)
    nested = {name_key(tag): tag for tag in sorted(affected) if name_key(tag) != name_key(old)}
    return TagRenamed(old, new, is_merge, list(nested.values()), saved.paths, saved.with_warnings(warnings))


def _name(given: str, argument: str) -> str:
    name = given.strip().lstrip("#")
    if not name.strip("/"):
        raise Invalid(f"{argument} is empty.", "Give a tag, with or without its #.")
    if len(name) > limits.MEMORY_TAG_CHARS:
        raise TooLarge(f"{argument} is longer than {limits.MEMORY_TAG_CHARS} characters.")
    return name


def _left_by_a_repeat(call: Call, notes: list[Note], tag: str) -> list[str]:
    """Of all invalid properties, only those with a repeat have names in the index."""
    faulty = (note.path for note in notes if note.problem and note.property_names)
    return [path for path in faulty if is_left_by_a_repeat(decode(call.files.read(path) or b""), tag)]


def _rename_in(call: Call, draft: Draft, path: str, old: str, new: str) -> None:
    try:
        if (data := draft.read(path)) is None:
            raise Conflict("It was moved or deleted a moment ago.", "Try again.")
        after = retagged(data, old, new)
    except HiveError as error:
        raise type(error)(f"Nothing was renamed, because of '{path}'. {error.cause}", error.hint) from None
    if after != data and not call.files.can_write(path):
        raise Forbidden(
            f"Nothing was renamed, because '{path}' has the tag and its folder is read-only.",
            "Ask the vault's owner to rename the tag.",
        )
    draft.put(path, after)
