"""A vault that resembles another is closed only if it may hold what the other protects."""

import shutil

import pytest

from hive_desktop.base import config
from hive_desktop.base.errors import Conflict
from hive_desktop.calls.caller import Caller
from tests.safety.test_vault_moves import assert_agents_are_kept_out, open_at
from tests.support.scratch import ScratchVault

TEMPLATE = {f"Notes/{number}.md": f"Template note {number}\n" for number in range(8)}


def make(root, notes):
    vault = ScratchVault(root)
    for path, text in notes.items():
        vault.put(path, text)
    return root


def offers(hive):
    return [each.answers for each in hive.vaults.listed() if each.question]


def moved_and_much_changed(hive):
    old, new = make(hive.root, TEMPLATE), hive.root.with_name("New")
    hive.vault.state.members.add("ana", "", "agent", None, None)
    hive.close()
    shutil.rmtree(old)
    return make(new, TEMPLATE | {f"Notes/{number}.md": "Other text\n" for number in range(4)})


@pytest.mark.parametrize(("answer", "members"), [("moved", ["ana"]), ("separate", [])])
def test_with_no_protection_at_stake_agents_work_while_the_history_is_on_offer(plain_hive, answer, members):
    hive = plain_hive
    assert open_at(hive, moved_and_much_changed(hive)).state.members.all() == []
    hive.call("vault_write", path="Notes/1.md", content="at once\n")
    assert offers(hive) == [["moved", "separate"]]
    assert "vault-undecided" not in [each.key for each in hive.vault.problems()]

    hive.vaults.decide(hive.root, answer, "cli")
    assert [member.name for member in hive.vault.state.members.all()] == members
    assert hive.read("Notes/1.md").endswith("at once\n")
    assert offers(hive) == []


def test_private_patterns_are_protection_too(plain_hive):
    plain_hive.configure(private_patterns=["badge"])
    open_at(plain_hive, moved_and_much_changed(plain_hive))
    assert_agents_are_kept_out(plain_hive)


def test_taking_the_offer_does_not_drop_a_waiting_proposal(plain_hive):
    hive = plain_hive
    open_at(hive, moved_and_much_changed(hive))
    hive.configure(review_folders=["Notes"])
    hive.call("vault_write", path="Notes/1.md", content="proposed\n")
    with pytest.raises(Conflict, match="Proposals are waiting"):
        hive.vaults.decide(hive.root, "moved", "cli")
    assert hive.vault.state.proposals.count() == 1


DAYS = [f"Daily/2026-01-0{day}.md" for day in range(1, 6)]
SHARED = {"Welcome.md": "Welcome to Obsidian\n", "Templates/day.md": "# {{date}}\n"}


@pytest.mark.parametrize(
    "theirs", [SHARED, SHARED | dict.fromkeys(DAYS, "At work\n")], ids=["new", "same days"]
)
def test_a_second_vault_with_the_same_templates_and_dates_is_no_copy(plain_hive, theirs):
    hive = plain_hive
    make(hive.root, SHARED | {day: f"At home on {day}\n" for day in DAYS})
    hive.configure(hidden_folders=["Daily"], readonly_folders=["Templates"])
    hive.call("vault_list")
    open_at(hive, make(hive.root.with_name("Work"), theirs))
    hive.call("vault_write", path="Templates/day.md", content="more\n")
    assert offers(hive) == []


def test_an_old_backup_with_one_hidden_note_waits_for_the_owner(plain_hive):
    hive, private = plain_hive, {"Journal/monday.md": "My private thoughts\n"}
    make(hive.root, TEMPLATE | private)
    hive.configure(hidden_folders=["Journal"])
    hive.call("vault_list")
    open_at(hive, make(hive.root.with_name("Backup"), private))
    assert_agents_are_kept_out(hive)


@pytest.mark.parametrize("renamed", ["before", "in the copy"])
@pytest.mark.parametrize("hidden_by", ["all vaults' settings", "a host"])
def test_a_copy_does_not_lose_a_rename_that_only_the_original_followed(plain_hive, hidden_by, renamed):
    hive, copy = plain_hive, plain_hive.root.with_name("Copy")
    make(hive.root, TEMPLATE | {"Journal/a.md": "My private thoughts\n"})
    if hidden_by == "a host":
        hive.caller = Caller.from_settings("host", "agent", {"hidden_folders": "Journal"})
    else:
        config.config_path().parent.mkdir(exist_ok=True)
        config.config_path().write_text("hidden_folders = ['Journal']\n")
    hive.call("vault_list")
    if renamed == "before":
        (hive.root / "Journal").rename(hive.root / "Diary")
        hive.call("vault_list")
    shutil.copytree(hive.root, copy)
    if renamed == "in the copy":
        (copy / "Journal").rename(copy / "Diary")

    open_at(hive, copy)
    hive.refused("vault_query", path="Diary/a.md")
    assert_agents_are_kept_out(hive)
    hive.vaults.decide(copy, "copy", "cli")
    assert "was not found" in hive.refused("vault_query", path="Diary/a.md")
