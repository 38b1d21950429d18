"""Undoing all of a session's, an agent's or a time's changes as one."""

import contextlib
import re
from unittest import mock

import pytest

from hive_desktop.base.errors import NotFound
from hive_desktop.calls.caller import Caller
from hive_desktop.state.members import Member
from hive_desktop.vault.folders import FolderRename

PLAN = "The plan is to leave on Monday.\nWe take the night train north.\nTickets are in the top drawer.\n"
PHOTO = b"\x89PNG\0" + bytes(range(256))


@pytest.fixture
def trip(plain_hive):
    plain_hive.put("Trip/plan.md", PLAN)
    plain_hive.put("Trip/packing.md", "Boots, a coat and [[plan]]. ![[Trip/photo.png]]\n")
    plain_hive.put("Trip/photo.png", PHOTO)
    plain_hive.put("index.md", "See [[plan]] and [the list](Trip/packing.md).\n")
    plain_hive.put("old.md", "An old note that nobody reads.\n")
    return plain_hive


def an_afternoon(hive):
    hive.call("vault_patch", path="Trip/plan.md", find="Monday", replace="Tuesday")
    hive.call("vault_write", path="Ideas/new.md", content="An idea about [[plan]].\n")
    hive.call("vault_move", path="Trip/plan.md", to="Trip/route.md")
    hive.call("vault_write", path="Trip/route.md", content="Bring snacks.\n")
    hive.call("vault_move", path="Trip", to="Travel/North")
    hive.call("vault_delete", path="old.md")


def undo(hive, caller=None, **chosen):
    return hive.result("vault_restore", caller, **chosen or {"session": "current"})


def story(hive, caller=None):
    stories = hive.result("session_stories", caller).stories
    return next((each for each in stories if each.session == hive.caller.connection), None)


def rename(hive, old, new):
    (hive.root / new).parent.mkdir(exist_ok=True)
    (hive.root / old).rename(hive.root / new)


def test_a_session_is_undone_and_redone_whole_with_no_git(trip):
    (trip.root / "Trip/empty").mkdir()
    (trip.root / "Trip/.keep").touch()
    before, photo = trip.snapshot(), (trip.root / "Trip/photo.png").stat().st_ino
    an_afternoon(trip)
    after = trip.snapshot()
    assert story(trip).summary == "created 1 note, edited 1, moved 1, deleted 1, moved 1 folder"
    for _ in range(2):
        done = undo(trip)
        assert (trip.snapshot(), done.change_ids, done.kept_later_edits) == (
            before,
            [1, 2, 3, 4, 5, 6],
            False,
        )
        assert sorted(each.name for each in trip.root.iterdir()) == ["Trip", "index.md", "old.md"]
        assert (trip.root / "Trip/empty").is_dir() and (trip.root / "Trip/.keep").exists()
        assert (trip.root / "Trip/photo.png").stat().st_ino == photo
        assert (story(trip).is_undone, story(trip).can_be_undone) == (True, False)
        assert "Already undone" in trip.refused("vault_restore", session="current")
        assert "Already undone" in trip.refused("vault_restore", change_id=4)
        trip.close()
        undo(trip, change_id=done.saved.change_id)
        assert trip.snapshot() == after and not (trip.root / "Trip").exists()
        assert story(trip).can_be_undone


def test_it_is_one_commit_and_keeps_what_others_did_between_and_since(trip):
    trip.init_git()
    trip.commit_all()
    other = Caller("other", "agent")
    trip.call("vault_write", path="Trip/plan.md", content="First by the agent.\n")
    trip.call("vault_write", other, path="Trip/plan.md", content="By the other.\n")
    an_afternoon(trip)
    trip.put("Travel/North/route.md", trip.read("Travel/North/route.md") + "By the user.\n")
    trip.put("mine.md", "About [[route]].\n")
    rename(trip, "index.md", "home.md")
    trip.commit_all()
    commits = int(trip.git("rev-list", "--count", "HEAD"))

    diff = trip.call("vault_history", session="current", diff=True)
    assert "rename from Trip/plan.md\nrename to Travel/North/route.md\n" in diff
    assert "+First by the agent.\n By the other.\n+Bring snacks.\n" in diff and "By the user" not in diff

    session = re.search(r"session=(\w+) \(current\)", trip.call("vault_history"))[1]
    reply = trip.call("vault_restore", other, session=session)
    assert (
        reply.startswith(f"Undid 7 changes of session {session}, which created")
        and "edits were kept" in reply
    )
    assert trip.read("Trip/plan.md") == f"{PLAN}By the other.\nBy the user.\n"
    assert trip.read("mine.md") == "About [[plan]].\n"
    assert trip.read("home.md") == "See [[plan]] and [the list](Trip/packing.md).\n"
    assert int(trip.git("rev-list", "--count", "HEAD")) == commits + 1
    assert not trip.git("status", "--porcelain").strip()
    undo(trip, change_id=2)
    assert trip.read("Trip/plan.md") == f"{PLAN}By the user.\n"


