"""Answering an alert from Telegram, through the real daemon."""

import signal
from datetime import UTC, datetime, timedelta

import pytest

from tests.fakes.channels import Telegram, buttons_of
from tests.fakes.feeds import rss
from tests.fakes.server import Answer
from tests.harness import eventually

NEWS = "Nvidia withdraws full-year forecast as orders collapse"
SUPERGROUP = -1002000000001


@pytest.fixture
def phone(newsd, server):
    phone = Telegram(server)
    phone.too_soon = lambda now: False
    feed = {"name": "wire", "kind": "rss", "url": server.serve("/feed", rss(NEWS))}
    newsd.configure(sources=[feed], destinations=[phone.settings()], alerts={"digests": []})
    return phone


def first_alert(phone):
    return eventually(lambda: phone.messages)[0]


def answer_to(phone, *press, **how):
    query = phone.press(*press, **how)
    return eventually(lambda: phone.answers.get(query))


def votes(newsd):
    return [(v["verdict"], v["reason"]) for v in newsd("feedback", "list", "--json").json()]


def snoozes(newsd):
    return newsd("alerts", "snooze", "--json").json()


def test_each_button_works_and_a_second_press_changes_nothing(newsd, phone):
    daemon = newsd.start()
    alert = first_alert(phone)
    assert [len(row) for row in buttons_of(alert)] == [4]

    assert answer_to(phone, alert, "Useful") == "Noted: useful."
    assert votes(newsd) == [("useful", "")]
    newsd("feedback", "noise", NEWS, "--reason", "old hat")
    assert answer_to(phone, alert, "Noise") == "Noted: noise."
    assert votes(newsd) == [("noise", "old hat")]

    assert "NVDA snoozed until" in answer_to(phone, alert, "Snooze")
    [snooze] = snoozes(newsd)
    answer_to(phone, alert, "Snooze")
    assert snoozes(newsd) == [snooze]

    answer_to(phone, alert, "Why")
    why = eventually(lambda: phone.messages[1:])[0]
    assert all(step in why.text for step in newsd("why", NEWS, "--json").json()[0]["steps"])
    assert why.payload["disable_notification"] and not buttons_of(why)
    assert (daemon.stop(), phone.refusals) == (0, [])
    assert all(poll["timeout"] > 0 for poll in phone.polls)


def test_the_button_of_the_latest_vote_is_ticked(newsd, phone):
    def ticked():
        return [each["text"] for each in buttons_of(phone.messages[0])[0] if "✓" in each["text"]]

    newsd.run_once()
    phone.press(first_alert(phone), "Useful")
    newsd.run_once()
    assert ticked() == ["✓ 👍 Useful"]
    for label in ("Useful", "Noise", "Snooze"):
        phone.press(first_alert(phone), label)
    newsd.run_once()
    assert ticked() == ["✓ 👎 Noise"]


def test_only_the_alerts_own_chat_is_heard_and_one_bot_has_one_poller(newsd, phone):
    phone.other_chats = [43]
    same_bot = {"url": f"{phone.url}bot{phone.token}/sendMessage?chat_id=43", "tickers": "AAPL"}
    newsd.configure(destinations=[phone.settings(), {"name": "b", "kind": "telegram", **same_bot}])
    newsd.start()
    alert = first_alert(phone)
    phone.receive(message={"text": "/start", "chat": {"id": 42}})
    phone.receive(callback_query="nonsense")

    assert "may not" in answer_to(phone, alert, "Noise", chat={"id": 99})
    assert "no longer has" in answer_to(phone, alert, "Snooze", chat={"id": 43})
    for data in ("", "noise:", "noise:sig_gone", "missed:sig_a", "noise:\0"):
        assert "no longer has" in answer_to(phone, alert, "Noise", data=data)
    assert (votes(newsd), snoozes(newsd), phone.conflicts) == ([], [], 0)


def test_in_a_channel_only_an_administrator_is_heard(newsd, phone):
    phone.chat_type = "channel"
    newsd.run_once()
    phone.press(first_alert(phone), "Snooze", user_id=1234)
    phone.press(first_alert(phone), "Useful")
    newsd.run_once()
    assert (votes(newsd), snoozes(newsd)) == ([("useful", "")], [])


