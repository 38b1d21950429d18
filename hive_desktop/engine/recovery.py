"""Settling changes that were cut short: one that landed whole stands, and any other is taken back."""

import contextlib
from collections.abc import Sequence

from hive_desktop.base.errors import Invalid, TooLarge, Unavailable
from hive_desktop.state.journal import Journal
from hive_desktop.vault.files import VaultFiles
from hive_desktop.vault.replacing import Edit, Raced, Replacement, remove_temp_files


def recover(files: VaultFiles, journal: Journal) -> set[str]:
    """Returns the paths concerned."""
    touched: set[str] = set()
    for change in journal.unfinished():
        edits = journal.edits(change)
        for edit in edits:
            remove_temp_files(files, edit.path)
            touched.add(edit.path)
        landed = [edit for edit in edits if _holds(files, edit.path, edit.after)]
        untouched = [edit for edit in edits if _holds(files, edit.path, edit.before)]
        if len(landed) == len(edits):
            journal.finish(change.id)
        elif len(landed) + len(untouched) < len(edits):
            # The user has edited one of the files since. Nothing is touched, and our copies are kept.
            journal.finish(change.id, "unsure")
        else:
            roll_back(files, landed)
            journal.abandon(change.id)
    return touched


def _holds(files: VaultFiles, path: str, data: bytes | None) -> bool:
    if files.spelling(path) != path:  # a case-blind disk would answer with the other spelling's bytes
        return data is None
    try:
        return files.read(path) == data
    except (Invalid, TooLarge, Unavailable):
        return False


def roll_back(files: VaultFiles, applied: Sequence[Edit]) -> None:
    """A file that somebody has saved since is theirs, and stays."""
    # New files go first, as one may be the new spelling of a removed one. The journal holds both.
    for edit in sorted(applied, key=lambda edit: edit.before is not None):
        replacement = Replacement(files, edit.reversed())
        try:
            with contextlib.suppress(Raced):
                replacement.prepare()
                replacement.apply()
        except OSError as error:
            raise Unavailable(
                f"A change was cut short, and '{edit.path}' cannot be put back yet: {error.strerror}.",
                "It is put back as soon as the file can be written.",
            ) from error
        finally:
            replacement.clean_up()
