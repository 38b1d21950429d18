import os
import shutil
import sqlite3
import stat
import sys
from contextlib import closing

import pytest

from hive_desktop.base import limits
from hive_desktop.engine.indexing import indexer
from hive_desktop.index import updating
from tests.support.scratch import eventually, note


def found(hive, query, **arguments):
    return [each.path for each in hive.result("vault_search", query=query, **arguments).notes]


def settled(hive):
    assert hive.vault.indexer.settle(20)
    return hive.vault.indexer.index


def problem_keys(hive):
    return [problem.key for problem in hive.vault.problems()]


def test_the_catalog_describes_notes_and_lists_attachments(plain_hive):
    plain_hive.put("a/one.md", note("one", "# First\n\n#inline\n", tags="[x]", aliases="[Uno]"))
    for path in ("a/b/two.md", "a/b/pic.png", "a b/three.md", ".trash/old.md"):
        plain_hive.put(path, "text")
    index = settled(plain_hive)
    one = index.catalog.get("a/one.md")
    assert (one.title, one.type, one.tags, one.aliases) == ("First", "note", ("x", "inline"), ("Uno",))
    assert index.catalog.files("a") == ["a/b/pic.png", "a/b/two.md", "a/one.md"]
    assert (index.catalog.count("a"), index.catalog.count("")) == (2, 3)
    assert (index.catalog.subfolders(""), index.catalog.subfolders("a")) == (["a", "a b"], ["b"])
    assert index.catalog.of_type("note") == [one]
    assert index.properties("a/one.md")["id"] == "one"


def test_each_search_reflects_our_writes_and_outside_edits(plain_hive):
    target = plain_hive.put("p/a.md", "start\n")
    plain_hive.call("vault_write", project="p", path="a.md", content="zebra")
    assert found(plain_hive, "zebra") == found(plain_hive, "zebra", ranked=True) == ["p/a.md"]
    target.write_text("okapi\n")
    eventually(lambda: found(plain_hive, "okapi") == ["p/a.md"])
    assert found(plain_hive, "zebra") == found(plain_hive, "zebra", ranked=True) == []


def test_folders_that_are_renamed_moved_away_or_replaced_by_a_file_are_followed(plain_hive, tmp_path):
    plain_hive.put("a/deep/n.md", "word")
    settled(plain_hive)
    (plain_hive.root / "a").rename(plain_hive.root / "b.md")
    eventually(lambda: found(plain_hive, "word") == ["b.md/deep/n.md"])
    (plain_hive.root / "b.md").rename(tmp_path / "away")
    (plain_hive.root / "b.md").write_text("word")
    eventually(lambda: found(plain_hive, "word") == ["b.md"])


def test_a_restart_keeps_the_index_and_finds_what_changed_meanwhile(plain_hive):
    kept, edited, removed = (plain_hive.put(f"{name}.md", note(name, "alpha")) for name in "ker")
    before = settled(plain_hive).catalog.get(kept.name)
    plain_hive.close()
    times = edited.stat()
    edited.write_text(note("e", "omega"))
    os.utime(edited, ns=(times.st_atime_ns, times.st_mtime_ns))
    removed.unlink()
    plain_hive.put("a.md", "new")
    assert settled(plain_hive).catalog.get(kept.name) == before
    assert (found(plain_hive, "alpha"), found(plain_hive, "omega")) == (["k.md"], ["e.md"])


def test_a_rescan_finds_what_the_watcher_missed(plain_hive, monkeypatch):
    for name, value in (("_RESCAN_S", 0.02), ("_RESCAN_SLICE", 2), ("_RESCAN_SHARE", 1)):
        monkeypatch.setattr(indexer, name, value)
    edited, removed, *_ = (plain_hive.put(f"{name}.md", "alpha") for name in "abcd")
    settled(plain_hive)
    plain_hive.vault.watcher.stop()
    edited.write_text("omega")
    removed.unlink()
    (plain_hive.root / "e.md").write_text("alpha")
    eventually(lambda: found(plain_hive, "alpha") == ["c.md", "d.md", "e.md"])


def _scramble(path):
    with open(path, "r+b") as file:
        file.seek(8192)
        file.write(b"\xa5" * (path.stat().st_size - 8192))


