"""Memory that changes its mind."""

import pytest

from hive_desktop.calls.caller import Caller
from hive_desktop.features.memory import reversals
from hive_desktop.features.memory.entries import Entry
from hive_desktop.formats import lessons
from tests.support.memory import admin, ask, save, titles

ALPHA = "10_projects/alpha"
LESSONS = f"{ALPHA}/90-lessons.md"


def learn(hive, title, solution, **arguments):
    return hive.call("capture_lesson", project="alpha", title=title, solution=solution, **arguments)


def broken_links(hive):
    assert hive.vault.indexer.settle(10)
    return hive.vault.indexer.index.links.broken()


def get(hive, saved):
    return ask(hive, "vault_get", id=saved["id"])["observation"]


def test_a_superseded_decision_is_linked_marked_last_and_not_briefed(vault):
    old = save(vault, "Queue in Postgres", content="The queue, the queue, the queue")
    new = save(vault, "Redis instead", content="For the queue", supersedes=old["id"], project="")
    assert new["path"].startswith(ALPHA) and new["superseded"] == old["id"]
    assert (get(vault, old)["status"], get(vault, old)["superseded_by"]) == ("superseded", new["id"])
    assert get(vault, new)["supersedes"] == old["id"] and "status" not in get(vault, new)
    assert new["path"] in vault.call("vault_links", path=old["path"])
    vault.call("vault_update", id=old["id"], tags=["touched"])
    for tool, key in (("vault_context", "context"), ("vault_summary", "decisions")):
        assert titles(ask(vault, tool, project="alpha")[key]) == ["Redis instead", "Queue in Postgres"]
    for arguments in ({"query": "queue"}, {"query": "queue postgres", "ranked": True}, {"type": "decision"}):
        found = vault.result("vault_search", **arguments).notes
        assert [note.status for note in found] == ["active", "superseded"], arguments
    assert (
        "[superseded: this no longer holds]" in vault.call("vault_ask", question="queue").partition("[2]")[2]
    )
    briefing = vault.call("session_briefing", project="alpha")
    assert "Redis instead" in briefing and "Postgres" not in briefing


def test_one_undo_takes_back_both_sides(vault):
    old = save(vault, "Tabs")
    before = vault.snapshot()
    new = save(vault, "Spaces", supersedes=old["id"])
    vault.call("vault_restore", path=new["path"])
    assert vault.snapshot() == before


def test_a_mind_can_be_changed_back_but_not_twice_from_one_place(vault):
    first = save(vault, "Tabs")
    second = save(vault, "Spaces", supersedes=first["id"])
    assert save(vault, "Spaces", supersedes=first["id"])["id"] == second["id"]
    arguments = {"project": "alpha", "type": "decision", "title": "Tabs", "content": "About Tabs"}
    assert second["id"] in vault.refused("vault_save", supersedes=first["id"], **arguments)
    assert "no observation" in vault.refused("vault_save", supersedes="01NOSUCH", **arguments)
    assert "not an observation" in vault.refused("vault_save", supersedes="00-context.md", **arguments)
    third = save(vault, "Tabs", supersedes=second["id"])
    assert third["id"] != first["id"]
    assert "says the same" in vault.refused("vault_save", supersedes=third["id"], **arguments)
    assert "itself" in vault.refused("vault_update", id=third["id"], supersedes=third["id"])


def test_a_topic_goes_on_in_the_note_that_superseded_it(vault):
    old = save(vault, "Tabs", topic_key="indent")
    new = save(vault, "Spaces", topic_key="indent", supersedes=old["id"])
    assert save(vault, "Four spaces", topic_key="indent")["id"] == new["id"] != old["id"]
    assert (get(vault, old)["title"], get(vault, new)["supersedes"]) == ("Tabs", old["id"])


