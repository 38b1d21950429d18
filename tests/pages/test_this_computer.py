"""The owner's actions that reach beyond the vault: hosts, the login item, the commit hook and the remote."""

import json
import sys
from pathlib import Path

import pytest

from tests.support.scratch import ScratchVault


def test_replacing_hive_vault_keeps_its_vault_and_the_host_can_be_disconnected(box, owner, tmp_path):
    config = Path(box.env["HOME"], ".cursor/mcp.json")
    config.parent.mkdir()
    old = {"command": "uvx", "args": ["hive-vault"], "env": {"VAULT_PATH": str(tmp_path)}}
    config.write_text(json.dumps({"mcpServers": {"hive": old}}))
    assert "Replace hive-vault" in owner.get("/settings").text
    owner.post("/hosts/connect", data={"host": "cursor", "replace": "1"})
    entry = json.loads(config.read_text())["mcpServers"]["hive"]
    assert (Path(entry["command"]).stem, entry["env"]["VAULT_PATH"]) == ("hive-mcp", str(tmp_path))
    assert "Use this vault" in owner.get("/settings").text
    assert "MCP works" in owner.post("/hosts/test").json()["message"]
    owner.post("/hosts/disconnect", data={"host": "cursor"})
    assert "hive-mcp" not in config.read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="the registry has no scratch copy")
def test_start_at_login_is_switched_on_and_off(owner):
    for fields in ({"enabled": "true"}, {}):
        owner.post("/settings/login", data=fields)
        assert ('name="enabled" value="true" checked' in owner.get("/settings").text) == bool(fields)


def test_a_key_is_asked_for_once_the_worker_has_an_endpoint(owner):
    assert "API key" not in owner.get("/settings?show=vault").text
    owner.post("/settings/save", data={"worker_base_url": "https://example.invalid/v1", "worker_model": "m"})
    assert "Key for https://example.invalid" in owner.get("/settings?show=vault").text


def test_a_sync_conflict_is_listed_and_both_sides_can_be_kept(box, owner, tmp_path):
    remote, other = tmp_path / "remote", ScratchVault(tmp_path / "other")
    box.git("init", "-q", "--bare", str(remote))
    other.init_git()
    for vault in (box, other):
        vault.git("remote", "add", "origin", str(remote))
    box.git("push", "-q", "-u", "origin", "main")
    other.git("pull", "-q", "origin", "main")
    for vault, text in ((other, "theirs"), (box, "ours")):
        vault.put("Welcome.md", text)
        vault.commit_all()
    other.git("push", "-q", "origin", "main")

    assert owner.post("/sync/now").status_code == 409
    assert "Changed on both sides" in owner.get("/sync").text
    owner.post("/sync/now", data={"keep_both": "1"})
    assert sorted(path.read_text() for path in box.root.glob("Welcome*")) == ["ours", "theirs"]


def test_the_commit_hook_is_installed(owner):
    assert "Install the hook" in owner.get("/sentinel").text
    owner.post("/sentinel/hook")
    assert "git runs Sentinel before each commit" in owner.get("/sentinel").text
