"""Which buttons a message gets."""

from newsd.alerts.buttons import read_button
from newsd.core.feedback import Verdict
from newsd.core.signal import Summary
from newsd.learning.feedback import vote
from newsd.store import signals
from tests.fakes.channels import buttons_of

SUMMARY = Summary(en="Orders fell sharply.", zh="订单大幅下降。")


def labels(message):
    return [[each["text"] for each in row] for row in buttons_of(message)]


async def test_buttons_survive_the_edit_that_fills_in_a_message(room, phone):
    await room.open(phone.settings())
    signal = room.publish()
    await room.deliver()
    before = buttons_of(phone.messages[0])
    await room.restart()
    room.database.write(signals.set_summary, signal.id, SUMMARY)
    await room.wait(seconds=30)

    [message] = phone.messages
    assert (message.edits, buttons_of(message)) == (1, before)
    assert labels(message) == [["👍 Useful", "👎 Noise", "💤 Snooze", "❓ Why"]]


async def test_an_edit_keeps_the_tick_on_a_vote(room, phone):
    await room.open(phone.settings())
    signal = room.publish()
    await room.deliver()
    room.database.write(vote, signal, Verdict.NOISE, "", signal.created_at)
    room.database.write(signals.set_summary, signal.id, SUMMARY)
    await room.wait(seconds=30)
    assert labels(phone.messages[0]) == [["👍 Useful", "✓ 👎 Noise", "💤 Snooze", "❓ Why"]]


async def test_each_alert_of_a_roll_up_has_a_row_in_the_order_of_the_text(room, phone):
    await room.open(phone.settings())
    published = [room.publish(ticker=each) for each in ("NVDA", "A B C D", "NVDA")]
    await room.deliver()

    [message] = phone.messages
    assert [(row[0], len(row)) for row in labels(message)] == [
        ("👍 NVDA 1", 4),
        ("👍 A", 3),
        ("👍 NVDA 2", 4),
    ]
    published.sort(key=lambda signal: message.text.index(signal.item.title))
    named = [read_button(row[0]["callback_data"])[1] for row in buttons_of(message)]
    assert named == [signal.id for signal in published]


async def test_a_flood_keeps_to_the_limit_on_buttons(room, phone):
    await room.open(phone.settings())
    for number in range(60):
        room.publish(f"N{number}", item={"url": None})
    await room.wait(minutes=1, every_s=5)
    assert (sum(len(buttons_of(each)) for each in phone.messages), phone.refusals) == (60, [])


async def test_a_message_of_the_old_group_is_not_edited_in_the_supergroup(room, phone):
    phone.chat_id = -41
    await room.open(phone.settings())
    signal = room.publish()
    await room.deliver()
    phone.become_supergroup(-10041)
    await room.open(phone.settings())
    room.database.write(signals.set_summary, signal.id, SUMMARY)
    await room.wait(seconds=30)
    assert (phone.messages[0].edits, room.states()) == (0, ["sent"])
