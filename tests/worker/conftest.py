import pytest

from tests.support.model import StandInModel
from tests.support.scratch import note


@pytest.fixture
def model(plain_hive):
    """A stand-in, configured as the worker of `plain_hive`."""
    stand_in = StandInModel()
    plain_hive.put("10_projects/alpha/00-context.md", note())
    plain_hive.configure(worker_base_url=stand_in.url, worker_model="small")
    yield stand_in
    stand_in.stop()
