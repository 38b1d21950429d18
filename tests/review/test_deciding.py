"""The owner's side of a review."""

import random
import threading
from unittest import mock

import pytest

from hive_desktop.calls.caller import Caller
from hive_desktop.engine.indexing.indexer import Indexer
from hive_desktop.index.updating import Updater
from hive_desktop.text.word_diff import word_diff

DAY = "Journal/day.md"
TEXT = "# Day\n\nRain at noon.\n\n- milk\n- eggs\n"


def marked(diff):
    marks = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}", "skipped": "<{}>"}
    return "".join(marks[run.kind].format(run.text) for run in diff)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
    ],
)
def test_accepting_keeps_later_edits_renames_and_the_way_the_note_is_saved(vault, inbox, saved):
    vault.put(DAY, TEXT)
    vault.call("vault_patch", path=DAY, find="Rain", replace="Café sun")
    inbox.rename("Journal", "Diary")
    assert inbox.show().proposal.paths == ["Diary/day.md"]
    later = TEXT.replace("noon", "dusk") + "- tea\n"
    vault.put("Diary/day.md", saved(later))
    (file,) = inbox.show().files
    assert (file.is_merged, file.conflict) == (True, "")
    assert "[-Rain-]{+Café sun+} at dusk." in marked(file.diff)
    assert inbox.accept() == []
    assert vault.snapshot() == {"Diary/day.md": saved(later.replace("Rain", "Café sun"))}


def test_a_note_is_followed_when_another_took_its_name_while_the_app_was_stopped(vault, inbox):
    vault.put(DAY, TEXT)
    vault.call("vault_write", path=DAY, content="- tea\n")
    vault.call("vault_search", query="settle the index")
    vault.close()
    (vault.root / DAY).rename(vault.root / "Journal/yesterday.md")
    vault.put(DAY, "A fresh start.\n")
    is_awaited, settle, plan = threading.Event(), Indexer.settle, Updater.plan
    with (
        mock.patch.object(Indexer, "settle", lambda *given: is_awaited.set() or settle(*given)),
        mock.patch.object(Updater, "plan", lambda *given: is_awaited.wait(5) and plan(*given)),
    ):
        assert inbox.accept() == []
    assert (vault.read("Journal/yesterday.md"), vault.read(DAY)) == (f"{TEXT}- tea\n", "A fresh start.\n")


def test_a_new_note_goes_where_its_folder_has_gone(vault, inbox):
    vault.put(DAY, TEXT)
    vault.call("vault_write", path="Journal/new.md", content="New.\n")
    inbox.rename("Journal", "Diary")
    inbox.accept()
    assert sorted(vault.snapshot()) == ["Diary/day.md", "Diary/new.md"]


@pytest.mark.parametrize(
    ("tool", "arguments", "later", "cause"),
    [
        (
            "vault_patch",
            {"find": "Rain", "replace": "Sun"},
            TEXT.replace("Rain", "Snow"),
            "same words: line 3",
        ),
        ("vault_patch", {"find": "- milk\n", "replace": ""}, TEXT.replace("milk", "milk, oat"), "same words"),
        ("vault_patch", {"find": "milk", "replace": "oat milk"}, TEXT.replace("- milk\n", ""), "same words"),
        ("vault_patch", {"find": "Rain", "replace": "Sun"}, None, "deleted since"),
        ("vault_delete", {}, TEXT + "- tea\n", "edited since it was proposed for deletion"),
    ],
)
def test_a_conflict_is_shown_and_changes_nothing_until_it_is_overruled(
    vault, inbox, tool, arguments, later, cause
):
    vault.put(DAY, TEXT)
    vault.call(tool, path=DAY, **arguments)
    vault.put(DAY, later) if later else (vault.root / DAY).unlink()
    before, shown = vault.snapshot(), inbox.show()
    assert cause in shown.files[0].conflict
    assert (inbox.accept(), vault.snapshot()) == ([shown.files[0].conflict], before)

    assert "changed again" in inbox.accept(1, force=True, version="of an older text")[0]
    assert inbox.accept(1, force=True, version=shown.version) == []
    assert vault.snapshot() != before
    vault.call("vault_restore", vault.owner, change_id=1)
    assert vault.snapshot() == before


