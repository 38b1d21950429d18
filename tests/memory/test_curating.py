"""Correcting, archiving, bringing back and removing entries, as the Memory page does."""

import pytest

from hive_desktop.calls.caller import Caller
from hive_desktop.formats import lessons
from tests.support.memory import member, save

LESSONS = "10_projects/alpha/90-lessons.md"
RECORD = "10_projects/alpha/adr-001-queues.md"
TWINS = (
    "# Lessons\n\n### [2026-05-01] Flush\nFirst\n\n### [2026-05-01] Flush\nSecond\n\n"
    "### [2026-05-02] Last\n```sh\nls\n```\n"
)


def shown(hive, path, number=0):
    """An entry's address, as a row of the page has it."""
    found = hive.result("memory_standing", hive.owner, paths=[path])[number]
    return {name: getattr(found, name) for name in ("path", "heading", "occurrence", "version")}


def observed(hive, title="Use WAL", **arguments):
    saved = save(hive, title, **arguments)
    return hive.result("vault_get", id=saved["id"]).observation


def change(hive, verb, address, **arguments):
    return hive.result(f"{verb}_memory_entry", hive.owner, **address, **arguments)


def stored(hive, path):
    return (hive.root / path).read_bytes()


@pytest.mark.parametrize(
    ("correction", "was", "now"),
    [
        ({"title": r"Use \1 WAL2"}, "# Use WAL", r"# Use \1 WAL2"),
        ({"text": "# One\ntwo"}, "About Use WAL", "# One\r\ntwo"),
        ({"type": "pattern"}, "type: decision", "type: pattern"),
    ],
)
def test_a_correction_changes_nothing_else_and_spares_a_copy(plain_hive, correction, was, now):
    hive = plain_hive
    path = observed(hive).path
    original = stored(hive, path)
    copy = path.replace(".md", " 1.md")
    before = b"\xef\xbb\xbf" + original.replace(b"status:", b"mine: 'x' # kept\nstatus:").replace(
        b"\n", b"\r\n"
    )
    hive.put(copy, before)
    change(hive, "correct", shown(hive, copy), **correction)
    assert stored(hive, copy) == before.replace(was.encode(), now.encode())
    assert stored(hive, path) == original


@pytest.mark.parametrize(
    "body", ["", "# Goal", "\n# Goal\n", "\n#\n\nText", "Text with a # and no heading\n"]
)
def test_a_session_of_any_shape_reads_back_as_corrected(plain_hive, body):
    plain_hive.put("s.md", f"---\nid: s\ntype: agent-session\n---\n{body}")
    change(plain_hive, "correct", shown(plain_hive, "s.md"), title="New", text="Next: ship")
    [session] = plain_hive.result("list_sessions").sessions
    assert (session.goal, session.summary) == ("New", "Next: ship")


def test_an_old_form_follows_a_rename_but_overwrites_nothing(plain_hive):
    hive = plain_hive
    first = observed(hive)
    address = shown(hive, first.path)
    hive.call("vault_update", id=first.id, tags=["new"])
    (hive.root / first.path).rename(hive.root / "moved.md")
    change(hive, "correct", address, text="Mine")
    assert b"Mine" in stored(hive, "moved.md")
    for verb, arguments in (("correct", {"text": "Stale"}), ("archive", {}), ("remove", {})):
        assert "edited elsewhere" in hive.refused(f"{verb}_memory_entry", hive.owner, **address, **arguments)
    (hive.root / "moved.md").unlink()
    assert "no longer there" in hive.refused("correct_memory_entry", hive.owner, **address, text="Stale")


def test_lessons_with_one_heading_are_told_apart_even_once_they_have_shifted(plain_hive):
    hive = plain_hive
    hive.put(LESSONS, "\ufeff" + TWINS.replace("\n", "\r\n"))
    before = stored(hive, LESSONS)
    first, second = shown(hive, LESSONS, 0), shown(hive, LESSONS, 1)
    change(hive, "archive", first)
    assert stored(hive, LESSONS) == before.replace(b"Flush", b"Flush (archived)", 1)
    change(hive, "archive", first, archived=False)
    assert stored(hive, LESSONS) == before
    change(hive, "remove", first)
    hive.refused("remove_memory_entry", hive.owner, **first)
    change(hive, "correct", second, text="Better")
    expected = before.replace(b"### [2026-05-01] Flush\r\nFirst\r\n\r\n", b"").replace(b"Second", b"Better")
    assert stored(hive, LESSONS) == expected


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("### [2026-01-01] Other\n```sh\n# comment\n```", "\\### [2026-01-01] Other\n```sh\n# comment\n```"),
        ("````\n```\nopen", "````\n```\nopen\n````"),
        ("#### Detail\n#tag", "#### Detail\n#tag"),
        ("---\n> # Quoted\n```\n---", "---\n> # Quoted\n```\n---\n```"),
        ("<!-- open", "<!-- open"),
        ("$$\nx", "$$\nx"),
        ("", ""),
    ],
)
def test_a_corrected_lesson_stays_one_lesson(plain_hive, typed, kept):
    plain_hive.put(LESSONS, TWINS)
    change(plain_hive, "correct", shown(plain_hive, LESSONS), title="Two\nlines (archived)", text=typed)
    corrected, *others = lessons.parse(stored(plain_hive, LESSONS).decode())
    assert corrected.body in (kept, f"\\{kept}")
    assert (corrected.title, corrected.retired) == ("Two lines, archived", "")
    assert [each.text for each in others] == [each.text for each in lessons.parse(TWINS)[1:]]


