"""Notices that newsd is not working, sent with no help from the database or the outbox."""

import json
from collections import deque
from datetime import datetime

import structlog

from newsd.alerts import notices, phrases
from newsd.alerts.channels import webhook
from newsd.alerts.channels.catalogue import channel_for
from newsd.config.destinations import DestinationSettings
from newsd.config.settings import Settings
from newsd.net.client import HttpClient
from newsd.store.incidents import Incident
from newsd.store.outbox import Delivery

log = structlog.get_logger()

# Of a destination that was out of reach through many outages, only the latest two are told.
_MAX_UNSENT = 4


class DirectNotices:
    """One destination's notices of the start and the end of each outage, kept in memory."""

    def __init__(
        self, settings: Settings, destination: DestinationSettings, http: HttpClient
    ) -> None:
        self._settings, self._destination, self._http = settings, destination, http
        self._incident: Incident | None = None
        self._unsent: deque[Delivery] = deque(maxlen=_MAX_UNSENT)

    async def update(self, problem: str | None, now: datetime) -> None:
        """Tell of a change, after whatever is still unsent. Raises `FetchError` to be retried."""
        destination = self._destination
        if problem and not self._incident:
            self._incident = Incident(key="health", since=now)
            text = phrases.UNHEALTHY.filled(why=problem)
            self._unsent.append(
                notices.notice_of(destination, self._incident, "trouble", text, now)
            )
        elif self._incident and not problem:
            over, self._incident, text = self._incident, None, phrases.HEALTHY_AGAIN
            self._unsent.append(notices.notice_of(destination, over, "recovered", text, now))
        while self._unsent:
            await self._send(self._unsent[0])
            log.info("Notice delivered", id=self._unsent.popleft().id, destination=destination.name)

    async def _send(self, notice: Delivery) -> None:
        destination = self._destination
        if destination.is_person:
            channel = channel_for(destination, self._http, self._settings.network.allow_hosts)
            await channel.send(notices.notice_message([notice], destination), notice.id)
        else:
            content = json.loads(notice.body or "{}")
            await webhook.post(self._http, destination, notice.kind, notice.id, content)
