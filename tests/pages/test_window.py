"""Each page in Chromium, used as a person would."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from hive_desktop.base.locations import bundled
from tests.support.browser import follow, serious_violations, update, window
from tests.support.scratch import eventually, note

SCRIPT = "<img src=x onerror=window.ran=1><script>window.ran=1</script>"


def row(page, text):
    return page.locator("main li").filter(has_text=text).first


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def toast(page, text):
    return page.locator(".toast").filter(has_text=text)


def test_health_follows_edits_and_a_previewed_fix_can_be_undone(box, page):
    page.goto("/")
    box.put("typo.md", "See [[vault-convention]].\n")
    issue = row(page, "typo.md")
    expect(issue.get_by_role("link", name="Open in Obsidian")).to_have_attribute(
        "href", re.compile(r"^obsidian://open\?path=.*typo\.md$")
    )
    press(issue, "Preview fix")
    expect(page.locator("dialog .added")).to_contain_text("See [[vault-conventions]].")
    assert box.read("typo.md") == "See [[vault-convention]].\n"
    press(page, "Apply fix")
    expect(issue).to_be_hidden()
    assert box.read("typo.md") == "See [[vault-conventions]].\n"
    press(toast(page, "Fixed typo.md"), "Undo")
    expect(issue).to_be_visible()


def test_a_live_refresh_keeps_focus_typing_ticks_open_diffs_and_scroll(box, page):
    box.put("live/m.md", "line\n" * 100)
    page.set_viewport_size({"width": 1180, "height": 400})
    page.goto("/changes")
    page.get_by_label("Select live/m.md").check()
    row(page, "m.md").get_by_role("button").click()
    diff, message = page.get_by_label("Diff"), page.get_by_label("Commit message")
    diff.evaluate("diff => diff.scrollTo(0, 200)")
    message.fill("half a mess")
    page.evaluate("scrollTo(0, 90)")

    box.put("live/a.md", "listed above the others")
    box.put("live/m.md", "line\n" * 100 + "newest\n")
    expect(page.locator("#held")).to_be_visible()
    assert page.evaluate("scrollY") == 90
    update(page)
    expect(row(page, "a.md")).to_be_visible()
    expect(diff).to_contain_text("newest")
    assert diff.evaluate("diff => diff.scrollTop") == 200
    page.keyboard.type("age")
    page.keyboard.press("Enter")
    expect(row(page, "m.md")).to_be_hidden()
    assert box.git("log", "--format=%s", "--name-only", "--", "live").split("\n\n") == [
        "half a message",
        "live/m.md\n",
    ]
    expect(message).to_have_value("")
    page.set_viewport_size({"width": 1180, "height": 780})


def test_changes_tells_an_agents_edit_from_the_users(box, agent, owner, page):
    owner.post("/settings/save", data={"commit_tick_s": "999"})
    agent.call("vault_write", path="theirs.md", content="by an agent")
    box.put("mine.md", "by me")
    page.goto("/changes")
    expect(row(page, "theirs.md").locator(".badge")).to_have_text(["test-agent", "added"])
    expect(row(page, "mine.md").locator(".badge")).to_have_text(["You", "added"])
    page.get_by_role("button", name="Commit all").click()
    expect(page.get_by_text("Everything is committed")).to_be_visible()
    assert box.git("status", "--porcelain") == ""


def test_a_commit_that_leaves_a_file_out_is_an_alert(box, page):
    attributes = box.put(".git/info/attributes", "*.big filter=broken\n")
    box.git("config", "filter.broken.clean", "no-such-program")
    box.git("config", "filter.broken.required", "true")
    refused = box.put("film.big", "x")
    box.put("taken.md", "x")
    try:
        page.goto("/changes")
        expect(row(page, "film.big")).to_be_visible()
        expect(row(page, "taken.md")).to_be_visible()
        page.get_by_role("button", name="Commit all").click()
        expect(page.locator("#toasts [role=alert]")).to_contain_text("film.big")
    finally:
        refused.unlink()
        attributes.unlink()


def test_search_answers_as_you_type_and_works_from_the_keyboard(page):
    page.goto("/")
    page.keyboard.press("/")
    expect(page.get_by_label("Search the vault")).to_be_focused()
    page.keyboard.type("retry backoff")
    preview = page.get_by_label("Preview")
    expect(preview.locator(".note h2").first).to_have_text("Retry with backoff")
    expect(preview.get_by_label("Backlinks")).to_contain_text("webhook-runbook.md")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#results a").nth(1)).to_have_attribute("aria-current", "true")
    page.get_by_label("Type", exact=True).fill("runbook")
    expect(page.locator("#results li")).to_have_count(1)
    page.get_by_text("Regex").click()
    page.get_by_label("Search the vault").fill("(")
    expect(page.get_by_text("That search cannot run")).to_be_visible()
    for key in ("Escape", "g", "m"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", level=1)).to_have_text("Memory")
    page.wait_for_load_state()
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Keyboard shortcuts")


def test_a_note_shows_its_pictures_and_its_links_lead_to_headings(box, page):
    box.put("icon.png", Path(bundled("assets", "icon.png")).read_bytes())
    box.put("far.md", "text\n\n" * 200 + "## The end")
    box.put("near.md", "![[icon.png]] [[far#The end|onward]]")
    eventually(
        lambda: page.goto("/note?path=near.md") and page.locator(".note img, .note [href]").count() == 2
    )
    assert page.locator(".note img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    page.get_by_role("link", name="onward").click()
    expect(page.get_by_role("heading", name="The end")).to_be_in_viewport()


def test_memory_shows_observations_sessions_lessons_and_gates(agent, page):
    page.goto("/memory")
    agent.call("vault_session_start", project="recipe-box", goal="Halve a recipe")
    agent.call(
        "vault_save", project="recipe-box", title="Keep fractions", content="No floats", type="decision"
    )
    agent.call("vault_sdd_phase", project="recipe-box", phase="apply")
    agent.call("vault_search", query="cup", rank_by="reinforcements")
    expect(row(page, "Keep fractions")).to_contain_text("decision")
    for tab, text in (("Sessions", "1 observation"), ("Lessons", "used 1 time"), ("SDD phases", "Gate shut")):
        page.get_by_role("link", name=tab, exact=True).click()
        expect(page.locator("main li").first).to_contain_text(text)


def test_settings_apply_at_once(box, agent, page):
    box.put("diary/today.md", "private")
    page.goto("/settings?show=vault")
    page.get_by_label("More keywords").fill("doorcode")
    page.get_by_label("Try it").fill("doorcode: 4711 stays")
    expect(page.locator("output")).to_have_text("doorcode: [REDACTED] stays")
    press(page, "Add to Hidden folders")
    page.get_by_role("treeitem", name="diary").click()
    press(page, "Hide")
    expect(toast(page, "Added “diary”")).to_be_visible()
    assert "private" not in agent.refused("vault_query", path="diary/today.md")
    expect(page.get_by_label("More keywords")).to_have_value("doorcode")

    page.get_by_label("Pause agents' writes").check()
    eventually(lambda: agent.attempt("vault_write", path="paused.md", content="x")[0])
    page.goto("/")
    press(page, "Resume")
    expect(page.get_by_text("Agents' writes are paused")).to_be_hidden()

    page.goto("/settings")
    for theme, scheme in (("Dark", "dark"), ("Light", "light")):
        page.get_by_text(theme, exact=True).click()
        expect(page.locator("html")).to_have_css("color-scheme", scheme)
    page.get_by_text("System", exact=True).click()
    eventually(lambda: (box.home / "theme").read_text() == "system")


def test_a_scroll_is_switched_and_edited_but_never_over_an_edit_made_meanwhile(box, agent, page):
    page.goto("/scrolls")
    press(page, "New scroll")
    page.get_by_label("Name").fill("a/b")
    page.get_by_label("Guidance").fill("Be brief.")
    press(page, "Create")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("no slash")
    page.get_by_label("Name").fill("Style")
    press(page, "Create")
    page.get_by_label("Switches for").select_option("projects/recipe-box")
    page.get_by_label("Style, for projects/recipe-box").uncheck()
    expect(row(page, "Style")).to_contain_text("On for every project but projects/recipe-box")
    assert "Be brief." in agent.call("vault_context", project="billing-api")

    path = "scrolls/Style.md"
    box.put(path, original := box.read(path).replace("\n", "\r\n"))
    follow(page, "Edit")
    editor = page.get_by_label("The file's text")
    editor.fill(editor.input_value() + "Mine.\n")
    page.keyboard.press("Control+s")
    expect(toast(page, "Saved")).to_be_visible()
    assert box.read(path) == original + "Mine.\r\n"

    box.put(path, theirs := original + "From Obsidian.\r\n")
    press(page, "Save")
    expect(page.locator("dialog .removed")).to_contain_text("From Obsidian.")
    assert box.read(path) == theirs
    press(page, "Replace it with my text")
    eventually(lambda: box.read(path) == original + "Mine.\r\n")


def test_the_editor_drops_no_save_while_the_resident_is_slow(box, browser):
    box.put("slow.md", "")
    with window(browser, box) as page:
        page.goto("/edit?path=slow.md")
        saves, refreshes = [], []
        page.route("**/edit/save*", lambda route: saves.append(route))
        page.route("**/edit?path=*", lambda route: refreshes.append(route))
        for text in ("one", "one two"):
            page.get_by_label("The file's text").fill(text)
            page.keyboard.press("Control+s")
        for _ in range(2):
            eventually(lambda: page.title() and saves)  # Playwright hears of requests only while it is called
            saves.pop().continue_()
        expect(page.locator("#editor")).not_to_have_attribute("aria-busy", "true")
        assert box.read("slow.md") == "one two"
        assert saves == []


def test_a_skill_is_created_versioned_and_copied_to_a_host(box, page):
    page.goto("/skills")
    press(page, "New skill")
    for label, text in (("Name", "review"), ("What it does", "Reviews code."), ("Instructions", "Read it.")):
        page.get_by_label(label).fill(text)
    press(page, "Create")
    press(row(page, "review"), "History")
    expect(page.get_by_text("Version 1")).to_be_visible()
    press(page, "Preview")
    expect(page.get_by_role("dialog")).to_contain_text("to be written")
    copy = Path(box.env["HOME"], ".claude/skills/review/SKILL.md")
    assert not copy.exists()
    press(page, "Copy")
    expect(page.get_by_role("dialog")).to_contain_text("Copied to")
    assert "Read it." in copy.read_text()


def test_rules_are_tried_saved_and_checked(box, page):
    box.put("draft.md", "fine\nTBD\n")
    page.goto("/sentinel/rules")
    page.get_by_label("Try them on").fill("This is TBD")
    expect(page.locator("output")).to_contain_text("Line 1, warning no-placeholders")
    press(page, "Save")
    expect(toast(page, "Saved")).to_be_visible()
    follow(page, "Close")
    press(page, "Check the vault")
    expect(page.get_by_role("dialog")).to_contain_text("draft.md, line 2")


def test_a_members_token_is_shown_once_and_revoking_it_is_audited(box, page):
    page.goto("/team")
    page.get_by_label("Name").fill("build-bot")
    press(page, "Add and show the token")
    token = page.locator("#token").inner_text()
    assert box.http(token).get("/").status_code == 200
    press(page, "Done")
    press(row(page, "build-bot"), "Revoke")
    press(page.get_by_role("dialog"), "Revoke")
    expect(row(page, "build-bot")).to_contain_text("revoked")
    assert box.http(token).get("/").status_code == 401
    assert token not in page.content()
    page.goto("/audit")
    page.get_by_label("Action").fill("team_revoke")
    expect(page.locator("tbody tr")).to_have_text([re.compile("member build-bot")])


def test_sync_says_what_is_missing_and_then_pushes(box, page, tmp_path):
    page.goto("/sync")
    press(page, "Sync now")
    expect(page.locator(".toast[role=alert]")).to_contain_text("remote")
    box.git("init", "-q", "--bare", str(tmp_path))
    box.git("remote", "add", "origin", str(tmp_path))
    box.git("push", "-q", "-u", "origin", "main")
    box.commit_all("to be sent")
    press(page, "Sync now")
    expect(toast(page, "In step with origin/main")).to_be_visible()
    assert "to be sent" in box.git("log", "--format=%s", "origin/main")


def test_script_in_a_name_body_tag_or_agent_stays_text(box, page):
    name = f"{SCRIPT.partition('><')[0]}>.md"
    try:
        box.put(
            name,
            note(
                tags=f'["{SCRIPT}"]', body=f"xyzzy {SCRIPT} [[{SCRIPT}]] ![](https://example.invalid/a.png)"
            ),
        )
    except OSError:
        pytest.skip("This system allows no angle brackets in a file's name")
    box.connect(SCRIPT[:40]).call("vault_save", title=SCRIPT, content=SCRIPT, type="task", tags=[SCRIPT])
    for address in (
        "/?kind=unwritten_note",
        "/changes",
        "/activity?show=calls",
        "/search?q=xyzzy",
        "/memory",
        "/audit",
        f"/edit?path={name}",
    ):
        page.goto(address)
        expect(page.locator("main")).to_contain_text("<img src=x onerror=window.ran=1>")
        assert page.locator("main script, main [onerror], main img[src]").count() == 0
        assert page.evaluate("window.ran") is None


def test_a_vault_that_vanishes_says_so_and_comes_back(box, page):
    page.goto("/memory")
    page.get_by_label("Find observations").fill("half-typed")
    away = box.root.rename(box.root.with_name("away"))
    try:
        expect(page.locator("#banner p")).to_have_text("The vault is out of reach")
        expect(page.get_by_label("Find observations")).to_have_value("half-typed")
        page.reload()
        expect(page.get_by_role("heading", name="The vault is out of reach")).to_be_visible()
    finally:
        away.rename(box.root)
    expect(page.get_by_role("heading", level=1)).to_have_text("Memory")


def test_a_page_recovers_from_an_absence_too_short_for_the_watcher(box, page):
    for _ in range(3):
        away = box.root.rename(box.root.with_name("away"))
        try:
            page.goto("/memory")
        finally:
            away.rename(box.root)
        expect(page.get_by_role("heading", level=1)).to_have_text("Memory")


@pytest.mark.parametrize(
    "address",
    [
        "/", "/changes", "/activity", "/search?q=rain", "/note?path=Welcome.md", "/edit?path=Welcome.md",
        "/memory?show=lessons", "/memory?show=sdd", "/scrolls", "/skills", "/sentinel", "/sync", "/team", "/audit",
        "/settings", "/settings?show=vault", "/setup/browse", "/note?path=missing.md",
    ],
)  # fmt: skip
def test_every_page_is_accessible_in_both_themes_and_fits_800_pixels(page, address):
    page.set_viewport_size({"width": 800, "height": 780})
    page.goto(address)
    assert serious_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 800