def test_a_likely_reversal_is_saved_and_names_what_it_may_replace(vault):
    old = save(vault, "Use PostgreSQL for orders")
    assert "may_supersede" not in save(vault, "Deploy on Fridays")
    new = save(vault, "Use SQLite for orders", content="One writer is enough")
    assert new["may_supersede"] == old["id"] and "status" not in get(vault, old)
    ask(vault, "vault_update", id=new["id"], supersedes=old["id"])
    assert get(vault, old)["superseded_by"] == new["id"]


@pytest.mark.parametrize(
    ("old", "title", "text", "is_named"),
    [
        ("Use PostgreSQL", "Use SQLite", "We no longer need PostgreSQL.", True),
        ("Use PostgreSQL for the job queue", "Switch to Redis", "Instead of PostgreSQL for jobs.", True),
        ("Deploy on Fridays", "Never deploy on Fridays", "", True),
        ("Tokens expire after 15 minutes", "Tokens expire after 60 minutes", "", True),
        ("Usar Redis para la caché", "Memcached", "En vez de Redis para la caché", True),
        ("Use PostgreSQL for orders", "Use Tailwind for styling", "It is not heavy.", False),
        ("Use PostgreSQL for orders", "Back up nightly", "Of PostgreSQL, with its orders.", False),
        ("Sprint 4", "Sprint 5", "", False),
    ],
)
def test_what_looks_like_a_reversal(old, title, text, is_named):
    earlier = Entry("observation", "1", "", old, "", "")
    assert bool(reversals.likeliest(Entry("observation", "2", "", title, text, ""), [earlier])) == is_named


def test_archiving_by_tool_or_by_hand_can_be_taken_back(vault):
    saved = save(vault, "Tabs")
    vault.call("vault_update", id=saved["id"], status="archived")
    assert "Tabs" not in vault.call("session_briefing", project="alpha")
    vault.call("vault_update", id=saved["id"], status="active")
    assert "Tabs" in vault.call("session_briefing", project="alpha")
    vault.put(saved["path"], vault.read(saved["path"]).replace("status: active", "status:\n  - Archived"))
    assert "Tabs" not in vault.call("session_briefing", project="alpha")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_corrected_lesson_retires_the_old_one_and_keeps_its_text(vault, line_end):
    start = "\ufeff---\ntype: lesson\n---\n# Lessons\n\n### [2020-01-01] Stale cache\n**Solution:** Wait\n\n## Mine\n"
    vault.put(LESSONS, start.replace("\n", line_end).encode())
    assert "supersedes='Stale cache'" in learn(vault, "Stale cache", "Flush it")
    assert "It supersedes" in learn(vault, "Stale cache", "Flush it", supersedes="stale cache")
    assert "Skipped" in learn(vault, "Stale cache", "Flush it", supersedes="Stale cache")
    data = (vault.root / LESSONS).read_bytes().decode()
    old, new = lessons.parse(data[1:].replace("\r", ""))
    assert (old.retired, old.superseded_by, new.retired) == ("superseded", new.heading, "")
    assert f"**Supersedes:** {old.heading}" in new.text
    restored = data.replace(" (superseded)", "").replace(f"**Superseded by:** {new.heading}{line_end}", "")
    assert restored.startswith(start.replace("\n", line_end))
    briefing = vault.call("session_briefing", project="alpha")
    assert "Flush it" in briefing and "Wait" not in briefing
    found = vault.call("capture_lesson", project="alpha", find="cache")
    assert found.index("Flush it") < found.index("Stale cache (superseded)")
    assert "[superseded]: **Solution:** Wait" in vault.call("vault_search", query="Wait")


def test_a_lesson_that_was_already_captured_is_linked_and_not_added_twice(vault):
    learn(vault, "Flush the cache after deploys", "By hand")
    assert "supersedes=" in learn(vault, "Never flush the cache after deploys", "It expires")
    learn(
        vault, "Never flush the cache after deploys", "It expires", supersedes="Flush the cache after deploys"
    )
    assert [each.retired for each in lessons.parse(vault.read(LESSONS))] == ["superseded", ""]


