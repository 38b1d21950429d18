"""A vault inside another: each keeps what the other protects."""

import shutil

import pytest

from hive_desktop.base import config
from hive_desktop.base.errors import Forbidden
from hive_desktop.calls.caller import Caller
from hive_desktop.engine.vaults import Vaults

pytestmark = pytest.mark.usefixtures("unwatched")


@pytest.fixture
def outer(plain_hive):
    for folder in ("Journal", "Kept", "Asked", "Open"):
        for name in ("one", "two"):
            plain_hive.put(f"Inner/{folder}/{name}.md", f"Note {name} of {folder}.")
    config.save_vault(plain_hive.root)
    return plain_hive


def access(hive, root):
    hive.vaults = hive.vaults or Vaults()
    return Caller("host", "agent").access(hive.vaults.open(root))


@pytest.mark.parametrize("inner_is_open", [False, True])
def test_the_outer_vault_keeps_the_inner_ones_folders(outer, inner_is_open):
    inner = outer.root / "Inner"
    lists = {"hidden_folders": ["Journal/*"], "readonly_folders": ["Kept"], "review_folders": ["Asked"]}
    config.save_vault(inner, lists)
    access(outer, inner)
    if not inner_is_open:
        outer.close()
    (inner / "Journal").rename(inner / "Diary")

    found = access(outer, outer.root)
    assert not found.can_see("Inner/Diary/one.md")
    assert found.can_see("Inner/Kept/one.md")
    assert not found.can_write("Inner/Kept/one.md")
    assert found.needs_review("Inner/Asked/one.md")
    assert found.can_write("Inner/Open/one.md")
    assert "Diary" not in outer.call("vault_search", query="note")

    inner.rename(outer.root / "Renamed")
    assert not access(outer, outer.root).can_see("Renamed/Diary/one.md")


def test_removing_the_inner_vault_opens_nothing(outer):
    config.save_vault(inner := outer.root / "Inner", {"hidden_folders": ["Journal"]})
    access(outer, inner)
    outer.vaults.forget(inner)
    assert not access(outer, outer.root).can_see("Inner/Journal/one.md")
    [folder] = outer.result("list_protected_folders", outer.owner).folders
    assert (folder.is_removable, "add it again" in folder.remark) == (False, True)


def test_the_inner_vault_keeps_the_outer_ones_folders(outer):
    config.save_vault(
        outer.root, {"hidden_folders": ["inner/Journal", "**/Kept", "Open"], "review_folders": ["Inner"]}
    )
    found = access(outer, outer.root / "Inner")
    assert [found.can_see(f"{folder}/one.md") for folder in ("Journal", "Kept", "Open")] == [
        False,
        False,
        True,
    ]
    assert found.needs_review("new.md")


def test_a_vault_in_a_hidden_folder_is_closed_and_says_why(outer):
    outer.configure(hidden_folders=["Inner"])
    outer.call("vault_list")
    outer.close()
    (outer.root / "Inner").rename(inner := outer.root / "Renamed")
    found = access(outer, inner)
    assert not found.can_see("Open/one.md")
    with pytest.raises(Forbidden, match="closed to agents"):
        found.check_entry()
    [problem] = (each for each in outer.vaults.open(inner).problems() if each.key == "protection-nested")
    assert "lies in a hidden folder" in problem.message


def test_doubt_in_the_inner_vault_closes_it_from_outside_too(outer):
    inner = outer.root / "Inner"
    config.save_vault(inner, {"hidden_folders": ["Journal"]})
    access(outer, inner)
    for copy in ("A", "B"):
        shutil.copytree(inner / "Journal", inner / copy)
    shutil.rmtree(inner / "Journal")
    found = access(outer, outer.root)
    assert not found.can_see("Inner/A/one.md")
    assert found.can_write("elsewhere.md")
