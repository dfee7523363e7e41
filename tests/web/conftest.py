import pytest

from tests.web.running import dashboard


@pytest.fixture
async def web(newsd):
    async with dashboard(newsd) as client:
        yield client
