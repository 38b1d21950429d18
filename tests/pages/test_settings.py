"""A vault's settings in a real browser, with a real host: protected folders, and forms that save only what is meant."""

import shlex
import shutil
import tomllib

from playwright.sync_api import expect

from tests.support.browser import look_away, serious_violations
from tests.support.scratch import eventually


def saved(box):
    return tomllib.loads((box.home / "config.toml").read_text())["vaults"][str(box.root)]


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def is_open(agent, path):
    return not agent.attempt("vault_query", path=path)[0]


def test_folders_are_picked_from_a_tree_by_keyboard(box, agent, page):
    box.put("Life/Smith, John/call.md", "private")
    for number in range(1500):
        (box.root / f"Many/{number:04}").mkdir(parents=True)
    page.goto("/settings?show=vault")
    page.get_by_role("button", name="Add to Hidden folders").press("Enter")
    expect(page.get_by_label("Find a folder")).to_be_focused()

    def keys(*names, to):
        for name in names:
            page.keyboard.press(name)
        expect(page.get_by_role("treeitem", name=to, exact=True)).to_be_focused()

    keys("ArrowDown", to="00_meta")
    keys("m", "ArrowRight", to="Many")
    expect(page.get_by_role("treeitem", name="Show more (1,300 left)")).to_be_attached()
    keys("ArrowRight", "ArrowDown", "Space", to="0001")
    page.get_by_text("Show more").click()
    keys(to="0200")
    keys("ArrowLeft", "ArrowLeft", "ArrowUp", to="Life")
    assert serious_violations(page) == []
    page.get_by_label("Find a folder").fill("john")
    keys("Enter", to="Life/Smith, John")
    keys("Space", to="Life/Smith, John")
    page.keyboard.press("Enter")

    expect(page.get_by_role("group", name="Hidden folders").get_by_role("listitem")).to_have_count(2)
    assert saved(box)["hidden_folders"] == ["Many/0001", "Life/Smith, John"]
    assert not is_open(agent, "Life/Smith, John/call.md")
    shutil.rmtree(box.root / "Many")
    look_away(page)
    row = page.get_by_role("listitem", name="Many/0001")
    expect(row).to_contain_text("Not found")
    press(row, "Remove")
    press(page.locator("#confirm"), "Remove")
    expect(row).to_have_count(0)


def test_a_folder_is_followed_and_the_owner_decides_where_it_cannot_be(box, agent, owner, page):
    def merge(old, new):
        for name in ("one", "two"):
            (box.root / f"{old}/{name}.md").rename(box.root / f"{new}/{name}.md")
        (box.root / old).rmdir()

    for name in ("one", "two"):
        box.put(f"Journal/{name}.md", f"Secret number {name}.")
    for folder in ("Inbox", "Shelf"):
        for name in "abc":
            box.put(f"{folder}/{name}.md", f"{folder} {name}")
    owner.post("/settings/folders/add", data={"level": "hidden_folders", "folder": "Journal"})
    page.goto("/settings?show=vault")
    look_away(page)
    (box.root / "Journal").rename(box.root / "Diary")
    assert not is_open(agent, "Diary/one.md")
    expect(page.get_by_role("listitem", name="Diary")).to_contain_text("Followed from “Journal”")

    merge("Diary", "Inbox")
    assert "closed to agents" in agent.refused("vault_query", path="Welcome.md")
    expect(page.get_by_role("form", name="Where has Journal gone?")).to_be_visible()
    assert serious_violations(page) == []
    press(page, "Protect what is ticked")
    row = page.get_by_role("listitem", name="Inbox")
    expect(row).to_be_visible()
    assert is_open(agent, "Welcome.md")
    assert not is_open(agent, "Inbox/one.md")

    box.put("Journal/new.md", "A new start.")
    press(row, "Remove")
    press(page.locator("#confirm"), "Remove")
    expect(row).to_have_count(0)
    assert is_open(agent, "Inbox/one.md")
    assert not is_open(agent, "Journal/new.md")


def test_a_hosts_own_folder_is_decided_in_a_terminal(box):
    for name in ("Tax returns/one", "Tax returns/two"):
        box.put(f"{name}.md", f"The text of {name}.")
    host = box.connect("careful", HIVE_HIDDEN_FOLDERS="Tax returns")
    for copy in ("Taxes 1", "Taxes 2"):
        shutil.copytree(box.root / "Tax returns", box.root / copy)
    shutil.rmtree(box.root / "Tax returns")
    assert not is_open(host, "Welcome.md")
    assert any("Tax returns" in each["message"] for each in box.status()["vaults"][0]["problems"])

    [advice] = (line for line in box.manage("folders", "list").stdout.splitlines() if "--protect" in line)
    assert box.manage(*shlex.split(advice.partition("hive-desktop")[2])).returncode == 0
    assert is_open(host, "Welcome.md")
    assert not is_open(host, "Taxes 2/one.md")
    host.close()


def test_each_form_saves_only_what_was_meant(box, agent, owner, page):
    config = box.home / "config.toml"
    page.goto("/settings?show=vault")
    page.get_by_label("Excluded folders").fill("../half-typed")
    page.get_by_label("Seconds between commits").fill("")
    before = saved(box)
    page.get_by_label("Dependency folders").uncheck()
    eventually(lambda: saved(box) == before | {"exclude_dependencies": False})
    press(page, "Save left out of search and health")
    expect(page.get_by_role("alert").last).to_contain_text("Excluded folders: '../half-typed' is not a path")

    # A field that the page shows out of date is not written back.
    stale = {
        "stale_threshold_days": "180",
        "shown:stale_threshold_days": "180",
        "required_properties": "id, type",
    }
    owner.post("/settings/save", data={"stale_threshold_days": "30"})
    owner.post("/settings/save", data=stale)
    assert (saved(box)["stale_threshold_days"], saved(box)["required_properties"]) == (30, ["id", "type"])

    sound = config.read_text()
    config.write_text(f'commit_flush_deadline_s = "soon"\n{sound}')
    page.get_by_label("Pause agents' writes").check()
    expect(page.get_by_text("will be saved once")).to_be_visible()
    assert "paused" in agent.refused("vault_write", path="paused.md", content="x")
    expect(page.get_by_label("Excluded folders")).to_have_value("../half-typed")
    config.write_text(sound)
    eventually(lambda: saved(box).get("paused"))
    assert "excluded_folders" not in saved(box)
