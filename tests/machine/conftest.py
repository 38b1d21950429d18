import pytest

RELOCATING = "XDG_CONFIG_HOME APPDATA LOCALAPPDATA CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME HIVE_HOME"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty home folder, so that no test can touch the developer's own host configs."""
    folder = tmp_path / "a home"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in RELOCATING.split():
        monkeypatch.delenv(name, raising=False)
    return folder
