"""Real Chromium on a real resident, signed in as the window is."""

import contextlib
import shutil

import pytest

_FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=list(_FLAGS))


@contextlib.contextmanager
def window(browser, box):
    """Fails on a script error, a breach of the CSP, or a request to anywhere but the resident."""
    home, faults = box.status()["url"], []
    context = browser.new_context(base_url=home, viewport={"width": 1180, "height": 780})
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda request: request.url.startswith(f"{home}/") or faults.append(request.url))
    try:
        page.goto(box.http(box.admin_key).post("/api/v1/tickets").json()["url"])
        yield page
    finally:
        context.close()
    assert faults == [], faults


def follow(page, name):
    """Playwright can type into a page that is still waiting for its scripts, which a person cannot see yet."""
    with page.expect_event("load"):
        page.get_by_role("link", name=name, exact=True).click()


def look_away(page):
    """Takes the pointer and the focus off the page, so that neither holds a live update back."""
    page.mouse.move(1, 1)
    page.evaluate("document.activeElement.blur()")


def update(page):
    """Waits until an update is held back, and asks for it. The pointer and the focus stay where they are."""
    notice = page.locator("#held")
    notice.wait_for()
    notice.get_by_role("button", name="Update").dispatch_event("click")


def serious_violations(page):
    """What axe-core finds, in both themes."""
    from axe_playwright_python.sync_playwright import Axe

    page.evaluate(Axe().axe_script)
    found = []
    # Only colours differ between the themes.
    for scheme, options in (("light", {}), ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]})):
        page.emulate_media(color_scheme=scheme)
        report = page.evaluate("o => axe.run(o)", options | {"resultTypes": ["violations"]})
        found += [
            f"{scheme}: {violation['id']} at {node['html'][:120]}"
            for violation in report["violations"]
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
    return found
