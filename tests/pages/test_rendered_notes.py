"""The note page with embeds, results and bases, in Chromium."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.support.browser import follow, look_away, serious_violations
from tests.support.scratch import eventually

SCRIPT = "<img src=x onerror=window.ran=1><script>window.ran=1</script>"
FILMS = """filters: file.inFolder("films")
views:
  - {type: table, name: All, order: [file.name, said]}
  - {type: table, name: Good, filters: stars > 3, order: [file.name, stars], summaries: {stars: Sum}}
"""


def open_note(page, path, **query):
    page.goto("/note?" + urlencode({"path": path} | query))


def test_the_samples_welcome_note_shows_its_base(page):
    open_note(page, "Welcome.md")
    expect(page.locator(".result tbody tr")).to_have_count(4)
    page.get_by_role("link", name="By project").click()
    expect(page.locator(".result .group")).to_have_text(["billing-api", "recipe-box", "weather-station"])


def test_a_base_opens_as_a_live_table_with_its_views_and_its_source(box, page):
    box.put("films/Alien.md", f"---\nstars: 5\nsaid: '{SCRIPT} **a** | b'\n---\n")
    box.put("films/Cats.md", "---\nstars: 1\nsaid: 1. no list\n---\n")
    box.put("Films.base", FILMS)
    open_note(page, "Films.base")
    expect(page.locator("tbody td")).to_have_text(["Alien", f"{SCRIPT} **a** | b", "Cats", "1. no list"])
    assert page.evaluate("window.ran") is None

    page.get_by_role("link", name="Good").click()
    expect(page.locator("tfoot")).to_have_text("Sum 5")
    box.put("films/Cats.md", "---\nstars: 4\n---\n")
    expect(page.locator("tfoot")).to_have_text("Sum 9")
    look_away(page)
    box.put("Films.base", FILMS.replace("Good", "Best"))
    expect(page.locator(".notice")).to_contain_text(["There is no view 'Good'."])

    page.get_by_role("link", name="Source").click()
    expect(page.locator("article pre")).to_contain_text("name: Best")


def test_a_note_shows_embeds_results_what_is_not_evaluated_and_links_in_properties(box, page):
    for folder in ("here", "there"):
        box.put(f"{folder}/Plan.md", f"The plan {folder}.")
    box.put("there/Part.md", "# Wanted\nSee [[Plan]] <b>open\n\n# Other\n```\nunclosed")
    box.put(
        "here/Host.md",
        f"---\nup: ['[[Part|the part]]', '{SCRIPT}']\n---\n![[Part#Wanted]]\n\n![[Part#Other]]\n\nOwn text\n\n"
        f"> [!note]\n> ```query\n> path:there/Plan\n> ```\n\n```dataviewjs\n{SCRIPT}\n```\n\n"
        '![`$= " onload="window.ran=1`](https://example.invalid/a.png)\n',
    )
    open_note(page, "here/Host.md")
    expect(page.locator(".callout .result li")).to_have_text(["Plan"])
    expect(page.locator(".note > p").filter(has_text="Own text")).to_be_visible()
    expect(page.locator("div.unevaluated")).to_have_text(f"Not evaluated. JavaScript is never run. {SCRIPT}")
    expect(page.locator(".properties dd")).to_have_text(f"the part, {SCRIPT}")
    assert page.evaluate("window.ran") is None
    assert serious_violations(page) == []

    page.locator(".embedded").get_by_role("link", name="Plan").click()
    expect(page.locator(".note")).to_have_text("The plan there.")
    open_note(page, "here/Host.md")
    follow(page, "the part")
    expect(page.locator("h1")).to_have_text("Part")


def test_a_long_result_leads_to_all_its_rows(box, page):
    for number in range(130):
        box.put(f"many/n{number}.md", "")
    box.put("Many.md", "```base\nfilters: file.folder == 'many'\n```\n")
    open_note(page, "Many.md")
    follow(page, "Show all 130")
    page.get_by_role("link", name="Next").click()
    expect(page.locator("tbody td")).to_have_text([f"n{number}" for number in range(100, 130)])


def test_only_a_task_gets_a_box(box, owner):
    blocks = "".join(f'```dataview\n{each} FROM "Boxes"\n```\n' for each in ("TASK", "LIST WITHOUT ID said"))
    box.put("Boxes.md", f"said:: [x] no task\n\n- [ ] a task\n\n{blocks}")
    eventually(lambda: ">[x] no task" in owner.get("/note?path=Boxes.md").text)
    assert owner.get("/note?path=Boxes.md").text.count('class="task"') == 2
