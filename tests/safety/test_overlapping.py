"""Changes at the same time: one is held at a barrier, and another lands or waits."""

import errno
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hive_desktop.base import atomic
from hive_desktop.base.errors import HiveError
from hive_desktop.base.locks import FileLock
from hive_desktop.calls.caller import Caller
from hive_desktop.calls.views.links import VisibleLinks
from hive_desktop.engine.writing import leftovers
from hive_desktop.state.dismissals import Dismissal
from hive_desktop.state.journal import Origin
from hive_desktop.vault.access import Access
from hive_desktop.vault.replacing import Replacement
from tests.safety import checks
from tests.support.scratch import eventually

GIVE_UP_S = 60


class Barrier:
    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()
        self.error = None

    def stop_once(self):
        if not self.reached.is_set():
            self.reached.set()
            assert self.opened.wait(GIVE_UP_S)
            if self.error:
                raise self.error


class Agents:
    """Each call has a thread and a connection of its own."""

    def __init__(self, hive, pool, monkeypatch):
        self._hive, self._pool, self._monkeypatch = hive, pool, monkeypatch
        self.barriers = []

    def start(self, work, *arguments, **options):
        return self._pool.submit(work, *arguments, **options)

    def call(self, tool, caller=None, /, **arguments):
        return self.start(self._hive.call, tool, caller or Caller("tester", "agent"), **arguments)

    def write(self, plan):
        return self.start(self._hive.vault.writer.write, plan, Origin("test", "tester"), Access())

    def barrier(self):
        self.barriers.append(Barrier())
        return self.barriers[-1]

    def hold(self, owner, method, start, when=lambda *_: True):
        """Starts a call, and returns once it is about to use the method."""
        barrier, original = self.barrier(), getattr(owner, method)

        def stopping(*arguments):
            if when(*arguments):
                barrier.stop_once()
            return original(*arguments)

        self._monkeypatch.setattr(owner, method, stopping)
        future = start()
        assert barrier.reached.wait(GIVE_UP_S)
        return barrier, future

    def hold_at(self, path, tool, caller=None, /, **arguments):
        """The call is journalled, and about to replace this file."""
        start = lambda: self.call(tool, caller, **arguments)  # noqa: E731
        return self.hold(Replacement, "apply", start, lambda each, *_: each.edit.path == path)

    def assert_waiting(self, *futures):
        queue = self._hive.vault.writer._claims._queue

        def waiting():
            with queue._changed:
                return sum(not queue._is_held(claim) for claim in queue._claims)

        eventually(lambda: waiting() == len(futures) or any(each.done() for each in futures))
        assert not any(each.done() for each in futures)


@pytest.fixture
def agents(hive, monkeypatch):
    for path, text in {"hub.md": "hub\n", "one.md": "[[hub]]\n", "two.md": "[[hub]]\n"}.items():
        hive.put(path, text)
    hive.put("other.md", "other\n")
    hive.commit_all()
    hive.call("vault_search", query="hub")
    with ThreadPoolExecutor(16) as pool:
        yield (agents := Agents(hive, pool, monkeypatch))
        for barrier in agents.barriers:
            barrier.opened.set()
    assert checks.leftovers(hive) in ([], ["hive.lock"])


def half_a_move(agents):
    return agents.hold_at("two.md", "vault_move", path="hub.md", to="new.md", commit=False)


def result(future):
    return future.result(GIVE_UP_S)


def refusal(future):
    with pytest.raises(HiveError) as refused:
        result(future)
    return str(refused.value)


def test_other_notes_are_written_committed_and_undone_during_a_move(hive, agents):
    barrier, move = half_a_move(agents)
    result(agents.call("vault_write", path="other.md", content="kept\n", commit=True))
    result(agents.call("vault_write", path="made/a.txt", content="new\n"))
    result(agents.call("vault_restore", path="made/a.txt"))
    assert hive.git("show", "--name-only", "--format=").split() == ["other.md"]
    barrier.opened.set()
    result(move)

    # The move has the lowest id, and was the last to be queued.
    assert hive.vault.reconciler.commit_now(None).state == "committed"
    assert checks.status(hive) == []
    hive.call("vault_restore", path="new.md")
    assert hive.snapshot() == {
        "hub.md": b"hub\n",
        "one.md": b"[[hub]]\n",
        "two.md": b"[[hub]]\n",
        "other.md": b"other\nkept\n",
    }
    assert hive.vault.state.renames.since(0) == []


