import hashlib
import re
from concurrent.futures import ThreadPoolExecutor

import yaml
from hypothesis import given
from hypothesis import strategies as st

from hive_desktop.calls.caller import Caller
from hive_desktop.formats import observations, records
from hive_desktop.notes import frontmatter
from hive_desktop.text.encoding import decode, with_lf
from tests.support.memory import admin, ask, member, save, titles
from tests.support.scratch import note

LONG = "the cache must be flushed after every single deploy of billing"


def get(vault, saved):
    return ask(vault, "vault_get", id=saved["id"])["observation"]


def test_a_save_is_a_readable_note_in_a_folder_for_its_month(vault):
    saved = save(
        vault, " Use WAL: always? ", content="Readers\nnever wait", tags=["db"], author="bo", team="core"
    )
    assert re.fullmatch(
        r"10_projects/alpha/memory/observations/\d{4}-\d\d/use-wal-always-\w{8}\.md", saved["path"]
    )
    block = frontmatter.parse(vault.read(saved["path"]))
    assert block.body == "\n# Use WAL: always?\n\nReaders\nnever wait\n"
    assert re.fullmatch(r"[0-9A-HJKMNP-TV-Z]{26}", block.properties["id"])
    korvas_hash = hashlib.sha256(b"Use WAL: always?|Readers\nnever wait|alpha").hexdigest()[:32]
    assert block.properties["content_hash"] == korvas_hash
    assert get(vault, saved) == {
        "id": saved["id"],
        "project": "alpha",
        "type": "decision",
        "title": "Use WAL: always?",
        "content": "Readers\nnever wait",
        "created_at": block.properties["created"],
        "path": saved["path"],
        "tags": ["db"],
        "team": "core",
        "country": "",
        "author": "bo",
    }


TEXT = st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters="\0") | st.sampled_from("\n\r#- :")
)


NOT_TEXT_TO_YAML = st.sampled_from(["No", "null", "0x1F", "1e5", "0o7", "2026-01-02", "a: b", "{{x}}", '\\"'])


@given(TEXT, TEXT, st.lists(TEXT | NOT_TEXT_TO_YAML, max_size=3), TEXT | NOT_TEXT_TO_YAML)
def test_any_text_comes_back_from_its_note(title, content, tags, author):
    path = records.path_for("p", "observations", "2026-01", title, records.new_id())
    given = observations.Observation(
        "1", "p", "task", title, content, records.now(), path, tags, author=author
    )
    found = observations.read(path, frontmatter.parse(decode(observations.render(given))))
    assert (found.title, found.content) == (records.one_line(title), with_lf(content))
    assert (found.tags, found.author) == (tags, author)
    assert (
        yaml.safe_load(frontmatter.parse(decode(observations.render(given))).source).get("tags", []) == tags
    )
    assert observations.stored_hash(found) == observations.stored_hash(given)


def test_all_eleven_types_are_taken_and_no_other(vault):
    assert len({save(vault, kind, type=kind)["id"] for kind in observations.TYPES}) == 11
    assert "incident" in vault.refused("vault_save", title="a", content="b", type="idea")
    assert "blank" in vault.refused("vault_save", title=" ", content="", type="task")
    assert "limit is 5,000" in vault.refused("vault_save", title="a" * 5001, content="", type="task")


def test_a_new_project_gets_a_folder_but_a_respelling_does_not(vault):
    for project in ("fresh", "observations", "memory", "org/repo"):
        saved = save(vault, project=project)
        assert saved["path"].startswith(f"10_projects/{project}/memory/")
        assert get(vault, saved)["project"] == project
    assert get(vault, save(vault, project="projects/alpha"))["project"] == "alpha"
    assert save(vault, project="")["path"].startswith("memory/observations/")
    refusal = vault.refused("vault_save", project="my_app", title="a", content="b", type="task")
    assert "Did you mean 'projects/my-app'" in refusal
    assert "outside" in vault.refused("vault_save", project="../x", title="a", content="b", type="task")


def test_memory_gives_health_nothing_to_complain_of(vault):
    for project in ("alpha", "my-app"):
        vault.call("vault_session_start", project=project, goal="Ship")
        vault.call("vault_sdd_phase", project=project, phase="apply")
        save(vault, project=project, content="token=abc123xyz")
    assert "Duplicate" not in vault.call("vault_health")
    assert "Vault clean" in vault.call("vault_health", checks=["frontmatter", "stale", "links", "secrets"])


def test_the_working_folder_names_the_project(vault):
    assert "/my-app/memory/" in save(vault, project="", working_dir="C:\\code\\My-App\\src")["path"]
    assert "/other/memory/" in save(vault, project="", working_dir="/code/other/")["path"]
    vault.put("50_work/alpha/00-context.md", note())
    assert save(vault, project="", working_dir="/code/alpha")["candidates"] == [
        "projects/alpha",
        "work/alpha",
    ]


