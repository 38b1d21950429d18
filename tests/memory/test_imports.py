import json
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from tests.support.memory import admin, ask, titles

KORVA = """
PRAGMA journal_mode = WAL;
CREATE TABLE sessions (id, project, team, country, agent, goal, summary, started_at, ended_at);
INSERT INTO sessions VALUES
    ('S1', 'alpha', '', '', 'cli', 'token=abc1', 'Done', '2026-05-01 10:00:00', '2026-05-01T10:30:00Z');
CREATE TABLE observations (id, session_id, project, team, country, type, title, content, tags, author, created_at);
INSERT INTO observations VALUES
    ('O1', 'S1', 'alpha', '', '', 'decision', 'Use WAL', '{"password": "abc1"}', '["db"]', 'bo',
     '2026-05-01T10:05:00Z'),
    ('O2', NULL, 'my_app', '', '', 'idea', 'Respelt', CAST(x'ff00' AS TEXT), 'null', '', '2026-04-01 09:00:00'),
    ('O3', NULL, '../What? No: way', '', '', 'task', 'Odd name', '', '["pwd=abc1"]', '', 'never');
CREATE TABLE sdd_state (project, phase, updated_at);
INSERT INTO sdd_state VALUES ('alpha', 'apply', '2026-05-01T10:00:00Z'), ('beta', 'apply', '2026-05-01T10:00:00Z'),
    ('gamma', 'dream', '');
CREATE TABLE quality_checkpoints
    (id, project, session_id, phase, language, status, score, findings, notes, gate_passed, created_at);
INSERT INTO quality_checkpoints VALUES
    ('C1', 'alpha', '', 'apply', 'go', 'pass', 90, '[{"rule": "APP-001", "status": "pass", "notes": "pwd=abc1"}]',
     '', 1, '2026-05-02 10:00:00'),
    ('C2', 'beta', '', 'apply', '', 'pass', 90, 'null', '', 1, '2026-04-02 10:00:00'),
    ('C3', 'beta', '', 'apply', '', 'pass', 0, '[]', '', 1, '2026-05-02 10:00:00');
CREATE TABLE openspec (project, content, updated_at);
INSERT INTO openspec VALUES ('alpha', 'Tabs', '');
"""


@pytest.fixture
def source(tmp_path):
    (tmp_path / "old data").mkdir()
    return tmp_path / "old data" / "source.db"


def create(source, script):
    with closing(sqlite3.connect(source)) as connection:
        connection.executescript(script)


def import_all(vault, source, **arguments):
    imported, problems, done, total = Counter(), [], 0, 1
    while done < total:
        batch = vault.result("import_korva", vault.owner, source=str(source), done=done, batch=3, **arguments)
        imported.update(batch.imported)
        problems += batch.problems
        done, total = batch.done, batch.total
    return imported, problems


def test_korvas_memory_moves_in_filtered_once_and_leaves_its_source_alone(vault, source):
    create(source, KORVA)
    original, before = source.read_bytes(), vault.snapshot()
    rehearsed = import_all(vault, source, dry_run=True)
    assert vault.snapshot() == before
    counts = {"sessions": 1, "observations": 3, "SDD phases": 2, "checkpoints": 3, "conventions": 1}
    problems = ["Row 7, in sdd_state: 'dream' is not an SDD phase."]
    assert import_all(vault, source) == rehearsed == (counts, problems)
    after = vault.snapshot()
    assert import_all(vault, source)[0] == {}
    assert vault.snapshot() == after
    assert b"abc1" not in b"".join(after.values()) + "".join(after).encode()
    assert [file.read_bytes() for file in source.parent.iterdir()] == [original]

    first = ask(vault, "vault_get", id="O1")["observation"]
    assert (first["created_at"], first["session_id"], first["tags"]) == ("2026-05-01T10:05:00Z", "S1", ["db"])
    assert "/2026-05/" in first["path"]
    respelt = ask(vault, "vault_get", id="O2")["observation"]
    assert (respelt["project"], respelt["type"], respelt["tags"]) == ("my-app", "context", ["idea"])
    assert ask(vault, "vault_get", id="O3")["observation"]["path"].startswith("10_projects/what-no-way")
    (session,) = ask(vault, "list_sessions")["sessions"]
    assert (session["obs_count"], session["duration_min"]) == (1, 30)
    assert ask(vault, "vault_sdd_phase", project="alpha", phase="verify")["phase"] == "verify"
    assert "under 70" in vault.refused("vault_sdd_phase", project="beta", phase="verify")


def test_rows_that_a_running_korva_has_only_in_its_log_are_read(vault, source):
    with closing(sqlite3.connect(source)) as korva:
        korva.executescript(KORVA)
        import_all(vault, source)
    assert titles(ask(vault, "vault_context", project="alpha")["context"]) == ["Use WAL"]


def test_only_the_owner_imports_and_only_from_the_right_database(vault, source):
    assert "owner" in vault.refused("import_korva", admin(), source=str(source))
    assert "no file" in vault.refused("import_korva", vault.owner, source=str(source))
    source.write_text(json.dumps(list(range(99))))
    assert "cannot be read" in vault.refused("import_korva", vault.owner, source=str(source))
    source.unlink()
    create(source, KORVA)
    assert "not hive-vault's database" in vault.refused("import_hive", vault.owner, source=str(source))


def test_hive_vaults_counters_add_up_across_spellings_and_only_once(vault, source):
    vault.put("10_projects/alpha/90-lessons.md", "### [2026-01-02] Cache\n")
    create(
        source,
        """CREATE TABLE lesson_reinforcement
            (project, heading, reinforcements, confidence, first_seen, last_referenced);
        INSERT INTO lesson_reinforcement VALUES
            ('alpha', '[2026-01-02] Cache', 2, 0.757, '2026-01-02', datetime('now')),
            ('projects:alpha', '[2026-01-02] Cache', 1, 0.73, '2026-01-03', NULL), ('gone', 'x', 1, 0.7, '', NULL)""",
    )
    for dry_run, imported in ((True, 1), (False, 1), (False, 0)):
        result = vault.result("import_hive", vault.owner, source=str(source), dry_run=dry_run)
        assert (result.imported, result.problems) == (
            {"lessons": imported},
            ["Project 'gone' was not found."],
        )
    (lesson,) = vault.result("list_lessons").lessons
    assert (lesson.reinforcements, lesson.confidence) == (3, 0.757)