def test_a_note_that_a_move_only_searched_for_links_is_not_held_up(hive, agents, monkeypatch):
    monkeypatch.setattr(hive.vault.indexer, "pending", lambda: {"other.md"})
    half_a_move(agents)
    result(agents.call("vault_write", path="other.md", content="more\n"))
    assert hive.read("other.md") == "other\nmore\n"


@pytest.mark.parametrize("path", ["one.md", "two.md"], ids=["rewritten", "not yet rewritten"])
def test_a_write_to_a_note_of_a_move_comes_after_it(hive, agents, path):
    barrier, move = half_a_move(agents)
    agents.assert_waiting(write := agents.call("vault_write", path=path, content="more\n"))
    barrier.opened.set()
    result(move), result(write)
    assert hive.read(path) == "[[new]]\nmore\n"
    assert [change.tool for change in hive.vault.state.journal.newest_first()] == [
        "vault_write",
        "vault_move",
    ]


def half_of(agents, **texts):
    """A change to one.md and then other.md, of which the index has seen the first half."""
    plan = lambda draft: [draft.put(f"{name}.md", text) for name, text in texts.items()]  # noqa: E731
    is_second = lambda each, *_: each.edit.path == "other.md"  # noqa: E731
    barrier, change = agents.hold(Replacement, "apply", lambda: agents.write(plan), is_second)
    barrier.error = OSError(errno.ENOSPC, "full")
    result(agents.call("vault_links", path="one.md"))
    return barrier, change


def test_a_move_sees_a_namesake_that_is_being_made(hive, agents):
    hive.put("sub/kept.md", "kept\n")
    barrier, write = agents.hold_at("new.md", "vault_write", path="new.md", content="unrelated\n")
    agents.assert_waiting(move := agents.call("vault_move", path="hub.md", to="sub/new.md"))
    barrier.opened.set()
    result(write), result(move)
    assert hive.read("one.md") == "[[sub/new]]\n"


def test_a_move_and_its_undo_rewrite_a_link_that_is_being_written(hive, agents):
    barrier, write = agents.hold_at("other.md", "vault_write", path="other.md", content="[[hub]]\n")
    agents.assert_waiting(move := agents.call("vault_move", path="hub.md", to="new.md"))
    barrier.opened.set()
    result(write)
    result(move)
    assert hive.read("other.md") == "other\n[[new]]\n"

    barrier, write = agents.hold_at("late.md", "vault_write", path="late.md", content="[[new]]\n")
    agents.assert_waiting(undo := agents.call("vault_restore", path="new.md"))
    barrier.opened.set()
    result(write), result(undo)
    assert hive.read("late.md").endswith("[[hub]]\n")


@pytest.mark.parametrize("begins", ["before the move", "during its plan"])
def test_a_move_does_not_build_on_half_of_a_change_that_is_taken_back(hive, agents, begins):
    start = lambda: agents.call("vault_move", path="hub.md", to="new.md")  # noqa: E731
    planning, move = (
        agents.hold(VisibleLinks, "plan_move", start) if begins == "during its plan" else (None, None)
    )
    barrier, change = half_of(agents, one=b"no link\n", other=b"changed\n")
    if planning:
        planning.opened.set()
    agents.assert_waiting(move := move or start())
    barrier.opened.set()
    refusal(change), result(move)
    assert hive.read("one.md") == "[[new]]\n"


def test_a_move_rewrites_a_link_that_was_written_while_it_waited(hive, agents):
    with hive.vault.writer._claims.holding("one.md"):
        agents.assert_waiting(move := agents.call("vault_move", path="hub.md", to="new.md"))
        result(agents.call("vault_write", path="other.md", content="[[hub]]\n"))
    result(move)
    assert hive.read("other.md") == "other\n[[new]]\n"


