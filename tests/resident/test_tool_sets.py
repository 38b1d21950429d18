"""HIVE_MCP_TOOLS shortens the tool list."""

import json
import subprocess

import pytest

from hive_desktop.base.profiles import TOOL_SETS, tool_sets_from
from hive_desktop.features.catalog import registry
from hive_desktop.server.mcp import tools
from tests.support.sandbox import command


def listed(host):
    return {tool["name"]: tool for tool in host.request("tools/list")["result"]["tools"]}


def test_every_tool_is_in_a_set():
    assert tuple(tools.SETS) == TOOL_SETS
    in_a_set = {name for names in tools.SETS.values() for name in names}
    assert in_a_set == {found.name for found in registry.tools_for("admin")}


@pytest.mark.parametrize("typed", ["notes,memory", " Memory, notes,", "notes memory", '["notes", "memory"]'])
def test_sets_may_be_listed_as_people_type_them(typed):
    assert tool_sets_from({"HIVE_MCP_TOOLS": typed}) == ("notes", "memory")


def test_notes_alone_is_short_and_takes_every_argument_of_the_full_list(sandbox):
    sandbox.put("a.md", "Old text\n")
    everything, host = listed(sandbox.connect()), sandbox.connect(HIVE_MCP_TOOLS="notes")
    short = listed(host)
    assert short.keys() == set(tools.SETS["notes"]) < everything.keys()
    assert len(json.dumps({"tools": list(short.values())})) < 14_000
    assert short["vault_query"]["annotations"]["readOnlyHint"]
    assert "old_string" not in short["vault_patch"]["inputSchema"]["properties"]
    host.call("vault_patch", path="a.md", old_string="Old", new_string="New")
    assert "New text" in host.call("vault_query", path="a.md")
    assert listed(sandbox.connect(HIVE_MCP_TOOLS=",".join(TOOL_SETS))) == everything


def test_a_set_never_lists_more_than_the_profile_allows(sandbox):
    names = listed(sandbox.connect(HIVE_MCP_TOOLS="memory,sdd", HIVE_MCP_PROFILE="readonly")).keys()
    assert "vault_context" in names and not names & {"vault_save", "vault_sdd_phase", "vault_tasks"}


def test_agents_are_told_when_to_save_only_if_they_can(sandbox):
    assert "Call vault_save as soon as" in sandbox.connect().greeting["instructions"]
    assert "vault_save" not in sandbox.connect(HIVE_MCP_TOOLS="notes").greeting["instructions"]


def test_an_unknown_set_stops_the_launcher_and_is_named(sandbox):
    ended = subprocess.run(
        [command("hive-mcp")],
        env=sandbox.env | {"HIVE_MCP_TOOLS": "notes,memroy"},
        input=b"",
        capture_output=True,
    )
    assert ended.returncode == 2 and b"'memroy', which is not a tool set" in ended.stderr
