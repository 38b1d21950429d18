"""A real open vault inside the test's own process, called as MCP would call it."""

import pytest

from hive_desktop.base import config
from hive_desktop.base.errors import HiveError
from hive_desktop.calls.caller import Caller
from hive_desktop.engine.vaults import Vaults
from hive_desktop.features.catalog import dispatcher, registry
from tests.support.scratch import ScratchVault


class InProcessHive(ScratchVault):
    """The vault opens on first use. The commit timer and search by meaning are off unless a test configures them."""

    def __init__(self, root):
        super().__init__(root)
        self.caller = Caller("tester", "agent")
        self.owner = Caller("window", "owner")
        self.vaults = None
        self._settings = {"commit_tick_s": 1000, "search_by_meaning": False}

    @property
    def vault(self):
        if self.vaults is None:
            config.save_vault(self.root, self._settings)
            self.vaults = Vaults()
        return self.vaults.open(self.root)

    def configure(self, **settings):
        self._settings |= settings
        if self.vaults is not None:
            self.vaults.configure(self.vault, settings)

    def put(self, path, content):
        """Also tells an open vault, so that a test need not wait for the watcher."""
        target = super().put(path, content)
        if self.vaults is not None:
            self.vault.indexer.refresh([path])
        return target

    def call(self, tool, caller=None, /, **arguments):
        """The reply's text."""
        return dispatcher.dispatch(
            self.vault, caller or self.caller, registry.named(tool), arguments, registry.reply_text
        )

    def result(self, tool, caller=None, /, **arguments):
        """The typed result."""
        return dispatcher.run(self.vault, caller or self.caller, registry.named(tool), **arguments)

    def refused(self, tool, caller=None, /, **arguments):
        """The refusal's text, having checked that no file changed."""
        before = self.snapshot()
        with pytest.raises(HiveError) as refusal:
            self.call(tool, caller, **arguments)
        assert "met a fault" not in str(refusal.value)
        assert self.snapshot() == before
        return str(refusal.value)

    def close(self):
        """A clean exit. The next use opens the vault again."""
        if self.vaults is not None:
            self.vaults.close()
            self.vaults = None
