import shutil

import pytest

from hive_desktop.base.locations import bundled
from tests.support.browser import chromium, window
from tests.support.sandbox import Sandbox


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    """One resident on the sample vault for a whole module, so each test keeps to notes of its own."""
    with Sandbox(tmp_path_factory.mktemp("pages").resolve()) as box:
        shutil.copytree(bundled("assets", "sample-vault"), box.root, dirs_exist_ok=True)
        box.init_git()
        box.commit_all()
        box.serve()
        yield box


@pytest.fixture(scope="module")
def agent(box):
    return box.connect("test-agent")


@pytest.fixture(scope="module")
def owner(box):
    return box.http(box.admin_key)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def page(browser, box):
    with window(browser, box) as page:
        yield page