def test_a_repeat_in_one_session_returns_the_first_id_even_when_sent_at_once(vault):
    vault.call("vault_session_start", project="alpha")
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: save(vault, content=f"{LONG}\r\n", force=True), range(4)))
    assert replies == [replies[0]] * 4
    assert save(vault, content=f"{LONG}\r\n") == replies[0]
    assert save(vault, content=f"{LONG}\r\n", session_id="another", force=True)["id"] != replies[0]["id"]


def test_a_respaced_repeat_is_dropped_for_a_quarter_of_an_hour(vault):
    first = save(vault, content="Flush it")
    assert save(vault, content="flush  IT ")["id"] == first["id"]
    vault.put(first["path"], re.sub(r"created: .*", "created: 2020-01-01", vault.read(first["path"])))
    assert save(vault, content="Flush it")["id"] != first["id"]


def test_a_similar_observation_needs_force_but_a_topic_updates_in_place(vault):
    first = save(vault, content=LONG, topic_key="cache")
    created = get(vault, first)["created_at"]
    similar = save(vault, content=f"{LONG} too")
    assert (similar["status"], similar["saved"], similar["similar_id"]) == (
        "duplicate_detected",
        False,
        first["id"],
    )
    assert save(vault, "Renamed", content=f"{LONG} now", topic_key="cache") == first
    now = get(vault, first)
    assert (now["title"], now["content"], now["created_at"]) == ("Renamed", f"{LONG} now", created)
    assert save(vault, "Renamed", content=f"{LONG} now too", force=True)["id"] != first["id"]


def test_a_topic_keeps_the_users_tags_and_says_when_it_replaces_their_text(vault):
    saved = save(vault, topic_key="cache", tags=["a"], team="core")
    vault.put(saved["path"], vault.read(saved["path"]).replace("  - a", "  - mine") + "My words.\n")
    assert "vault_restore" in save(vault, content="Second", topic_key="cache")["warnings"][0]
    now = get(vault, saved)
    assert (now["content"], now["tags"], now["team"]) == ("Second", ["mine"], "core")
    assert save(vault, content="Third", topic_key="cache")["status"] == "saved"


def test_a_working_folder_named_like_a_secret_names_no_project(vault):
    assert save(vault, project="", working_dir="/src/token=hunter22")["path"].startswith("memory/")


def test_topics_that_the_filter_makes_alike_do_not_overwrite_each_other(vault):
    assert (
        save(vault, "one", topic_key="token:refresh")["id"]
        != save(vault, "two", topic_key="token:expiry")["id"]
    )


def test_an_update_keeps_what_the_user_added(vault):
    saved = save(vault, tags=["a"])
    edited = vault.read(saved["path"]).replace("status: active", "status: active # mine\nrating: 5")
    vault.put(saved["path"], edited.replace("\n", "\r\n"))
    assert ask(vault, "vault_update", id=saved["id"], content="New", tags=[])["status"] == "updated"
    now = get(vault, saved)
    assert (now["title"], now["content"], now["tags"]) == ("Use WAL", "New", [])
    assert "status: active # mine\r\nrating: 5\r\n" in vault.read(saved["path"])
    assert ask(vault, "vault_update", id="nope", title="x") == {"status": "not_found", "id": "nope"}
    assert ask(vault, "vault_get", id="nope")["found"] is False


def test_edits_and_moves_in_obsidian_are_picked_up_and_the_index_can_be_deleted(vault):
    saved = save(vault)
    text = vault.read(saved["path"]).replace("# Use WAL", "# Use okapi")
    index = vault.vault.data_folder / "index.db"
    vault.close()
    index.unlink()
    (vault.root / saved["path"]).unlink()
    vault.put("10_projects/alpha/decisions/wal.md", text)
    assert titles(ask(vault, "vault_context", project="alpha")["context"]) == ["Use okapi"]
    assert saved["id"] in vault.call("vault_search", query="okapi", type="decision")


def test_a_member_signs_with_their_own_name_and_sees_only_their_projects(vault):
    hidden = save(vault, "Not hers", project="my-app")
    ana = member(folders=("10_projects/alpha",))
    signed = get(vault, save(vault, "Hers", ana, author="bo", team="other"))
    assert (signed["author"], signed["team"]) == ("ana", "core")
    assert ask(vault, "vault_get", ana, id=hidden["id"])["found"] is False
    assert ask(vault, "vault_update", ana, id=hidden["id"], title="x")["status"] == "not_found"
    assert ask(vault, "vault_context", ana, project="my-app")["context"] == []
    assert ask(vault, "memory_stats", ana)["by_project"] == {"alpha": 1}
    assert titles(ask(vault, "search_observations", ana, query="hers")["results"]) == ["Hers"]
    assert "closed" in vault.refused(
        "vault_save", ana, project="my-app", title="Not hers", content="x", type="task"
    )


