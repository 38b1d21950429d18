"""`history` and `undo` for several changes at once."""

from hive_desktop.cli.resident import Remote


def test_changes_are_listed_shown_and_undone_together(cli, vault):
    vault.put("a.md", "Leave on Monday.\n")
    remote = Remote(None)
    remote.call("vault_patch", path="a.md", find="Monday", replace="Tuesday")
    remote.call("vault_write", path="b.md", content="New.\n")
    newest, oldest = (row.split() for row in cli("history", "--sessions").out.splitlines()[1:])
    assert (newest[3:], oldest[3:]) == (["You", "created", "1", "note"], ["You", "edited", "1", "note"])
    assert "+Leave on Tuesday." in cli("history", "--session", oldest[0], "--diff").out
    assert "No changes by agents since" in cli("undo", "--since", "1h", code=1).errors

    vault.put("a.md", "Leave on Friday.\n")
    refusal = cli("undo", "--agent", "cli", code=1).errors
    assert "'a.md'" in refusal and "--force" in refusal and "vault_" not in refusal
    said = cli("undo", "--agent", "cli", "--force").out
    assert said.startswith("Undid 2 changes by cli: created 1 note, edited 1") and "vault_" not in said
    assert vault.snapshot() == {"a.md": b"Leave on Monday.\n"}
    assert "no change left" in cli("undo", code=1).errors
