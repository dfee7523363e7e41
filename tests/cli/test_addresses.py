"""`init` and `doctor` know a chat service by its address."""

import tomllib

import pytest

from newsd.config.addresses import kind_of_address
from tests.fakes.channels import Discord, Slack, Telegram


@pytest.mark.parametrize(
    ("address", "kind"),
    [
        ("https://hooks.slack.com/services/T0/B0/x", "slack"),
        (" HTTPS://Hooks.Slack.com:443/triggers/T0/1/x\n", "slack"),
        ("https://canary.discordapp.com/api/v10/webhooks/1/x?thread_id=2", "discord"),
        ("https://api.telegram.org", "telegram"),
        ("http://bots.lan:8081/bot1%3Aabc/sendMessage?chat_id=1", "telegram"),
        ("http://me:secret@ntfy.example.org/stocks", "ntfy"),
        ("https://hooks.slack.com.example.org/hook", "webhook"),
        ("https://ntfy.sh@example.org/hook?next=https://ntfy.sh/a", "webhook"),
        ("https://example.org/services/alerts/bot/1", "webhook"),
        ("https://example.org/api/webhooks/newsd", "webhook"),
        ("http://[", "webhook"),
    ],
)
def test_the_kind_of_an_address(address, kind):
    assert kind_of_address(address) == kind


@pytest.mark.parametrize("service", [Slack, Discord])
def test_init_sets_the_kind_from_a_variable_and_keeps_its_value_out(
    newsd, server, monkeypatch, service
):
    chat = service(server)
    monkeypatch.setenv("CHAT_URL", chat.address()["url"])
    newsd("init", "--force", "--destination", "${CHAT_URL}", "--test-alert")

    [written] = tomllib.loads(newsd.config.read_text())["destinations"]
    assert written == {"name": chat.kind, "kind": chat.kind, "url": "${CHAT_URL}"}
    assert "test alert" in chat.texts[0]


def test_init_needs_a_telegram_chat_and_asks_for_it(newsd, server):
    phone = Telegram(server)
    address = f"{phone.url}bot{phone.token}/getUpdates"
    refusal = newsd("init", "--force", "--destination", address, status=2).err
    assert "--chat-id" in refusal and phone.token not in refusal

    newsd("init", "--force", stdin=f"NVDA\n\n{address}\n42\ny\n".encode())
    assert "test alert" in phone.texts[0]


def test_a_plain_webhook_that_points_at_a_chat_service_is_warned_of(newsd, server):
    url = server.serve("/services/T0/B0/hook-secret", "ok")
    newsd.configure(destinations=[{"name": "team", "url": url}])
    for command in (["doctor"], ["alerts", "test"]):
        result = newsd(*command)
        said = " ".join((result.out + result.err).split())
        assert 'set kind = "slack"' in said and "hook-secret" not in said


@pytest.mark.parametrize("given", [Telegram.token, "${BOT}"])
def test_init_takes_a_bots_token_for_an_address(newsd, monkeypatch, given):
    monkeypatch.setenv("BOT", Telegram.token)
    newsd("init", "--force", stdin=f"NVDA\n\n{given}\n42\nn\n".encode())
    [written] = tomllib.loads(newsd.config.read_text())["destinations"]
    assert written == {"name": "telegram", "kind": "telegram", "token": given, "chat_id": "42"}
