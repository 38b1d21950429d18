"""Which vault a host, a command or a request gets, when one resident serves several."""

import pytest

from tests.support.scratch import note


@pytest.fixture
def box(sandbox):
    sandbox.put("10_projects/p/00-context.md", note("p"))
    return sandbox


def choose_default(box, vault):
    box.home.mkdir(exist_ok=True)
    (box.home / "config.toml").write_text(f"default_vault = '{vault}'\n")


def test_two_vaults_keep_separate_queues_indexes_and_keys(box, tmp_path):
    other = tmp_path / "vault"
    other.mkdir()
    write = {"path": "a.md", "idempotency_key": "same"}
    first, second = box.connect(), box.connect(HIVE_VAULT_PATH="", VAULT_PATH=str(other))
    first.call("vault_write", content="zebra", **write)
    second.call("vault_write", content="okapi", **write)
    assert "a.md" in second.call("vault_search", query="okapi")
    assert "a.md" not in second.call("vault_search", query="zebra")
    assert len(box.status()["vaults"]) == 2


def test_a_host_that_names_no_vault_keeps_to_the_users_own_while_another_is_served(box, tmp_path):
    choose_default(box, box.root)
    box.serve(tmp_path)
    assert "projects/p" in box.connect(HIVE_VAULT_PATH="").call("vault_list")
    assert box.http().post("/api/v1/ops/vault_list").json()["projects"] == []


def test_commands_and_rest_take_the_chosen_vault_and_not_one_that_a_host_opened(box, tmp_path):
    choose_default(box, box.root)
    box.connect(HIVE_VAULT_PATH=str(tmp_path)).call("vault_list")
    assert "projects/p" in box.manage("call", "vault_list", HIVE_VAULT_PATH="").stdout
    assert box.http().post("/api/v1/ops/vault_list").json()["projects"]


def test_with_the_chosen_vault_away_a_command_is_refused_and_the_window_shows_another(box, tmp_path):
    choose_default(box, tmp_path / "unplugged")
    box.connect().call("vault_list")
    assert "unplugged was not found" in box.manage("commit", HIVE_VAULT_PATH="").stderr
    assert box.subjects() == []
    assert box.http(box.admin_key).get("/changes").status_code == 200


def test_with_no_vault_chosen_a_command_takes_the_open_one_but_does_not_guess_among_two(box, tmp_path):
    box.connect().call("vault_list")
    assert "projects/p" in box.manage("call", "vault_list", HIVE_VAULT_PATH="").stdout
    box.connect(HIVE_VAULT_PATH=str(tmp_path)).call("vault_list")
    assert "No vault has been chosen" in box.manage("commit", HIVE_VAULT_PATH="").stderr


def test_a_vault_added_during_a_demo_leaves_the_users_default_alone(box, tmp_path):
    choose_default(box, box.root)
    (sample := box.home / "samples/Sample vault").mkdir(parents=True)
    box.serve(sample)
    added = box.http(box.admin_key).post("/setup/open", data={"path": str(tmp_path)})
    assert added.json()["go"].startswith("/setup/ready")
    assert "projects/p" in box.connect(HIVE_VAULT_PATH="").call("vault_list")


def test_a_host_keeps_its_vault_across_a_crash_though_another_has_been_chosen(box, tmp_path):
    choose_default(box, box.root)
    host = box.connect(HIVE_VAULT_PATH="")
    choose_default(box, tmp_path)
    box.kill_resident()
    assert "projects/p" in host.call("vault_list")
