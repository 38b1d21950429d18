"""Replies of vault_links and vault_move."""

from hive_desktop.base.plurals import plural
from hive_desktop.calls.replies import saved_reply
from hive_desktop.features.links.backlinks import NoteLinks, Outgoing, Unresolved
from hive_desktop.features.links.moving import Moved

_FILES_NAMED = 20


def links(result: NoteLinks) -> str:
    lines = [
        f"# Links: {result.path}",
        f"\n## Backlinks ({result.backlink_total})",
        *(f"- {each.path}:{each.line}: {each.text}" for each in result.backlinks),
        f"\n## Outgoing ({result.outgoing_total})",
        *map(_outgoing, result.outgoing),
        f"\n## Unresolved ({result.unresolved_total})",
        *map(_unresolved, result.unresolved),
    ]
    if result.next_offset is not None:
        lines.append(f"\nThere are more: call again with offset={result.next_offset}.")
    return "\n".join(lines)


def _outgoing(each: Outgoing) -> str:
    rivals = f" (ambiguous: also {', '.join(each.rivals)})" if each.rivals else ""
    return f"- line {each.line}: {each.link} → {each.path}{rivals}"


def _unresolved(each: Unresolved) -> str:
    suggestion = f"; did you mean {each.suggestion}?" if each.suggestion else ""
    return f"- line {each.line}: {each.link}: {each.reason}{suggestion}"


def moved(result: Moved) -> str:
    files = list(result.rewritten)
    if files:
        named = ", ".join(files[:_FILES_NAMED]) + (", …" if len(files) > _FILES_NAMED else "")
        links = f"rewrote {plural(sum(result.rewritten.values()), 'link')} in {plural(len(files), 'file')}: {named}"
    else:
        links = "no link needed rewriting"
    return saved_reply(f"Moved {result.path} to {result.to}; {links}", result.saved)
