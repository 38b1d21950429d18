"""The issues as the Health page shows them, and dismissing them."""

import pytest

from hive_desktop.calls.caller import Caller
from tests.health.test_health import MARKERS, TOKEN


def issues(hive, caller=None, **arguments):
    return hive.result("grouped_issues", caller or hive.owner, **arguments)


def counts(hive, caller=None, **arguments):
    return {kind: count for kind, count in issues(hive, caller, **arguments).by_kind.items() if count}


def act(hive, operation, issue):
    hive.result(operation, hive.owner, kind=issue.kind, path=issue.path, subject=issue.subject)


def rename(hive, old, new):
    (hive.root / new).parent.mkdir(exist_ok=True)
    (hive.root / old).rename(hive.root / new)
    hive.vault.indexer.refresh([old, new])
    assert hive.vault.indexer.settle(30)


@pytest.mark.parametrize(
    ("link", "kind"),
    [
        ("[[Meetnig notes]]", "mistyped_link"),
        ("[[Meting notes]]", "mistyped_link"),
        ("[[Meeting nodes]]", "mistyped_link"),
        ("[[meeting-notes]]", "mistyped_link"),
        ("[[Minutes]]", "mistyped_link"),
        ("[[Elsewhere/Meeting notes]]", "mistyped_link"),
        ("[[Ansichten und Bearbeitungsmodi]]", "mistyped_link"),
        ("[[Meeting rules]]", "unwritten_note"),
        ("[[Week 13]]", "unwritten_note"),
        ("[[Rob]]", "unwritten_note"),
        ("[[Node.js]]", "unwritten_note"),
        ("![[Meeting notes.png]]", "missing_attachment"),
        ("[[Meeting notes#Budget]]", "missing_heading"),
    ],
)
def test_a_broken_link_is_told_by_its_cause(plain_hive, link, kind):
    plain_hive.put("Meeting notes.md", "---\naliases: [Minutes]\n---\n# Agenda\n")
    plain_hive.put("Week 12.md", "")
    plain_hive.put("Bob.md", "")
    plain_hive.put("Ansichten und Bearbeitungsmodus.md", "")
    plain_hive.put("source.md", link)
    assert counts(plain_hive).keys() == {kind, "orphan"}


def test_links_to_one_target_are_one_issue_and_unwritten_notes_need_no_fixing(plain_hive):
    plain_hive.put("Author.md", "[[Zebra]] ![[gone.png]]\n" + MARKERS)
    for number in range(4):
        plain_hive.put(f"Daily/{number}.md", "\n[[Authors]] and [[authors#Early life|them]]")
    found = issues(plain_hive)
    assert [(issue.kind, issue.link) for issue in found.page] == [
        ("conflict", ""),
        ("missing_attachment", "![[gone.png]]"),
    ]
    assert (found.to_fix, found.urgent) == (2, 1)
    assert found.by_project["Daily"] == {"unwritten_note": 1, "orphan": 4}
    assert counts(plain_hive, project="Daily") == found.by_project["Daily"]
    most_linked, other = issues(plain_hive, kind="unwritten_note").page
    assert (most_linked.link, most_linked.note_count, most_linked.notes[0].line) == ("[[Authors]]", 4, 2)
    assert other.link == "[[Zebra]]"
    ungrouped = plain_hive.result("issue_counts")
    assert ungrouped.by_check["links"] == 10
    [(day, figures)] = ungrouped.trend
    assert plain_hive.vault.state.trend.series() == found.trend == [(day, figures | {"to_fix": 2})]


def test_a_templates_commands_are_no_fault_in_its_properties(plain_hive):
    plain_hive.put("Vorlagen/Day.md", "---\n<%* const day = tp.date.now() %>\ntitle: a: b\n---\n")
    plain_hive.put("broken.md", "---\ntitle: a: b\n---\n<% tp.date.now() %>")
    assert plain_hive.result("issue_counts").errors == 2
    assert [(each.kind, each.path) for each in issues(plain_hive).page] == [
        ("invalid_properties", "broken.md")
    ]


