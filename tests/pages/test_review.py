"""The Review page, by keyboard, while agents and the user go on working."""

from playwright.sync_api import expect

from tests.support.browser import look_away, serious_violations, update
from tests.support.scratch import eventually

DAY = "Journal/day.md"


def test_proposals_are_accepted_edited_and_rejected_by_keyboard(box, page):
    box.put(DAY, "Rain at noon.\n")
    host = box.connect("cursor", HIVE_REVIEW_FOLDERS="Journal")
    host.call("vault_patch", path=DAY, find="Rain", replace="<b>Sun</b>")
    for name in "bcde":
        host.call("vault_write", path=f"Journal/{name}.md", content=f"Draft {name}.\n", operation="create")
    page.goto("/review")
    cards, keys = page.locator(".proposal"), page.keyboard
    expect(cards.first.locator("del, ins")).to_have_text(["Rain", "<b>Sun</b>"])
    assert serious_violations(page) == []

    # What the agent adds while the owner is reading is not accepted unseen.
    keys.press("j")
    host.call("vault_write", path=DAY, content="Unseen.\n")
    expect(page.locator("#held")).to_be_visible()
    keys.press("a")
    expect(page.get_by_role("alert")).to_contain_text("cursor has built on proposal 1")
    update(page)
    expect(cards.first).to_contain_text("Unseen.")
    box.put(DAY, "Rain at dusk.\n")
    keys.press("a")
    expect(cards).to_have_count(4)
    assert box.read(DAY) == "<b>Sun</b> at dusk.\nUnseen.\n"

    keys.press("e")
    expect(page.get_by_role("dialog").locator("textarea")).to_be_focused()
    keys.press("Control+End")
    keys.type("Mine.")
    page.get_by_role("button", name="Accept this text").press("Enter")
    expect(cards).to_have_count(3)
    assert box.read("Journal/b.md").endswith("Draft b.\nMine.")

    expect(cards.first.locator("[data-row]")).to_be_focused()
    keys.press("c")
    keys.type("Not a real day\n")
    keys.press("Tab")
    keys.press("Enter")
    expect(cards).to_have_count(2)
    assert '"Not a real day"' in host.call("vault_list", kind="proposals")
    page.get_by_role("button", name="Undo").last.click()
    expect(cards).to_have_count(3)

    box.put("Journal/e.md", "My own.\n")
    cards.first.locator("[data-row]").focus()
    keys.press("A")
    expect(cards).to_have_count(1)
    expect(cards).to_contain_text("another of that name has been made since")
    assert box.read("Journal/e.md") == "My own.\n"
    page.get_by_role("button", name="Accept anyway").click()
    page.locator("#confirm").get_by_role("button", name="Accept anyway").click()
    expect(page.get_by_role("heading", name="Nothing waits for you")).to_be_visible()
    assert box.read("Journal/e.md").endswith("My own.\n\nDraft e.\n")

    look_away(page)
    page.get_by_role("link", name="Decided").click()
    expect(page.locator("#decided li")).to_have_count(5)
    assert serious_violations(page) == []


def test_a_typed_comment_reaches_the_agent_whichever_button_decides(box, page):
    host = box.connect("zed", HIVE_REVIEW_FOLDERS="Journal")
    for name in "wxyz":
        host.call("vault_write", path=f"Journal/{name}.md", content="Draft.\n", operation="create")
    page.goto("/review")
    cards = page.locator(".proposal")
    for place, comment in ((0, "Shorter"), (1, "Not x"), (3, "Not z")):
        cards.nth(place).get_by_label("Comment").fill(comment)
    cards.first.get_by_role("button", name="Edit").click()
    page.get_by_role("button", name="Accept this text").click()
    page.get_by_role("button", name="Reject these 3").click()
    expect(cards).to_have_count(0)
    told = host.call("vault_list", kind="proposals").splitlines()
    for name, ending in (("w", '"Shorter"'), ("x", '"Not x"'), ("y", "rejected"), ("z", '"Not z"')):
        assert next(line for line in told if f"· 'Journal/{name}.md'" in line).endswith(ending)


def test_a_change_of_line_breaks_alone_is_seen_and_activity_leads_to_it(box, page):
    box.put("Journal/lines.md", "one\ntwo\nthree\n")
    host = box.connect("joiner", HIVE_REVIEW_FOLDERS="Journal")
    host.call("vault_patch", path="Journal/lines.md", find="one\ntwo", replace="one two")
    host.call("vault_patch", path="Journal/lines.md", find="three", replace="\nthree")
    page.goto("/activity?show=calls&actor=joiner")
    # The earlier call's proposal has been built on since.
    page.get_by_role("link", name="Proposed").nth(1).click()
    expect(page.locator(".proposal del")).to_have_text("¶")
    expect(page.locator(".proposal ins").last).to_have_text("¶")
    page.get_by_role("button", name="Reject").click()
    expect(page.locator(".proposal")).to_contain_text("Rejected")


def test_text_typed_while_the_same_words_change_on_disk_can_still_be_accepted(box, page):
    box.put("Journal/plan.md", "Leave on Monday.\n\nTake the train.\n")
    host = box.connect("planner", HIVE_REVIEW_FOLDERS="Journal")
    host.call("vault_patch", path="Journal/plan.md", find="Monday", replace="Tuesday")
    page.goto("/review")
    page.locator(".proposal", has_text="plan.md").get_by_role("button", name="Edit").click()
    dialog = page.get_by_role("dialog")
    dialog.locator("textarea").fill("Leave on Friday.\n\nTake the train.\n")
    dialog.get_by_label("Comment").fill("Too early.")
    box.put("Journal/plan.md", "Leave on Sunday.\n\nTake the bus.\n")
    dialog.get_by_role("button", name="Accept this text").click()
    expect(dialog).to_contain_text("in the same words")
    expect(dialog.locator("pre")).to_contain_text("Sunday")
    expect(dialog.get_by_label("Comment")).to_have_value("Too early.")

    box.put("Journal/plan.md", "Leave on Saturday.\n\nTake the bus.\n")
    dialog.get_by_role("button", name="Accept anyway").click()
    expect(dialog).to_contain_text("changed again since you looked")
    assert "Saturday" in box.read("Journal/plan.md")
    dialog.get_by_role("button", name="Accept anyway").click()
    expect(dialog).to_be_hidden()
    assert box.read("Journal/plan.md") == "Leave on Friday.\n\nTake the bus.\n"


def test_a_program_over_rest_is_told_that_its_write_waits_and_cannot_reach_the_page(box, owner):
    (box.root / "Inbox").mkdir()
    with (box.home / "config.toml").open("a") as config:
        config.write(f'\n[vaults."{box.root.as_posix()}"]\nreview_folders = ["Inbox"]\n')
    eventually(lambda: "review_folders" in owner.get("/admin/audit").text)
    reply = box.http().post("/api/v1/ops/vault_write", json={"path": "Inbox/a.md", "content": "x"})
    assert (reply.status_code, reply.json()["state"], reply.json()["paths"]) == (
        202,
        "pending",
        ["Inbox/a.md"],
    )
    assert box.http().post("/api/v1/ops/accept_proposals", json={"all": True}).status_code == 403
    assert box.http().get("/review").status_code == 403
    assert not (box.root / "Inbox/a.md").exists()