def test_lessons_observations_and_decision_records_supersede_one_another(vault):
    record = f"{ALPHA}/adr/0001-queue.md"
    vault.put(record, "# Queue in Postgres\n\n## Status\n\nAccepted\n\n## Decision\n\nWe poll a table.\n")
    assert "Queue in Postgres — We poll a table. (Accepted," in vault.call(
        "session_briefing", project="alpha"
    )
    assert save(vault, "Queue in Redis")["may_supersede"] == record
    save(vault, "Queue in Redis", supersedes="[[0001-queue]]")
    assert "status: superseded" in vault.read(record) and vault.read(record).endswith("We poll a table.\n")
    learn(vault, "Okapis bite", "Gloves")
    learning = save(vault, "Only zebras bite", type="learning", supersedes="Okapis bite")
    learn(vault, "Nothing bites", "Relax", supersedes=learning["id"])
    briefing = vault.call("session_briefing", project="alpha")
    assert "Nothing bites" in briefing and not any(
        word in briefing for word in ("Okapi", "zebra", "Postgres")
    )
    assert not broken_links(vault)


def test_what_is_hidden_or_read_only_is_not_superseded(vault):
    old = save(vault, "Tabs")
    arguments = {
        "project": "my-app",
        "type": "decision",
        "title": "x",
        "content": "",
        "supersedes": old["id"],
    }
    assert "Tabs" not in vault.refused(
        "vault_save", Caller("a", "agent", hidden_folders=(ALPHA,)), **arguments
    )
    vault.refused("vault_save", Caller("a", "agent", readonly_folders=(ALPHA,)), **arguments)


def test_under_review_nothing_is_retired_until_the_owner_accepts(vault):
    old = save(vault, "Tabs")
    arguments = {"type": "decision", "title": "Spaces", "content": "", "supersedes": old["id"]}
    assert "Not applied yet" in vault.call("vault_save", Caller("a", "agent", asks_first=True), **arguments)
    assert "status" not in get(vault, old)
    vault.call("accept_proposals", vault.owner, ids=[1])
    assert get(vault, old)["status"] == "superseded"


def test_memory_links_to_its_project_and_session_and_leaves_no_broken_link(vault):
    ask(vault, "vault_session_start", project="alpha", goal="Import")
    old = save(vault, "Tabs", project="")
    (session,) = (path for path in vault.snapshot() if "/sessions/" in path and path.endswith(".md"))
    linked = vault.call("vault_links", path=old["path"])
    assert f"{ALPHA}/00-context.md" in linked and session in linked
    new = save(vault, "Spaces", supersedes=old["id"])
    fresh = save(vault, project="brand-new")
    vault.call("vault_delete", admin(), id=old["id"])
    assert "tabs" not in vault.read(new["path"]) and not broken_links(vault)
    vault.call("vault_write", project="brand-new", section="context", content="About it")
    assert fresh["path"] in vault.call("vault_links", project="brand-new", path="00-context.md")


def test_in_a_copied_project_the_one_that_is_being_worked_in_is_meant(vault):
    old = save(vault, "Tabs")
    vault.put(copy := old["path"].replace("/alpha/", "/a/"), vault.read(old["path"]))
    ask(vault, "vault_session_start", project="alpha")
    assert save(vault, "Spaces", project="", supersedes=old["id"])["path"].startswith(ALPHA)
    assert "superseded" in vault.read(old["path"]) and "superseded" not in vault.read(copy)


def test_a_record_has_one_successor_until_that_is_deleted(vault):
    vault.put(record := f"{ALPHA}/ADR-001.md", "Use Postgres.\n")
    first = save(vault, "Mongo", supersedes=record)
    arguments = {
        "project": "alpha",
        "type": "decision",
        "title": "Oracle",
        "content": "",
        "supersedes": record,
    }
    assert first["id"] in vault.refused("vault_save", **arguments)
    vault.call("vault_delete", path=first["path"])
    assert ask(vault, "vault_save", **arguments)["id"] in vault.read(record)
