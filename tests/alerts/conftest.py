import pytest

from tests.fakes.channels import SERVICES, Telegram
from tests.fakes.post_room import PostRoom


@pytest.fixture
async def room(tmp_path):
    room = PostRoom(tmp_path)
    yield room
    await room.close()


@pytest.fixture(params=SERVICES, ids=lambda service: service.kind)
def chat(request, server, room):
    """Each chat service in turn."""
    return request.param(server, room.clock)


@pytest.fixture
def phone(server, room):
    """One chat service, where it does not matter which."""
    return Telegram(server, room.clock)
