"""Putting memory right on the Memory page, and the marks on what no longer holds."""

import json

from playwright.sync_api import expect

from tests.support.browser import serious_violations


def observe(agent, title, content="As agreed.", **more):
    arguments = {"project": "recipe-box", "type": "decision", "title": title, "content": content, **more}
    saved = json.loads(agent.call("vault_save", **arguments))
    return json.loads(agent.call("vault_get", id=saved["id"]))["observation"]


def row(page, title):
    return page.locator("main li").filter(has=page.locator(".title", has_text=title))


def press(within, name):
    within.get_by_role("button", name=name).click()


def test_a_correction_loads_the_whole_text_and_survives_edits_elsewhere(box, agent, page):
    long = "\n<b>bold</b> </textarea>\n" + "word " * 300
    saved = observe(agent, "Weigh flour", long)
    page.goto("/memory")
    press(row(page, "Weigh flour"), "Correct")
    dialog = page.locator("#dialog")
    expect(dialog.locator("textarea")).to_have_value(saved["content"])
    dialog.get_by_label("Title").fill("Weigh <all>")
    agent.call("vault_update", id=saved["id"], content="The agent's newer text")
    press(dialog, "Save")
    expect(dialog).to_contain_text("edited elsewhere")
    expect(dialog.get_by_label("Title")).to_have_value("Weigh <all>")
    assert serious_violations(page) == []

    note = box.root / saved["path"]
    kept = note.read_bytes()
    note.unlink()
    press(dialog, "Save anyway")
    expect(dialog.get_by_role("alert")).to_contain_text("What you typed is still here")
    note.write_bytes(kept)
    press(dialog, "Save anyway")
    expect(row(page, "Weigh <all>")).to_contain_text("The agent's newer text")
    assert note.read_bytes() == kept.replace(b"# Weigh flour", b"# Weigh <all>")


def test_a_superseded_entry_is_marked_wherever_it_shows(agent, page):
    old = observe(agent, "Measure in cups")
    observe(agent, "Measure in grams", "Scales are cheap.", supersedes=old["id"])
    for address in ("/search?q=cups&mode=obsidian", "/search?q=Measure+in+cups"):
        page.goto(address)
        expect(page.get_by_label("Results").locator(".badge", has_text="superseded")).to_have_count(1)
    page.goto(f"/note?path={old['path']}")
    expect(page.locator(".preview .notice")).to_contain_text("Superseded by Measure in grams")
    page.goto("/memory")
    expect(row(page, "Measure in grams")).to_contain_text("Replaces Measure in cups")
    expect(page.locator("main li").last.get_by_role("link", name="Measure in grams")).to_be_visible()
    assert serious_violations(page) == []
    press(row(page, "Measure in cups"), "Bring back")
    expect(page.locator(".retired, .lineage")).to_have_count(0)


def test_each_kind_is_archived_and_brought_back_and_a_removal_is_undone(box, agent, page):
    agent.call("vault_session_end", project="recipe-box", summary="See [[Welcome|the tour]] next.")
    page.goto("/memory?show=sessions")
    expect(row(page, "Handover")).to_contain_text("See the tour next.")
    for tab, title in (("sessions", "Handover"), ("records", "The tablet holds"), ("lessons", "Floats make")):
        page.goto(f"/memory?show={tab}")
        press(row(page, title), "Archive")
        expect(page.locator("main li").last).to_contain_text(title)
        expect(row(page, title).locator(".badge").first).to_have_text("archived")
        press(row(page, title), "Bring back")
        expect(page.locator(".retired")).to_have_count(0)
    press(row(page, "Floats make"), "Remove")
    press(page.locator("#confirm"), "Remove")
    expect(row(page, "Floats make")).to_have_count(0)
    press(page.locator(".toast", has_text="Removed the lesson"), "Undo")
    expect(row(page, "Floats make")).to_be_visible()


def test_members_get_only_the_buttons_of_their_profile(box, owner):
    for profile, expected in (("readonly", []), ("agent", ["archive"]), ("admin", ["archive", "remove"])):
        token = owner.post("/admin/members", json={"name": profile, "profile": profile}).json()["token"]
        html = box.http(token).get("/memory?show=lessons").text
        assert "Floats make" in html
        assert [verb for verb in ("archive", "remove") if f"/memory/{verb}" in html] == expected