def test_a_bulk_save_is_all_or_nothing(vault):
    items = [{"project": "alpha", "title": title, "content": "x", "type": "task"} for title in "aba"]
    vault.configure(readonly_folders=["10_projects/my-app"])
    for spoiler in ({"type": "idea"}, {"project": "my-app"}):
        vault.refused("vault_bulk_save", admin(), observations=[*items, items[0] | spoiler])
    assert "admin" in vault.refused("vault_bulk_save", observations=items)
    first, second, repeat = ask(vault, "vault_bulk_save", admin(), observations=items)["ids"]
    assert first == repeat != second
    assert ask(vault, "vault_stats", admin())["by_type"] == {"task": 2}


def test_deleted_and_purged_observations_can_be_had_back_from_git(hive):
    one, two, kept = save(hive, "one"), save(hive, "two", type="task"), save(hive, "three")
    assert "admin" in hive.refused("vault_delete", id=one["id"])
    assert ask(hive, "vault_delete", admin(), id=one["id"]) == {"deleted": True, "id": one["id"]}
    assert "needs a filter" in hive.refused("purge_observations", admin())
    assert ask(hive, "purge_observations", admin(), before="2999-01-01", dry_run=True)["deleted"] == 2
    assert ask(hive, "purge_observations", admin(), project="alpha", type="task")["deleted"] == 1
    assert list(hive.snapshot()) == [kept["path"]]
    for gone in (one, two):
        assert gone["id"] in hive.git("log", "-p", "--", gone["path"])


def test_a_purge_commits_queued_observations_together_and_keeps_the_users_edits(hive):
    edited, *_ = [save(hive, title)["path"] for title in ("one", "two", "three")]
    hive.commit_all()
    hive.put(edited, hive.read(edited) + "My own remark\n")
    for title in ("four", "five"):
        save(hive, title)
    hive.call("purge_observations", admin(), project="alpha")
    assert hive.snapshot() == {}
    assert len(hive.subjects()) == 4
    assert all(text in hive.git("log", "-p") for text in ("+My own remark", "+About four", "+About five"))


def test_no_secret_in_any_field_reaches_a_file_a_database_or_git(hive, caplog):
    hive.configure(private_patterns=["pin"])
    secret = "zq" + "9secret7"
    leak, private = f"pin={secret}", f"<private>{secret}</private>"
    fields = dict.fromkeys(("team", "country", "author", "topic_key", "working_dir", "session_id"), leak)
    session = ask(
        hive, "vault_session_start", project="alpha", goal=leak, agent=leak, team=leak, country=leak
    )
    saved = save(hive, leak, content=private, tags=[leak], **fields)
    hive.call("vault_update", id=saved["id"], title=f"a {leak}", content=f"b {private}", tags=[private])
    hive.call("vault_bulk_save", admin(), observations=[{"title": leak, "content": leak, "type": "task"}])
    hive.call("vault_session_end", session_id=session["session_id"], summary=private)
    finding = {"rule": leak, "status": "pass", "notes": leak}
    checked = {"phase": "apply", "status": "pass", "score": 1, "findings": [finding]}
    hive.call("vault_qa_checkpoint", project="alpha", notes=leak, language=leak, session_id=leak, **checked)
    hive.call(
        "capture_lesson",
        project="alpha",
        title=leak,
        context=leak,
        problem=leak,
        solution=private,
        tags=[leak],
    )
    hive.call("set_conventions", admin(), project="alpha", content=leak)
    hive.call("save_prompt", name=leak, content=leak, tags=[leak])
    assert "looks like a secret" in hive.refused(
        "vault_save", project=leak, title="a", content="b", type="task"
    )
    assert "looks like a secret" in hive.refused("vault_context", project=leak)
    assert save(hive, leak, dry_run=True)["filtered_title"] == "pin=[REDACTED]"
    own_files = hive.vault.data_folder
    hive.close()
    stored = [
        *hive.snapshot().values(),
        *(file.read_bytes() for file in own_files.iterdir() if file.is_file()),
    ]
    assert secret.encode() not in b"".join(stored)
    assert secret not in hive.git("log", "-p") + caplog.text + "".join(hive.snapshot())


def test_a_readonly_connection_recalls_but_cannot_remember(vault):
    reader, saved = Caller("reader", "readonly"), save(vault)
    assert ask(vault, "vault_get", reader, id=saved["id"])["found"]
    for tool in ("vault_save", "vault_update", "vault_session_start", "vault_sdd_phase", "capture_lesson"):
        assert "profile" in vault.refused(tool, reader)
