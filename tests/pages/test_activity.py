"""The Activity page in Chromium: sessions, their diffs and Undo."""

import re

from playwright.sync_api import expect

from tests.support.browser import look_away, serious_violations, update

TEXT = "Leave on Monday.\nTake the night train.\n"


def row(page, text):
    return page.locator("#calls li").filter(has_text=text).first


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def test_a_session_is_one_story_with_one_diff_and_one_undo(box, page):
    for name in "abc":
        box.put(f"Trip/{name}.md", f"# {name}\n{TEXT}")
    box.put("links.md", "[[c]]\n")
    before, cursor = box.snapshot(), box.connect("cursor")
    for name in "abc":
        cursor.call("vault_patch", path=f"Trip/{name}.md", find="Monday", replace="Tuesday")
    cursor.call("vault_move", path="Trip/c.md", to="Trip/d.md")
    box.put("Trip/a.md", "# a\nLeave on Friday.\nTake the night train.\nMine.\n")

    page.goto("/activity")
    story = row(page, "cursor")
    expect(story).to_contain_text(re.compile(r"cursor, .*\d\d:\d\d: edited 3 notes, moved 1"))
    expect(story.get_by_role("link", name="Trip/d.md")).to_have_attribute("href", re.compile("^/note"))
    button(story, "Diff").click()
    expect(story).to_contain_text("Moved Trip/c.md → Trip/d.md")
    expect(story.locator(".added").filter(has_text="Tuesday")).to_have_count(3)

    button(story, "Undo").click()
    expect(page.get_by_role("dialog")).to_contain_text("'Trip/a.md' has been edited since")
    assert "Tuesday" in box.read("Trip/b.md")
    button(page, "Undo anyway").click()
    toast = page.locator(".toast").filter(has_text="Undid 4 changes")
    expect(toast).not_to_contain_text("vault_")
    expect(story).to_contain_text("Undone")
    expect(story.locator(".what")).to_have_css("text-decoration-line", "line-through")
    expect(row(page, "undid 4 changes")).to_contain_text("You")
    assert box.snapshot() == before | {"Trip/a.md": f"# a\n{TEXT}Mine.\n".encode()}
    assert serious_violations(page) == []

    button(row(page, "undid 4 changes"), "Undo").click()
    expect(button(story, "Undo")).to_be_visible()
    story.get_by_role("link", name="4 changes").click()
    expect(page.locator("#calls li")).to_have_count(4)
    expect(row(page, "vault_move")).to_contain_text("cursor moved Trip/c.md → Trip/d.md")


def test_a_sessions_open_diff_keeps_up_with_what_undo_would_take_back(box, page):
    zed = box.connect("zed")
    zed.call("vault_write", path="scratch.md", content="Brief.\n", operation="create")
    zed.call("vault_delete", path="scratch.md")
    page.goto("/activity")
    story = row(page, "zed")
    button(story, "Diff").click()
    expect(story).to_contain_text("leave every file as it was")
    look_away(page)
    # More than one reply to an agent holds.
    text = f"{'word ' * 40}\n" * 200 + "The end.\n"
    zed.call("vault_write", path="kept.md", content=text, operation="create")
    expect(story.locator(".added").last).to_contain_text("The end.")
    expect(story.locator(".added").filter(has_text="word")).to_have_count(200)


def test_a_member_undoes_their_own_session(box, owner, browser):
    path = "50_work/billing-api/11-tasks.md"
    before = box.read(path)
    token = owner.post("/admin/members", json={"name": "ann", "projects": ["billing-api"]}).json()["token"]
    box.http(token).post("/api/v1/ops/vault_write", json={"path": path, "content": "By Ann."})
    with browser.new_context(base_url=box.status()["url"]) as context:
        page = context.new_page()
        page.goto("/activity")
        page.get_by_label("Your token").fill(token)
        with page.expect_event("load"):
            button(page, "Sign in").click()
        button(row(page, "ann"), "Undo").click()
        expect(row(page, "undid 1 change")).to_contain_text("You")
    assert box.read(path) == before


def test_rows_hold_still_as_calls_arrive_and_offer_only_what_works(box, agent, page):
    for name in "abc":
        box.put(f"Wide/{name}.md", f"{name} #widely\n")
    box.put("undo.md", "one\n")
    agent.call("vault_rename_tag", old="widely", new="far")
    agent.call("vault_move", path="Wide", to="Wider")
    agent.call("vault_qa_checkpoint", project="billing-api", phase="apply", status="pass", score=90)
    agent.call("vault_patch", path="undo.md", find="one", replace="two")
    page.goto("/activity?show=calls")
    expect(row(page, "vault_rename_tag")).to_contain_text("Wider/a.md and 2 more")
    expect(row(page, "vault_move")).to_contain_text("Wide/ → Wider/")
    button(row(page, "vault_move"), "Diff").click()
    expect(row(page, "vault_move")).to_contain_text("Moved Wide/ → Wider/ (3 files)")
    button(row(page, "vault_move"), "Diff").click()
    expect(button(row(page, "vault_qa_checkpoint"), "Undo")).to_have_count(0)

    # Another write would take the place of the row that is about to be undone.
    patch = row(page, "undo.md")
    look_away(page)
    button(patch, "Undo").hover()
    place = patch.bounding_box()
    agent.call("vault_write", path="Wider/a.md", content="Later.\n")
    expect(page.locator("#held")).to_be_visible()
    assert patch.bounding_box() == place
    page.mouse.down()
    page.mouse.up()
    expect(patch).to_contain_text("Undone")
    assert box.read("undo.md") == "one\n" and "Later." in box.read("Wider/a.md")

    # More reads than a page holds.
    button(patch, "Diff").click()
    look_away(page)
    for _ in range(30):
        agent.call("vault_query", path="Wider/b.md")
    expect(page.locator("#held")).to_be_visible()
    expect(patch.locator(".added")).to_contain_text("two")
    update(page)
    expect(row(page, "Wider/b.md")).to_contain_text("test-agent vault_query")