def test_one_fix_takes_every_link_to_a_renamed_note_along(plain_hive):
    plain_hive.put("Plan.md", "# Steps\n\nWhat we mean to do this year.\n")
    plain_hive.put("a.md", "[[Plan]] and [[Plan]]\r\n[[plan#Steps|how]] [[Other]]\r\n")
    plain_hive.put("b.md", "[the plan](Plan.md)\n")
    issues(plain_hive)
    rename(plain_hive, "Plan.md", "Roadmap.md")
    [issue] = issues(plain_hive).page
    assert (issue.kind, issue.suggestion) == ("renamed_link", "[[Roadmap]] (its new name)")
    assert "did you mean [[Roadmap]]" in plain_hive.call("vault_health", checks=["links"])
    assert plain_hive.result("preview_fix", plain_hive.owner, **issue.fix.model_dump()).paths == ["a.md"]

    fix = issue.fix.model_dump() | {"everywhere": True}
    stale = plain_hive.result("preview_fix", plain_hive.owner, **fix)
    plain_hive.put("b.md", "Read [the plan](Plan.md)\n")
    assert "since the preview" in plain_hive.refused(
        "apply_fix", plain_hive.owner, **fix, version=stale.version
    )
    preview = plain_hive.result("preview_fix", plain_hive.owner, **fix)
    plain_hive.result("apply_fix", plain_hive.owner, **fix, version=preview.version)
    fixed = b"[[Roadmap]] and [[Roadmap]]\r\n[[Roadmap#Steps|how]] [[Other]]\r\n"
    assert (plain_hive.root / "a.md").read_bytes() == fixed
    assert plain_hive.read("b.md") == "Read [the plan](Roadmap.md)\n"


def test_a_dismissal_outlasts_edits_moves_renames_and_restarts(plain_hive):
    plain_hive.put("keys.md", f"An example of the format, which is long revoked: {TOKEN}\n")
    [secret] = issues(plain_hive).page
    act(plain_hive, "dismiss_issue", secret)
    plain_hive.put("keys.md", text := f"# Keys\n\nAn example that we revoked: {TOKEN}\nMore text.\n")
    plain_hive.call("vault_move", path="keys.md", to="moved.md")
    issues(plain_hive)
    rename(plain_hive, "moved.md", "Old/renamed.md")
    plain_hive.vault.state.tidy()
    plain_hive.vault.state.database.rows("DELETE FROM renames")
    plain_hive.vault.state.tidy()
    plain_hive.close()
    (plain_hive.root / "Old").rename(plain_hive.root / "New")
    assert issues(plain_hive).to_fix == 0
    [dismissed] = issues(plain_hive, dismissed=True).page
    assert dismissed.path == "New/renamed.md"
    assert "Possible secret" in plain_hive.call("vault_health", checks=["secrets"])

    plain_hive.put("New/renamed.md", f"{text}\n{TOKEN[:-4]}Zq8w\n")
    plain_hive.put("keys.md", TOKEN)
    assert [(each.path, each.notes[0].line) for each in issues(plain_hive).page] == [
        ("New/renamed.md", 6),
        ("keys.md", 1),
    ]
    act(plain_hive, "restore_issue", dismissed)
    assert (issues(plain_hive).to_fix, issues(plain_hive).dismissed_singly) == (3, 0)


def test_a_dismissed_conflict_does_not_hide_the_next(plain_hive):
    plain_hive.put("git.md", MARKERS)
    act(plain_hive, "dismiss_issue", issues(plain_hive).page[0])
    plain_hive.put("git.md", f"How a conflict looks:\n{MARKERS}")
    assert issues(plain_hive).urgent == 0
    plain_hive.put("git.md", MARKERS * 2)
    assert issues(plain_hive).urgent == 1


def test_a_dismissed_kind_hides_later_issues_and_comes_back_without_the_single_ones(plain_hive):
    plain_hive.put("a.md", "![[one.png]] ![[two.png]]")
    act(plain_hive, "dismiss_issue", issues(plain_hive).page[0])
    plain_hive.result("dismiss_issue", plain_hive.owner, kind="missing_attachment")
    plain_hive.put("b.md", "![[One.png]] ![[three.png]]")
    found = issues(plain_hive)
    assert (found.to_fix, found.page, found.dismissed_kinds) == (0, [], {"missing_attachment": 3})
    plain_hive.result("restore_issue", plain_hive.owner, kind="missing_attachment")
    assert [issue.link for issue in issues(plain_hive).page] == ["![[two.png]]", "![[three.png]]"]
    assert plain_hive.refused("dismiss_issue", Caller("admin", "admin"), kind="secret")
    assert plain_hive.refused("dismiss_issue", plain_hive.owner, kind="protection-unmatched")


def test_an_agent_learns_nothing_of_a_hidden_note_from_a_rename_or_a_dismissal(plain_hive):
    plain_hive.configure(hidden_folders=["Private"])
    plain_hive.put("Plan.md", "What we mean to do this year.\n")
    plain_hive.put("a.md", "[[Plan]] [[Diaries]]")
    plain_hive.put("Private/Diarie.md", MARKERS)
    act(plain_hive, "dismiss_issue", issues(plain_hive).page[0])
    rename(plain_hive, "Plan.md", "Private/Escape.md")
    assert counts(plain_hive).keys() == {"renamed_link", "mistyped_link", "orphan"}
    assert counts(plain_hive, plain_hive.caller) == {"unwritten_note": 2, "orphan": 1}
    assert issues(plain_hive, plain_hive.caller, dismissed=True).total == 0
    assert "Escape" not in plain_hive.call("vault_health", checks=["links"])