def test_a_tags_rename_sees_changes_under_way(hive, agents):
    hive.put("one.md", "#old\n")
    taken_back, change = half_of(agents, one=b"no tag\n", other=b"changed\n")
    adding, write = agents.hold_at("two.md", "vault_write", path="two.md", content="#old/sub\n")
    agents.assert_waiting(rename := agents.call("vault_rename_tag", old="old", new="new"))
    result(agents.call("vault_write", path="hub.md", content="unrelated\n"))
    taken_back.opened.set(), adding.opened.set()
    refusal(change), result(write), result(rename)
    assert (hive.read("one.md"), hive.read("two.md")) == ("#new\n", "[[hub]]\n#new/sub\n")


def test_a_fix_sees_the_note_that_is_being_made_for_its_link_and_holds_nobody_up(hive, agents):
    hive.put("Zebras.md", "text\n")
    hive.put("one.md", "[[Zebrass]]\n")
    hive.vault.indexer.refresh([""])
    fix = {"path": "one.md", "kind": "link", "line": 1, "link": "[[Zebrass]]"}
    version = hive.result("preview_fix", hive.owner, **fix).version
    barrier, write = agents.hold_at("Zebrass.md", "vault_write", path="Zebrass.md", content="meant\n")
    start = lambda: agents.call("apply_fix", hive.owner, version=version, **fix)  # noqa: E731
    waiting, fixing = agents.hold(hive.vault.writer, "wait_for_changes", start)
    waiting.opened.set()
    result(agents.call("vault_write", path="other.md", content="unrelated\n"))
    assert not fixing.done()
    barrier.opened.set()
    result(write)
    assert "no longer has that issue" in refusal(fixing)


def test_a_refusal_is_not_given_on_half_of_another_change(hive, agents):
    barrier, move = half_a_move(agents)
    agents.assert_waiting(patch := agents.call("vault_patch", path="two.md", find="[[new]]", replace="x"))
    barrier.opened.set()
    result(move), result(patch)
    assert hive.read("two.md") == "x\n"


def test_nothing_is_built_on_half_of_a_change_that_is_taken_back(hive, agents):
    barrier, move = half_a_move(agents)
    agents.assert_waiting(write := agents.call("vault_write", path="one.md", content="more\n"))
    barrier.error = OSError(errno.ENOSPC, "full")
    barrier.opened.set()
    assert "disk is full" in refusal(move)
    result(write)
    assert hive.read("one.md") == "[[hub]]\nmore\n"


def test_a_change_that_a_fault_cuts_short_is_settled_before_the_next_and_spares_one_under_way(hive, agents):
    other_barrier, other = agents.hold_at("other.md", "vault_write", path="other.md", content="more\n")
    barrier, move = half_a_move(agents)
    agents.assert_waiting(write := agents.call("vault_write", path="one.md", content="more\n"))
    barrier.error = MemoryError()
    barrier.opened.set()
    assert "met a fault" in refusal(move)
    agents.assert_waiting(write)
    other_barrier.opened.set()
    result(other), result(write)
    assert hive.snapshot() == {
        "hub.md": b"hub\n",
        "one.md": b"[[hub]]\nmore\n",
        "two.md": b"[[hub]]\n",
        "other.md": b"other\nmore\n",
    }


def test_housekeeping_leaves_a_change_under_way_alone(hive, agents):
    barrier, move = half_a_move(agents)
    result(agents.start(hive.vault.housekeeping))
    result(agents.start(hive.vault.state.journal.prune, 0, 0))
    barrier.opened.set()
    result(move)
    hive.call("vault_restore", path="new.md")
    assert hive.read("two.md") == "[[hub]]\n"


