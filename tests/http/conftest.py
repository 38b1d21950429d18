import pytest

from tests.support.sandbox import Sandbox
from tests.support.scratch import note


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("box").resolve()) as box:
        box.init_git()
        for project in ("p", "q"):
            box.put(f"10_projects/{project}/00-context.md", note(project, f"About {project}.\n"))
        box.commit_all()
        box.serve()
        yield box
