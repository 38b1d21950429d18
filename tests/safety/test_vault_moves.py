"""A vault that is renamed, moved, copied or removed keeps its protection and its history."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from hive_desktop.base import config, vault_records
from hive_desktop.base.errors import Conflict, Forbidden, NotFound
from hive_desktop.engine.moves import tracker
from hive_desktop.engine.vaults import Vaults
from hive_desktop.machine.folders import app_settings
from tests.support.scratch import ScratchVault, eventually

SECRET = "Journal/monday.md"
while_open = pytest.mark.skipif(sys.platform == "win32", reason="Windows does not rename a folder in use")


@pytest.fixture
def hive(plain_hive):
    """With a hidden folder, a write to undo and a member."""
    plain_hive.put(SECRET, "My private thoughts\n")
    for name in ("plan", "ideas", "recipes"):
        plain_hive.put(f"Notes/{name}.md", f"All about {name}\n")
    plain_hive.configure(hidden_folders=["Journal"])
    plain_hive.call("vault_write", path="Notes/plan.md", content="by an agent\n")
    plain_hive.token = plain_hive.vault.state.members.add("ana", "", "agent", None, None)
    return plain_hive


def open_at(hive, root):
    """As a host whose entry names it would, with nothing saved to config.toml first."""
    hive.root, hive.vaults = root, hive.vaults or Vaults()
    return hive.vault


def copy_and_delete(old, new):
    shutil.copytree(old, new)
    shutil.rmtree(old)


def as_the_release_left_it():
    for file in vault_records.data_folders().glob("*/vault.json"):
        file.unlink()


def assert_is_protected(hive):
    assert "was not found" in hive.refused("vault_query", path=SECRET)
    assert "ideas" in hive.call("vault_query", path="Notes/ideas.md")


def assert_is_whole(hive):
    assert_is_protected(hive)
    assert hive.vault.state.members.holding(hive.token).name == "ana"
    hive.call("vault_restore", path="Notes/plan.md")
    assert hive.read("Notes/plan.md") == "All about plan\n"


def assert_agents_are_kept_out(hive):
    assert "private" not in hive.refused("vault_query", path=SECRET)
    hive.refused("vault_query", path="Notes/ideas.md")
    hive.refused("vault_write", path="Notes/new.md", content="no")
    assert hive.vault.problems()[0].key == "vault-undecided"


@pytest.mark.parametrize("move", [Path.rename, copy_and_delete])
@pytest.mark.parametrize("app", [pytest.param("runs", marks=while_open), "is stopped", "was the release"])
def test_a_moved_vault_keeps_everything_and_its_old_path_follows(hive, move, app):
    old, new, vault_id, files = hive.root, hive.root.with_name("Brain"), hive.vault.id, hive.snapshot()
    hive.vaults.choose(old)
    hive.vault.indexer.settle(20)
    if app != "runs":
        hive.close()
    if app == "was the release":
        as_the_release_left_it()
    move(old, new)

    assert open_at(hive, new).id == vault_id
    assert hive.snapshot() == files
    assert (list(config.load().vaults), config.load().default_vault) == ([new], new)
    assert hive.vaults.open(old) is hive.vault and hive.vaults.all() == [hive.vault]
    assert_is_whole(hive)


@while_open
def test_a_write_that_was_queued_is_committed_at_the_new_place(hive):
    hive.init_git()
    open_at(hive, hive.root.rename(hive.root.with_name("Brain")))
    hive.configure(commit_tick_s=0.05)
    assert "Notes/plan.md" in eventually(hive.subjects)[0]


def test_the_table_keeps_its_comments_and_whole_paths_move_with_it(hive):
    hive.close()
    entries = json.dumps([str(hive.root / "Journal")])
    text = f"# mine\n[vaults.{json.dumps(str(hive.root))}]\n# diary\nhidden_folders = {entries}\n"
    config.config_path().write_text(text)
    new = hive.root.rename(hive.root.with_name("Brain"))
    open_at(hive, new)
    assert config.load().vaults == {new: {"hidden_folders": ["Journal"]}}
    assert "# mine" in config.config_path().read_text() and "# diary" in config.config_path().read_text()


_DIES_WHILE_OPENING = """
import os, sys
from hive_desktop.engine.vaults import Vaults

