"""Replies of vault_write, vault_patch and vault_delete."""

from hive_desktop.base.plurals import plural
from hive_desktop.operations.deleting import Deleted
from hive_desktop.operations.writing import Patched, Written
from hive_desktop.server.replies.text import render, saved_reply


def _at(label: str, path: str) -> str:
    """A slug can be in two scopes, so the reply names the file that was chosen."""
    return "" if label == path else f" at {path}"


@render.register
def _written(result: Written) -> str:
    if result.operation == "create":
        headline = f"Created {result.label} (type: {result.doc_type})"
    else:
        headline = f"Updated {result.label} ({result.operation})"
    return saved_reply(headline + _at(result.label, result.path), result.saved)


@render.register
def _patched(result: Patched) -> str:
    headline = f"Applied {plural(result.count, 'patch', 'patches')} to {result.label}"
    return saved_reply(headline + _at(result.label, result.path), result.saved)


@render.register
def _deleted(result: Deleted) -> str:
    if result.saved is None:
        return f"Already deleted: {result.label}"
    undo = f"; vault_restore(change_id={result.saved.change_id}) brings it back"
    return saved_reply(f"Deleted {result.label}{_at(result.label, result.path)}{undo}", result.saved)
