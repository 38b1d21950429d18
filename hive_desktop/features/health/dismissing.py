"""Dismissing issues from the Health page, and bringing them back. Standing problems are not among them."""

from dataclasses import dataclass

from pydantic import Field

from hive_desktop.base import limits
from hive_desktop.calls.call import Call
from hive_desktop.calls.operation import Input, operation
from hive_desktop.features.health.kinds import Kind
from hive_desktop.state.dismissals import Dismissal


class DismissalInput(Input):
    """As grouped_issues gives them. With neither a path nor a subject, the whole kind."""

    kind: Kind
    path: str = Field(default="", max_length=limits.PATH_CHARS)
    subject: str = Field(default="", max_length=64)


@dataclass(frozen=True)
class Dismissed:
    is_dismissed: bool


@operation("owner", writes=True, tool=False)
def dismiss_issue(call: Call, args: DismissalInput) -> Dismissed:
    """Take an issue, or a whole kind, off the Health page. vault_health still lists it."""
    call.dismissals.add(_dismissal(call, args))
    return Dismissed(is_dismissed=True)


@operation("owner", writes=True, tool=False)
def restore_issue(call: Call, args: DismissalInput) -> Dismissed:
    """Bring back what dismiss_issue took off the Health page."""
    call.dismissals.remove(_dismissal(call, args))
    return Dismissed(is_dismissed=False)


def _dismissal(call: Call, args: DismissalInput) -> Dismissal:
    path = args.path and call.locate("", args.path).path
    if path and not call.files.stat(path):  # It may have been renamed since the page was drawn.
        path = call.moved_to(path) or path
    return Dismissal(args.kind, path, args.subject)