def test_a_retitled_lesson_keeps_its_counters_and_its_relatives(plain_hive):
    hive = plain_hive
    hive.put(LESSONS, "# Lessons\n")
    hive.call("capture_lesson", project="alpha", title="Retry", solution="Twice")
    hive.call("capture_lesson", project="alpha", title="Back off", solution="Wait", supersedes="Retry")
    hive.call("capture_lesson", project="alpha", find="Back off")
    path = hive.result("list_lessons").lessons[0].path
    saved = change(hive, "correct", shown(hive, path, 1), title="Wait longer").saved
    old, new = hive.result("memory_standing", paths=[path])
    assert (old.superseded_by.title, new.supersedes.title) == ("Wait longer", "Retry")
    assert hive.result("list_lessons", query="Wait longer").lessons[0].reinforcements == 1
    hive.call("vault_restore", hive.owner, change_id=saved.change_id)
    assert hive.result("list_lessons", query="Wait").lessons[0].reinforcements == 1


def test_a_superseded_entry_names_its_successor_unless_that_is_hidden(plain_hive):
    hive = plain_hive
    old = observed(hive)
    new = observed(hive, "Use a journal", project="beta", supersedes=old.id)
    earlier, later = hive.result("memory_standing", paths=[old.path, new.path, "none.md"])
    assert (earlier.superseded_by.path, later.supersedes.title) == (new.path, "Use WAL")
    [limited] = hive.result("memory_standing", member(folders=(old.folder,)), paths=[old.path, new.path])
    assert (limited.superseded_by.title, limited.superseded_by.path) == ("", "")
    change(hive, "archive", shown(hive, old.path), archived=False)
    earlier, later = hive.result("memory_standing", paths=[old.path, new.path])
    assert (earlier.retired, earlier.superseded_by, later.supersedes) == ("", None, None)


def test_bringing_back_restores_the_note_as_it_was(plain_hive):
    hive = plain_hive
    hive.put(RECORD, "---\nstatus: proposed\n---\n# Queues\n\nUse one.\n")
    hive.call("vault_session_end", project="alpha", summary="Next: ship")
    for path in (RECORD, hive.result("list_sessions").sessions[0].path, observed(hive).path):
        before, address = stored(hive, path), shown(hive, path)
        change(hive, "archive", address)
        assert hive.result("memory_standing", paths=[path])[0].retired == "archived"
        change(hive, "archive", address, archived=False)
        assert stored(hive, path) == before


def test_a_record_that_its_own_text_retires_is_listed_last_and_left_to_its_note(plain_hive):
    hive = plain_hive
    hive.put(RECORD.replace("001-queues", "002"), "# Streams\n\nDate: 2020-01-01\n\nUse one.\n")
    hive.put(RECORD, "# Queues\n\n## Status\nSuperseded by [[adr-002]]\n")
    assert [each.retired for each in hive.result("list_decision_records").records] == ["", "superseded"]
    assert hive.result("memory_standing", paths=[RECORD])[0].superseded_by.title == "Streams"
    assert "own text" in hive.refused("archive_memory_entry", path=RECORD, archived=False)
    hive.refused("remove_memory_entry", hive.owner, path=RECORD)


@pytest.mark.parametrize("vault", ["hive", "plain_hive"])
def test_a_removal_can_be_undone_with_or_without_git(request, vault):
    hive = request.getfixturevalue(vault)
    hive.put(LESSONS, TWINS)
    hive.call("vault_session_start", project="alpha", goal="Ship")
    for path in (LESSONS, observed(hive).path, hive.result("list_sessions").sessions[0].path):
        before = hive.snapshot()
        saved = change(hive, "remove", shown(hive, path)).saved
        assert hive.snapshot() != before
        hive.call("vault_restore", hive.owner, change_id=saved.change_id)
        assert hive.snapshot() == before


def test_roles_and_closed_folders_hold(plain_hive):
    hive = plain_hive
    found = observed(hive)
    hive.put("plain.md", "# Not memory\n")
    hive.refused("archive_memory_entry", path="plain.md")
    hive.refused("archive_memory_entry", Caller("reader", "readonly"), path=found.path)
    hive.refused("remove_memory_entry", path=found.path)
    for setting in ("readonly_folders", "hidden_folders"):
        hive.configure(**{setting: [found.folder]})
        for verb, arguments in (("correct", {"text": "x"}), ("archive", {}), ("remove", {})):
            hive.refused(f"{verb}_memory_entry", member(profile="admin"), path=found.path, **arguments)
    hive.refused("read_memory_entry", member(), path=found.path)
