import pytest

from tests.faults.world import World


@pytest.fixture
def world(newsd, server, model):
    with World(newsd, server, model) as made:
        yield made
