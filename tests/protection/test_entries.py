"""Lists as people type them in config.toml."""

import json

import pytest

from hive_desktop.base import config, settings
from hive_desktop.base.errors import Invalid
from hive_desktop.engine.vaults import Vaults
from tests.support.in_process import InProcessHive

pytestmark = pytest.mark.usefixtures("unwatched")

FOLDERS = ("Journal", "Daily", "Work/notes", "Work/Private", "Smith, John", "John", "Open")


@pytest.fixture
def vault(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    hive = InProcessHive(tmp_path.resolve() / "Vault")
    for folder in FOLDERS:
        hive.put(f"{folder}/note.md", f"A note in {folder}.")
    yield hive
    hive.close()


def hidden(hive):
    access = hive.caller.access(hive.vault)
    return [folder for folder in FOLDERS if not access.can_see(f"{folder}/note.md")]


def warnings(hive):
    return [each.message for each in hive.vault.problems() if each.key.startswith("protection")]


def test_entries_are_understood(vault):
    journal = (
        *(
            "Journal/*",
            "Journal/**",
            "Journal/**/*.md",
            "Journal ",
            " Journal/",
            "journal",
            "./Journal",
            "/Journal",
        ),
        *("~/Vault/Journal", "~\\Vault\\Journal\\*", f"{vault.root}/Journal", "Vault/Journal", "Jour*"),
        *("C:\\Users\\me\\Vault\\Journal", "/where/it/was/Journal", "[[Journal]]", '"Journal"'),
    )
    meanings = {entry: ["Journal"] for entry in journal} | {
        "Journal, Daily": ["Journal", "Daily"],
        "Journal/*;Daily": ["Journal", "Daily"],
        "Work\\notes": ["Work/notes"],
        "Work\notes": ["Work/notes"],  # as TOML reads that backslash between double quotes
        "**/Private": ["Work/Private"],
        "Smith, John": ["Smith, John"],
        "*": list(FOLDERS),
        str(vault.root): list(FOLDERS),
    }
    for entry, folders in meanings.items():
        vault.configure(hidden_folders=[entry])
        assert (entry, hidden(vault), warnings(vault)) == (entry, folders, [])


@pytest.mark.parametrize("entry", ["Work/*", "Work, Journal", "~/Vault/Work", "**/Private"])
def test_an_entry_is_followed_however_it_was_typed(vault, entry):
    vault.configure(hidden_folders=[entry])
    assert "Work/Private" in hidden(vault)
    (vault.root / "Work/Private").rename(vault.root / "Work/Mine")
    (vault.root / "Work").rename(vault.root / "Job")
    assert not vault.caller.access(vault.vault).can_see("Job/Mine/note.md")


def test_an_entry_that_matches_nothing_is_a_warning_until_it_does(vault):
    vault.configure(
        hidden_folders=["Jurnal", "Open/note.md"], readonly_folders=["/elsewhere/Archive", "**/None"]
    )
    assert warnings(vault) == [
        "Nothing in this vault matches the hidden folder “Jurnal”.",
        "Nothing in this vault matches the read-only folders “elsewhere/Archive”, “**/None”.",
    ]
    told = vault.call("vault_health")
    assert "matches nothing" in told
    assert "Jurnal" not in told
    assert hidden(vault) == ["Open"]
    vault.put("Jurnal/note.md", "")
    assert len(warnings(vault)) == 1


def test_an_entry_for_every_vault_need_only_match_in_one(vault, tmp_path):
    (other := tmp_path.resolve() / "Other").joinpath("Taxes").mkdir(parents=True)
    config.save_vault(other)
    shared = f"hidden_folders = {json.dumps(['Taxes', f'{other}/Journal'])}\n"
    config.config_path().write_text(shared + config.config_path().read_text())
    vault.vaults = Vaults()
    assert hidden(vault) == warnings(vault) == []


def test_a_path_that_climbs_out_is_refused():
    with pytest.raises(Invalid, match="not a path inside the vault"):
        settings.validate({"hidden_folders": ["../Journal"]})


@pytest.mark.parametrize("typed", ["id, type", ["id, type"], ["id", " type "], "id\ntype", '["id,type"]'])
def test_a_list_of_names_may_be_typed_with_commas(typed):
    found = settings.validate({"required_properties": typed, "private_patterns": typed})
    assert found.required_properties == found.private_patterns == ("id", "type")


def test_excluded_folders_are_read_in_the_same_way(vault):
    vault.configure(excluded_folders=["Journal, Daily", "~/Vault/Open", "Smith, John", "Work/*.pdf"])
    is_excluded = vault.vault.indexer.exclusions.current()
    excluded = [folder for folder in FOLDERS if is_excluded(f"{folder}/note.md")]
    assert excluded == ["Journal", "Daily", "Smith, John", "Open"]
