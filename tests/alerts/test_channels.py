"""Each chat service's format, limits, escapes and throttles."""

from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsd.alerts.channels.catalogue import channel_for
from newsd.alerts.compose import alert_message
from newsd.alerts.message import prose, split_to_fit, truncate_to_fit
from newsd.alerts.routing import queue_text
from newsd.config.destinations import DestinationSettings
from newsd.core.signal import Summary
from newsd.net.response import Response
from newsd.store import outbox, signals
from newsd.stories.account import Account
from tests.fakes.channels import SERVICES, Discord, Ntfy, Slack, Telegram
from tests.fakes.records import NOON, a_signal, an_item
from tests.fakes.server import Answer, Request, in_turn

AWKWARD = "R&D up 1.5% - Q_2_ (a < b) *big* `x` [y](z) <b>@everyone</b> <!channel> @here 英伟达"
SUMMARY = Summary(en="Orders fell sharply.", zh="订单大幅下降。")


async def test_an_alert_says_all_that_it_must(room, chat):
    await room.open(chat.settings())
    room.publish("Nvidia withdraws its forecast", "NVDA AMD", "FLASH", degraded=True)
    await room.deliver()

    [message] = chat.messages
    for part in (
        "FLASH · NVDA, AMD",
        "withdraws its forecast",
        "Scripted.",
        "2 min ago · degraded",
    ):
        assert part in message.text
    assert message.links == ["https://news.example/1"]
    assert room.states() == ["sent"]


@pytest.mark.parametrize("count", [1, 2])
async def test_a_headline_arrives_intact_and_pings_nobody(room, chat, count):
    await room.open(chat.settings())
    for _ in range(count):
        room.publish(AWKWARD, item={"url": "https://news.example/a_(b)|c>?d=1&e=2"})
    await room.deliver()

    [message] = chat.messages
    assert message.text.count(AWKWARD) == count
    assert message.links == ["https://news.example/a_%28b%29%7Cc%3E?d=1&e=2"] * count
    assert not message.pings


async def test_a_link_that_is_not_a_web_address_is_left_out(room, phone):
    await room.open(phone.settings())
    room.publish(item={"url": "javascript:alert(1)"})
    await room.deliver()
    assert phone.messages[0].links == []


class DirectLine:
    """Stands for both the HTTP client and the server, so that an example costs no socket."""

    def serve(self, path, page):
        self._page = page
        return f"http://127.0.0.1{path.removesuffix('*')}"

    async def request(self, method, url, *, headers, body, **_):
        sent = {name.lower(): value for name, value in headers.items()}
        self._page(
            Request(method, url.removeprefix("http://127.0.0.1").split("?")[0], {}, sent, body)
        )
        return Response(200, {}, b"", "127.0.0.1")


def direct(service):
    line, ticks = DirectLine(), iter(range(0, 10**9, 10))
    fake = service(line, lambda: SimpleNamespace(timestamp=ticks.__next__))
    return fake, channel_for(DestinationSettings(**fake.settings()), line, None)


NASTY = st.builds(
    lambda piece, times: piece * times,
    st.text('&<>"*_`\\[]@a 😀中\n', min_size=1, max_size=6) | st.text(min_size=1, max_size=6),
    st.sampled_from([1, 100, 3000]),
)


@pytest.mark.parametrize("service", SERVICES)
@settings(max_examples=25)
@given(title=NASTY, words=NASTY, path=NASTY)
async def test_any_alert_fits_one_message(service, title, words, path):
    fake, channel = direct(service)
    item = an_item(title, publisher=words, url=f"https://news.example/{path}")
    signal = a_signal(item, summary_en=words, summary_zh=title, story_update=words)
    await channel.send(
        truncate_to_fit(alert_message([Account(signal)], "both", NOON, {}), channel.fits), "id"
    )
    assert (fake.refusals, fake.messages[0].pings) == ([], [])


