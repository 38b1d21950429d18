"""The reply of vault_commit."""

from hive_desktop.operations.committing import Committed
from hive_desktop.server.replies.text import render


@render.register
def _committed(result: Committed) -> str:
    return f"Committed {result.sha}." if result.sha else "Nothing to commit: the working tree is clean."
