"""Search by meaning as users get it: on from the start, with a stronger model one click away."""

import pytest
from playwright.sync_api import expect

from hive_desktop.llm.model_files import STRONGER_MODEL
from tests.support.browser import serious_violations, window
from tests.support.model import require_stronger_model
from tests.support.scratch import eventually


@pytest.fixture
def settings(sandbox, browser):
    del sandbox.env["HIVE_SEARCH_BY_MEANING"]
    sandbox.put("Puppy.md", "My puppy was ill, so we went to the veterinarian.")
    sandbox.put("Taxes.md", "Quarterly tax returns are due in April.")
    sandbox.serve()
    with window(browser, sandbox) as page:
        page.goto("/settings?show=vault")
        yield page.locator("#meaning")


def test_it_is_on_from_the_start_and_a_switch_turns_it_off(sandbox, settings):
    agent = sandbox.connect()
    expect(settings).to_contain_text("Ready, with 2 notes.", timeout=30_000)
    assert not serious_violations(settings.page)
    assert "Puppy.md" in agent.call("vault_search", query="sick dog", ranked=True)
    settings.get_by_role("switch").click()
    expect(settings).not_to_contain_text("built-in")
    eventually(lambda: "No matches" in agent.call("vault_search", query="sick dog", ranked=True))


def test_one_click_changes_to_the_stronger_model_and_another_back(sandbox, settings):
    require_stronger_model()
    settings.get_by_role("button", name="Use the stronger model").click()
    expect(settings).to_contain_text(STRONGER_MODEL)
    expect(settings).to_contain_text("Ready, with 2 notes.", timeout=60_000)
    assert "Puppy.md" in sandbox.connect().call("vault_search", query="sick dog", ranked=True)
    settings.get_by_role("button", name="Use the built-in model").click()
    expect(settings).to_contain_text("The built-in model")
    expect(settings).to_contain_text("Ready, with 2 notes.", timeout=30_000)