@pytest.mark.parametrize(
    "steps",
    [
        "move old.md Archive/old.md; write old.md",
        "delete old.md; move index.md old.md",
        "move old.md x.md; move index.md old.md; move x.md index.md",
        "delete old.md; write old.md",
        "move Trip Tour; delete Tour/plan.md; move Tour Far/Away",
        "move Trip Tour; write Trip/plan.md; move Tour/photo.png Trip/photo.png",
        "write New/a.md; move New Newer; move old.md Newer/old.md",
        "delete Trip/plan.md; move old.md Trip/plan.md; delete index.md",
        "move Trip trip; move old.md Old.md",
    ],
)
def test_paths_that_are_used_twice(trip, steps):
    before = trip.snapshot()
    for verb, path, *to in map(str.split, steps.split(";")):
        new = {"operation": "create", "content": "Another altogether.\n"}
        more = {"move": {"to": "".join(to)}, "write": new, "delete": {}}
        trip.call(f"vault_{verb}", path=path, **more[verb])
    after = trip.snapshot()
    for _ in range(2):
        done = undo(trip)
        assert trip.snapshot() == before
        undo(trip, change_id=done.saved.change_id)
        assert trip.snapshot() == after


def test_a_folder_that_was_made_for_a_note_and_emptied_again_goes(trip):
    trip.call("vault_move", path="old.md", to="Bin/old.md")
    trip.call("vault_delete", path="Bin/old.md")
    undo(trip)
    assert "old.md" in trip.snapshot() and not (trip.root / "Bin").exists()


def test_an_undo_that_needs_review_waits_as_one_proposal(trip):
    before = trip.snapshot()
    for path in ("Trip/plan.md", "old.md"):
        trip.call("vault_write", path=path, content="More.\n")
    after = trip.snapshot()
    trip.configure(review_folders=["Trip"])
    assert "Not applied yet" in trip.call("vault_restore", session="current") and trip.snapshot() == after
    trip.call("accept_proposals", trip.owner, ids=[1])
    assert trip.snapshot() == before and story(trip).is_undone


def test_an_undo_says_which_proposals_it_leaves_and_takes_no_other_change_for_one(trip):
    trip.call("vault_write", Caller("other", "agent"), path="Trip/plan.md", content="Earlier.\n")
    trip.configure(review_folders=["Trip"])
    trip.call("vault_write", path="Trip/plan.md", content="Waiting.\n")
    assert "is proposal 1" in trip.refused("vault_restore", path="Trip/plan.md")
    assert "reject: proposal 1." in trip.refused("vault_restore", session="current")
    trip.call("vault_write", path="old.md", content="More.\n")
    assert "proposal" not in trip.refused("vault_restore", session="current", path="index.md")
    assert "reject: proposal 1." in trip.call("vault_restore", trip.owner, agent="tester")
    assert "proposal" not in trip.call("vault_restore", trip.owner, agent="other")


def test_earlier_changes_follow_a_note_that_was_moved_deleted_and_brought_back(trip):
    trip.call("vault_patch", Caller("other", "agent"), path="Trip/plan.md", find="Monday", replace="Tuesday")
    trip.call("vault_move", path="Trip/plan.md", to="bin.md")
    trip.call("vault_delete", path="bin.md")
    undo(trip)
    undo(trip, change_id=1)
    assert trip.read("Trip/plan.md") == PLAN and "bin.md" not in trip.snapshot()


def test_its_own_undos_are_passed_over_and_its_undos_of_others_are_taken_back(trip):
    trip.call("vault_write", Caller("other", "agent"), path="old.md", content="Other.\n")
    for word in ("One", "Two", "Three"):
        trip.call("vault_write", path="old.md", content=f"{word}.\n")
    undo(trip, change_id=2)
    undo(trip, trip.owner, change_id=3)
    undo(trip, change_id=1)
    assert story(trip).summary == "edited 1 note, undid 1 change"
    assert undo(trip).change_ids == [4, 7]
    assert trip.read("old.md") == "An old note that nobody reads.\nOther.\n"


