"""One vault's `state.db`, table by table."""

import time
from collections.abc import Callable
from pathlib import Path

from hive_desktop.base import limits
from hive_desktop.state.audit import Audit
from hive_desktop.state.call_keys import CallKeys
from hive_desktop.state.database import Database
from hive_desktop.state.dismissals import Dismissals
from hive_desktop.state.journal import Journal
from hive_desktop.state.lessons import Lessons
from hive_desktop.state.made_folders import MadeFolders
from hive_desktop.state.members import Members
from hive_desktop.state.proposals import Proposals
from hive_desktop.state.renames import Renames
from hive_desktop.state.spend import Spend
from hive_desktop.state.trend import Trend
from hive_desktop.state.undo.elsewhere import Git
from hive_desktop.state.undo.store import UndoStore
from hive_desktop.state.usage import Usage
from hive_desktop.vault.files import VaultFiles

_BACKUP_EVERY_S = 86_400
_QUICK_TO_COPY_BYTES = 32 * limits.MIB


class State:
    def __init__(
        self,
        path: Path,
        files: VaultFiles | None = None,
        git: Git | None = None,
        undo_limit: Callable[[], int] = lambda: limits.UNDO_BYTES,
    ) -> None:
        """Without the vault's `files` and `git`, neither is known to hold any version."""
        self.database = Database(path)
        self.undo = UndoStore(self.database, files, git, undo_limit)
        self.journal = Journal(self.database, self.undo)
        self.renames = Renames(self.database)
        self.dismissals = Dismissals(self.database, self.renames)
        self.made_folders = MadeFolders(self.database)
        self.call_keys = CallKeys(self.database)
        self.proposals = Proposals(self.database)
        self.lessons = Lessons(self.database)
        self.usage = Usage(self.database)
        self.spend = Spend(self.database)
        self.trend = Trend(self.database)
        self.audit = Audit(self.database)
        self.members = Members(self.database)

    def tidy(self) -> None:
        """Holds every table to its limit, and keeps the backup fresh."""
        self.usage.flush()
        for table in (
            self.dismissals,
            self.journal,
            self.renames,
            self.call_keys,
            self.proposals,
            self.usage,
            self.audit,
        ):
            table.prune()
        backup = self.database.backup_path
        made_at = backup.stat().st_mtime if backup.exists() else 0
        # A deleted file or a proposal may be nowhere but here, so it does not wait a day for its second copy.
        has_only_copies = self.journal.deleted_since(made_at) or self.proposals.changed_since(made_at)
        if abs(time.time() - made_at) > _BACKUP_EVERY_S or has_only_copies:
            self.database.back_up()

    def close(self) -> None:
        self.usage.flush()
        if self.database.is_gone() or self.database.path.stat().st_size < _QUICK_TO_COPY_BYTES:
            self.database.back_up()
        self.database.close()
