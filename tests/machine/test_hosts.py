import contextlib
import json
import os
import sys
import tomllib

import pytest

from hive_desktop.base.errors import Conflict, Invalid, NotFound
from hive_desktop.machine.handshake import shake_hands
from hive_desktop.machine.hosts import HOSTS, add_host, jsonc, list_hosts, remove_host
from hive_desktop.machine.hosts.catalog import find_host
from hive_desktop.machine.hosts.config_file import ConfigFile
from hive_desktop.machine.installation import launcher_path
from tests.support.mcp_host import Host

COMMENTED = """\
// My servers
{
\t"inputs": [], /* none yet */
\t"servers": {
\t\t// Docs, from http://example.com
\t\t"docs": {"url": "http://example.com/a//b", "note": "caf\\u00e9, }"} // keep
\t},
}
"""

CODEX = """\
# My Codex
model = "large"  # the good one

[mcp_servers.hive]
command = "uvx"
args = ["--upgrade", "hive-vault"]
startup_timeout_sec = 30  # slow disk

[mcp_servers.hive.env]
VAULT_PATH = "~"

# Trusted folders
[projects."/src/app"]
trust_level = "trusted"
"""


def configure(name, content):
    path = find_host(name).config
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def status(name):
    return next(host for host in list_hosts() if host.name == name)


@pytest.mark.parametrize("host", HOSTS, ids=lambda host: host.name)
def test_a_host_is_connected_and_disconnected(host, home):
    assert (status(host.name).installed, status(host.name).state) == (False, "absent")

    change = add_host(host.name, vault=home, profile="readonly")

    loads = tomllib.loads if host.name == "codex" else json.loads
    key = {"codex": "mcp_servers", "vscode": "servers"}.get(host.name, "mcpServers")
    entry = loads(host.config.read_text())[key]["hive"]
    assert os.path.isabs(entry["command"]) and os.access(entry["command"], os.X_OK)
    assert entry["env"] == {
        "HIVE_VAULT_PATH": str(home),
        "HIVE_MCP_PROFILE": "readonly",
        "HIVE_MCP_HOST": host.name,
        "HIVE_MCP_TOOLS": "notes,memory",
    }
    assert (change.host.state, change.host.profile, change.backup) == ("connected", "readonly", None)
    assert not add_host(host.name).changed

    assert remove_host(host.name).host.state == "absent"
    assert not loads(host.config.read_text()).get(key)
    assert not remove_host(host.name).changed


@pytest.mark.parametrize(
    ("name", "platform", "expected"),
    [
        ("claude-desktop", "darwin", "Library/Application Support/Claude/claude_desktop_config.json"),
        ("claude-desktop", "win32", "AppData/Roaming/Claude/claude_desktop_config.json"),
        ("claude-desktop", "linux", ".config/Claude/claude_desktop_config.json"),
        ("vscode", "darwin", "Library/Application Support/Code/User/mcp.json"),
        ("vscode", "win32", "AppData/Roaming/Code/User/mcp.json"),
        ("vscode", "linux", ".config/Code/User/mcp.json"),
        ("claude-code", "win32", ".claude.json"),
        ("cursor", "darwin", ".cursor/mcp.json"),
        ("windsurf", "linux", ".codeium/windsurf/mcp_config.json"),
        ("gemini", "win32", ".gemini/settings.json"),
        ("codex", "darwin", ".codex/config.toml"),
    ],
)
def test_each_config_is_where_its_host_looks(name, platform, expected, home):
    assert find_host(name).locate(platform) == home / expected


@pytest.mark.parametrize(
    ("name", "platform", "moved"),
    [
        (
            "claude-desktop",
            "win32",
            "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json",
        ),
        ("windsurf", "darwin", ".config/devin/mcp_config.json"),
    ],
)
def test_a_newer_release_s_own_config_is_preferred(name, platform, moved, home):
    (home / moved).parent.mkdir(parents=True)
    (home / moved).touch()
    assert find_host(name).locate(platform) == home / moved


@pytest.mark.parametrize(
    "original", [COMMENTED.encode(), b"\xef\xbb\xbf" + COMMENTED.replace("\n", "\r\n").encode()]
)
def test_comments_and_layout_survive_and_the_file_is_backed_up(original):
    path = configure("vscode", original)

    change = add_host("vscode")

    assert change.backup.read_bytes() == original
    assert list(jsonc.parse(path.read_text("utf-8-sig"))["servers"]) == ["docs", "hive"]
    assert b'\n\t\t\t"type": "stdio"' in path.read_bytes()
    assert (path.read_bytes().count(b"\r") == path.read_bytes().count(b"\n")) == (b"\r" in original)
    assert remove_host("vscode").backup != change.backup
    assert path.read_bytes() == original


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cursor", '{"mcpServers": {"a": {}'),
        ("cursor", "{,}"),
        ("cursor", "[]"),
        ("cursor", '{"mcpServers": []}'),
        ("cursor", "{} /* never closed"),
        ("cursor", "{}".encode("utf-16")),
        ("codex", "[mcp_servers\n"),
    ],
)
def test_a_file_that_does_not_parse_is_refused_and_left_alone(name, content):
    path = configure(name, content)
    before = path.read_bytes()

    for change in (add_host, remove_host):
        with pytest.raises(Conflict, match="left as it is"):
            change(name)

    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]
    assert status(name).state == "unreadable" and str(path) in status(name).problem


