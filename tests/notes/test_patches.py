import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hive_desktop.base import limits
from hive_desktop.base.errors import Conflict, Invalid, TooLarge
from hive_desktop.notes import patches
from hive_desktop.text.encoding import decode


def patched(note, *pairs):
    return patches.apply(note.encode(), pairs).decode()


def test_patching_a_status_changes_one_line_of_a_crlf_note():
    note = '---\r\nday: 2026-01-02\r\nwho: "[[Ana]]" # lead\r\nstatus: draft\r\n---\r\nBody'
    assert patched(note, ("status: draft", "status: done")) == note.replace("draft", "done")


@pytest.mark.parametrize(
    ("note", "find", "replace", "result"),
    [
        ("a\r\nb\nc\r\n", "a\nb\nc", "a\nB\nc", "a\r\nB\nc\r\n"),
        ("a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"),
        ("e\u0301 cafe\u0301 e\u0301", "café", "tea", "e\u0301 tea e\u0301"),
        ("é café", "cafe\u0301", "tea", "é tea"),
        ("\u1112\u1161\u11ab x", "한", "y", "y x"),
        ("cafe\u0301 cafe", "cafe", "tea", "cafe\u0301 tea"),
        ("---\nid: plan\n---\nplan", "plan", "done", "---\nid: plan\n---\ndone"),
        ("a  \nb\t\nc \n", "a\nb\nc", "a\nB\nc", "a  \nB\nc \n"),
        ("a\nb\nbc", "a \nb ", "x", "x\nbc"),
        ("a b", " b", "", "a"),
    ],
)
def test_a_patch_finds_its_text_however_the_note_spells_it(note, find, replace, result):
    assert patched(note, (find, replace)) == result


@pytest.mark.parametrize(
    ("note", "find"),
    [("x\nx", "x"), ("aaa", "aa"), ("é e\u0301", "é"), ("a \nb\na  \nb", "a\nb"), ("a\r\nb a\nb", "a\nb")],
)
def test_text_that_appears_twice_is_refused(note, find):
    with pytest.raises(Conflict, match="ambiguous: it appears 2 times"):
        patched(note, (find, "y"))


def test_patches_apply_in_turn_and_a_failure_names_its_number():
    assert patched("a", ("a", "b"), ("b", "c")) == "c"
    with pytest.raises(Conflict, match=r"Patch 2 of 2 failed.*not found"):
        patched("a", ("a", "b"), ("a", "c"))


def test_an_empty_find_and_too_many_patches_are_refused():
    with pytest.raises(Invalid):
        patched("a", ("", "b"))
    with pytest.raises(TooLarge):
        patched("a", *[("a", "a")] * (limits.PATCHES_PER_CALL + 1))


around = st.lists(st.sampled_from(["a", "é", "e\u0301", "한", "\u1112\u1161", " ", "\n", "\r\n"]), max_size=8)


@given(around, around, around, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_a_patch_in_composed_lf_text_changes_only_its_match(before, inside, after, codec):
    before, inside, after = map("".join, (before, inside, after))
    find = unicodedata.normalize("NFC", decode(f"<{inside}>".encode()))
    result = patches.apply(f"{before}<{inside}>{after}".encode(codec), [(find, "new")])
    assert result == f"{before}new{after}".encode(codec)