def test_a_conflict_names_each_note_and_force_drops_only_those_edits(trip):
    trip.call("vault_patch", path="Trip/plan.md", find="Monday", replace="Tuesday")
    trip.call("vault_patch", path="old.md", find="nobody", replace="everybody")
    trip.call("vault_write", path="new.md", content="New.\n")
    trip.put("Trip/plan.md", PLAN.replace("Monday", "Friday") + "Mine.\n")
    trip.put("old.md", "An old note that somebody reads.\n")
    theirs = trip.snapshot()
    refusal = trip.refused("vault_restore", session="current")
    assert refusal.startswith("Nothing was undone.") and "'old.md'" in refusal and "'Trip/plan.md'" in refusal
    done = undo(trip, session="current", force=True)
    assert done.was_forced and trip.read("Trip/plan.md") == f"{PLAN}Mine.\n"
    undo(trip, change_id=done.saved.change_id)
    assert trip.snapshot() == theirs


def test_a_note_that_the_user_deleted_is_named_and_its_only_copy_is_kept(trip):
    trip.call("vault_patch", path="Trip/plan.md", find="Monday", replace="Tuesday")
    trip.call("vault_patch", path="old.md", find="nobody", replace="everybody")
    trip.call("vault_delete", path="index.md")
    (trip.root / "Trip/plan.md").unlink()
    done = undo(trip)
    assert done.change_ids == [2, 3] and "Trip/plan.md" in done.saved.warnings[0]
    trip.vault.state.journal.prune(max_bytes=0)
    undo(trip, change_id=1, force=True)
    assert trip.read("Trip/plan.md") == PLAN


def test_none_of_the_deletes_that_were_undone_holds_an_only_copy(trip):
    for path in ("old.md", "index.md"):
        trip.call("vault_delete", path=path)
    versions = [change.edits[0].before_hash for change in trip.result("vault_history").changes]
    undo(trip)
    trip.vault.state.journal.prune(max_bytes=0)
    for path in ("old.md", "index.md"):
        (trip.root / path).unlink()
    for version in versions:
        with pytest.raises(NotFound):
            trip.vault.state.journal.content(version)


def test_by_agent_by_time_and_within_a_folder(trip):
    for caller, word in (trip.caller, "A"), (Caller("Tester", "agent"), "B"), (Caller("other", "agent"), "C"):
        for path in ("old.md", "Trip/plan.md"):
            trip.call("vault_write", caller, path=path, content=f"{word}.\n")
    trip.call("vault_write", trip.owner, path="old.md", content="Mine.\n")
    assert undo(trip, trip.owner, agent="tester", path="Trip").change_ids == [2, 4]
    assert "No changes" in trip.refused("vault_restore", since="2999-01-01")
    assert "is not a time" in trip.refused("vault_restore", since="lunch")
    assert "No changes of session nope" in trip.refused("vault_restore", session="nope")
    assert "No changes" in trip.refused("vault_restore", session=" ")
    assert "one or the other" in trip.refused("vault_restore", session="current", change_id=1)
    assert undo(trip, trip.owner, since="2h").change_ids == [1, 3, 5, 6]
    assert (trip.read("old.md"), trip.read("Trip/plan.md")) == (
        "An old note that nobody reads.\nMine.\n",
        PLAN,
    )


def test_sdd_steps_stay_and_offer_no_undo(trip):
    trip.call("vault_qa_checkpoint", project="Trip", phase="apply", status="pass", score=90)
    assert not story(trip).can_be_undone and not trip.result("vault_history").changes[0].can_be_undone
    before = trip.snapshot()
    trip.call("vault_write", path="old.md", content="More.\n")
    assert "SDD record is never undone" in trip.call("vault_restore", session="current")
    assert trip.snapshot() == before and story(trip).is_undone


