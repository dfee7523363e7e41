import threading
import time

from tests.faults.promises import check_promises
from tests.faults.world import World
from tests.harness import eventually


def test_answers_that_arrive_on_a_full_disk_are_kept_until_there_is_room(
    newsd_on_sqlite, server, model
):
    with World(newsd_on_sqlite, server, model) as world:
        answer, disk_is_full = model.script, threading.Event()
        model.script = lambda call: disk_is_full.wait(60) and answer(call)
        world.newsd.configure(llm=model.settings())
        world.newsd.status()
        world.publish(world.headline())
        host = world.start()
        eventually(lambda: len(model.calls) == 5)

        host.set_disk_full(True)
        disk_is_full.set()
        time.sleep(1)
        assert not world.newsd.sql("SELECT * FROM ledger")
        host.set_disk_full(False)
        eventually(world.is_at_rest)

        check_promises(world)
        assert len(model.calls) == 6