@pytest.mark.parametrize("service", SERVICES)
@settings(max_examples=10)
@given(text=NASTY)
async def test_any_text_is_split_without_loss(service, text):
    fake, channel = direct(service)
    whole = prose("Brief", text[:6000])
    parts = split_to_fit(whole, channel.fits)
    for part in parts:
        await channel.send(part, "id")
    assert not fake.refusals
    assert [line for part in parts for line in part.lines] == list(whole.lines)


async def test_a_burst_too_long_for_one_message_loses_nothing(room, chat):
    await room.open(chat.settings())
    titles = [room.publish(f"Story {n:03} " + "& 😀" * 40).item.title for n in range(40)]
    await room.wait(seconds=200, every_s=10)

    assert 1 < len(chat.messages) < 10
    assert [("\n".join(chat.texts)).count(title) for title in titles] == [1] * 40
    assert (chat.refusals, chat.throttled) == ([], 0)


@pytest.mark.parametrize(("service", "chat_id"), [(Slack, 0), (Telegram, -100)])
async def test_a_long_text_keeps_to_the_services_rate(room, server, service, chat_id):
    chat = service(server, room.clock)
    chat.chat_id = chat_id
    await room.open(chat.settings())
    lines = [f"{n:04} " + "x" * 490 for n in range(165)]
    room.database.write(queue_text, chat.kind, "brief1", "Brief", "\n".join(lines), room.now)
    await room.wait(seconds=4, every_s=0.5)
    await room.restart()
    await room.wait(seconds=80, every_s=1)

    assert [line for text in chat.texts for line in text.split("\n")[1:]] == lines
    assert (chat.throttled, room.states()) == (0, ["sent"])


async def test_a_429_is_retried_after_the_wait_asked_even_over_a_restart(room, server, chat):
    wait_s = 5 if chat.kind == "ntfy" else 42
    chat.trouble = in_turn(chat.throttle(wait_s), None)
    await room.open(chat.settings())
    room.publish()
    await room.deliver()
    await room.restart()
    room.publish(tier="FLASH")
    await room.wait(seconds=wait_s - 0.5)
    assert (len(server.requests), room.states()) == (1, ["waiting"] * 2)

    await room.wait(seconds=0.5)
    assert (len(chat.messages), room.states()) == (1, ["sent"] * 2)


async def test_ntfy_gets_a_burst_of_sixty_and_then_one_in_five_seconds(room, server):
    ntfy = Ntfy(server, room.clock)
    await room.open(ntfy.settings())
    for number in range(63):
        room.database.write(queue_text, "ntfy", f"text{number}", "Title", "Text", room.now)
    await room.wait(seconds=10, every_s=2)
    assert (len(ntfy.messages), ntfy.throttled) == (62, 0)


async def test_ntfys_spent_daily_quota_is_not_hammered(room, server):
    ntfy = Ntfy(server, room.clock)
    ntfy.trouble = lambda _: Answer({"code": 42908, "error": "daily quota"}, status=429)
    await room.open(ntfy.settings())
    room.publish()
    await room.wait(minutes=59, every_s=60)
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "refusal", [Answer(status=500), Answer(status=302), Answer({"ok": False}), Answer(status=400)]
)
async def test_a_rejected_alert_is_never_recorded_as_sent(room, phone, refusal):
    phone.trouble = lambda _: refusal
    await room.open(phone.settings())
    room.publish()
    await room.wait(seconds=10, every_s=1)
    assert room.states() == ["waiting"]


async def test_an_alert_that_the_service_will_not_take_holds_up_no_other(room, phone):
    phone.trouble = lambda request: b"Poison" in request.body and Answer(status=400)
    await room.open(phone.settings(burst_s=0))
    room.publish("Wholesome")
    room.publish("Poison")
    await room.wait(seconds=5, every_s=1)
    assert ["Wholesome" in text for text in phone.texts] == [True]

    await room.wait(minutes=30, every_s=120)
    assert sorted(room.states()) == ["failed", "sent"]


async def test_one_rejection_after_a_long_outage_does_not_lose_the_alert(room, phone):
    answers = iter([*[Answer(status=503)] * 12, Answer(status=400)])
    phone.trouble = lambda _: next(answers, None)
    await room.open(phone.settings())
    room.publish()
    await room.wait(minutes=90, every_s=300)

    assert room.states() == ["sent"]


