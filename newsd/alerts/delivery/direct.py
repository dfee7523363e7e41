"""Notices that newsd is not working, sent with no help from the database or the outbox."""

import json
import math
import time
from collections import deque
from dataclasses import replace
from datetime import datetime

import structlog

from newsd.alerts import notices, pacing, phrases
from newsd.alerts.channels import webhook
from newsd.alerts.channels.catalogue import channel_for
from newsd.config.destinations import DestinationSettings
from newsd.config.settings import Settings
from newsd.core.errors import FetchError
from newsd.net.client import HttpClient
from newsd.store.incidents import Incident
from newsd.store.outbox import Delivery

log = structlog.get_logger()

# A destination that is unreachable for long hears only of the last two outages.
_MAX_UNSENT = 4
# If an outage returns within this time, its end is announced only after this long without it.
FLAPPING_S = 600


class DirectNotices:
    """One destination's notices of the start and the end of each outage, kept in memory."""

    def __init__(
        self, settings: Settings, destination: DestinationSettings, http: HttpClient
    ) -> None:
        self._settings, self._destination, self._http = settings, destination, http
        self._incident: Incident | None = None
        self._recovered_at = self._over_at = self._retry_at = -math.inf  # monotonic
        self._is_flapping = False
        self._unsent: deque[Delivery] = deque(maxlen=_MAX_UNSENT)

    async def update(self, problem: str | None, now: datetime) -> None:
        """Queue a notice if health has changed, and send those that are due, in order."""
        tick = time.monotonic()
        if problem and not self._incident:
            self._incident = Incident(key="health", since=now)
            self._is_flapping = tick - self._recovered_at < FLAPPING_S
            self.queue(self._incident, problem, now)
        if problem:
            self._over_at = tick + (FLAPPING_S if self._is_flapping else 0)
        elif self._incident and tick >= self._over_at:
            self.queue(self._incident, None, now)
            self._incident, self._recovered_at = None, tick
        await self.send_due(now)

    def queue(self, incident: Incident, problem: str | None, now: datetime) -> None:
        """With no problem, it is the notice of the recovery."""
        text = phrases.UNHEALTHY.filled(why=problem) if problem else phrases.HEALTHY_AGAIN
        status: notices.Status = "trouble" if problem else "recovered"
        self._unsent.append(notices.notice_of(self._destination, incident, status, text, now))

    async def send_due(self, now: datetime) -> bool:
        """Whether any was delivered."""
        delivered = False
        while self._unsent and time.monotonic() >= self._retry_at:
            notice = self._unsent[0]
            where = {"id": notice.id, "destination": notice.destination}
            try:
                await self._send(notice)
                log.info("Notice delivered", **where)
                delivered = True
            except FetchError as error:
                if not notice.attempts:
                    log.warning("Notice not delivered", error=str(error), **where)
                if again_at := pacing.next_try_at(error, notice, now):
                    self._unsent[0] = replace(
                        notice, attempts=notice.attempts + 1, last_error=str(error)
                    )
                    self._retry_at = time.monotonic() + (again_at - now).total_seconds()
                    break
            self._unsent.popleft()
        return delivered

    async def _send(self, notice: Delivery) -> None:
        destination = self._destination
        if destination.is_person:
            channel = channel_for(destination, self._http, self._settings.network.allow_hosts)
            await channel.send(notices.notice_message([notice], destination), notice.id)
        else:
            content = json.loads(notice.body or "{}")
            await webhook.post(self._http, destination, notice.kind, notice.id, content)
