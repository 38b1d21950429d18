import pytest

from tests.support.model import StandInModel


@pytest.fixture
def model():
    stand_in = StandInModel()
    yield stand_in
    stand_in.stop()