async def test_a_complaint_is_kept_without_the_secret_it_quotes(room, chat):
    secret = chat.address().get("token", chat.address()["url"].rpartition("/")[2])
    chat.trouble = lambda _: Answer({"error": f"no such {secret}"}, status=404)
    await room.open(chat.settings())
    room.publish()
    await room.deliver()

    [refused] = room.database.read(outbox.newest)
    assert refused.last_error.endswith("404 Not Found: no such [secret]")


@pytest.mark.parametrize("service", [Discord, Telegram, Slack])
async def test_the_summary_is_added_to_the_message_when_it_is_ready(room, server, service):
    chat = service(server, room.clock)
    as_a_bot = {"token": "xoxb-1", "channel": "#news"} if service is Slack else {}
    await room.open(chat.settings(language="both", **as_a_bot))
    signal = room.publish()
    await room.wait(seconds=5)
    assert SUMMARY.en not in chat.texts[0]

    room.database.write(signals.set_summary, signal.id, SUMMARY)
    await room.restart()
    await room.wait(seconds=10, every_s=1)
    [message] = chat.messages
    assert message.edits == 1
    assert SUMMARY.en in message.text and SUMMARY.zh in message.text


async def test_a_failed_edit_never_repeats_the_alert(room, phone, server):
    phone.trouble = lambda request: "edit" in request.path and Answer(status=500)
    await room.open(phone.settings(digests=[]))
    signal = room.publish()
    await room.deliver()
    room.database.write(signals.set_summary, signal.id, SUMMARY)
    await room.wait(hours=25, every_s=900)
    assert 2 < len(server.requests) < 12
    assert (len(phone.messages), room.states()) == (1, ["sent"])
    assert not room.database.read(outbox.editable, "telegram")


async def test_a_destination_may_wait_for_the_summary_up_to_a_limit(room, phone, server):
    hook = {"name": "ops", "url": server.serve("/hook", ""), "wait_for_summary_s": 30}
    await room.open(phone.settings(wait_for_summary_s=30), hook)
    summarised, never = room.publish(), room.publish(ticker="AAPL")
    await room.wait(seconds=5)
    assert not server.requests

    room.database.write(signals.set_summary, summarised.id, SUMMARY)
    await room.wait(seconds=24)
    assert [SUMMARY.en in text for text in phone.texts] == [True]
    assert [r.json()["signal"]["summary_en"] for r in server.asked("/hook")] == [SUMMARY.en]
    await room.wait(seconds=1)
    assert never.item.title in phone.texts[1] and len(server.asked("/hook")) == 2


@pytest.mark.parametrize(
    ("language", "shown"),
    [("en", [SUMMARY.en]), ("zh", [SUMMARY.zh]), ("both", [SUMMARY.en, SUMMARY.zh])],
)
async def test_the_language_is_the_destinations(room, phone, language, shown):
    await room.open(phone.settings(language=language))
    room.publish(summary_en=SUMMARY.en, summary_zh=SUMMARY.zh)
    await room.deliver()
    assert [each for each in (SUMMARY.en, SUMMARY.zh) if each in phone.texts[0]] == shown
    assert ("2 分钟前" in phone.texts[0]) == (language == "zh")


@pytest.mark.parametrize("tail", ["", "/", "/sendMessage", "/sendMessage?chat_id=42"])
async def test_telegram_takes_its_token_inside_the_url(room, phone, tail):
    chat_id = {} if "?" in tail else {"chat_id": "42"}
    url = f"{phone.url}bot{phone.token}{tail}"
    await room.open({"name": "phone", "kind": "telegram", "url": url, **chat_id})
    room.publish()
    await room.deliver()
    assert len(phone.messages) == 1


async def test_every_channel_obeys_allow_hosts(room, server, chat):
    await room.open(chat.settings(), network={"allow_hosts": ["localhost"]})
    room.publish()
    await room.deliver()
    assert not server.requests
    assert "allow_hosts" in room.database.read(outbox.newest)[0].last_error