def test_one_conflict_holds_back_all_of_its_proposal_and_no_other(vault, inbox):
    for name in "ab":
        vault.put(f"Journal/{name}.md", "---\nmood: low\n---\n")
    vault.call("vault_set_properties", paths=["Journal/a.md", "Journal/b.md"], set="mood: calm")
    vault.call("vault_write", path=DAY, content="x\n")
    vault.put("Journal/b.md", "---\nmood: high\n---\n")
    assert "the property 'mood'" in inbox.accept()[0]
    assert ("low" in vault.read("Journal/a.md"), vault.read(DAY)) == (True, "x\n")


def test_an_append_joins_a_note_that_was_made_meanwhile_and_a_create_does_not(vault, inbox):
    vault.call("vault_write", path=DAY, content="# Day\n\n- agent\n")
    vault.call("vault_write", path="Journal/idea.md", content="Theirs.\n", operation="create")
    vault.put(DAY, "# Day\n\n- mine\n")
    vault.put("Journal/idea.md", "Mine.\n")
    assert "another of that name" in inbox.accept()[0]
    assert (vault.read(DAY), vault.read("Journal/idea.md")) == ("# Day\n\n- mine\n- agent\n", "Mine.\n")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_appends_come_in_the_order_of_acceptance(vault, inbox, line_end):
    vault.put(DAY, TEXT.replace("\n", line_end))
    for name in "abc":
        vault.call("vault_write", Caller(name, "agent"), path=DAY, content=f"- {name}\n")
    assert [inbox.accept(number) for number in (2, 1, 3)] == [[], [], []]
    assert vault.read(DAY) == f"{TEXT}- b\n- a\n- c\n".replace("\n", line_end)


@pytest.mark.parametrize(
    ("proposed", "mine", "below", "expected"),
    [
        ("- tea\n", "- tea and cake\n", "", "- tea and cake\n- tea\n"),
        ("- tea\n", "- jam\n- tea\n", "", "- jam\n- tea\n"),
        ("- tea\n- jam\n", "- tea\n", "", "- tea\n- jam\n"),
        ("- tea\n", "  - six\n", "", "  - six\n- tea\n"),
        ("  - six\n", "\nLater.\n", "", "  - six\n\nLater.\n"),
        ("- tea\n", "\n## Night\n", "", "- tea\n\n## Night\n"),
        ("\n## Night\n", "- tea\n", "", "- tea\n\n## Night\n"),
        ("- tea\n", "- jam\n", "\n## Night\n", "- jam\n- tea\n"),
        ("- tea\n", "- jam\n", "- older\n", "- tea\n- jam\n"),
    ],
)
def test_lines_that_both_added_at_one_place_stay_whole_and_where_they_belong(
    vault, inbox, proposed, mine, below, expected
):
    vault.put(DAY, TEXT + below)
    vault.call("vault_patch", path=DAY, find="- eggs\n", replace=f"- eggs\n{proposed}")
    vault.put(DAY, TEXT + mine + below)
    assert (inbox.accept(), vault.read(DAY)) == ([], TEXT + expected + below)


def test_the_owners_edit_is_merged_with_what_they_saved_while_editing(vault, inbox):
    vault.put(DAY, TEXT.replace("\n", "\r\n").encode())
    vault.call("vault_patch", path=DAY, find="Rain", replace="Sun")
    (file,) = inbox.show(with_text=True).files
    edit = {"path": DAY, "base": file.base, "text": file.text.replace("Sun", "Mist")}
    vault.put(DAY, TEXT.replace("Rain", "Hail"))
    assert "same words" in inbox.accept(1, edits=[edit])[0]
    vault.put(DAY, (TEXT + "- tea\n").replace("\n", "\r\n").encode())
    assert "not one of the files" in inbox.accept(1, edits=[edit | {"path": "other.md"}])[0]
    assert inbox.accept(1, edits=[edit]) == []
    assert vault.snapshot()[DAY] == (TEXT.replace("Rain", "Mist") + "- tea\n").replace("\n", "\r\n").encode()
    assert "edited by the owner, and accepted" in vault.call("vault_list", kind="proposals")


