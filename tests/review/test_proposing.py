"""The agent's side of a review."""

import pytest

from hive_desktop.base import limits
from hive_desktop.calls.caller import Caller
from tests.support.scratch import note

DAY = "Journal/day.md"
OTHER = Caller("other", "agent")
WRITES = {
    "create": ("vault_write", {"path": "Journal/new.md", "content": "x\n", "operation": "create"}),
    "append": ("vault_write", {"path": "journal/DAY", "content": "x\n"}),
    "patch": ("vault_patch", {"path": "[[day]]", "find": "Rain", "replace": "Sun"}),
    "delete": ("vault_delete", {"path": DAY}),
    "move out": ("vault_move", {"path": DAY, "to": "day.md"}),
    "move in": ("vault_move", {"path": "free.md", "to": "Journal/"}),
    "relink": ("vault_move", {"path": "Work/plan.md", "to": "Work/scheme.md"}),
    "folder": ("vault_move", {"path": "Work", "to": "Journal/Work"}),
    "properties": ("vault_set_properties", {"paths": [DAY, "free.md"], "set": "mood: calm"}),
    "tag": ("vault_rename_tag", {"old": "wet", "new": "damp"}),
    "task": ("vault_set_task", {"path": DAY, "line": 2, "text": "walk", "status": "done"}),
    "lesson": (
        "capture_lesson",
        {"project": "Journal", "title": "Rest", "context": "c", "problem": "p", "solution": "s"},
    ),
}


def fill(vault):
    vault.put(DAY, "Rain. #wet [[plan]]\n- [ ] walk\n")
    vault.put("Work/plan.md", "A plan. #wet\n")
    vault.put("free.md", "Free.\n")


@pytest.mark.parametrize("name", WRITES)
def test_a_write_waits_whole_and_then_does_what_it_would_have_done(vault, inbox, name):
    tool, arguments = WRITES[name]
    fill(vault)
    before = vault.snapshot()
    assert vault.call(tool, **arguments).startswith("Not applied yet")
    assert (vault.snapshot(), len(inbox.waiting()), inbox.show().obstacle) == (before, 1, "")

    vault.close()
    assert inbox.accept() == []
    reviewed = vault.snapshot()
    (change,) = vault.result("vault_history").changes
    assert (change.actor, change.tool, inbox.waiting()) == ("tester", tool, [])

    vault.configure(review_folders=[])
    vault.call("vault_restore", change_id=change.id)
    vault.call(tool, Caller("direct", "agent"), **arguments)
    assert vault.snapshot() == reviewed != before


def test_only_reviewed_folders_wait_unless_the_host_asks_first(vault, inbox):
    assert "Created" in vault.call("vault_write", path="Journals/a.md", content="a\n")
    asking = Caller("careful", "admin", asks_first=True)
    assert "proposal 1" in vault.call("vault_write", asking, path="Journals/a.md", content="b\n")
    vault.call("vault_write", vault.owner, path=DAY, content="mine\n")
    assert vault.snapshot() == {"Journals/a.md": b"a\n", DAY: b"mine\n"}


def test_an_agent_builds_on_its_own_text_which_nobody_else_sees(vault, inbox):
    path = "Journal/Trips/Kyoto.md"
    vault.call("vault_write", path=path, content="# Kyoto\n\nTemples.\n")
    assert "together with" in vault.call("vault_patch", path="[[Kyoto]]", find="Temples", replace="Gardens")
    vault.close()
    vault.caller = Caller("tester", "agent")
    assert "Gardens" in vault.call("vault_query", project="Trips", path="kyoto")
    assert "Kyoto.md" in vault.call("vault_list", path="Journal/Trips")
    vault.call("vault_write", path=path, content="# Kyoto\n\nMoss gardens.\n", operation="replace")
    vault.call("vault_move", path=path, to="Journal/Trips/Nara.md")
    assert "not found" in vault.refused("vault_query", OTHER, path="Journal/Trips/Nara.md")
    assert "no proposals" in vault.call("vault_list", OTHER, kind="proposals")
    assert (vault.snapshot(), (vault.root / "Journal").exists()) == ({}, False)

    assert "now part of proposal 4" in inbox.accept(1)[0]
    assert inbox.accept(4) == []
    assert vault.snapshot() == {"Journal/Trips/Nara.md": b"# Kyoto\n\nMoss gardens.\n"}


