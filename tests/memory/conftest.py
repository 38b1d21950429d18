import pytest

from tests.support.scratch import note


@pytest.fixture
def vault(plain_hive):
    """Two projects, and no git."""
    for project in ("alpha", "my-app"):
        plain_hive.put(f"10_projects/{project}/00-context.md", note(project))
    return plain_hive
