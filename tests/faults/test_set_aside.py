import signal
from datetime import UTC, datetime, timedelta

from newsd.pipeline.dead_letter import MAX_CRASHES
from tests.faults.host import KILLS, RAISES, UNSORTABLE
from tests.faults.promises import check_promises
from tests.harness import eventually


def test_items_that_crash_are_set_aside_visibly_and_can_be_retried(world, newsd):
    in_scoring = world.publish(world.headline(f"Nvidia {RAISES}"))
    on_arrival = world.publish(world.headline(f"Nvidia {UNSORTABLE}"))
    world.publish_a_few()
    newsd.status()
    host = world.start()
    eventually(lambda: world.is_at_rest() and any(b"set aside" in r.body for r in world.received))
    world.end(host, signal.SIGTERM)

    check_promises(world, set_aside=[in_scoring, on_arrival])
    status = newsd.status()
    assert status["set_aside"] == 2
    assert any("newsd retry" in warning for warning in status["warnings"])
    assert "ZeroDivisionError: a planted bug" in newsd("why", RAISES).out
    listed = newsd("retry", "--list", "--json").json()
    assert {each["title"] for each in listed} == {in_scoring, on_arrival}

    assert in_scoring in newsd("retry", RAISES).out
    assert newsd.status()["set_aside"] == 1
    assert "is set aside" in newsd("retry", RAISES, status=2).err
    newsd("retry")
    newsd.run_once()
    check_promises(world)
    assert world.has_alerted(in_scoring) and world.has_alerted(on_arrival)
    assert "No item" in newsd("retry").out


def test_an_item_that_kills_the_process_is_set_aside_and_its_neighbours_are_not(world, newsd):
    for _ in range(3):
        world.publish(world.headline())
    killer = world.publish(world.headline(f"Nvidia {KILLS}"))
    newsd.status()

    for _ in range(MAX_CRASHES):
        world.start()
        assert eventually(lambda: world.hosts[-1].exit_status) == -signal.SIGKILL
    host = world.start()
    eventually(world.is_at_rest)

    check_promises(world, set_aside=[killer])
    assert f"died {MAX_CRASHES} times" in newsd("why", KILLS).out
    world.end(host, signal.SIGTERM)
    newsd("retry")
    newsd.run_once()
    assert world.has_alerted(killer)


def test_each_item_that_is_set_aside_is_told_once_and_a_flood_is_rolled_up(
    world, newsd, monkeypatch
):
    def told():
        return [each.json()["text"] for each in world.received if b"set aside" in each.body]

    monkeypatch.setattr("newsd.pipeline.score.Scorer.score", lambda *_: 1 / 0)
    titles = []
    for _ in range(6):
        titles.append(world.publish(world.headline()))
        newsd.run_once()
    assert [title in text for title, text in zip(titles, told(), strict=False)] == [True] * 4

    for _ in range(2):
        newsd.run_once(clock=(datetime.now(UTC) + timedelta(minutes=61)).isoformat())
    [rest] = told()[4:]
    assert titles[4] in rest and "(+1)" in rest and "ZeroDivisionError" in rest
