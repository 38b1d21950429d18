"""Replacing a note or a part of it, without losing text that the caller has not seen."""

import re

from hive_desktop.base.errors import Conflict, HiveError, Invalid
from hive_desktop.calls.call import Call
from hive_desktop.calls.reads import Read
from hive_desktop.calls.replies import NOTICE_LINE
from hive_desktop.features.queries.rendering.markdown import MARK
from hive_desktop.notes import frontmatter, parts
from hive_desktop.notes.properties import as_spelt
from hive_desktop.text.encoding import decode, with_lf
from hive_desktop.vault import paths
from hive_desktop.vault.files import digest
from hive_desktop.vault.required_properties import required_of

_CUT_MARK = re.compile(r"^\[\.\.\. truncated, \d+ more lines\]", re.MULTILINE)
_LINES_ABOVE_A_NOTE = (NOTICE_LINE, "**Metadata:** type=")
RENDERED_COPY = "The text has the ⟦marks⟧ of a rendering. It is a copy, which will not follow the vault."
_OR_PATCH = "or change just a part with vault_patch."


def catch_up_on_renames(call: Call, path: str) -> None:
    """Before the plan. A note that the caller has read may have been given this name a moment ago."""
    reads = call.caller.reads
    if len(reads) and not reads.get(path) and call.is_new_to_index(path):
        call.notice_renames()


def require_seen(call: Call, path: str, current: bytes) -> None:
    """A caller that has never looked at the note may replace it. One that has must have seen all that goes."""
    if (read := _last_read(call, path)) is None:
        return
    if read.is_rendered and (read.unseen or read.version != digest(current)):
        raise _only_rendered(path)
    if read.version != digest(current):
        raise _changed_since(f"'{path}'")
    if read.unseen:
        offset = read.unseen[0][0]
        how = f"Read on with offset={offset}" if offset else "Read all of it"
        raise Conflict(
            f"You have read only part of '{path}' as it is now, and replacing it would lose the rest.",
            f"{how}, with no heading or max_lines, {_OR_PATCH}",
        )


def require_part_seen(call: Call, path: str, current: bytes, name: str) -> None:
    """The same for a section or a block. What has changed elsewhere in the note does not matter."""
    text = decode(current)
    now = parts.find(text, name, unique=True)
    if (read := _last_read(call, path)) is None:
        return
    try:
        _require_part_in(call, read, path, current, name, now)
    except Conflict as refusal:
        raise _only_rendered(path) if read.is_rendered else refusal from None
    if not (read.is_own and read.version == digest(current)):
        call.caller.reads.shown(path, current, text, now.start, now.end)  # so that it can be replaced again


def _require_part_in(call: Call, read: Read, path: str, current: bytes, name: str, now: parts.Part) -> None:
    then = now
    what = f"{name[:200]!r} in '{path}'"
    if read.version != digest(current):
        if (copy := call.caller.reads.copy_of(read)) is None:
            raise _changed_since(f"'{path}'")
        try:
            then = parts.find(decode(copy), name, unique=True)
        except HiveError:
            raise _changed_since(what) from None
        if then.text.rstrip() != now.text.rstrip():
            raise _changed_since(what)
    if any(low < then.start + len(then.text.rstrip()) and then.start < high for low, high in read.unseen):
        raise Conflict(
            f"You have read some of the note, but not all of {what}, and replacing it would lose that.",
            f"Read it with this heading, {_OR_PATCH}",
        )


def _last_read(call: Call, path: str) -> Read | None:
    reads = call.caller.reads
    vacated = (name for name in call.history.earlier_names(path) if not call.files.stat(name))
    return reads.get(path) or next(filter(None, map(reads.get, vacated)), None)


def _changed_since(what: str) -> Conflict:
    return Conflict(
        f"{what} has changed since you read it, and replacing it would lose that change.",
        "Read it again, or use vault_patch.",
    )


def _only_rendered(path: str) -> Conflict:
    return Conflict(
        f"You last saw '{path}' in a rendering, which is not its text, so a replace could lose its queries, "
        "embeds or properties.",
        f"Read it without render, {_OR_PATCH}",
    )


def after_rendering(call: Call, path: str, refusal: HiveError) -> HiveError:
    """A patch's refusal, for a caller who may be looking for text that only the rendering has."""
    if not ((read := _last_read(call, path)) and read.is_rendered):
        return refusal
    return type(refusal)(
        refusal.cause,
        f"{refusal.hint} You last saw this note rendered: read it without render. "
        "Embedded text and a result's rows are changed in the notes that they come from.",
    )


def has_rendered_text(content: str, current: bytes | None) -> bool:
    return _has_more(MARK, content, current)


def is_cut_read(content: str, current: bytes | None) -> bool:
    return _has_more(_CUT_MARK, content, current)


def _has_more(mark: re.Pattern[str], content: str, current: bytes | None) -> bool:
    """Whether it has a reply's mark more often than the note already does."""
    marks = len(mark.findall(content))
    return marks > 0 and marks > len(mark.findall(decode(current or b"")))


def require_no_reply_text(path: str, content: str, current: bytes | None) -> None:
    if has_rendered_text(content, current):
        raise Invalid(
            f"content has the ⟦marks⟧ of a rendering, so '{path}' would lose its embeds and queries to copies.",
            f"Read the note without render and edit that text, {_OR_PATCH}",
        )
    if is_cut_read(content, current):
        raise Invalid(
            f"content has the mark of a truncated read, so replacing '{path}' with it would lose the rest.",
            f"Read the whole note by following its offsets, {_OR_PATCH}",
        )
    if content.startswith(_LINES_ABOVE_A_NOTE) and not decode(current or b"").startswith(_LINES_ABOVE_A_NOTE):
        raise Invalid(
            "content starts with a reply's Metadata or Notice line, which is not part of the note.",
            "Leave it out.",
        )


def require_properties(call: Call, path: str, content: str) -> None:
    if paths.is_note(path) and (required := required_of(path, call.settings, call.projects)):
        given = frontmatter.parse(with_lf(content.removeprefix("\ufeff")))
        if given.problem:
            raise Invalid(f"The new content's frontmatter is not valid: {given.problem}")
        values = given.properties
        if absent := [name for name in required if values.get(as_spelt(name, values)) in (None, "")]:
            raise Invalid(
                f"The new content's frontmatter is missing {', '.join(absent)}.",
                f"A note here starts with a YAML block that has {', '.join(required)}.",
            )