@pytest.mark.parametrize(
    ("first", "second"),
    [("Note.txt", "note.txt"), ("caf\u00e9.txt", "cafe\u0301.txt"), ("Dir/a.txt", "dir/b.txt")],
)
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the disk itself takes them for one name")
def test_names_that_differ_only_in_spelling_never_both_get_made(hive, agents, first, second):
    start = lambda: agents.call("vault_write", path=first, content="first\n")  # noqa: E731
    barrier, made = agents.hold(Replacement, "prepare", start)
    agents.assert_waiting(twin := agents.call("vault_write", path=second, content="second\n"))
    barrier.opened.set()
    result(made)
    assert "another spelling" in refusal(twin)
    assert [path for path in hive.snapshot() if path.endswith(".txt")] == [first]


@pytest.mark.parametrize("path", ["f/a.md", "f/made.txt", "g/made.txt"])
def test_a_write_into_a_folder_that_is_being_moved_waits(hive, agents, path):
    hive.put("f/a.md", "a\n")
    hive.put("out.md", "[[./f/a]]\n")
    barrier, move = agents.hold_at("out.md", "vault_move", path="f", to="g", commit=False)
    agents.assert_waiting(write := agents.call("vault_write", path=path, content="more\n"))
    barrier.opened.set()
    result(move)
    if path == "f/a.md":
        assert "moved or deleted just now" in refusal(write)
    else:
        result(write)
        assert hive.read(path) == "more\n"
    assert hive.read("g/a.md") == "a\n"


@pytest.mark.parametrize("source", ["other.md", "absent.md"])
def test_a_plan_runs_again_if_what_it_only_read_or_found_absent_has_changed(hive, agents, source):
    barrier = agents.barrier()

    def copy(draft):
        draft.put("copy.md", draft.read(source) or b"nothing")
        barrier.stop_once()

    copied = agents.write(copy)
    assert barrier.reached.wait(GIVE_UP_S)
    result(agents.call("vault_write", path=source, content="more\n"))
    barrier.opened.set()
    result(copied)
    assert hive.read("copy.md") == hive.read(source)


def test_a_large_change_is_not_overtaken_by_later_small_ones(hive, agents):
    barrier, first = agents.hold_at("one.md", "vault_write", path="one.md", content="first\n")
    agents.assert_waiting(move := agents.call("vault_move", path="hub.md", to="new.md", commit=False))
    agents.assert_waiting(move, later := agents.call("vault_write", path="two.md", content="later\n"))
    barrier.opened.set()
    result(first), result(move), result(later)
    tools = [change.tool for change in hive.vault.state.journal.newest_first()]
    assert tools == ["vault_write", "vault_move", "vault_write"]
    assert (hive.read("one.md"), hive.read("two.md")) == ("[[new]]\nfirst\n", "[[new]]\nlater\n")


def test_a_plan_that_keeps_finding_more_changed_files_ends_by_taking_the_whole_vault(hive, agents):
    rivals = []

    def plan(draft):
        path = f"{len(rivals)}.txt"
        draft.put("copy.txt", draft.read(path) or b"nothing")
        rivals.append(rival := agents.call("vault_write", path=path, content="x"))
        agents.assert_waiting(rival) if len(rivals) == 5 else result(rival)

    result(agents.write(plan))
    assert (len(rivals), hive.read("copy.txt")) == (5, "nothing")


def test_exclusive_waits_for_changes_under_way_and_holds_off_later_ones(hive, agents):
    barrier, move = half_a_move(agents)

    def look():
        with hive.vault.writer.exclusive():
            return hive.snapshot()

    agents.assert_waiting(looking := agents.start(look))
    agents.assert_waiting(looking, write := agents.call("vault_write", path="other.md", content="more\n"))
    barrier.opened.set()
    result(move), result(write)
    assert (result(looking)["two.md"], result(looking)["other.md"]) == (b"[[new]]\n", b"other\n")


def test_hive_vaults_lock_is_shared_by_our_writes_and_held_until_the_last_ends(hive, agents):
    theirs = FileLock(str(hive.put(".git/hive.lock", "")))
    barrier, move = half_a_move(agents)
    result(agents.call("vault_write", path="other.md", content="more\n"))
    assert not theirs.acquire()
    barrier.opened.set()
    result(move)
    assert theirs.acquire()
    theirs.release()


