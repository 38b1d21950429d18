"""Signing in, what each kind of member is shown, and the Scrolls, Skills and Team pages."""

import html
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import look_away, serious_violations
from tests.support.scratch import eventually

AS_A_BROWSER = {"accept": "text/html"}


@pytest.fixture(scope="module")
def join(owner):
    return lambda name, **terms: owner.post("/admin/members", json={"name": name, **terms}).json()["token"]


def audited(owner, actor):
    logs = owner.get("/admin/audit", params={"actor": actor}).json()["logs"]
    return [(entry["action"], entry["outcome"]) for entry in reversed(logs)]


def row(page, text):
    return page.get_by_role("listitem").filter(has_text=text)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def test_a_member_signs_in_works_and_is_told_once_revoked(box, owner, browser, join):
    box.put(
        "scrolls/Billing.md", "---\ntype: scroll\nprojects: [billing-api]\n---\nUse integers for money.\n"
    )
    token = join("visitor", projects=["billing-api"])
    with browser.new_context(base_url=box.status()["url"]) as context:
        page, addresses = context.new_page(), []
        page.on("request", lambda request: addresses.append(request.url))
        page.clock.install()
        page.goto("/scrolls")
        page.get_by_label("Your token").fill("hive_mistyped")
        press(page, "Sign in")
        expect(page.get_by_role("alert")).to_contain_text("wrong")
        expect(page.get_by_role("button")).to_have_css("color", "rgb(255, 255, 255)")
        page.get_by_label("Your token").fill(f" {token} ")
        with page.expect_event("load"):
            press(page, "Sign in")

        press(row(page, "Billing"), "Read")
        expect(page.get_by_text("Use integers for money.")).to_be_visible()
        press(page, "New scroll")
        page.get_by_label("Name").fill("Ours")
        page.get_by_label("Guidance").fill("Round half to even.")
        press(page, "Create")
        expect(row(page, "Ours")).to_contain_text("On for work/billing-api")

        with page.expect_event("requestfailed", lambda request: "/events" in request.url):
            owner.delete("/admin/members/visitor")
        expect(page.locator("#banner")).to_contain_text("was revoked")
        asked = len(addresses)
        for _ in range(5):
            page.clock.run_for(10_000)
            page.evaluate("fetch('/healthz')")  # lets a request that the timers made finish
        assert [address for address in addresses[asked:] if "/events" in address] == []
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text("was revoked")

    assert [entry for entry in audited(owner, "visitor") if entry[1] != "changed"] == [
        ("sign_in", "admin"),
        ("authenticate", "refused"),
    ]
    assert token not in "".join(addresses)
    assert not [
        path for path in box.home.rglob("*") if path.is_file() and token.encode() in path.read_bytes()
    ]


def test_the_sign_in_form_keeps_the_guards(box, join):
    stranger, form = box.http(""), {"token": join("guarded"), "next": "//other.example"}
    ours = {"origin": box.status()["url"]}
    for headers in ({}, {"origin": "http://other.example"}, ours | {"host": "other.example"}):
        assert stranger.post("/enter", data=form, headers=headers).status_code == 403
    assert stranger.get("/enter", params=form).status_code == 401
    assert stranger.post("/enter", data={"token": "x" * 50_000}, headers=ours).status_code == 413
    assert stranger.post("/enter", data=form, headers=ours).headers["location"] == "/"
    wrong = (stranger.post("/enter", data={"token": "wrong"}, headers=ours) for _ in range(5000))
    assert any(answer.status_code == 429 for answer in wrong)
    eventually(lambda: stranger.post("/enter", data={"token": "wrong"}, headers=ours).status_code == 401)


def test_a_withdrawn_tokens_attempts_are_audited_by_name(box, owner, join):
    replaced, expired = box.http(join("rotated")), box.http(join("lapsed", expires_days=1e-9))
    owner.post("/admin/members/rotated/rotate")
    for name, client, reason in (("rotated", replaced, "replaced"), ("lapsed", expired, "expired")):
        eventually(lambda: reason in client.post("/api/v1/ops/vault_list").text)  # noqa: B023
        assert audited(owner, name) == [("authenticate", "refused")]


