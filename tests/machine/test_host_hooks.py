import json
import os
import shutil
import subprocess
import sys
import types

import pytest

from hive_desktop.base.errors import Conflict, HiveError, Invalid
from hive_desktop.machine import diagnosis
from hive_desktop.machine.hosts import add_host, hooks, host_status, jsonc, remove_host, shells
from hive_desktop.machine.hosts.catalog import find_host
from hive_desktop.machine.hosts.config_file import ConfigFile
from hive_desktop.machine.hosts.entries import entry_variables
from hive_desktop.machine.installation import launcher_path

WITH_HOOKS = ("claude-code", "codex", "gemini")
AWKWARD = ["a b", "it's", 'say "x"', "$HOME", "${HOME}/$1$", "`id`;&(x)%PATH%", "é\u2019s", "C:\\A B\\c.exe"]
OWN = """\
{
\t// Mine
\t"hooks": {
\t\t"SessionStart": [
\t\t\t{"matcher": "startup", "hooks": [{"type": "command", "command": "echo it's ]"}]} // keep
\t\t],
\t\t"SessionEnd": [{
\t\t\t"hooks": [{"type": "command", "command": "true && hive-mcp hook session-end --host x"}]
\t\t}]
\t},
\t"mcpServers": {}
}
"""
LAYOUTS = [
    OWN.encode(),
    b"\xef\xbb\xbf" + OWN.replace("\n", "\r\n").encode(),
    b'{"mcpServers": {}}',
    b'{"mcpServers":{},"hooks":{"SessionEnd":[null,{"hooks":[7]}]}}\n',
    b'{\n  "mcpServers": {},\n  "hooks": {\n    // none yet\n  },\n}\n',
]


def hooks_file(name, content=None):
    path = find_host(name).hooks.locate()
    if content is not None:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    return path


def written(name):
    return jsonc.parse(hooks_file(name).read_text("utf-8-sig")).get("hooks", {})


def words(group):
    hook = group["hooks"][-1]
    return [hook["command"], *hook["args"]] if "args" in hook else shells.split(hook["command"])


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit(name, change):
    settings = json.loads(hooks_file(name).read_text())
    change(settings)
    hooks_file(name).write_text(json.dumps(settings, indent=2))


@pytest.mark.parametrize(
    ("name", "file", "compaction", "timeouts"),
    [
        ("claude-code", ".claude/settings.json", "PreCompact", [10, 3, 3]),
        ("codex", ".codex/hooks.json", "PreCompact", [10, 3, 3]),
        ("gemini", ".gemini/settings.json", "PreCompress", [10000, 3000, 3000]),
    ],
)
def test_each_host_gets_three_hooks_in_its_own_terms(name, file, compaction, timeouts, home, monkeypatch):
    monkeypatch.setenv("HIVE_HOME", str(home / "our $HOME's"))
    assert add_host(name, vault=home, profile="readonly").host.hooks == "absent"

    assert "Installed" in add_host(name, hooks=True).message

    found = json.loads((home / file).read_text())["hooks"]
    assert list(found) == ["SessionStart", compaction, "SessionEnd"]
    groups = [group for (group,) in found.values()]
    assert [group["hooks"][0]["timeout"] for group in groups] == timeouts
    assert [group.get("matcher") for group in groups] == [None, "manual" if name == "gemini" else None, None]
    config = find_host(name).config
    options = ["--host", name, "--config", str(config), "--home", str(home / "our $HOME's")]
    assert list(map(words, groups)) == [
        [str(launcher_path()), "hook", event, *options]
        for event in ("session-start", "pre-compact", "session-end")
    ]
    assert entry_variables(name, config)["HIVE_MCP_PROFILE"] == "readonly"
    assert not add_host(name, hooks=True).changed and not add_host(name).changed

    host = add_host(name, hooks=False).host
    assert (host.state, host.hooks, written(name)) == ("connected", "absent", {})


@pytest.mark.parametrize("name", WITH_HOOKS)
@pytest.mark.parametrize("original", LAYOUTS)
def test_adding_and_removing_gives_back_the_user_s_bytes(name, original):
    path = hooks_file(name, original)
    own = written(name)

    change = add_host(name, hooks=True)

    assert (change.hooks_backup or change.backup).read_bytes() == original
    assert all(written(name)[event][:-1] == groups for event, groups in own.items())
    assert path.read_bytes().count(b"\r") == path.read_bytes().count(b"\n") * (b"\r" in original)
    assert "removed its hooks" in remove_host(name).message
    assert path.read_bytes() == original


def test_mixed_line_ends_and_trailing_blanks_come_back():
    original = b'{\r\n  "model": "large"  \n}\n'
    path = hooks_file("claude-code", original)
    add_host("claude-code", hooks=True)
    add_host("claude-code", hooks=False)
    assert path.read_bytes() == original


def test_a_hook_that_the_user_put_in_our_group_stays():
    add_host("claude-code", hooks=True)
    theirs = {"type": "command", "command": "date"}
    edit("claude-code", lambda settings: settings["hooks"]["SessionEnd"][0]["hooks"].append(theirs))

    remove_host("claude-code")

    assert written("claude-code") == {"SessionEnd": [{"hooks": [theirs]}]}


def test_a_moved_launcher_is_repaired_and_the_user_s_changes_stay(home):
    add_host("claude-code", hooks=True)

    def age(settings):
        del settings["hooks"]["PreCompact"]
        (group,) = settings["hooks"]["SessionStart"]
        old = shells.join([str(home / "old $x" / "hive-mcp"), *words(group)[1:]], sys.platform)
        group["hooks"] = [{"type": "command", "command": old, "timeout": 30}]

    edit("claude-code", age)
    (check,) = [each for each in diagnosis.diagnose() if each.name == "claude-code hooks"]
    assert "not there" in check.detail and check.fix == "hive-desktop hosts add claude-code --hooks"

    assert add_host("claude-code").host.hooks_problem == "Its pre-compact hook is missing."
    (group,) = written("claude-code")["SessionStart"]
    assert (words(group)[0], group["hooks"][0]["timeout"]) == (str(launcher_path()), 30)
    assert add_host("claude-code", hooks=True).host.hooks == "installed"


