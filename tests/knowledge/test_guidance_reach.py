"""Whom scrolls and skills reach, through limits, renames, conflicts and switches; and who gets the credit."""

import json
import shutil

import pytest

from hive_desktop.calls.caller import Caller
from hive_desktop.state.members import Member
from tests.support.scratch import note

ALPHA = "10_projects/alpha"


@pytest.fixture
def vault(plain_hive):
    for name in ("alpha", "beta", "gamma"):
        plain_hive.put(f"10_projects/{name}/00-context.md", note(body=f"All about {name}.\n"))
    return plain_hive


def scroll(projects, text="Guidance.", more=""):
    return f"---\ntype: scroll\nprojects: {projects}\n{more}---\n{text}\n"


def skill(name, text="Steps.", more=""):
    return f"---\nname: {name}\ndescription: About {name}.\nmetadata:\n  keywords: go\n{more}---\n{text}\n"


def member(name="Tester", folders=None, profile="agent"):
    return Caller("mcp", profile, Member(name, "web", profile, folders, 0, None, None))


def delivered(vault, project, caller=None):
    context = json.loads(vault.call("vault_context", caller, project=project))
    return [each["name"] for each in context.get("scrolls", [])]


def test_a_limited_member_is_handed_their_projects_scrolls_and_learns_nothing_else(vault):
    vault.put("scrolls/All.md", scroll('["*"]', more="except_projects: [gamma]\n"))
    vault.put("10_projects/beta/Both.md", scroll("[alpha, beta]", "For both."))
    vault.put("scrolls/Theirs.md", scroll("[beta]"))
    vault.put("scrolls/Data.md", scroll("[alpha]", more="team: data\n"))
    vault.put("Private/Plan.md", scroll("[alpha]"))
    vault.configure(hidden_folders=["Private"])
    limited = member(folders=(ALPHA,), profile="admin")

    assert delivered(vault, "alpha", limited) == ["Both", "All"]
    briefing = vault.call("session_briefing", limited, project="alpha")
    assert "For both." in briefing
    told = briefing + vault.call("list_scrolls", limited, with_content=True)
    assert not [word for word in ("beta", "gamma", "Theirs", "Data", "Plan") if word in told]
    assert "no scroll called" in vault.refused("read_scroll", limited, name="Theirs")
    for tool, arguments in (("switch", {"on": False}), ("save", {"content": "Mine."}), ("delete", {})):
        assert "only read it" in vault.refused(f"{tool}_scroll", limited, name="Both", **arguments)


def test_a_limited_member_is_not_sent_to_a_note_that_they_cannot_read(vault):
    vault.put("scrolls/Long.md", scroll("[alpha]", "word " * 5000))
    limited = member(folders=(ALPHA,))
    context = json.loads(vault.call("vault_context", limited, project="alpha", budget_tokens=1000))
    assert "also_read" not in context
    assert "outside your folders: Long" in context["notices"][0]
    assert "outside your folders: Long" in vault.call("session_briefing", limited, project="alpha")


def test_a_limited_members_scroll_is_saved_in_their_project_and_a_skill_is_refused_with_the_reason(vault):
    limited = member(folders=(ALPHA, "10_projects/beta"))
    saved = vault.result("save_scroll", limited, name="Ours", content="Text.", projects=["beta"])
    assert saved.path == "10_projects/beta/scrolls/Ours.md"
    assert delivered(vault, "beta") == ["Ours"]
    assert "not yours" in vault.refused("switch_scroll", limited, name="Ours", project="*", on=True)
    vault.put(f"{ALPHA}/Everyone.md", scroll('["*"]'))
    listed = vault.result("list_scrolls", limited).scrolls
    assert {each.name: each.can_change for each in listed} == {"Everyone": False, "Ours": True}
    assert "limited to some" in vault.refused("save_skill", limited, name="ours", body="Text.")
    assert "not found" not in vault.refused("read_rules", limited)


@pytest.mark.parametrize(
    "mark",
    [
        " (Conflicted copy Laptop 202601011200)",
        " (Laptop's conflicted copy 2026-01-01)",
        ".sync-conflict-20260101-120000-AB",
    ],
)
def test_a_conflicted_copy_is_listed_but_never_delivered(vault, tmp_path, mark):
    for name in ("Style", f"Style{mark}", "When a conflicted copy appears"):
        vault.put(f"scrolls/{name}.md", scroll("[alpha]"))
    for path in ("skills/go/SKILL.md", f"skills/go/SKILL{mark}.md", f"skills{mark}/go/SKILL.md"):
        vault.put(path, skill("go"))

    assert delivered(vault, "alpha") == ["Style", "When a conflicted copy appears"]
    assert [each.name for each in vault.result("list_scrolls").scrolls if each.problem] == [f"Style{mark}"]
    assert [each.path for each in vault.result("vault_skill_match", prompt="go").skills] == [
        "skills/go/SKILL.md"
    ]
    synced = vault.result("sync_skills", vault.owner, folder=str(tmp_path / "host"))
    assert [file.outcome for file in synced.files] == ["written", "skipped", "skipped"]
    assert [path.name for path in (tmp_path / "host").rglob("*.md")] == ["SKILL.md"]