def _of_another_version(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA user_version = 1; DELETE FROM texts")


def _with_foreign_rows(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("UPDATE files SET facts = 'not JSON'")


@pytest.mark.parametrize(
    "damage",
    [
        os.unlink,
        lambda path: path.write_text("junk" * 999),
        _scramble,
        _of_another_version,
        _with_foreign_rows,
    ],
)
def test_an_index_that_cannot_be_trusted_at_start_is_rebuilt(plain_hive, damage):
    plain_hive.put("a.md", "alpha")
    path = settled(plain_hive).database.path
    plain_hive.close()
    damage(path)
    assert found(plain_hive, "alpha") == ["a.md"]
    assert not plain_hive.vault.indexer.problems()


@pytest.mark.skipif(sys.platform == "win32", reason="an open database cannot be deleted there")
@pytest.mark.parametrize("damage", [os.unlink, _scramble])
def test_damage_while_running_is_mended_within_the_search_that_meets_it(plain_hive, damage):
    plain_hive.put("a.md", "alpha")
    database = settled(plain_hive).database
    with closing(sqlite3.connect(database.path)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    damage(database.path)
    assert found(plain_hive, "alpha") == ["a.md"]
    plain_hive.put("b.md", "alpha")
    assert found(plain_hive, "alpha", ranked=True) == ["a.md", "b.md"]
    assert stat.S_IMODE(database.path.stat().st_mode) == 0o600


def test_an_index_that_cannot_be_written_is_reported_and_recovers(plain_hive):
    plain_hive.put("a.md", "alpha")
    path = settled(plain_hive).database.path
    plain_hive.close()
    path.unlink()
    path.mkdir()
    eventually(lambda: "index-failed" in problem_keys(plain_hive))
    assert "cannot be updated" in plain_hive.refused("vault_search", query="alpha")
    path.rmdir()
    assert found(plain_hive, "alpha") == ["a.md"]
    assert "index-failed" not in problem_keys(plain_hive)


def test_a_missing_vault_is_offline_not_empty_and_resumes(plain_hive, tmp_path):
    plain_hive.put("a.md", "alpha")
    vault, index = plain_hive.vault, settled(plain_hive)
    plain_hive.root.rename(tmp_path / "unplugged")
    eventually(lambda: [problem.key for problem in vault.indexer.problems()] == ["vault-offline"])
    assert index.catalog.count() == 1
    shutil.copytree(tmp_path / "unplugged", plain_hive.root)
    eventually(lambda: not vault.indexer.problems())
    (plain_hive.root / "b.md").write_text("alpha")
    eventually(lambda: found(plain_hive, "alpha") == ["a.md", "b.md"])


def test_bad_and_oversized_notes_break_nothing_and_are_found_by_name(plain_hive):
    plain_hive.put("good.md", "alpha")
    plain_hive.put("binary.md", bytes(range(256)) * 8)
    plain_hive.put("yaml.md", "---\ntitle: a: b\n---\nalpha")
    plain_hive.put("escapes.md", '---\ntags: ["\\ud800"]\ntype: {a: [1]}\n---\nalpha\0')
    with open(plain_hive.root / "huge.md", "wb") as file:
        file.truncate(limits.NOTE_BYTES + 1)
    assert found(plain_hive, "alpha") == ["escapes.md", "good.md", "yaml.md"]
    assert found(plain_hive, "huge") == ["huge.md"]
    huge = settled(plain_hive).catalog.get("huge.md")
    assert huge.unreadable and "larger than" in huge.problem


def test_a_large_batch_is_shared_with_the_pool_and_the_word_list_follows(plain_hive, monkeypatch):
    monkeypatch.setattr(updating, "_MIN_BATCHES_FOR_POOL", 8)
    monkeypatch.chdir(plain_hive.root)
    for number in range(1700):
        plain_hive.put(f"n{number % 7}/{number}.md", f"unique{number}word [[{number + 1}]]\n")
    index = settled(plain_hive)
    eventually(lambda: not plain_hive.vault.indexer.indexing)
    assert index.catalog.count() == 1700
    assert index.links.broken() == {"n5/1699.md": 1}
    assert index.database.rows("SELECT count(*) FROM unlisted") == [(0,)]
    plain_hive.put("late.md", "antique1234wo")
    assert found(plain_hive, "que1234wo") == ["late.md", "n2/1234.md"]
    assert len(found(plain_hive, "word", ranked=True, project="n3", max_results=50)) == 50
