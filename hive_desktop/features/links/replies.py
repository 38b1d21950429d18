"""Replies of vault_links and vault_move."""

from hive_desktop.base.plurals import listed, plural
from hive_desktop.calls import paging
from hive_desktop.calls.replies import saved_reply
from hive_desktop.features.links.backlinks import NoteLinks, Outgoing, Unresolved
from hive_desktop.features.links.moving import Moved

_FILES_NAMED = 20


def links(result: NoteLinks) -> str:
    lines = [
        f"# Links: {result.path}",
        *([f"\n{result.how_to_link}"] if result.how_to_link else []),
        f"\n## Backlinks ({result.backlink_total})",
        *(f"- {each.path}:{each.line}: {each.text}" for each in result.backlinks),
        f"\n## Outgoing ({result.outgoing_total})",
        *map(_outgoing, result.outgoing),
        f"\n## Unresolved ({result.unresolved_total})",
        *map(_unresolved, result.unresolved),
        *(["\n## Related in meaning, and not linked"] if result.related else []),
        *(f"- {each.path} (similarity {each.similarity:.2f})" for each in result.related),
    ]
    text = "\n\n".join(["\n".join(lines), *result.notices])
    if (end := result.next_offset) is None:
        return text
    totals = result.backlink_total, result.outgoing_total, result.unresolved_total
    left = sum(max(0, total - end) for total in totals)
    return text + paging.truncated(left, f"There are more: call again with offset={end}.")


def _outgoing(each: Outgoing) -> str:
    more = f" and {each.more_rivals} more" if each.more_rivals else ""
    rivals = f" (ambiguous: also {', '.join(each.rivals)}{more})" if each.rivals else ""
    return f"- line {each.line}: {each.link} → {each.path}{rivals}"


def _unresolved(each: Unresolved) -> str:
    suggestion = f"; did you mean {each.suggestion}?" if each.suggestion else ""
    return f"- line {each.line}: {each.link}: {each.reason}{suggestion}"


def moved(result: Moved) -> str:
    files = list(result.rewritten)
    if files:
        named = listed(files, _FILES_NAMED)
        links = f"rewrote {plural(sum(result.rewritten.values()), 'link')} in {plural(len(files), 'file')}: {named}"
    else:
        links = "no link needed rewriting" if result.checked_all else "rewrote no link"
    what = f"the folder {result.path} ({plural(result.files, 'file')})" if result.files else result.path
    return saved_reply(f"Moved {what} to {result.to}; {links}", result.saved)