def test_a_session_whose_changes_cancel_out_offers_no_undo(trip):
    trip.call("vault_write", path="scratch.md", content="For a moment.\n")
    trip.call("vault_delete", path="scratch.md")
    assert story(trip).summary == "created 1 note, deleted 1, which cancelled out"
    trip.call("vault_patch", path="Trip/plan.md", find="Monday", replace="Tuesday")
    trip.call("vault_patch", path="Trip/plan.md", find="Tuesday", replace="Monday")
    assert story(trip).summary.endswith("which cancelled out") and not story(trip).can_be_undone
    assert "cancel out" in trip.refused("vault_restore", session="current")

    # Taking out the user's words as well is a change, though the note ends as it began.
    trip.call("vault_patch", path="old.md", find="old", replace="ancient")
    trip.put("old.md", "An ancient note that nobody reads.\nMine.\n")
    trip.call(
        "vault_patch",
        path="old.md",
        find="ancient note that nobody reads.\nMine.",
        replace="old note that nobody reads.",
    )
    assert story(trip).can_be_undone


def test_a_session_gives_no_more_than_its_changes_would_singly(trip):
    trip.call("vault_write", path="Private/diary.md", content="Secret words.\n")
    trip.call("vault_write", path="Trip/plan.md", content="More.\n")
    trip.call("vault_write", path="old.md", content="More.\n")
    trip.configure(hidden_folders=["Private"], readonly_folders=["Trip"])
    assert (story(trip).changes, story(trip).can_be_undone) == (2, False)
    assert "read-only" in trip.refused("vault_restore", session="current")
    assert "agent profile" in trip.refused("vault_restore", Caller("r", "readonly"), agent="tester")

    trip.configure(readonly_folders=[])
    member = Caller("m", "agent", Member("Ann", "", "agent", ("Trip",), 0, None, None))
    assert story(trip, member).paths == ["Trip/plan.md"]
    replies = [trip.call("vault_history", agent="tester", diff=diff) for diff in (False, True)]
    replies += [trip.call("vault_restore", caller, agent="tester") for caller in (member, trip.caller)]
    assert not re.search("Private|diary|Secret|Undid [23]", " ".join(replies))
    assert story(trip).is_undone and "Secret words." in trip.read("Private/diary.md")


@pytest.mark.parametrize("is_stopped", [False, True])
@pytest.mark.parametrize("now", [PLAN.replace("Monday", "Tuesday"), "Rewritten as it went.\n"])
def test_a_note_that_went_into_a_hidden_folder_gives_no_text_away(trip, is_stopped, now):
    trip.configure(hidden_folders=["Private"])
    trip.call("vault_patch", path="Trip/plan.md", find="Monday", replace="Tuesday")
    trip.call("vault_delete", path="Trip/plan.md")
    undo(trip, change_id=2)
    trip.call("vault_search", query="plan")
    if is_stopped:
        trip.close()
    rename(trip, "Trip/plan.md", "Private/diary.md")
    (trip.root / "Private/diary.md").write_text(now)

    def assert_out_of_reach():
        for chosen in ({"change_id": 1}, {"change_id": 2}, {"change_id": 3}, {"session": "current"}):
            trip.refused("vault_restore", **chosen, force=True)
            with contextlib.suppress(NotFound):
                assert "night train" not in trip.call("vault_history", **chosen, diff=True)

    assert_out_of_reach()
    other = Caller("other", "agent")
    trip.call("vault_write", other, path="Trip/plan.md", operation="create", content="A stand-in.\n")
    trip.call("vault_delete", other, path="Trip/plan.md")
    assert_out_of_reach()
    assert "night train" in trip.call("vault_history", trip.owner, change_id=1)


@pytest.mark.parametrize("renamed", [0, 1, 3])
def test_a_crash_leaves_all_of_the_undo_or_none(trip, renamed):
    before = trip.snapshot()
    an_afternoon(trip)
    after = trip.snapshot()

    def cut_short(self):
        self._rename(dict(list(self.moved_from.items())[:renamed]))
        raise KeyboardInterrupt

    with mock.patch.object(FolderRename, "apply", cut_short), pytest.raises(KeyboardInterrupt):
        undo(trip)
    trip.close()
    trip.vault.writer.recover()
    assert (trip.snapshot(), story(trip).is_undone) == ((before, True) if renamed == 3 else (after, False))


def test_the_stories_survive_a_connections_first_write_landing_while_they_are_told(trip):
    trip.call("vault_write", path="index.md", content="First.\n")
    read_headings, newcomers = trip.vault.state.journal.headings, [Caller("newcomer", "agent")]

    def and_then_a_write():
        headings = read_headings()
        if newcomers:
            trip.call("vault_write", newcomers.pop(), path="old.md", content="Second.\n")
        return headings

    with mock.patch.object(trip.vault.state.journal, "headings", and_then_a_write):
        assert story(trip)
