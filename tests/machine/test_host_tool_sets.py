import json

import pytest

from hive_desktop.base import config
from hive_desktop.base.errors import Invalid
from hive_desktop.base.profiles import TOOL_SETS
from hive_desktop.machine import diagnosis
from hive_desktop.machine.hosts import add_host, host_status
from hive_desktop.machine.hosts.catalog import find_host
from hive_desktop.machine.hosts.entries import entry_variables
from hive_desktop.machine.installation import launcher_path


def variable(name):
    return entry_variables(name, find_host(name).config).get("HIVE_MCP_TOOLS")


def write_entry(entry):
    find_host("claude-code").config.write_text(json.dumps({"mcpServers": {"hive": entry}}))


@pytest.mark.parametrize(
    ("folder", "values", "expected"),
    [
        ("Notes/sdd", {}, "notes,memory"),
        (".trash/memory/sdd", {}, "notes,memory"),
        ("memory/sdd", {}, "notes,memory,sdd"),
        ("50_work/client/app/memory/sdd", {}, "notes,memory,sdd"),
        ("memory", {"worker_base_url": "http://localhost:1/v1"}, "notes,memory,worker"),
        ("app/memory/sdd", {"ollama_model": "tiny"}, None),
    ],
)
def test_a_new_entry_gets_what_suits_its_vault(folder, values, expected, home):
    vault = config.canonical(home / "vault")
    (vault / folder).mkdir(parents=True)
    config.save_vault(vault, values, default=True)

    change = add_host("cursor")
    add_host("codex", vault=vault)
    add_host("gemini", vault=vault / folder)

    assert (variable("cursor"), variable("codex"), variable("gemini")) == (expected, expected, "notes,memory")
    assert change.picked_tools and ("notes" if expected else "all tools") in change.message


@pytest.mark.parametrize("entry", [{"command": "hive-mcp"}, {"command": "uvx", "args": ["hive-vault"]}])
def test_an_existing_entry_keeps_every_tool(entry):
    write_entry(entry)
    change = add_host("claude-code", replace_hive_vault=True, hooks=True)
    assert (change.host.tools, change.picked_tools, variable("claude-code")) == (TOOL_SETS, False, None)


def test_sets_are_chosen_kept_and_cleared():
    add_host("codex")
    change = add_host("codex", tools="SDD, notes")
    assert change.message == "Codex now gets the notes and sdd tools. Restart it for that to take effect."
    assert change.summary == "connected codex agent, tools notes sdd"
    add_host("codex", profile="admin")
    assert variable("codex") == "notes,sdd"
    assert add_host("codex", tools="all").host.tools == TOOL_SETS and variable("codex") is None


@pytest.mark.parametrize("typed", ["", " , ", "notes,memroy"])
def test_a_bad_choice_writes_nothing(typed, home):
    with pytest.raises(Invalid, match="notes, memory, sdd, worker"):
        add_host("cursor", tools=typed)
    assert not list(home.iterdir())


def test_a_bad_value_is_a_broken_entry_until_sets_are_chosen():
    write_entry({"command": str(launcher_path()), "env": {"HIVE_MCP_TOOLS": "nots"}})
    (check,) = [each for each in diagnosis.diagnose() if each.name == "claude-code"]
    assert "'nots'" in check.detail and check.fix.endswith("--tools all")

    assert "does not work yet" in add_host("claude-code", hooks=True).message
    assert add_host("claude-code", tools="memory").host.state == "connected"


def test_hooks_go_with_the_memory_tools():
    with pytest.raises(Invalid, match="need the memory tools"):
        add_host("claude-code", tools="notes", hooks=True)
    add_host("claude-code", tools="notes")

    assert "now gets the notes and memory tools" in add_host("claude-code", hooks=True).message

    with pytest.raises(Invalid, match="turn the hooks off"):
        add_host("claude-code", tools="notes")
    write_entry({"command": str(launcher_path()), "env": {"HIVE_MCP_TOOLS": "notes"}})
    assert host_status("claude-code").hooks == "broken"
    assert add_host("claude-code", tools="notes", hooks=False).host.hooks == "absent"
