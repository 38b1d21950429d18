"""What the journal records of a change's intent, and what may happen in a plan."""

import contextlib
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hive_desktop.base import limits
from hive_desktop.calls.call import Call
from hive_desktop.calls.caller import Caller
from hive_desktop.calls.record import CallRecord
from hive_desktop.calls.views.writes import Writes
from hive_desktop.features.catalog import registry


def newest_change(hive):
    return next(hive.vault.state.journal.newest_first())


def test_a_move_a_delete_and_an_undo_say_so_in_the_journal(hive):
    hive.put("a.md", "text\n")
    hive.put("linker.md", "[[a]]\n")
    hive.call("vault_move", path="a.md", to="b.md")
    move = newest_change(hive)
    assert {e.path: e.moved_from for e in move.edits} == {"a.md": None, "b.md": "a.md", "linker.md": None}
    assert (move.undoes, any(edit.keep_in_git for edit in move.edits)) == ((), False)

    hive.call("vault_restore", change_id=move.id)
    undo = newest_change(hive)
    assert (undo.undoes, {e.path: e.moved_from for e in undo.edits}["a.md"]) == ((move.id,), "b.md")

    hive.call("vault_delete", Caller("tester", "agent"), path="a.md")
    delete = newest_change(hive)
    assert [edit.keep_in_git for edit in delete.edits] == [True]
    assert move.connection == undo.connection != delete.connection


def test_a_connection_is_the_same_after_the_resident_restarts(sandbox):
    first, second = sandbox.connect(), sandbox.connect()
    first.call("vault_write", path="a.md", content="one")
    sandbox.kill_resident()
    first.call("vault_write", path="a.md", content="two")
    second.call("vault_write", path="a.md", content="three")
    [path] = sandbox.home.glob("vaults/*/state.db")
    with contextlib.closing(sqlite3.connect(path)) as database:
        one, two, three = database.execute("SELECT connection FROM changes ORDER BY id")
    assert one == two != three


def test_a_deleted_scroll_reaches_git_though_the_commit_waits_for_a_restart(hive):
    hive.commit_all()
    hive.put("scrolls/watch.md", "---\ntype: scroll\n---\nThe only copy.\n")
    hive.git("checkout", "-q", "--detach")
    assert hive.result("delete_scroll", hive.owner, name="watch").saved.commit.state == "failed"
    hive.close()
    hive.git("checkout", "-q", "main")
    hive.vault.reconciler.commit_now(None)
    assert "The only copy." in hive.git("log", "-p")


def test_a_plan_cannot_wait_for_the_index(hive):
    call = Call(hive.vault, hive.caller, registry, "test", CallRecord())
    with pytest.raises(RuntimeError, match="before the plan"):
        call.write(lambda draft: [draft.put("a.md", b"text"), call.index()], subject="test")
    assert hive.snapshot() == {}


@pytest.fixture
def indexer_may_go(hive, monkeypatch):
    """While this event is clear, the indexer stores nothing."""
    index, event = hive.vault.indexer.index, threading.Event()
    apply = index.apply
    monkeypatch.setattr(index, "apply", lambda *given: event.wait() and apply(*given))
    event.set()
    yield event
    event.set()


def test_a_save_that_waits_for_the_index_holds_up_no_other_write(hive, indexer_may_go):
    def save(title):
        return hive.result("vault_save", title=title, content="The same text", type="decision", project="app")

    hive.call("vault_list")
    indexer_may_go.clear()
    first = save("Use oil")
    with ThreadPoolExecutor() as pool:
        repeats = [pool.submit(save, "Use oil") for _ in range(2)]
        for number in range(5):
            hive.call("vault_write", path=f"{number}.md", content="goes on")
        were_waiting = not any(repeat.done() for repeat in repeats)
        indexer_may_go.set()
    assert were_waiting
    assert [repeat.result()["id"] for repeat in repeats] == [first["id"]] * 2


def test_a_move_relinks_a_note_that_was_written_while_it_waited_for_the_lock(
    hive, indexer_may_go, monkeypatch
):
    hive.put("a.md", "text\n")
    hive.put("drafts/old.md", "[[a]]")
    write, other = Writes.write, Caller("other", "agent")

    def let_another_in_first(writes, *arguments, **options):
        if writes._call.caller is other:
            return write(writes, *arguments, **options)
        indexer_may_go.clear()
        hive.call("vault_write", other, path="late.md", content="[[a]]")
        hive.put("logs/big.md", b"x" * (limits.NOTE_BYTES + 1))
        (hive.root / "drafts").rename(hive.root / "done")
        hive.vault.indexer.refresh(["drafts", "done"])
        hive.call("vault_write", other, path="b.md", content="a namesake of the new name")
        written = write(writes, *arguments, **options)
        indexer_may_go.set()  # The move's reply waits for the index.
        return written

    monkeypatch.setattr(Writes, "write", let_another_in_first)
    assert hive.result("vault_move", path="a.md", to="kept/b.md").rewritten == {
        "done/old.md": 1,
        "late.md": 1,
    }
    assert "[[kept/b]]" in hive.read("late.md")


def test_a_move_starts_again_when_the_whole_vault_is_due_a_scan(hive, indexer_may_go, monkeypatch):
    hive.put("a.md", "text\n")
    write = Writes.write

    def lose_events_once(writes, *arguments, **options):
        if (hive.root / "unseen.md").exists():
            return write(writes, *arguments, **options)
        indexer_may_go.clear()
        hive.vault.watcher.stop()
        (hive.root / "unseen.md").write_text("[[a]]")
        hive.vault.indexer.refresh([""])
        try:
            return write(writes, *arguments, **options)
        finally:
            indexer_may_go.set()

    monkeypatch.setattr(Writes, "write", lose_events_once)
    assert hive.result("vault_move", path="a.md", to="b.md").rewritten == {"unseen.md": 1}


def test_an_audit_entry_that_is_lost_is_logged(hive, caplog):
    hive.vault.state.database.rows("PRAGMA query_only = ON")
    assert "not found" in hive.refused("vault_query", path="absent.md")
    hive.vault.state.database.rows("PRAGMA query_only = OFF")
    assert "The audit entry for vault_query by tester (refused) was lost" in caplog.text


def test_usage_that_cannot_be_stored_is_logged_once_however_often_it_is_tried(hive, caplog):
    hive.call("vault_list")
    hive.vault.state.database.rows("PRAGMA query_only = ON")
    for _ in range(3):
        hive.vault.housekeeping()
    hive.vault.state.database.rows("PRAGMA query_only = OFF")
    assert caplog.text.count("Usage was not recorded") == 1
