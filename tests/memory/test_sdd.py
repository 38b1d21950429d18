import shutil

import pytest

from tests.support.memory import admin, ask
from tests.support.scratch import note


def move(vault, phase):
    return ask(vault, "vault_sdd_phase", project="alpha", phase=phase)["phase"]


def blocked(vault, phase):
    return vault.refused("vault_sdd_phase", project="alpha", phase=phase)


def check(vault, phase="apply", **arguments):
    return ask(
        vault,
        "vault_qa_checkpoint",
        **{"project": "alpha", "phase": phase, "status": "pass", "score": 70} | arguments,
    )


def steps(vault):
    return sorted(path for path in vault.snapshot() if "/memory/sdd/" in path)


def test_a_cycle_passes_each_gate_with_a_checkpoint_of_its_own(vault):
    assert ask(vault, "vault_sdd_phase", project="alpha")["phase"] == "explore"
    for _ in range(2):
        move(vault, "apply")
        assert "no checkpoint" in blocked(vault, "verify")
        assert check(vault)["gate_unlocked"] == "apply → verify"
        assert move(vault, "apply") == "apply"
        assert move(vault, "verify") == "verify"
        assert "no checkpoint" in blocked(vault, "archive")
        check(vault, "verify")
        assert [move(vault, "archive"), move(vault, "onboard")] == ["archive", "onboard"]


def test_the_server_judges_the_newest_checkpoint_whatever_the_agent_claims(vault):
    move(vault, "apply")
    for flaw, reason in [
        ({"score": 69}, "under 70"),
        ({"status": "partial"}, "partial"),
        ({"findings": [{"rule": "APP-001", "status": "fail"}]}, "APP-001"),
        ({"findings": [{"rule": "app 007: keys", "status": "fail"}]}, "APP-007"),
        ({"findings": [{"rule": "No bare or silent except", "status": "fail"}]}, "PY-001"),
    ]:
        assert check(vault)["gate_passed"]
        assert check(vault, gate_passed=True, **flaw)["gate_passed"] is False
        assert reason in blocked(vault, "verify")
    check(vault, findings=[{"rule": "APP-005", "status": "fail"}])
    assert ask(vault, "list_sdd_phases")["projects"][0]["gate"] == "open"


def test_a_checkpoint_made_ahead_of_its_phase_or_for_another_project_opens_nothing(vault):
    assert "is in explore" in check(vault)["gate_note"]
    move(vault, "apply")
    check(vault, project="my-app")
    assert check(vault, "verify")["gate_passed"] is False
    assert "no checkpoint" in blocked(vault, "verify")
    check(vault)
    move(vault, "verify")
    assert "no checkpoint" in blocked(vault, "archive")


@pytest.mark.parametrize("start", ["tasks", "apply"])
def test_no_jump_goes_round_a_gate(vault, start):
    move(vault, start)
    for phase in ("verify", "archive", "onboard"):
        assert "gate" in blocked(vault, phase)
        assert "gate" in vault.refused("set_sdd_phase", admin(), project="projects:alpha", phase=phase)


def test_no_generic_write_goes_round_a_gate(hive):
    hive.put("10_projects/alpha/00-context.md", note())
    move(hive, "apply")
    check(hive, notes="See [[00-context]]")
    check(hive, score=10)
    entered, passing, failing = steps(hive)
    last_change = max(entry.change_id for entry in hive.vault.state.journal.queued())
    forged = hive.read(entered).replace("phase: apply", "phase: archive").replace("step: 1", "step: 9")
    hive.call("vault_write", project="alpha", path="forged.md", content=forged)
    for tool, arguments in [
        ("vault_patch", {"path": failing, "find": "score: 10", "replace": "score: 99"}),
        ("vault_write", {"path": entered, "operation": "replace", "content": forged}),
        ("vault_write", {"project": "alpha", "path": "Memory/SDD/new.md", "content": forged}),
        ("vault_write", {"path": failing, "content": "A remark"}),
        ("vault_delete", {"path": failing}),
        ("vault_move", {"path": failing, "to": "10_projects/alpha/away.md"}),
        ("vault_move", {"project": "alpha", "path": "forged.md", "to": "memory/sdd/forged.md"}),
        ("vault_restore", {"change_id": last_change}),
    ]:
        assert "SDD record" in hive.refused(tool, admin(), **arguments)
    hive.call("vault_move", project="alpha", path="00-context.md", to="about.md")
    assert "[[about]]" in hive.read(passing)
    assert ask(hive, "vault_sdd_phase", project="alpha")["phase"] == "apply"
    assert "under 70" in blocked(hive, "verify")


def test_two_machines_records_merge_as_distinct_files(vault, tmp_path):
    move(vault, "spec")
    (ours,) = steps(vault)
    vault.close()
    aside = shutil.move(vault.root / ours, tmp_path)
    move(vault, "spec")
    move(vault, "design")
    vault.close()
    assert ours not in steps(vault)
    shutil.move(aside, vault.root / ours)
    assert ask(vault, "vault_sdd_phase", project="alpha")["phase"] == "design"


def test_python_has_a_checklist_of_its_own(vault):
    reply = ask(vault, "vault_qa_checklist", phase="apply", language="Python")
    required = [criterion["id"] for criterion in reply["checklist"]["criteria"] if criterion["required"]]
    assert required == ["APP-001", "APP-002", "APP-003", "APP-004", "APP-007", "PY-001", "PY-002"]
    assert reply["phase_gates"] == {"apply": "verify", "verify": "archive"}