def test_hooks_leave_although_the_entry_is_gone():
    config = add_host("codex", hooks=True).host.config
    config.unlink()
    assert (host_status("codex").hooks, entry_variables("codex", config)) == ("broken", None)

    assert remove_host("codex").message == "Removed Codex's hooks. It was not connected."
    assert written("codex") == {} and not config.exists()


def test_codex_s_approval_is_asked_for_and_never_written(home, monkeypatch):
    change = add_host("codex", hooks=True)
    config = change.host.config
    assert change.host.hooks == "inactive" and change.message.count("/hooks") == 1
    assert "trusted" not in config.read_text()

    with config.open("a") as file:
        for event in ("session_start", "pre_compact", "session_end"):
            key = json.dumps(f"{hooks_file('codex')}:{event}:0:0")
            file.write(f'[hooks.state.{key}]\ntrusted_hash = "sha256:0"\n')
    assert host_status("codex").hooks == "installed"
    assert "/hooks" not in add_host("codex", profile="admin").message

    monkeypatch.setenv("HIVE_HOME", str(home / "elsewhere"))
    assert "/hooks" in add_host("codex").message


@pytest.mark.parametrize(
    ("name", "setting"),
    [("claude-code", b'{"disableAllHooks": true}'), ("gemini", b'{"hooksConfig": {"enabled": false}}')],
)
def test_a_host_whose_hooks_are_turned_off_says_so(name, setting):
    hooks_file(name, setting)
    change = add_host(name, hooks=True)
    assert change.host.hooks == "inactive" and "turned off" in change.message


def test_other_hosts_are_refused(home):
    with pytest.raises(Invalid, match="no hooks for Cursor"):
        add_host("cursor", hooks=True)
    assert not files_in(home)
    assert add_host("cursor", hooks=False).host.hooks == "unsupported"


@pytest.mark.parametrize("content", [b"{", b"[]", b'{"hooks": []}', b'{"hooks": {"SessionEnd": {}}}'])
def test_a_damaged_file_of_hooks_is_refused_but_does_not_stop_the_entry(content, home):
    path = hooks_file("claude-code", content)

    with pytest.raises(Conflict, match="left as it is"):
        add_host("claude-code", hooks=True)

    assert files_in(home) == {path: content}
    assert add_host("claude-code").host.state == "connected"
    assert remove_host("claude-code").changed and path.read_bytes() == content


def test_a_damaged_file_with_our_hooks_is_not_passed_over(home):
    add_host("codex", hooks=True)
    hooks_file("codex", hooks_file("codex").read_bytes()[:-3])
    before = files_in(home)

    with pytest.raises(Conflict, match="does not parse"):
        remove_host("codex")

    assert files_in(home) == before and host_status("codex").hooks == "broken"


@pytest.mark.parametrize("original", [None, OWN.encode()])
def test_hooks_are_taken_back_when_the_host_rewrites_its_config_meanwhile(original, home, monkeypatch):
    hooks_file("claude-code", original)
    config, before, save = find_host("claude-code").config, files_in(home), ConfigFile.save

    def save_then_host_writes(file):
        save(file)
        config.write_bytes(b'{"numStartups": 2}')

    monkeypatch.setattr(ConfigFile, "save", save_then_host_writes)
    with pytest.raises(HiveError, match="changed while"):
        add_host("claude-code", hooks=True)

    assert files_in(home) == before | {config: b'{"numStartups": 2}'}


@pytest.mark.skipif(sys.platform == "win32", reason="needs symlinks and modes")
def test_a_symlinked_file_of_hooks_keeps_its_link_and_mode(home):
    real, link = home / "dotfiles.json", hooks_file("codex")
    real.write_text("{}")
    real.chmod(0o640)
    link.parent.mkdir()
    link.symlink_to(real)

    add_host("codex", hooks=True)

    assert link.is_symlink() and "hive-mcp" in real.read_text() and real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("name", WITH_HOOKS)
def test_on_windows_a_hook_is_for_powershell_or_for_no_shell(name, monkeypatch):
    monkeypatch.setattr(hooks, "sys", types.SimpleNamespace(platform="win32"))
    add_host(name, hooks=True)

    hook = written(name)["SessionStart"][0]["hooks"][0]
    if name == "claude-code":
        assert (hook["command"], hook["args"][:2]) == (str(launcher_path()), ["hook", "session-start"])
    else:
        assert hook["command"].startswith(f"& '{launcher_path()}' hook session-start --host {name} ")
    assert not add_host(name, hooks=True).changed
    assert remove_host(name).changed and written(name) == {}


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_a_command_is_read_back_and_gives_gemini_nothing_to_expand(platform):
    line = shells.join(AWKWARD, platform)
    assert shells.split(line) == AWKWARD
    assert "$HOME" not in line and "${" not in line


@pytest.mark.parametrize(("shell", "platform"), [("sh", "linux"), ("bash", "linux"), ("pwsh", "win32")])
def test_a_shell_passes_on_awkward_paths_as_they_are(shell, platform):
    if not shutil.which(shell) or (os.name == "nt" and platform != "win32"):
        pytest.skip(f"needs {shell}")
    line = shells.join(
        [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))", *AWKWARD], platform
    )
    assert json.loads(subprocess.run([shell, "-c", line], capture_output=True, check=True).stdout) == AWKWARD