@pytest.mark.parametrize("projects", [[], ["billing-api"]])
@pytest.mark.parametrize("profile", ["readonly", "agent", "admin"])
def test_no_member_is_led_to_a_page_or_a_dialog_that_refuses(box, owner, join, profile, projects):
    name = f"walker {profile} {len(projects)}"
    client = box.http(join(name, profile=profile, projects=projects))
    waiting, kinds = ["/"], set()
    while waiting:
        answer = client.get(address := waiting.pop())
        assert answer.status_code in (200, 202), address
        for link in map(
            html.unescape, re.findall(r'(?:href|data-dialog|data-drawer)="(/[^"#]*)', answer.text)
        ):
            # One address of each kind: its page, its tab, and the names of its parameters.
            if (kind := re.sub(r"(?<!show)=[^&]*", "", link)) not in kinds and not link.startswith("/static"):
                kinds.add(kind)
                waiting.append(link)
    assert {"/scrolls?vault", "/sentinel?vault"} <= kinds
    assert ("/team?vault" in kinds) == (profile == "admin" and not projects)
    assert ("/skills/new?vault" in kinds) == (profile != "readonly" and not projects)
    assert [entry for entry in audited(owner, name) if entry[1] == "refused"] == []


def test_the_scrolls_and_team_pages_tell_the_truth_and_hold_still(box, page, join):
    for name in ("old", "doomed"):
        box.put(f"10_projects/{name}/00-context.md", f"All about the {name} project.\n")
    box.put("scrolls/Tone.md", text := "---\ntype: scroll\nprojects: [old, doomed]\n---\nBe kind.\n")
    box.put("scrolls/Tone (conflicted copy 2026-01-01).md", text)
    join("stranded", projects=["doomed"])
    page.goto("/scrolls")
    expect(row(page, "conflicted copy 2026")).to_contain_text("Not in use")
    switch = page.get_by_role("switch", name="Tone", exact=True)
    switch.uncheck()
    expect(row(page, "Off, and was on for old, doomed")).to_be_visible()
    switch.check()
    expect(row(page, re.compile("On for old, doomed"))).to_be_visible()

    look_away(page)
    (box.root / "10_projects/old").rename(box.root / "10_projects/new")
    shutil.rmtree(box.root / "10_projects/doomed")
    expect(row(page, "On for projects/new (formerly old)")).to_contain_text("no project called doomed")
    assert serious_violations(page) == []

    page.goto("/team")
    expect(row(page, "stranded")).to_contain_text("10_projects/doomed is no longer in the vault")
    page.get_by_label("Name").fill("<b>")
    press(page, "Add and show the token")
    expect(page.locator(".toast")).to_contain_text("Name: Use up to 64 letters", ignore_case=True)
    place = page.get_by_label("Name").bounding_box()
    join("another")
    box.put("tick.md", "")
    expect(page.locator("#held:visible").or_(row(page, "another"))).to_be_visible()
    assert page.get_by_label("Name").bounding_box() == pytest.approx(place, abs=1)
    expect(page.get_by_label("Name")).to_have_value("<b>")


def test_copying_skills_says_what_it_skipped_and_outlasts_the_last_skill(box, page):
    host = Path(box.env["HOME"], ".claude/skills")
    for found in box.root.rglob("SKILL.md"):
        found.unlink()
    for name in ("mine", "taken"):
        box.put(f"skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: Something.\n---\nSteps.\n")
    (host / "taken").mkdir(parents=True)
    (host / "taken/SKILL.md").write_text("Somebody else's.")
    page.goto("/skills")
    expect(page.locator("main li .title")).to_have_text(["mine", "taken"])
    dialog = page.get_by_role("dialog")
    press(page, "Preview")
    press(dialog, "Copy")
    expect(dialog.get_by_role("heading")).to_contain_text("Copied only some to")
    press(dialog, "Close")
    press(page, "Preview")
    expect(dialog.get_by_role("heading")).to_contain_text("Nothing can be copied")
    expect(dialog.get_by_role("button")).to_have_text(["Close"])

    shutil.rmtree(box.root / "skills")
    page.goto("/skills")
    expect(page.get_by_text("No skills yet")).to_be_visible()
    press(page, "Preview")
    press(dialog, "Remove")
    expect(dialog.get_by_role("heading")).to_contain_text("Removed from")
    assert [path.parent.name for path in host.rglob("SKILL.md")] == ["taken"]