def test_a_retry_under_the_same_key_waits_for_the_first_attempt(hive, agents):
    arguments = {"path": "other.md", "content": "once\n", "idempotency_key": "key"}
    barrier, first = agents.hold_at("other.md", "vault_write", **arguments)
    retry = agents.call("vault_write", **arguments)
    result(agents.call("vault_write", path="one.md", content="x\n", idempotency_key="another"))
    barrier.opened.set()
    assert result(first) == result(retry)
    assert hive.read("other.md") == "other\nonce\n"


def test_a_change_is_undone_once_by_two_agents_at_once(hive, agents):
    change = hive.result("vault_write", path="other.md", content="more\n").saved.change_id
    barrier, first = agents.hold_at("other.md", "vault_restore", change_id=change)
    agents.assert_waiting(second := agents.call("vault_restore", change_id=change))
    barrier.opened.set()
    result(first)
    assert "Already undone" in refusal(second)


def test_an_undo_follows_a_note_that_is_being_moved(hive, agents):
    change = hive.result("vault_write", path="hub.md", content="more\n").saved.change_id
    barrier, move = half_a_move(agents)
    agents.assert_waiting(undo := agents.call("vault_restore", change_id=change))
    barrier.opened.set()
    result(move), result(undo)
    assert hive.read("new.md") == "hub\n"


def test_a_new_folder_that_one_change_gives_up_is_made_again_by_the_next(hive, agents):
    barrier, first = agents.hold_at("made/a.txt", "vault_write", path="made/a.txt", content="a")
    agents.assert_waiting(second := agents.call("vault_write", path="made/b.txt", content="b"))
    barrier.error = OSError(errno.ENOSPC, "full")
    barrier.opened.set()
    refusal(first), result(second)
    hive.call("vault_restore", path="made/b.txt")
    assert not (hive.root / "made").exists()


def test_an_emptied_folder_stays_for_a_change_that_is_about_to_use_it(hive, agents):
    hive.call("vault_write", path="made/a.txt", content="a")
    start = lambda: agents.call("vault_write", path="made/b.txt", content="b")  # noqa: E731
    barrier, write = agents.hold(Replacement, "prepare", start)
    agents.assert_waiting(undo := agents.call("vault_restore", path="made/a.txt"))
    barrier.opened.set()
    result(write), result(undo)
    assert [each.name for each in (hive.root / "made").iterdir()] == ["b.txt"]
    assert "made" in hive.vault.state.made_folders


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not rename a folder in use")
def test_the_sweep_of_temporary_files_waits_for_a_change_under_way(hive, agents, monkeypatch):
    hive.put("f/a.md", "a\n")
    sweeps, sweep = [], leftovers.remove_temp_files
    monkeypatch.setattr(leftovers, "remove_temp_files", lambda files: sweeps.append(1) or sweep(files))
    move_barrier, move = half_a_move(agents)
    barrier, write = agents.hold_at("f/a.md", "vault_write", path="f/a.md", content="more\n")
    (hive.root / "f").rename(hive.root / "g")
    barrier.opened.set()
    agents.assert_waiting(write)
    assert not sweeps
    move_barrier.opened.set()
    result(move), refusal(write)
    assert (sweeps, hive.read("two.md")) == ([1], "[[new]]\n")


def test_two_writes_that_build_on_one_proposal_end_as_one(hive, agents):
    hive.configure(review_folders=["r"])
    notes = [hive.put(f"r/{name}.md", "text\n").relative_to(hive.root).as_posix() for name in "ab"]
    hive.call("vault_set_properties", paths=notes, set="seen: true")
    proposals = hive.vault.state.proposals
    start = lambda: agents.call("vault_write", path=notes[0], content="first\n")  # noqa: E731
    barrier, first = agents.hold(proposals, "add", start)
    agents.assert_waiting(second := agents.call("vault_write", path=notes[1], content="second\n"))
    barrier.opened.set()
    result(first), result(second)
    (proposal,) = proposals.pending()
    assert [file.after.split()[-1] for file in proposals.files(proposal.id)] == [b"first", b"second"]


