"""The second version of a file or folder that a sync tool leaves beside it."""

import re

# Obsidian Sync, Dropbox, Nextcloud and our own; Seafile; Syncthing; ownCloud.
_MARK = re.compile(
    r"\([^/(]*conflicted copy|\(SFConflict |\.sync-conflict-\d|_conflict-\d{8}-\d{6}", re.IGNORECASE
)


def is_conflicted_copy(path: str) -> bool:
    """True inside a folder that is one, too."""
    return bool(_MARK.search(path))
