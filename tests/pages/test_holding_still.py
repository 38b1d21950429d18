"""What the scripts do for every page: holding still, drafts, paging, shortcuts and the sidebar."""

import re

from playwright.sync_api import expect

from tests.support.browser import look_away, update


def observe(agent, title):
    agent.call("vault_save", project="recipe-box", title=title, content=f"All about {title}", type="decision")


def listed(page, title):
    return page.get_by_role("link", name=title, exact=True)


def test_an_update_waits_for_pointer_focus_and_selection_and_says_so(box, agent, page):
    observe(agent, "Almonds")
    page.goto("/memory?project=recipe-box")
    first, notice = listed(page, "Almonds"), page.locator("#held")

    first.hover()
    place, before = first.bounding_box(), page.locator("main").inner_html()
    observe(agent, "Barley")
    expect(notice).to_contain_text("This page has changed")
    assert (first.bounding_box(), page.locator("main").inner_html()) == (place, before)
    look_away(page)
    expect(listed(page, "Barley")).to_be_visible()
    expect(notice).to_be_hidden()

    page.keyboard.press("j")
    observe(agent, "Capers")
    expect(notice).to_be_visible()
    expect(listed(page, "Capers")).to_be_hidden()
    page.keyboard.press(".")
    expect(listed(page, "Capers")).to_be_visible()
    expect(listed(page, "Barley")).to_be_focused()

    look_away(page)
    page.get_by_text("All about Almonds").select_text()
    next(path for path in box.root.rglob("*.md") if "All about Almonds" in path.read_text()).unlink()
    expect(notice).to_be_visible()
    assert page.evaluate("String(getSelection())").strip() == "All about Almonds"
    update(page)
    expect(first).to_be_hidden()


def test_a_half_typed_message_and_a_tick_outlive_their_form(box, owner, page):
    owner.post("/changes/commit", data={"everything": "1"})
    box.put("draft.md", "one")
    page.goto("/changes")
    message, tick = page.get_by_label("Commit message"), page.get_by_label("Select draft.md")
    tick.check()
    message.fill("half a mess")
    owner.post("/changes/commit", data={"everything": "1"})
    expect(page.locator("#held")).to_be_visible()
    expect(message).to_be_focused()
    update(page)
    expect(message).to_be_hidden()
    box.put("draft.md", "two")
    expect(message).to_have_value("half a mess")
    expect(tick).to_be_checked()


def test_the_second_click_of_two_never_reaches_the_next_row(box, page):
    careful = box.connect("careful", HIVE_REVIEW_FOLDERS="Asked")
    for name in ("one", "two", "three"):
        careful.call("vault_write", path=f"Asked/{name}.md", content="Proposed", operation="create")
    page.goto("/review")
    cards, reject = page.locator(".proposal"), page.get_by_role("button", name="Reject", exact=True)
    reject.first.click()
    expect(cards).to_have_count(2)
    assert reject.first.evaluate("button => button.matches(':hover')")
    with page.expect_request("**/review/reject*") as sent:
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        wanted = cards.last.locator("[name=id]").first.input_value()
        reject.last.click()
    assert f"id={wanted}" in sent.value.post_data.split("&")
    page.keyboard.press("?")
    expect(page.locator("#page-shortcuts")).to_contain_text("aAccept")


def test_a_page_past_the_last_shows_the_last(agent, page):
    observe(agent, "Dill")
    for address in ("/memory?offset=500", "/memory?q=dill&offset=500", "/search?q=dill&offset=500"):
        page.goto(address)
        expect(page.locator("main li").filter(has_text="Dill").first).to_be_visible()
        expect(page).to_have_url(re.compile("offset=0"))


def test_team_and_guidance_pages_are_folded_away_yet_reachable(page):
    page.goto("/memory")
    pages = page.get_by_role("navigation", name="Pages")
    daily = ["Health", "Review", "Activity", "Changes", "Search", "Memory", "Settings"]
    expect(pages.get_by_role("link")).to_contain_text(daily)
    expect(pages.get_by_role("link")).to_have_count(len(daily))
    with page.expect_event("load"):
        page.keyboard.type("gk")
    expect(pages.get_by_role("link", name="Skills")).to_have_attribute("aria-current", "page")

    page.set_viewport_size({"width": 800, "height": 780})
    pages.get_by_title("Sharing").click()
    page.goto("/memory")
    expect(pages.get_by_role("link", name="Audit log")).to_be_visible()
    expect(pages.get_by_role("link", name="Skills")).to_be_hidden()
