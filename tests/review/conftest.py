import pytest

from hive_desktop.features.catalog import dispatcher, registry


class Inbox:
    """A vault whose Journal is reviewed, with the owner's side of the review."""

    def __init__(self, hive):
        self.hive = hive
        hive.configure(review_folders=["Journal"], default_properties=False)

    def waiting(self):
        return self._run("list_proposals", state="pending").proposals

    def show(self, number=None, **arguments):
        return self._run("show_proposal", id=number or self.waiting()[-1].id, **arguments)

    def accept(self, *ids, **arguments):
        """Returns why each that was left was left."""
        return [each.reason for each in self._decide("accept_proposals", ids, arguments).left]

    def reject(self, *ids, **arguments):
        return [each.reason for each in self._decide("reject_proposals", ids, arguments).left]

    def notices(self, tool, **arguments):
        """What the agent is told beside the reply."""
        hive, told = self.hive, []
        dispatcher.dispatch(hive.vault, hive.caller, registry.named(tool), arguments, str, notify=told.extend)
        return told

    def rename(self, old, new):
        """As the user does, with the watcher yet to report it."""
        self.hive.call("vault_search", query="settle the index")
        (self.hive.root / old).rename(self.hive.root / new)

    def _decide(self, name, ids, arguments):
        chosen = {"ids": list(ids)} if ids else {} if "session" in arguments else {"all": True}
        return self._run(name, **chosen, **arguments)

    def _run(self, name, **arguments):
        return self.hive.result(name, self.hive.owner, **arguments)


@pytest.fixture
def inbox(plain_hive):
    return Inbox(plain_hive)


@pytest.fixture
def vault(inbox):
    return inbox.hive
