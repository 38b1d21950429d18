"""An agent's own proposals, in words."""

import json

from hive_desktop.base.plurals import listed
from hive_desktop.features.review.listing import ProposalListing, ProposalRow


def proposals(result: ProposalListing) -> str:
    if not result.total:
        return "You have no proposals: no write of yours has been held for the owner's review."
    lines = [f"Your proposals: {result.pending} waiting, {result.total - result.pending} decided."]
    lines += map(_row, result.proposals)
    if result.next_offset is not None:
        lines.append(f"There are more. Go on with offset={result.next_offset}.")
    return "\n".join(lines)


def _row(row: ProposalRow) -> str:
    names = [f"'{path}'" for path in row.paths]
    what = f"move {names[0]} to {names[1]}" if row.is_move else listed(names, total=row.total_paths)
    state = "waits for review" if row.state == "pending" else row.state
    parts = (
        f"proposal {row.id}",
        what,
        f"edited by the owner, and {state}" if row.was_edited else state,
        f"change_id={row.change_id}" if row.change_id else "",
        "undone since" if row.is_undone else "",
        f"the owner's comment: {json.dumps(row.comment, ensure_ascii=False)}" if row.comment else "",
    )
    return f"- {' · '.join(filter(None, parts))}"
