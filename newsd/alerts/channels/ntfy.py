"""ntfy. https://docs.ntfy.sh/publish/#publish-as-json"""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from yarl import URL

from newsd.alerts.channels.base import TOO_MANY_REQUESTS, HttpChannel, SendRate, encoded
from newsd.alerts.message import Message, plain_text
from newsd.config.destinations import DestinationSettings
from newsd.core.urgency import Urgency
from newsd.net.client import HttpClient

# A longer message would arrive as an attachment.
MAX_BYTES = 4096
_DAILY_QUOTA_SPENT = 42908
_QUOTA_WAIT_S = 1800
_PRIORITIES = {Urgency.FLASH: 5, Urgency.ALERT: 4, Urgency.DIGEST: 2, Urgency.FYI: 2}


class Ntfy(HttpChannel):
    rate = SendRate(timedelta(seconds=5), burst=60)

    def __init__(self, destination: DestinationSettings, http: HttpClient) -> None:
        super().__init__(destination, http)
        url = URL(destination.address)
        folder, _, last = url.path.rstrip("/").rpartition("/")
        self._topic = destination.topic.get_secret_value() if destination.topic else last
        root = folder if last == self._topic else url.path.rstrip("/")
        # JSON goes to the root, which keeps a title in Chinese out of the headers.
        self._root = url.with_path(f"{root}/", keep_query=True)

    def fits(self, message: Message) -> bool:
        return len(encoded(self._payload(message))) <= MAX_BYTES

    async def send(self, message: Message, message_id: str) -> None:
        await self._call(self._root, self._payload(message), bearer=True)

    def _payload(self, message: Message) -> dict[str, Any]:
        links = [message.url] if message.url else [x.url for x in message.lines if x.url]
        return {
            "topic": self._topic,
            "title": message.title,
            "message": plain_text(message) or message.title,
            "priority": _PRIORITIES[message.urgency],
            **({"click": links[0]} if len(links) == 1 else {}),
        }

    def _wait_asked_s(self, status: int, answer: Mapping[str, Any]) -> object:
        """Infer the wait from which limit was hit, as ntfy does not give one."""
        if status != TOO_MANY_REQUESTS:
            return None
        spent = answer.get("code") == _DAILY_QUOTA_SPENT
        return _QUOTA_WAIT_S if spent else self.rate.gap.total_seconds()
