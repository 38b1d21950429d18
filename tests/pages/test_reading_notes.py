"""Reading a note, by itself and in Search's preview, while the vault changes."""

import re

from playwright.sync_api import expect

from tests.support.browser import look_away
from tests.support.scratch import eventually

PROPERTIES = """---
tags: one, two
Type: field-guide
source: https://example.invalid/a
paper: zotero://select/items/1_AB
see: "[[Welcome]]"
scan: file:///C:/a.pdf
---
"""
LONG = PROPERTIES + "Filler.\n\n" * 150 + "> [!note]- Folded\n> The **quokka** smiles.\n\n" + "More.\n\n" * 50


def test_the_preview_scrolls_to_the_hit_and_stays_on_its_note(box, page):
    path = box.put("animals.md", LONG)
    eventually(lambda: page.goto("/search?q=quokka") and page.locator("#results li").count())
    preview = page.get_by_label("Preview")
    expect(preview.get_by_text("smiles")).to_be_in_viewport()
    scrolled = preview.evaluate("pane => pane.scrollTop")

    box.put("quokka.md", "# Quokka\n\nquokka quokka")
    expect(page.locator("#results li").first).to_contain_text("quokka.md")
    path.rename(path.with_name("beasts.md"))
    expect(preview.get_by_role("link", name="beasts.md")).to_be_visible()
    assert preview.evaluate("pane => pane.scrollTop") == scrolled

    page.get_by_label("Search the vault").fill("filler")
    expect(preview.get_by_text("Filler.").first).to_be_in_viewport()
    for name, value in (("Tag", "two"), ("Status", "active")):
        page.get_by_label(name, exact=True).focus()
        expect(page.locator(f"#{name.lower()}-values option").filter(has_text=value).first).to_be_attached()


def test_properties_have_tags_and_links_and_a_renamed_note_is_followed(box, owner, page):
    path = box.put("first.md", PROPERTIES + "Text\n")
    eventually(lambda: page.goto("/note?path=first.md") and page.get_by_role("link", name="Welcome").count())
    links = page.locator(".properties a[href]")
    expect(links).to_have_text(
        ["one", "two", re.compile("^https"), re.compile("^zotero"), "Welcome", re.compile("^file")]
    )
    links.last.click()
    expect(page.locator(".toast")).to_contain_text("file:///C:/a.pdf")
    look_away(page)
    path = path.rename(path.with_name("second.md"))
    expect(page.get_by_role("heading", level=1)).to_have_text("second")
    expect(page).to_have_url(re.compile("second.md"))

    page.goto("/edit?path=first.md")
    editor, version = page.get_by_label("The file's text"), page.locator("[name=version]").input_value()
    editor.fill("Typed")
    path = path.rename(path.with_name("third.md"))
    expect(page.get_by_role("heading", level=1)).to_have_text("Edit third.md")
    expect(editor).to_have_value("Typed")

    # A save can also arrive before the page has heard of the rename.
    owner.post("/edit/save", data={"path": "second.md", "version": version, "text": "Early"})
    assert (path.read_text().strip(), (box.root / "second.md").exists()) == ("Early", False)
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Replace it with my text").click()
    eventually(lambda: path.read_text().strip() == "Typed")


def test_obsidians_strict_line_breaks_are_followed(hive):
    hive.put("a.md", "one\ntwo")
    assert not hive.result("view_rendering", path="a.md").strict_breaks
    hive.put(".obsidian/app.json", '{"strictLineBreaks": true}')
    assert hive.result("view_rendering", path="a.md").strict_breaks


def test_a_link_between_two_prices_is_a_link(hive):
    hive.put("Lunch.md", "")
    hive.put("a.md", "$10 for [[Lunch]], or US$5. But $x [[Lunch]]$ is maths.")
    hive.call("vault_move", path="Lunch.md", to="Dinner.md")
    assert hive.read("a.md") == "$10 for [[Dinner]], or US$5. But $x [[Lunch]]$ is maths."