def test_it_builds_on_the_owners_later_edits_too_but_not_on_a_conflict(vault, inbox):
    vault.put(DAY, "One.\n\nTwo.\n")
    vault.call("vault_patch", path=DAY, find="One", replace="First")
    vault.put(DAY, "One.\n\nTwo, mine.\n")
    assert vault.call("vault_query", path=DAY).endswith("First.\n\nTwo, mine.\n")
    vault.call("vault_write", path=DAY, content="Three.\n")
    vault.put(DAY, "Uno.\n\nTwo, mine.\n")
    assert vault.call("vault_query", path=DAY).endswith("Uno.\n\nTwo, mine.\n")
    assert "conflicts with a later edit" in inbox.notices("vault_query", path=DAY)[0]
    vault.call("vault_write", path=DAY, content="Four.\n")
    assert len(inbox.accept()) == 1
    assert vault.read(DAY) == "Uno.\n\nTwo, mine.\nFour.\n"


def test_pending_text_never_slips_in_with_a_write_that_needs_no_review(vault, inbox):
    vault.put(DAY, "Mine.\n")
    vault.call("vault_write", path=DAY, content="Unseen.\n")
    vault.configure(review_folders=[])
    assert "Not applied yet" in vault.call("vault_write", path=DAY, content="More.\n")
    assert vault.read(DAY) == "Mine.\n"


def test_taking_everything_back_withdraws_the_proposal(vault, inbox):
    vault.call("vault_write", path=DAY, content="Oops.\n")
    assert "withdrawn" in vault.call("vault_delete", path=DAY)
    assert (inbox.waiting(), vault.snapshot()) == ([], {})


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_a_file_whose_move_waits_can_be_edited_by_its_new_path(vault, inbox, order):
    fill(vault)
    vault.call("vault_move", path=DAY, to="Journal/Monday.md")
    vault.call("vault_patch", path="[[Monday]]", find="Rain", replace="Sun")
    vault.put("late.md", "[[day]]\n")
    assert [inbox.accept(number) for number in order] == [[], []]
    assert (vault.read("Journal/Monday.md")[:3], vault.read("late.md")) == ("Sun", "[[Monday]]\n")
    assert DAY not in vault.snapshot()


@pytest.mark.parametrize(
    ("old", "new", "now"),
    [
        ("Journal/Now/log.md", "Journal/Old/log.md", "[[log]]"),
        ("Journal/Now", "Journal/Old", "Journal/Old/log"),
    ],
)
def test_text_for_a_name_that_a_waiting_move_gives_up_never_lands_in_the_moved_note(
    vault, inbox, old, new, now
):
    log = "Journal/Now/log.md"
    vault.put(log, "Last year.\n")
    vault.call("vault_move", path=old, to=new)
    assert "becomes 'Journal/Old/log.md'" in inbox.notices("vault_query", path=log)[0]
    for path, operation in (log, "replace"), ("journal/now/LOG", "append"):
        assert "use its new path" in vault.refused(
            "vault_write", path=path, content="x\n", operation=operation
        )
    vault.call("vault_write", path=now, content="Closed.\n")
    assert (inbox.accept(), vault.snapshot()) == ([], {"Journal/Old/log.md": b"Last year.\nClosed.\n"})


def test_a_move_whose_new_path_is_taken_leaves_the_note_its_old_one(vault, inbox):
    vault.put(DAY, "One.\n")
    vault.call("vault_move", path=DAY, to="Journal/Old/day.md")
    vault.put("Journal/Old/day.md", "Another.\n")
    assert f"your change to '{DAY}'" in vault.call("vault_write", path=DAY, content="Two.\n")


def test_a_write_that_only_repeats_a_proposal_is_told_that_it_still_waits(vault, inbox):
    vault.put(DAY, "Mine.\n")
    vault.call("vault_set_properties", path=DAY, set="mood: calm")
    assert "still waits" in inbox.notices("vault_set_properties", path=DAY, set="mood: calm")[0]


def test_a_retry_makes_no_second_proposal_even_after_the_verdict(vault, inbox):
    write = {"path": DAY, "content": "Once.\n", "idempotency_key": "k"}
    assert vault.call("vault_write", **write) == vault.call("vault_write", **write)
    inbox.accept(1)
    vault.close()
    assert "has since been accepted" in vault.call("vault_write", **write)
    assert (inbox.waiting(), vault.read(DAY)) == ([], "Once.\n")


def test_verdicts_are_listed_with_their_comments_unless_the_note_is_hidden_now(vault, inbox):
    for name in ("a", "b", "Private/c", "d"):
        vault.call("vault_write", path=f"Journal/{name}.md", content="x\n")
    inbox.accept(1)
    inbox.reject(2, 3, comment="Not here.")
    vault.call("vault_restore", vault.owner, path="Journal/a.md")
    (vault.root / "Journal/Private").mkdir(parents=True)
    vault.configure(hidden_folders=["Journal/Private"])
    assert vault.call("vault_list", kind="proposals").splitlines() == [
        "Your proposals: 1 waiting, 2 decided.",
        "- proposal 4 · 'Journal/d.md' · waits for review",
        "- proposal 2 · 'Journal/b.md' · rejected · the owner's comment: \"Not here.\"",
        "- proposal 1 · 'Journal/a.md' · accepted · change_id=1 · undone since",
    ]