def test_a_verdict_is_given_once_and_a_rejection_can_be_taken_back(vault, inbox):
    vault.put(DAY, "Mine.\n")
    vault.call("vault_write", path=DAY, content="Theirs.\n")
    inbox.reject(1)
    assert inbox.accept(1) == ["Proposal 1 has already been rejected."]
    assert vault.call("vault_query", path=DAY).endswith("Mine.\n")
    vault.call("reopen_proposals", vault.owner, ids=[1])
    assert inbox.accept(1) == []
    assert inbox.accept(1) == inbox.reject(1) == ["Proposal 1 has already been accepted."]
    assert vault.read(DAY) == "Mine.\nTheirs.\n"


def test_a_session_is_decided_together(vault, inbox):
    other = Caller("other", "agent")
    for caller, name in ((vault.caller, "a"), (other, "b"), (vault.caller, "c")):
        vault.call("vault_write", caller, path=f"Journal/{name}.md", content="x\n")
    inbox.accept(session=vault.caller.connection)
    inbox.reject(session=other.connection)
    assert (sorted(vault.snapshot()), inbox.waiting()) == (["Journal/a.md", "Journal/c.md"], [])


def test_a_proposal_that_was_built_on_still_comes_before_a_later_move(vault, inbox):
    vault.put("Journal/Kyoto.md", TEXT)
    vault.call("vault_write", path=DAY, content="See [[Kyoto]].\n")
    vault.call("vault_move", path="Journal/Kyoto.md", to="Journal/Nara.md")
    vault.call("vault_write", path=DAY, content="More.\n")
    assert (inbox.accept(), vault.read(DAY)) == ([], "See [[Nara]].\nMore.\n")


def test_a_move_that_cannot_be_made_any_more_says_why_and_one_that_was_made_is_accepted(vault, inbox):
    vault.put(DAY, TEXT)
    vault.call("vault_move", path=DAY, to="Journal/Monday.md")
    vault.put("Journal/Monday.md", "Another.\n")
    assert inbox.accept(force=True) == [inbox.show().obstacle] != [""]
    (vault.root / "Journal/Monday.md").unlink()
    vault.vault.indexer.refresh([""])
    inbox.rename(DAY, "Journal/Monday.md")
    assert (inbox.accept(), inbox.waiting(), vault.read("Journal/Monday.md")) == ([], [], TEXT)


def test_waiting_proposals_never_expire(vault, inbox):
    for name in "ab":
        vault.call("vault_write", path=f"Journal/{name}.md", content="x\n")
    inbox.reject(2)
    state = vault.vault.state
    state.database.rows("UPDATE proposals SET at = 1, decided_at = iif(decided_at, 1, NULL)")
    state.tidy()
    assert (inbox.accept(1, 2), sorted(vault.snapshot())) == (["There is no proposal 2."], ["Journal/a.md"])


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("A cat sat.\n", "A big cat lay.\n", "A {+big +}cat [-sat-]{+lay+}.\n"),
        ("今日は雨です\n", "今日は晴です\n", "今日は[-雨-]{+晴+}です\n"),
        ("- a\n", "  - a\n", "{+  +}- a\n"),
        ("1\n2\n3\n4\n5\n6\n", "1\n2\n3\n4\n5\n6\n7\n", "<3>4\n5\n6\n{+7\n+}"),
    ],
)
def test_a_diff_marks_words(old, new, expected):
    assert marked(word_diff(old, new)) == expected


def test_a_diff_hides_nothing():
    chance = random.Random(1)
    pieces = ["a", "bc", " ", "  ", "\n", ".", "[[x y]]", "雨", "\t", "é", "\u200b"]
    for _ in range(500):
        old, new = ("".join(chance.choices(pieces, k=chance.randrange(12))) for _ in range(2))
        runs = word_diff(old, new)
        if old != new and all(run.kind != "skipped" for run in runs):
            sides = ["".join(run.text for run in runs if run.kind != kind) for kind in ("added", "removed")]
            assert sides == [old, new]
