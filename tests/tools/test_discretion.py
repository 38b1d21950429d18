"""What callers are told about the vault's faults, and what is recorded about them."""

from hive_desktop.base import config
from hive_desktop.calls.caller import Caller
from hive_desktop.state.members import Member
from tests.git.helpers import append, posix_only, script, seed


def told(hive, caller):
    return " ".join(problem.message for problem in hive.result("vault_problems", caller).problems)


def test_a_member_is_not_told_about_this_machine(hive):
    vault = hive.vault
    config.config_path().write_text("[[[")
    hive.vaults.reload_config()
    vault.settings.offer({"commit_tick_s": "7"}, "first", opened_vault=True)
    vault.settings.offer({"commit_tick_s": "8"}, "second", opened_vault=False)
    member = Caller("rest", "admin", Member("Tester", "", "admin", None, 0, None, None))
    for detail in ("config.toml", "HIVE_COMMIT_TICK_S"):
        assert detail in told(hive, hive.owner)
        assert detail not in told(hive, member)


@posix_only
def test_a_hooks_output_is_kept_from_those_who_cannot_see_every_note(hive):
    seed(hive, a="a\n")
    script(hive.root / ".git/hooks/pre-commit", "echo a line of the diary; exit 1")
    hive.configure(git_commit_no_verify=False, hidden_folders=["Private"])
    append(hive, "a.md", "X", commit=True)
    assert "diary" in told(hive, hive.owner)
    assert told(hive, hive.caller)
    assert "diary" not in told(hive, hive.caller) + hive.call("vault_health")


def test_an_edit_of_the_config_file_is_audited(hive):
    hive.configure(hidden_folders=["Private"])
    vault = hive.vault
    hive.configure(stale_threshold_days=3)
    config.save_vault(vault.root, {"hidden_folders": None})
    hive.vaults.reload_config()
    logs = hive.result("audit_log", hive.owner, actor="config.toml").logs
    assert [entry.detail for entry in logs] == ["set hidden_folders"]


def test_no_secret_in_a_path_or_a_hosts_name_is_recorded(hive):
    hive.caller.introduce("host token=hunter22")
    hive.call("vault_history", path="password=hunter22")
    [call] = hive.result("agent_activity").calls
    assert (call.actor, call.path) == ("host token=[REDACTED]", "password=[REDACTED]")