@pytest.mark.parametrize("kind", ["type: scroll", "type: [scroll]", "Type: scroll"])
def test_switching_a_whole_scroll_off_and_on_keeps_its_projects(vault, kind):
    vault.put("Style.md", scroll("[alpha, beta]").replace("type: scroll", kind))
    for _ in range(2):
        vault.result("switch_scroll", name="Style", project="*", on=False)
    assert delivered(vault, "alpha") == []
    vault.result("switch_scroll", name="Style", on=True)
    assert vault.result("read_scroll", name="Style").projects == ["alpha", "beta"]
    assert (delivered(vault, "beta"), delivered(vault, "gamma")) == (["Style"], [])


@pytest.mark.parametrize("is_running", [True, False])
def test_scrolls_and_skills_follow_a_renamed_project_with_no_note_rewritten(vault, is_running):
    for number, name in enumerate(("Alpha", "projects/alpha", "projects:alpha", ALPHA)):
        vault.put(f"scrolls/{number}.md", scroll(f"['{name}']"))
    vault.put("scrolls/Others.md", scroll('["*"]', more="except_projects: [alpha]\n"))
    vault.put("skills/go/SKILL.md", skill("go", more="  projects: alpha\n"))
    assert delivered(vault, "alpha") == list("0123")
    if not is_running:
        vault.close()
    (vault.root / ALPHA).rename(vault.root / "10_projects/omega")
    before = vault.snapshot()

    assert (
        delivered(vault, "omega")
        == delivered(vault, "omega", member(folders=("10_projects/omega",)))
        == list("0123")
    )
    assert vault.result("vault_skill_match", project="omega").total == 1
    assert vault.result("read_scroll", name="0").renamed_projects == {"Alpha": "projects/omega"}
    assert vault.snapshot() == before
    vault.result("switch_scroll", name="0", project="omega", on=False)
    assert delivered(vault, "omega") == list("123")


def test_a_nested_project_is_followed_and_a_new_folder_takes_over_its_old_name(plain_hive):
    plain_hive.put("Projects/boat/plan.md", "A plan for the boat.\n")
    plain_hive.put("Style.md", scroll("[Boat]"))
    assert delivered(plain_hive, "boat") == ["Style"]
    (plain_hive.root / "Projects/boat").rename(plain_hive.root / "Projects/ship")
    assert delivered(plain_hive, "ship") == ["Style"]
    plain_hive.put("Projects/boat/other.md", "Something else altogether.\n")
    assert (delivered(plain_hive, "boat"), delivered(plain_hive, "ship")) == (["Style"], [])


def test_a_project_that_is_gone_or_renamed_into_a_hidden_folder_is_reported(vault):
    vault.put("scrolls/Style.md", scroll("[alpha, beta, gamma]"))
    vault.put("Private/note.md", "")
    vault.configure(hidden_folders=["Private"])
    vault.result("team_add", vault.owner, name="Tester", projects=["alpha", "gamma"])
    assert vault.result("read_scroll", name="Style").missing_projects == []
    shutil.rmtree(vault.root / ALPHA)
    (vault.root / "10_projects/beta").rename(vault.root / "Private/secret")

    found = vault.result("read_scroll", name="Style")
    assert (found.missing_projects, found.renamed_projects) == (["alpha", "beta"], {})
    assert vault.result("team_list", vault.owner).missing_folders == [ALPHA]


def test_each_quick_save_of_a_skill_is_a_version_credited_to_who_made_it(hive):
    path = "skills/go/SKILL.md"
    hive.put(path, skill("go", "One."))
    hive.commit_all()
    owner = hive.git("log", "-1", "--format=%an").strip()
    for caller, text in ((member("First"), "Two."), (hive.owner, "Three.")):
        version = hive.result("view_note", caller, path=path).version
        hive.result("edit_note", caller, path=path, text=skill("go", text), version=version)
    hive.call("vault_patch", path=path, find="Three.", replace="Four.")
    hive.result("save_skill", member("Second"), name="go", body="Five.")
    # The owner's own edit, committed together with a member's write to another note.
    hive.put(path, skill("go", "Six."))
    hive.call("vault_write", member("First"), path="other.md", content="Text.")
    hive.call("vault_commit", hive.owner)

    hive.configure(hidden_folders=["Private"])
    history = hive.result("skill_history", name="go").history
    assert [each.body for each in history] == ["Six.", "Five.", "Four.", "Three.", "Two.", "One."]
    assert [each.changed_by for each in history] == [owner, "Second", "tester", owner, "First", owner]


def test_the_audit_logs_filters_ignore_case_in_any_script(vault):
    vault.call("vault_write", member("Öffnung"), path="Überblick.md", content="Text.")
    found = vault.result("audit_log", vault.owner, actor="öFF", action="Vault_Write", target="üBER")
    assert [entry.target for entry in found.logs] == ["Überblick.md"]


def test_a_name_that_can_be_no_folder_is_reported_and_costs_no_other_project_its_scroll(vault):
    names = ["../outside", "/abs", ".obsidian", "nope:x", "a\0b", "x" * 5000, "[[alpha]]", "projects/"]
    vault.put("Style.md", scroll(json.dumps([*names, "beta"])))
    assert delivered(vault, "beta") == ["Style"]
    assert set(names[:-1]) <= set(vault.result("read_scroll", name="Style").missing_projects)
