import pytest

from hive_desktop.engine.indexing.watcher import Watcher


@pytest.fixture
def unwatched(monkeypatch):
    """No file event ever comes, so each call is one that is made before the first."""
    monkeypatch.setattr(Watcher, "start", lambda self: None)
