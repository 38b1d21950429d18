"""One-click fixes for the window's Health page. What is applied is exactly what was previewed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from hive_desktop.base.errors import Conflict
from hive_desktop.base.plurals import plural
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.calls.views.index import VisibleIndex
from hive_desktop.calls.writing import Saved
from hive_desktop.engine.writing.draft import Draft
from hive_desktop.features.files.new_notes import default_properties
from hive_desktop.features.health.broken_links import BrokenLinks
from hive_desktop.features.health.conventions import absent_properties
from hive_desktop.index.projections.link_check import Resolved
from hive_desktop.index.projections.link_suggestions import Suggestion
from hive_desktop.notes.properties import as_spelt, name_key, set_properties
from hive_desktop.notes.relinking import repointed
from hive_desktop.text.diffing import file_diff
from hive_desktop.vault.files import digest
from hive_desktop.vault.replacing import Edit

_MOST_NOTES = 100
"""More than this is too much to check in one preview."""


class Fix(Input):
    """The `fix` of an issue that vault_health reports."""

    path: str
    kind: Literal["link", "properties"]
    line: int = 0
    link: str = ""


class PreviewFixInput(Fix):
    everywhere: bool = False
    """Also the other broken links to the same target, in up to 100 notes"""


class ApplyFixInput(PreviewFixInput):
    version: str
    """From preview_fix"""


@dataclass(frozen=True)
class FixPreview:
    path: str
    diff: str
    version: str
    paths: list[str]
    """Every file that it changes."""
    notes_left: int
    """Those past the limit of `everywhere`, which another fix will reach."""
    notice: str
    """Set when the user's own uncommitted edits will be committed with it."""


@dataclass(frozen=True)
class Fixed:
    path: str
    saved: Saved


@operation("owner", tool=False)
def preview_fix(call: Call, args: PreviewFixInput) -> FixPreview:
    """The diff that would fix a broken link or missing properties. Nothing is written."""
    repair = _Repair(call, args)
    edits = call.rehearse(repair.plan)
    diff = "".join(file_diff(edit.path, edit.before, edit.after) for edit in edits)
    changed = [edit.path for edit in edits]
    return FixPreview(
        repair.path, diff, _version(edits), changed, repair.notes_left, call.git.draft_notice(changed)
    )


@operation("owner", writes=True, tool=False)
def apply_fix(call: Call, args: ApplyFixInput) -> Fixed:
    """Apply a previewed fix, unless it would now turn out differently. vault_restore undoes it."""
    repair = _Repair(call, args)

    def plan(draft: Draft) -> None:
        repair.plan(draft)
        if _version(draft.edits()) != args.version:
            raise Conflict(
                f"'{repair.path}' or the fix for it has changed since the preview.", "Preview it again."
            )

    where = plural(len(repair.links), "note") if len(repair.links) > 1 else repair.path
    _, saved = call.write(plan, subject=f"vault: fix {args.kind} in {where}")
    return Fixed(repair.path, saved)


def link_fix(broken: Resolved) -> Fix:
    return Fix(path=broken.source, kind="link", line=broken.link.line, link=broken.link.written)


def can_fill(names: Iterable[str]) -> bool:
    return set(map(name_key, names)) <= default_properties("").keys()


def _version(edits: list[Edit]) -> str:
    return digest(
        "".join(digest(side or b"") for edit in edits for side in (edit.before, edit.after)).encode()
    )


class _Repair:
    """Asks the index first, since a plan may not wait for it."""

    def __init__(self, call: Call, fix: PreviewFixInput) -> None:
        self.path = call.locate("", fix.path).path
        call.wait_for_changes()  # One may be making the note that a link means, or a namesake of it.
        index = call.index(rescan=self.path)
        links = list(_new_links(call, index, self.path, fix).items()) if fix.kind == "link" else []
        self.links = dict(links[:_MOST_NOTES])
        self.notes_left = len(links) - len(self.links)
        self._properties = _new_properties(call, index, self.path) if fix.kind == "properties" else {}

    def plan(self, draft: Draft) -> None:
        if self._properties:
            draft.put(self.path, set_properties(draft.existing(self.path), self._properties))
        for path, links in self.links.items():
            data = draft.existing(path)
            for broken, (new, label, _) in links:
                old = broken.link
                data = repointed(
                    path, data, old.line, (old.target, old.subpath), (new.target, new.subpath), label
                )
            draft.put(path, data)
        if not draft.edits():
            raise Conflict(
                f"'{self.path}' no longer has that issue, or it has no safe fix.", "Reload the health page."
            )


def _new_links(
    call: Call, index: VisibleIndex, path: str, fix: PreviewFixInput
) -> dict[str, list[tuple[Resolved, Suggestion]]]:
    """By the note that holds them."""
    broken_links = BrokenLinks(call, index, "", index.is_excluded)
    named = [
        each
        for each in index.links.broken_in(path)
        if (each.link.line, each.link.written) == (fix.line, fix.link)
    ]
    by_note = defaultdict(list)
    for broken in broken_links.like(named[0]) if named and fix.everywhere else named[:1]:
        if suggestion := broken_links.suggestion(broken):
            by_note[broken.source].append((broken, suggestion))
    return by_note


def _new_properties(call: Call, index: VisibleIndex, path: str) -> dict[str, str]:
    note = index.note(path)
    absent = absent_properties(note, call.settings, call.projects) if note else []
    if not (note and can_fill(absent)):
        return {}
    return {as_spelt(name, note.property_names): default_properties(path)[name_key(name)] for name in absent}