@pytest.mark.parametrize(
    "launch",
    [
        {"command": "uvx", "args": ["--upgrade", "hive-vault"]},
        {"command": "uvx", "args": ["--from", "hive-vault==4.4.2", "hive", "client"]},
        {"command": "C:\\Tools\\hive-vault.exe"},
    ],
)
def test_a_hive_vault_entry_is_replaced_with_its_name_and_settings_kept(launch, home):
    kept = {"env": {"VAULT_PATH": str(home), "HIVE_COMMIT_TICK_S": "9"}, "timeout": 5000}
    path = configure("gemini", json.dumps({"mcpServers": {"notes": launch | kept}}))
    assert add_host("gemini").host.hive_vault_entry == "notes"

    host = add_host("gemini", replace_hive_vault=True).host

    kept["env"]["HIVE_MCP_HOST"] = "gemini"
    expected = {"notes": {"command": str(launcher_path()), "args": [], **kept}}
    assert json.loads(path.read_text())["mcpServers"] == expected
    assert (host.state, host.vault, host.hive_vault_entry) == ("connected", str(home), "")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_codex_keeps_its_comments(newline):
    original = CODEX.replace("\n", newline).encode()
    path = configure("codex", original)

    add_host("codex", profile="admin")
    assert list(tomllib.loads(path.read_text())["mcp_servers"]) == ["hive", "hive-desktop"]
    assert "# Trusted folders\n[projects" in path.read_text()
    remove_host("codex")
    assert path.read_bytes() == original

    add_host("codex", replace_hive_vault=True)
    assert "startup_timeout_sec = 30  # slow disk" in path.read_text()
    remove_host("codex")
    head, tail = CODEX[: CODEX.index("[mcp")], CODEX[CODEX.index("# Trusted") :]
    assert path.read_bytes() == (head + tail).replace("\n", newline).encode()


@pytest.mark.parametrize(
    "layout",
    [
        'mcp_servers = { docs = { command = "docs" } }\n',
        'mcp_servers.docs.command = "docs"\nmodel = "large"\n',
        '[mcp_servers]\ndocs = { command = "docs" }',
        '[mcp_servers.docs]\ncommand = "docs"\n[tui]\n[mcp_servers.docs.env]\nA = "b"\n',
    ],
)
def test_codex_servers_may_be_written_in_any_toml_form(layout):
    path = configure("codex", layout)
    assert add_host("codex", profile="agent").host.state == "connected"
    remove_host("codex")
    assert tomllib.loads(path.read_text()) == tomllib.loads(layout)


def test_a_launcher_that_has_moved_is_reported_and_repaired(home):
    entry = {"command": str(home / "old" / "hive-mcp"), "env": {"HIVE_MCP_PROFILE": "readonly"}}
    configure("cursor", json.dumps({"mcpServers": {"mine": entry}}))
    assert status("cursor").state == "broken"

    host = add_host("cursor").host

    assert (host.state, host.profile) == ("connected", "readonly")


def test_a_chosen_hive_home_is_passed_on(home, monkeypatch):
    monkeypatch.setenv("HIVE_HOME", str(home / "elsewhere"))
    entry = json.loads(add_host("cursor", tools="all").host.config.read_text())["mcpServers"]["hive"]
    assert entry["env"] == {"HIVE_HOME": str(home / "elsewhere"), "HIVE_MCP_HOST": "cursor"}


def test_bad_choices_are_named_and_write_nothing(home):
    with pytest.raises(NotFound, match="claude-desktop, claude-code"):
        add_host("claude")
    with pytest.raises(Invalid, match="readonly, agent, admin"):
        add_host("cursor", profile="root")
    with pytest.raises(NotFound, match="not a folder"):
        add_host("cursor", vault=home / "gone")
    assert not list(home.iterdir())


def test_a_host_s_own_write_in_the_meantime_is_not_overwritten():
    path = configure("claude-code", "{}")
    file = ConfigFile(path)
    file.put(["mcpServers", "hive", "command"], "hive-mcp")
    path.write_text('{"numStartups": 2}')

    with pytest.raises(Conflict, match="changed while"):
        file.save()

    assert path.read_text() == '{"numStartups": 2}'


@pytest.mark.skipif(sys.platform == "win32", reason="needs symlinks and modes")
def test_a_symlinked_config_keeps_its_link_and_mode(home):
    real = home / "dotfiles.json"
    real.write_text("{}")
    real.chmod(0o640)
    (home / ".claude.json").symlink_to(real)

    backup = add_host("claude-code").backup

    assert (home / ".claude.json").is_symlink() and "hive-mcp" in real.read_text()
    assert (real.stat().st_mode & 0o777, backup.stat().st_mode & 0o777) == (0o640, 0o600)


@pytest.mark.skipif(sys.platform == "win32", reason="programs there need more of the environment")
def test_an_entry_starts_with_a_bare_path_and_explains_the_missing_git(sandbox, home, monkeypatch):
    sandbox.put("10_projects/p/00-context.md", "# P\n")
    monkeypatch.setenv("HIVE_HOME", str(sandbox.home))
    config = add_host("claude-desktop", vault=sandbox.root).host.config
    entry = json.loads(config.read_text())["mcpServers"]["hive"]
    bare = {"PATH": str(home), "HOME": str(home), "HIVE_PORT": "0"}

    with contextlib.closing(Host([entry["command"], *entry["args"]], bare | entry["env"])) as host:
        reply = host.call("vault_write", project="p", section="context", content="Saved", commit=True)
        handshake = shake_hands(attach_only=True)

    assert "saved, not committed: git is not installed" in reply
    assert handshake.works and handshake.tools >= 9