allowed = iter(range(int(sys.argv[2])))
sys.addaudithook(lambda event, _: event == "os.rename" and next(allowed, None) is None and os._exit(9))
Vaults().open(sys.argv[1])
"""


@pytest.mark.parametrize("writes_before_the_kill", range(3))
def test_a_kill_at_any_step_of_the_hand_over_loses_nothing(hive, writes_before_the_kill):
    hive.close()
    new = hive.root.rename(hive.root.with_name("Brain"))
    assert subprocess.call([sys.executable, "-c", _DIES_WHILE_OPENING, new, str(writes_before_the_kill)]) == 9

    open_at(hive, new.rename(new.with_name("Moved again")))
    assert list(config.load().vaults) == [hive.root]
    assert_is_whole(hive)


def test_a_copy_of_a_protected_vault_waits_for_the_owner_also_after_a_restart(hive):
    original = hive.root
    (original / "Journal").rename(original / "Diary")
    hive.refused("vault_query", path="Diary/monday.md")
    open_at(hive, shutil.copytree(original, original.with_name("Copy")))
    hive.close()
    open_at(hive, hive.root)
    assert_agents_are_kept_out(hive)
    hive.refused("vault_query", path="Diary/monday.md")
    with pytest.raises(Conflict, match="still in its place"):
        hive.vaults.decide(hive.root, "moved", "cli")

    hive.vaults.decide(hive.root, "copy", "cli")

    assert "was not found" in hive.refused("vault_query", path="Diary/monday.md")
    assert "ideas" in hive.call("vault_query", path="Notes/ideas.md")
    assert hive.vault.state.members.all() == []
    open_at(hive, original)
    assert_is_whole(hive)


def test_a_vault_copied_into_an_open_folder_is_noticed(hive, monkeypatch):
    monkeypatch.setattr(tracker, "_FINGERPRINT_AFTER_S", 0)
    original, target = hive.root, ScratchVault(hive.root.with_name("Empty")).root
    open_at(hive, target)
    shutil.copytree(original, target, dirs_exist_ok=True)
    eventually(lambda: hive.vaults.opener.keep_track() or hive.vault.undecided)
    assert_agents_are_kept_out(hive)
    hive.vaults.decide(target, "separate", "cli")
    assert "private" in hive.call("vault_query", path=SECRET)


@pytest.mark.parametrize("doubt", ["its notes have changed", "its drive may be unplugged", "no index"])
def test_a_likely_move_waits_for_the_owner(hive, doubt):
    record, new = vault_records.at(hive.root), hive.root.with_name("Brain")
    hive.close()
    copy_and_delete(hive.root, new)
    if doubt == "its notes have changed":
        for path in (SECRET, "Notes/ideas.md", "Notes/recipes.md"):
            (new / path).write_text("Other ideas\n")
    elif doubt == "no index":
        as_the_release_left_it()
        (vault_records.data_folders() / record.id / "index.db").unlink()
    else:
        vault_records.save(replace(record, fingerprint=replace(record.fingerprint, device=-1)))

    open_at(hive, new)
    assert_agents_are_kept_out(hive)
    hive.vaults.decide(new, "moved", "cli")
    assert_is_whole(hive)


def test_an_unrelated_vault_inherits_nothing_though_it_may_get_a_deleted_ones_inode(hive):
    hive.close()
    shutil.rmtree(hive.root)
    ScratchVault(other := hive.root.with_name("Other")).put("Journal/x.md", "Open to all\n")
    assert open_at(hive, other).undecided is None
    assert "Open to all" in hive.call("vault_query", path="Journal/x.md")


def test_a_restore_in_place_is_the_same_vault(hive):
    hive.close()
    shutil.copytree(hive.root.rename(hive.root.with_name("Old")), hive.root)
    open_at(hive, hive.root)
    assert_is_whole(hive)
    open_at(hive, hive.root.with_name("Old"))
    assert_agents_are_kept_out(hive)


def test_another_folder_at_the_old_path_does_not_keep_the_history_from_the_vault(hive):
    hive.close()
    old, new = hive.root, hive.root.rename(hive.root.with_name("Brain"))
    ScratchVault(old).put("Welcome.md", "A new vault\n")
    open_at(hive, old)
    open_at(hive, new)
    assert_is_whole(hive)
    assert open_at(hive, old).state.members.all() == []


def test_two_vaults_that_swap_names_keep_their_own_histories(hive):
    first, second = hive.root, hive.root.with_name("Second")
    ScratchVault(second).put("b.md", "The other one\n")
    second_id = hive.vaults.open(second).id
    hive.close()
    aside = first.rename(first.with_name("aside"))
    second.rename(first)
    aside.rename(second)
    assert open_at(hive, first).id == second_id
    open_at(hive, second)
    assert_is_whole(hive)


@pytest.mark.parametrize("opened_first", ["", "vault"])
def test_nested_vaults_move_together(hive, tmp_path, opened_first):
    hive.close()
    ScratchVault(outer := tmp_path.resolve() / "outer").put("a.md", "Outside\n")
    open_at(hive, hive.root.rename(outer / "vault"))
    hive.vaults.set_up(outer)
    hive.close()
    moved = outer.rename(outer.with_name("renamed"))
    open_at(hive, moved / opened_first)
    assert set(config.load().vaults) == {moved, moved / "vault"}
    open_at(hive, moved)
    hive.refused("vault_query", path=f"vault/{SECRET}")


def test_removing_the_default_does_not_send_its_callers_to_another_vault(hive):
    other = hive.vaults.open(ScratchVault(hive.root.with_name("Other")).root)
    hive.vaults.forget(hive.vaults.choose(hive.root).root)
    with pytest.raises(NotFound, match="was removed"):
        hive.vaults.named("")
    assert hive.vaults.choose(other.root) is hive.vaults.named("")


@pytest.mark.skipif(sys.platform == "win32", reason="needs symlinks")
def test_a_symlink_may_be_left_at_the_old_path(hive):
    hive.close()
    old, new = hive.root, hive.root.rename(hive.root.with_name("Brain"))
    old.symlink_to(new)
    assert open_at(hive, old).root == new
    hive.root = new
    assert_is_whole(hive)


@while_open
def test_a_missing_vault_is_pointed_out_nearby_and_followed_once_obsidian_has_it(hive):
    new = hive.root.rename(hive.root.with_name("Brain"))
    hive.vaults.opener.keep_track()
    assert [(each.is_missing, each.found_at) for each in hive.vaults.listed()] == [(True, new)]

    (folder := app_settings() / "obsidian").mkdir(parents=True)
    (folder / "obsidian.json").write_text(json.dumps({"vaults": {"a": {"path": str(new)}}}))
    hive.vaults.opener.keep_track()
    assert [vault.root for vault in hive.vaults.all()] == [new]


def test_a_removed_vault_stays_closed_wherever_it_goes_until_its_owner_adds_it(hive):
    vault_id = hive.vault.id
    hive.vaults.forget(hive.root)
    assert hive.vaults.listed() == []
    with pytest.raises(NotFound):
        hive.vaults.named(vault_id)
    hive.close()
    new = hive.root.rename(hive.root.with_name("Brain"))
    for root in (new, hive.root):
        with pytest.raises(Forbidden, match="was removed"):
            open_at(hive, root)
    hive.vaults.set_up(new)
    open_at(hive, new)
    assert_is_whole(hive)
