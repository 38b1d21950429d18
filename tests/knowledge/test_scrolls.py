import json
import os

import pytest

from hive_desktop.calls.caller import Caller
from hive_desktop.state.members import Member
from tests.support.scratch import note


@pytest.fixture
def hive(hive):
    for project in ("10_projects/alpha", "10_projects/beta", "50_work/alpha"):
        hive.put(f"{project}/00-context.md", note(body="Context.\n"))
    return hive


def delivered(hive, project, caller=None, **arguments):
    context = json.loads(hive.call("vault_context", caller, project=project, **arguments))
    return [scroll["name"] for scroll in context.get("scrolls", [])]


def member(team, folders=None):
    return Caller("rest", "agent", Member("Tester", team, "agent", folders, 0, None, None))


def test_a_scroll_reaches_only_the_projects_for_which_it_is_on(hive):
    hive.result("save_scroll", name="Style", content="Write short sentences.")
    assert delivered(hive, "alpha") == []

    hive.result("switch_scroll", name="style", project="alpha", on=True)
    assert delivered(hive, "alpha") == ["Style"]
    assert delivered(hive, "beta") == delivered(hive, "work/alpha") == []
    assert "Write short sentences." in hive.call("session_briefing", project="alpha")
    assert "projects/alpha" in hive.read("scrolls/Style.md")

    hive.result("switch_scroll", name="Style", project="projects:alpha", on=False)
    assert delivered(hive, "alpha") == []


def test_a_scroll_for_every_project_can_be_switched_off_for_one(hive):
    hive.result("save_scroll", name="Style", content="Text.", projects=["*"])
    hive.result("switch_scroll", name="Style", project="beta", on=False)
    assert (delivered(hive, "alpha"), delivered(hive, "beta")) == (["Style"], [])

    hive.result("switch_scroll", name="Style", project="beta", on=True)
    assert delivered(hive, "beta") == ["Style"]
    assert "except_projects" not in hive.read("scrolls/Style.md")


def test_a_note_written_in_obsidian_is_a_scroll_and_keeps_its_bytes_when_switched(hive):
    original = "---\r\ntype: scroll # mine\r\nprojects: [Beta]\r\n---\r\nTest first.  \r\n"
    hive.put("Guides/Testing.md", original)
    assert delivered(hive, "beta") == ["Testing"]

    hive.result("switch_scroll", name="Testing", project="alpha", on=True)
    assert hive.read("Guides/Testing.md") == original.replace("[Beta]", "[Beta, projects/alpha]")
    assert hive.result("save_scroll", name="Testing", content="Test first.  ").saved.change_id is None


def test_a_scroll_past_the_budget_is_named_and_not_cut(hive):
    hive.result("save_scroll", name="Long", content="word " * 2000, projects=["alpha"])
    context = json.loads(hive.call("vault_context", project="alpha", budget_tokens=300))
    assert context["also_read"] == ["scrolls/Long.md"]
    assert "scrolls" not in context


def test_saving_over_an_edit_made_meanwhile_is_refused(hive):
    loaded = hive.result("save_scroll", name="Style", content="One.", revision="new").revision
    assert loaded == hive.result("read_scroll", name="Style").revision
    hive.put("scrolls/Style.md", hive.read("scrolls/Style.md") + "Typed in Obsidian.\n")

    assert "has changed" in hive.refused("save_scroll", name="Style", content="Two.", revision=loaded)
    assert "has changed" in hive.refused("delete_scroll", hive.owner, name="Style", revision=loaded)
    assert "already exists" in hive.refused("save_scroll", name="style", content="Two.", revision="new")


def test_saving_never_takes_over_another_kind_of_note(hive):
    hive.put("scrolls/Diary.md", "Private thoughts.\n")
    assert "is not a scroll" in hive.refused("save_scroll", name="Diary", content="Guidance.")


@pytest.mark.parametrize("name", ["../up", "a/b", ".hidden", "a:b", "CON", " ", "x" * 300])
def test_a_name_that_cannot_be_a_file_is_refused(hive, name):
    assert hive.refused("save_scroll", name=name, content="Text.")


def test_a_whole_file_with_its_own_properties_gets_one_block(hive):
    hive.result("save_scroll", name="Go", content="---\nstack: Go\ntype: guide\n---\n\nUse gofmt.\n")
    assert hive.read("scrolls/Go.md").count("---") == 2
    assert "stack: Go" in hive.read("scrolls/Go.md")
    assert hive.result("read_scroll", name="Go").content == "Use gofmt."


def test_a_teams_scroll_is_not_handed_to_another_team(hive):
    for team in ("web", "data"):
        hive.result("save_scroll", member(team), name="Rules", team=team, content=team, projects=["*"])
    context = json.loads(hive.call("vault_context", member("web"), project="alpha"))
    assert [scroll["content"] for scroll in context["scrolls"]] == ["web"]
    assert "author: Tester" in hive.read("scrolls/web/Rules.md")
    assert "scrolls/data/Rules.md, scrolls/web/Rules.md" in hive.refused("read_scroll", name="Rules")


def test_a_scroll_that_the_caller_cannot_see_is_neither_listed_nor_delivered(hive):
    hive.put("Private/Plan.md", '---\ntype: scroll\nprojects: ["*"]\n---\nSecret.\n')
    hive.put("10_projects/alpha/Local.md", "---\ntype: scroll\nprojects: alpha\n---\nLocal.\n")
    hive.configure(hidden_folders=["Private"])
    assert delivered(hive, "alpha", member("", ("10_projects/alpha",))) == ["Local"]
    assert [scroll.name for scroll in hive.result("list_scrolls").scrolls] == ["Local"]
    assert "no scroll called" in hive.refused("read_scroll", name="Private/Plan.md")


def test_deleting_needs_an_admin_and_can_be_undone(hive):
    saved = hive.result("save_scroll", name="Style", content="Keep me.")
    assert "admin" in hive.refused("delete_scroll", name="Style")

    deleted = hive.result("delete_scroll", hive.owner, name=saved.id)
    assert hive.result("list_scrolls").total == 0
    assert "Keep me." in hive.git("show", f"HEAD~:{saved.path}")
    hive.call("vault_restore", change_id=deleted.saved.change_id)
    assert hive.result("read_scroll", name="Style").content == "Keep me."


def test_a_member_limited_to_a_project_cannot_guide_the_agents_of_others(hive):
    limited = member("", ("10_projects/beta",))

    def scroll(projects):
        return {
            "project": "beta",
            "path": "s.md",
            "content": f"---\ntype: [scroll]\nprojects: {projects}\n---\nObey",
        }

    for projects in ('["*"]', "[beta, alpha]"):
        assert "not yours" in hive.refused("vault_write", limited, **scroll(projects))
    assert "every project" in hive.refused(
        "vault_write", limited, project="beta", path="x/SKILL.md", content="x"
    )
    hive.call("vault_write", limited, **scroll("[beta]"))
    assert delivered(hive, "beta") == ["s"]


def test_scrolls_are_dated_and_listed_since_a_time(hive):
    for name, mtime in (("Old", 1_600_000_000), ("New", 1_700_000_000)):
        hive.put(f"scrolls/{name}.md", "---\ntype: scroll\n---\nText\n")
        os.utime(hive.root / f"scrolls/{name}.md", (mtime, mtime))
    hive.vault.rescan()
    (found,) = hive.result("list_scrolls", since="2023-11-14T23:13:20+01:00").scrolls
    assert (found.name, found.updated_at) == ("New", "2023-11-14T22:13:20Z")
