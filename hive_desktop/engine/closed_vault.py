"""What the resident keeps of a vault that it has closed for being idle."""

from pathlib import Path

from hive_desktop.base.config import Config
from hive_desktop.engine.commits.backlog import uncommitted_in
from hive_desktop.engine.commits.repositories import Repositories
from hive_desktop.engine.vault_settings import VaultSettings
from hive_desktop.git.trouble import GitTrouble


class ClosedVault:
    def __init__(self, root: Path, vault_id: str, settings: VaultSettings) -> None:
        self.root = root
        self.id = vault_id
        self.settings = settings
        """It is opened again with these, since they hold what its launchers passed."""
        self._repositories = Repositories(root, settings)

    def has_new_settings(self, config: Config) -> bool:
        return config.values_for(self.root) != self.settings.config.values_for(self.root)

    def count_uncommitted(self) -> int | None:
        """Runs git, since nothing watches a closed vault. None when git could not answer."""
        repositories, counts = self._repositories, {}
        repositories.refresh()
        try:
            # Asking one repository can turn up another below it.
            while pending := [mount for mount in repositories.all() if mount not in counts]:
                for mount in pending:
                    counts[mount] = len(uncommitted_in(repositories, mount, mount.repository, [mount.folder]))
        except GitTrouble:
            return None
        return sum(counts.values()) if counts else None
