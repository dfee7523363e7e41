"""From a destination to its channel."""

import uuid
from collections.abc import Callable, Sequence

from newsd.alerts import phrases
from newsd.alerts.channels import webhook
from newsd.alerts.channels.apprise import Apprise
from newsd.alerts.channels.base import Channel
from newsd.alerts.channels.discord import Discord
from newsd.alerts.channels.ntfy import Ntfy
from newsd.alerts.channels.slack import Slack
from newsd.alerts.channels.telegram import Telegram
from newsd.alerts.message import Message
from newsd.config.destinations import DestinationSettings
from newsd.net.client import HttpClient
from newsd.net.hosts import HostPolicy

_OVER_HTTP: dict[str, Callable[[DestinationSettings, HttpClient], Channel]] = {
    "slack": Slack,
    "discord": Discord,
    "telegram": Telegram,
    "ntfy": Ntfy,
}


def channel_for(
    destination: DestinationSettings, http: HttpClient, allow_hosts: Sequence[str] | None
) -> Channel:
    """For any destination but a plain webhook."""
    if destination.kind == "email":
        from newsd.alerts.channels.mail import Mail

        return Mail(destination, HostPolicy(allow_hosts))
    if destination.kind == "apprise":
        return Apprise(destination, allow_hosts)
    return _OVER_HTTP[destination.kind](destination, http)


async def send_test(
    destination: DestinationSettings, allow_hosts: Sequence[str] | None
) -> str | None:
    """Send a test message now, ignoring routing. Raises `FetchError` if it is not accepted.

    Returns what should be mended in the config all the same, if anything.
    """
    test_id, text = f"test_{uuid.uuid4().hex}", phrases.TEST.say(destination.language)
    async with HttpClient(HostPolicy(allow_hosts)) as http:
        if destination.is_person:
            channel = channel_for(destination, http, allow_hosts)
            await channel.send(Message(title="newsd", headline=text), test_id)
            return channel.moved_to and phrases.describe_chat_move(channel.moved_to)
        # Its own type, so that a program acting on signals never mistakes it for news.
        await webhook.post(http, destination, "test", test_id, {"text": text})
        return destination.kind_warning