def test_a_press_counts_once_across_a_kill_and_one_made_meanwhile_is_kept(newsd, phone):
    daemon = newsd.start()
    alert = first_alert(phone)
    phone.trouble = lambda request: Answer(status=502) if phone.answers else None
    answer_to(phone, alert, "Noise")
    daemon.stop(signal.SIGKILL)
    assert len(phone.updates) == 1  # Telegram has not heard that it was handled
    newsd("feedback", "withdraw", newsd.signals()[0]["id"])

    phone.trouble = lambda request: None
    phone.unanswered.remove(phone.press(alert, "Snooze"))  # too old to acknowledge
    newsd.start()
    eventually(lambda: not phone.updates)
    assert (votes(newsd), len(snoozes(newsd))) == ([], 1)


def test_after_a_quiet_week_lower_update_ids_are_not_lost(newsd, phone):
    newsd.run_once()
    phone.press(first_alert(phone), "Noise")
    newsd.run_once()
    phone.next_update_id = 3
    phone.press(first_alert(phone), "Useful")
    newsd.run_once(clock=(datetime.now(UTC) + timedelta(days=8)).isoformat())
    assert votes(newsd) == [("useful", "")]


def test_why_is_answered_once_and_in_quiet_hours(newsd, phone):
    newsd.run_once()
    newsd.configure(alerts={"digests": [], "timezone": "UTC", "quiet_hours": "22:00-07:00"})
    for _ in range(2):
        phone.press(first_alert(phone), "Why")
    newsd.run_once(clock=f"{datetime.now(UTC) + timedelta(days=1):%Y-%m-%d}T23:00:00Z")
    assert [text.startswith("Why: Nvidia") for text in phone.texts] == [False, True]


def test_a_bug_in_one_press_holds_up_no_other(newsd, phone, monkeypatch):
    newsd.run_once()
    monkeypatch.setattr("newsd.ops.presses.explain", lambda *_: 1 / 0)
    failing = phone.press(first_alert(phone), "Why")
    phone.press(first_alert(phone), "Useful")
    newsd.run_once(status=None)
    assert "failed" in phone.answers[failing]
    assert (votes(newsd), phone.updates) == ([("useful", "")], [])


@pytest.mark.parametrize("rival", ["has a webhook", "another program is polling"])
def test_a_conflict_is_told_plainly_and_alerts_still_go(newsd, phone, rival):
    phone.webhook = "webhook" in rival
    daemon = newsd.start()
    if not phone.webhook:
        eventually(lambda: phone.polls)
        phone.get_updates({})

    [notice] = eventually(lambda: [text for text in phone.texts if rival in text])
    assert "409" in notice and "buttons = false" in notice
    assert eventually(lambda: any(NEWS in text for text in phone.texts))
    assert eventually(lambda: any(rival in each for each in newsd.status()["warnings"]))
    assert (daemon.stop(), "Traceback" in daemon.log) == (0, False)


def test_a_failed_poll_is_tried_again_and_its_error_hides_the_token(newsd, phone, server):
    def quoting(request):
        if request.path.endswith("getUpdates") and len(server.asked(request.path)) == 1:
            return Answer(f"No route to {request.path.replace(':', '%3A')}", status=502)
        return None

    phone.trouble = quoting
    daemon = newsd.start()
    answer_to(phone, first_alert(phone), "Useful")
    daemon.stop()

    assert "No route to" in daemon.log and len(phone.messages) == 1
    assert "bot-secret" not in daemon.log and b"bot-secret" not in newsd.all_stored()


def test_buttons_can_be_turned_off(newsd, phone):
    newsd.configure(destinations=[phone.settings(buttons=False)])
    daemon = newsd.start()
    assert not buttons_of(first_alert(phone))
    assert (daemon.stop(), phone.polls) == (0, [])


def test_a_group_is_followed_when_it_becomes_a_supergroup(newsd, phone):
    phone.chat_id = -4100000001
    newsd.configure(destinations=[phone.settings()])
    phone.become_supergroup(SUPERGROUP)
    assert f"set chat_id = {SUPERGROUP}" in newsd("alerts", "test").out
    newsd.run_once()
    assert NEWS in phone.texts[1]

    phone.press(phone.messages[1], "Useful")
    newsd.run_once()
    assert votes(newsd) == [("useful", "")]
    assert any(f"set chat_id = {SUPERGROUP}" in each for each in newsd.status()["warnings"])
    newsd.configure(destinations=[phone.settings()])
    assert not any("supergroup" in each for each in newsd.status()["warnings"])