def test_no_agent_can_decide_or_propose_what_it_could_not_write(vault, inbox):
    vault.put("Journal/Old/a.md", "a\n")
    vault.call("vault_write", path=DAY, content="x\n")
    for name in ("accept_proposals", "reject_proposals"):
        assert "needs the owner" in vault.refused(name, Caller("tester", "admin"), all=True)
    vault.configure(readonly_folders=["Journal/Old"])
    assert "read-only" in vault.refused("vault_write", path="Journal/Old/a.md", content="x\n")
    vault.configure(paused=True)
    assert "paused" in vault.refused("vault_write", path=DAY, content="y\n")
    assert [each.id for each in inbox.waiting()] == [1]


def test_memory_waits_too_and_a_session_can_end_before_its_start_is_accepted(vault, inbox):
    vault.put("Work/plan.md", note("plan", "x\n"))
    vault.caller.asks_first = True
    vault.call("vault_session_start", project="Work", goal="Tidy")
    vault.call("vault_save", project="Work", title="Use oil", content="It keeps.", type="decision")
    vault.call("vault_session_end", summary="Done")
    assert (len(inbox.waiting()), inbox.accept()) == (2, [])
    (session,) = vault.result("list_sessions").sessions
    assert (session.summary.strip(), session.obs_count) == ("Done", 1)


def test_an_undo_waits_too_but_one_that_moves_files_is_refused(vault, inbox):
    fill(vault)
    vault.call("vault_write", path="free.md", content="More.\n")
    vault.call("vault_move", path="free.md", to="loose.md")
    vault.caller.asks_first = True
    assert "vault_move" in vault.refused("vault_restore", change_id=2)
    assert "Not applied yet" in vault.call("vault_restore", change_id=1)
    inbox.accept()
    assert vault.read("loose.md") == "Free.\n"
    assert "Already undone" in vault.refused("vault_restore", change_id=1)


@pytest.mark.parametrize("is_edited_by_owner", [False, True])
def test_an_undo_that_was_changed_as_it_waited_lets_go_of_no_only_copy(vault, inbox, is_edited_by_owner):
    vault.put(DAY, "The only copy.\n")
    vault.call("vault_delete", path=DAY)
    inbox.accept()
    vault.call("vault_restore", change_id=1)
    if is_edited_by_owner:
        assert inbox.accept(2, edits=[{"path": DAY, "text": "Something else.\n"}]) == []
    else:
        vault.call("vault_patch", path=DAY, find="The only copy", replace="Something else")
        assert inbox.accept() == []
    vault.vault.state.journal.prune(max_bytes=0)
    vault.call("vault_restore", vault.owner, change_id=1, force=True)
    assert vault.read(DAY) == "The only copy.\n"


def test_a_full_inbox_refuses_and_keeps_what_it_has(vault, inbox, monkeypatch):
    monkeypatch.setattr(limits, "PROPOSAL_BYTES", 100)
    vault.call("vault_write", path=DAY, content="Short.\n")
    assert "inbox is full" in vault.refused("vault_write", path=DAY, content="long " * 50)
    assert (inbox.accept(1), vault.read(DAY)) == ([], "Short.\n")


def test_a_save_on_the_topic_of_one_that_waits_updates_that_one(inbox, vault):
    vault.put("Journal/a.md", "Mine.\n")
    for choice in ("Postgres", "SQLite"):
        vault.call(
            "vault_save",
            project="Journal",
            type="decision",
            title="Store",
            content=f"Use {choice}.",
            topic_key="store",
        )
    (waiting,) = inbox.waiting()
    assert inbox.accept() == []
    (path,) = waiting.paths
    assert "SQLite" in vault.read(path) and "Postgres" not in vault.read(path)


def test_a_move_that_cannot_be_proposed_says_what_waits(inbox, vault):
    vault.put("Journal/a.md", "Mine.\n")
    vault.call("vault_move", path="Journal/a.md", to="Journal/b.md")
    assert "ask the owner to reject" in vault.refused("vault_move", path="Journal/b.md", to="Journal/a.md")
    vault.call("vault_write", path="Journal/Trip/day.md", content="New.\n")
    assert "wait for the owner's review" in vault.refused(
        "vault_move", path="Journal/Trip", to="Journal/Tour"
    )
