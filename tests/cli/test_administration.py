import contextlib
import csv
import json
import sqlite3
import time
from pathlib import Path

import httpx2
import pytest

pytestmark = pytest.mark.usefixtures("vault")


def test_a_members_token_is_alone_on_standard_output(cli, vault, resident):
    vault.put("alpha/a.md", "")
    added = cli("team", "add", "Tester", "--profile", "readonly", "--team", "web", "--project", "alpha",
                "--expires", "2d")  # fmt: skip
    [token] = added.out.split()

    def status_for(token):
        return resident.http(token).get("/api/v1/status").status_code

    assert status_for(token) == 200
    [member] = cli("team", "list", "--json").json["members"]
    assert (member["profile"], member["team"], member["folders"]) == ("readonly", "web", ["alpha"])
    assert member["expires_at"] == pytest.approx(time.time() + 2 * 86_400, abs=600)

    [rotated] = cli("team", "rotate", "Tester").out.split()
    assert (status_for(token), status_for(rotated)) == (401, 200)
    cli("team", "revoke", "Tester")
    assert status_for(rotated) == 401
    assert "revoked" in cli("team", "list").out
    assert rotated not in cli("audit", "--export", "jsonl").out


def test_the_audit_log_is_filtered_and_exported(cli):
    cli("call", "vault_write", "path==1+1.md", "content=x")
    cli("call", "vault_query", "path=missing.md", code=1)
    assert "missing.md" in cli("audit", "--outcome", "refused").out
    assert cli("audit", "--since", "1h", "-n", "1", "--json").json["count"] == 1
    assert cli("audit", "--until", "2001-01-01").out == "No entry matches.\n"
    lines = cli("audit", "--export", "jsonl", "--action", "vault_write").out.splitlines()
    assert [json.loads(line)["target"] for line in lines] == ["=1+1.md"]
    rows = list(csv.DictReader(cli("audit", "--export", "csv").out.splitlines()))
    assert [row["target"] for row in rows] == ["missing.md", "'=1+1.md"]


def test_open_gives_a_link_that_works_once(cli):
    link = cli("open").out.strip()
    with httpx2.Client(trust_env=False, follow_redirects=True) as browser:
        assert browser.get(link).is_success
    assert httpx2.get(link, trust_env=False).is_client_error


def test_a_host_is_given_hooks_and_tool_sets(cli):
    assert "hosts add claude-code --tools all" in cli("hosts", "add", "claude-code").out
    assert "Installed" in cli("hosts", "add", "claude-code", "--hooks", "--tools", "memory,sdd").out
    host = next(host for host in cli("hosts", "list", "--json").json if host["name"] == "claude-code")
    assert (host["tools"], host["hooks"]) == (["memory", "sdd"], "installed")
    assert "Removed" in cli("hosts", "add", "claude-code", "--no-hooks").out
    cli("hosts", "remove", "claude-code")


def test_hosts_are_added_listed_and_removed_and_doctor_sees_them(cli, vault):
    (Path.home() / ".cursor").mkdir()
    cli("hosts", "add", "cursor", "--vault", vault.root, "--profile", "readonly")
    cursor = next(host for host in cli("hosts", "list", "--json").json if host["name"] == "cursor")
    assert (cursor["state"], cursor["profile"], cursor["vault"]) == ("connected", "readonly", str(vault.root))
    assert "is kept as" in cli("hosts", "remove", "cursor").out
    assert "not connected" in cli("hosts", "list").out

    (Path.home() / ".cursor/mcp.json").write_text("{")
    said = cli("doctor", code=1).out
    assert "then run: hive-desktop hosts add cursor\n" in said
    assert "The launcher answers" in said


def test_imports_go_in_batches_and_can_be_repeated(cli, vault, tmp_path):
    database = tmp_path / "korva.db"
    with contextlib.closing(sqlite3.connect(database)) as korva, korva:
        korva.execute("CREATE TABLE observations (id, project, type, title, content, tags, created_at)")
        rows = [(f"{number:026}", f"Title {number}") for number in range(205)]
        korva.executemany(
            "INSERT INTO observations VALUES (?, 'p', 'context', ?, 'Text', '[]', '2026-05-01')", rows
        )
        korva.execute("CREATE TABLE lesson_reinforcement (project, heading, reinforcements, confidence)")
        korva.execute("INSERT INTO lesson_reinforcement VALUES ('p', 'A lesson', 3, 0.8)")

    assert cli("import", "korva", database, "--dry-run").out == "Would import: observations 205.\n"
    assert vault.snapshot() == {}
    assert cli("import", "korva", database, "--json").json["imported"] == {"observations": 205}
    assert "Already here: observations 205." in cli("import", "korva", database).out
    assert cli("import", "hive", database).out == "Imported: lessons 1.\n"
