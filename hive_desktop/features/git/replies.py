"""The reply of vault_commit."""

from hive_desktop.features.git.committing import Committed


def committed(result: Committed) -> str:
    return f"Committed {result.sha}." if result.sha else "Nothing to commit: the working tree is clean."