def test_a_proposal_that_is_being_accepted_is_not_also_rejected(hive, agents):
    hive.configure(review_folders=["r"])
    hive.put("r/a.md", "text\n")
    hive.call("vault_write", path="r/a.md", content="more\n")
    (proposal,) = hive.vault.state.proposals.pending()
    barrier, accept = agents.hold_at("r/a.md", "accept_proposals", hive.owner, ids=[proposal.id])
    agents.assert_waiting(reject := agents.call("reject_proposals", hive.owner, ids=[proposal.id]))
    barrier.opened.set()
    result(accept), reject.exception(GIVE_UP_S)
    assert (hive.vault.state.proposals.get(proposal.id).state, hive.read("r/a.md")) == (
        "accepted",
        "text\nmore\n",
    )


def test_a_folder_that_is_protected_while_a_write_waits_refuses_it(hive, agents):
    hive.put("f/a.md", "a\n")
    barrier, first = agents.hold_at("f/a.md", "vault_write", path="f/a.md", content="first\n")
    agents.assert_waiting(second := agents.call("vault_write", path="f/a.md", content="second\n"))
    hive.configure(readonly_folders=["f"])
    barrier.opened.set()
    result(first)
    assert "What is open to you changed" in refusal(second)


def test_a_dismissal_does_not_follow_a_move_that_overtook_a_change_under_way(hive, agents):
    agents.hold_at("other.md", "vault_write", path="other.md", content="more\n")
    hive.call("vault_move", path="one.md", to="moved.md", commit=False)
    hive.put("one.md", "another note\n")
    hive.vault.state.dismissals.add(dismissal := Dismissal("orphan", "one.md"))
    assert hive.vault.state.dismissals.all() == {dismissal}


@pytest.mark.skipif(sys.platform == "win32", reason="symlinks need a privilege")
def test_two_paths_to_one_file_outside_the_vault_take_turns(hive, agents, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "a.md").write_text("a\n")
    for name in ("left", "right"):
        (hive.root / name).symlink_to(outside)
    hive.configure(follow_symlinks=True)
    barrier, first = agents.hold_at("left/a.md", "vault_write", path="left/a.md", content="first\n")
    agents.assert_waiting(second := agents.call("vault_write", path="right/a.md", content="second\n"))
    barrier.opened.set()
    result(first), result(second)
    assert (outside / "a.md").read_text() == "a\nfirst\nsecond\n"


def test_copies_that_are_dropped_before_their_change_is_journalled_are_stored_again(hive, agents):
    notes = {f"many/{number}.md": f"Note {number}\n" for number in range(30)}
    for path, text in notes.items():
        hive.put(path, text)
    state = hive.vault.state
    keep, calls = state.undo.keep, []

    def keep_and_lose_once(*arguments):
        kept = keep(*arguments)
        if not calls:
            state.journal.prune(max_bytes=0)
            calls.append(state.database.rows("SELECT count(*) FROM copies"))
        return kept

    state.undo.keep = keep_and_lose_once
    _, change = result(agents.write(lambda draft: [draft.put(path, b"gone") for path in notes]))
    assert calls == [[(0,)]]
    assert {edit.path: edit.before.decode() for edit in state.journal.edits(change)} == notes


def test_a_folder_is_synced_once_for_all_the_links_in_it_and_before_the_change_counts(
    hive, agents, monkeypatch
):
    for number in range(3):
        hive.put(f"f/{number}.md", "[[hub]]\n")
    journal, synced = hive.vault.state.journal, []

    def sync(folder):
        if os.path.basename(folder) == "f":
            synced.append((len(journal.unfinished()), [hive.read(f"f/{number}.md") for number in range(3)]))

    monkeypatch.setattr(atomic, "sync_folder", sync)
    hive.call("vault_move", path="hub.md", to="new.md", commit=False)
    assert synced == [(1, ["[[new]]\n"] * 3)]
