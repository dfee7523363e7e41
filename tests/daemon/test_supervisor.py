import asyncio

import pytest

from newsd.core.errors import NewsdError, StoreUnavailableError
from newsd.core.failures import Failures
from newsd.core.secrets import Redactor
from newsd.daemon.supervisor import Supervisor


@pytest.fixture
def failures():
    return Failures(Redactor(["hunter2-secret"]))


@pytest.fixture
def waits(monkeypatch):
    """The length of each sleep, which is then skipped."""
    asked, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: asked.append(seconds) or sleep(0))
    return asked


def failing(times, error):
    errors = [error] * times

    async def job():
        if errors:
            raise errors.pop()

    return job


async def test_an_auxiliary_task_backs_off_and_stops_nothing(failures, waits):
    async with Supervisor(failures, asyncio.Event()) as supervisor:
        await supervisor.auxiliary("facts", failing(11, ValueError("bad hunter2-secret")))
        assert not supervisor.stop.is_set()

    assert waits == [0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]
    assert failures.by_task["facts"].startswith("ValueError: bad")
    assert "hunter2" not in failures.by_task["facts"]


async def test_an_outage_of_the_database_is_no_fault_of_the_task(failures, waits):
    async with Supervisor(failures, asyncio.Event()) as supervisor:
        await supervisor.auxiliary("facts", failing(3, StoreUnavailableError("full")))
    assert (waits, failures.by_task) == ([0, 1, 1, 1], {"facts": None})


async def test_an_essential_task_stops_the_rest_in_good_order(failures):
    with pytest.raises(NewsdError, match="scoring failed: KeyError"):
        async with Supervisor(failures, asyncio.Event()) as supervisor:
            other = supervisor.essential("delivery", asyncio.Event().wait())
            supervisor.essential("scoring", failing(1, KeyError("x"))())
            await supervisor.stop.wait()
            assert not other.done()
    assert other.cancelled()
