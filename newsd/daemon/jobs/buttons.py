"""Receives the presses of Telegram's buttons by long polling, which needs no public address."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

import structlog
from sqlalchemy import Connection

from newsd.alerts import pacing, phrases
from newsd.alerts.buttons import is_vote, with_votes_ticked
from newsd.alerts.channels.telegram import Telegram, bot_key
from newsd.alerts.channels.telegram_updates import Press, Update
from newsd.config.destinations import DestinationSettings
from newsd.core.errors import FetchError, NewsdError
from newsd.net.client import HttpClient
from newsd.ops.presses import apply_press
from newsd.pipeline.context import AppContext
from newsd.store import outbox, telegram
from newsd.store.engine.writer import Store

log = structlog.get_logger()

LONG_POLL_S = 25
# A long poll often breaks for a moment. With their back-off, this many failures take 13 minutes.
_TOLERATED_FAILURES = 10
_CONFLICT = 409


class ButtonPoller:
    """One for each bot, as Telegram gives a bot's updates to only one reader at a time."""

    def __init__(
        self,
        context: AppContext,
        store: Store,
        http: HttpClient,
        destinations: Sequence[DestinationSettings],
    ) -> None:
        self.name = f"Telegram buttons of {destinations[0].name}"
        self._context, self._store, self._destinations = context, store, destinations
        self._bot, self._key = Telegram(destinations[0], http), bot_key(destinations[0])
        self._failures = 0

    async def run_round(self) -> None:
        """Wait for presses, and handle them."""
        try:
            await self._poll(LONG_POLL_S)
            self._failures = 0
        except FetchError as error:
            self._failures += 1
            await asyncio.sleep(error.retry_after_s or 0)
            if self._failures > _TOLERATED_FAILURES:
                raise
            if self._failures == 1:
                log.info("Buttons not read; trying again", task=self.name, error=str(error))
            await asyncio.sleep(pacing.retry_wait_s(self._failures - 1))

    async def catch_up(self) -> None:
        """For `run --once`: handle the presses since the last run, and wait for none."""
        sent = [await self._store.read(outbox.last_sent_at, d.name) for d in self._destinations]
        try:
            while any(sent) and await self._poll(0):
                pass
        except FetchError as error:
            log.warning("Buttons not read", task=self.name, error=str(error))

    async def _poll(self, wait_s: int) -> bool:
        """Whether there was anything new."""
        offset = await self._store.read(telegram.offset_of, self._key, self._context.now())
        try:
            updates = [e for e in await self._bot.updates(offset, wait_s) if e.id >= offset]
        except FetchError as error:
            if error.status == _CONFLICT:
                raise NewsdError(_describe_conflict(error)) from None
            raise
        for update in updates:
            await self._handle(update)
        return bool(updates)

    async def _handle(self, update: Update) -> None:
        """A press and the offset past it are stored together, so that it counts exactly once."""
        context, press, answer = self._context, update.press, None

        def advance(connection: Connection) -> None:
            telegram.save_offset(connection, self._key, update.id + 1, context.now())

        def apply(connection: Connection, to: Sequence[DestinationSettings], data: str) -> str:
            advance(connection)
            return apply_press(connection, context, to, data)

        in_chat = await self._destinations_for(press) if press else []
        if press and in_chat:
            # A bug that one press triggers must not hold up those behind it.
            with context.failures.contain("a press of a button"):
                answer = await self._store.write(apply, in_chat, press.data)
        if answer is None:
            await self._store.write(advance)
        if press:
            refusal = phrases.PRESS_FAILED if in_chat else phrases.PRESS_REFUSED
            await self._acknowledge(press, answer or refusal.say(self._destinations[0].language))
        if press and answer and is_vote(press.data):
            await self._show_votes(press)

    async def _destinations_for(self, press: Press) -> list[DestinationSettings]:
        """The destinations whose chat the press came from. Empty if the press is refused."""
        chat, moved = press.chat, await self._store.read(telegram.moved_chats)
        in_chat = [
            each
            for each in self._destinations
            if chat and (chat.is_named(each.chat) or moved.get(each.chat) == str(chat.id))
        ]
        # A channel's subscribers are an audience, and must not steer its owner's alerts.
        if chat and in_chat and chat.type == "channel":
            in_chat = in_chat if await self._bot.is_administrator(chat.id, press.user_id) else []
        if not in_chat:
            log.warning("A press was refused", chat_id=chat and chat.id, user_id=press.user_id)
        return in_chat

    async def _acknowledge(self, press: Press, text: str) -> None:
        """Telegram refuses this for a press that has waited long. It has counted all the same."""
        try:
            await self._bot.acknowledge(press, text)
        except FetchError as error:
            log.info("A press was not acknowledged", error=str(error))

    async def _show_votes(self, press: Press) -> None:
        """Tick the chosen button, as the acknowledgement shows for only a moment."""
        buttons = await self._store.read(with_votes_ticked, press.buttons)
        try:
            if press.chat and buttons:
                await self._bot.set_buttons(press.chat.id, press.message_id, buttons)
        except FetchError as error:
            log.info("A vote was counted, but its button is unchanged", error=str(error))


def pollers_for(context: AppContext, store: Store, http: HttpClient) -> list[ButtonPoller]:
    by_bot = defaultdict(list)
    for destination in context.settings.destinations:
        if destination.has_buttons:
            by_bot[bot_key(destination)].append(destination)
    return [ButtonPoller(context, store, http, together) for together in by_bot.values()]


def _describe_conflict(error: FetchError) -> str:
    cause, cure = (
        ("the bot has a webhook", "Remove it with deleteWebhook")
        if "webhook" in str(error).lower()
        else ("another program is polling this bot", "Stop that program")
    )
    return (
        f"{cause}, so presses do not reach newsd (HTTP 409 Conflict). Alerts still go. "
        f"{cure}, give newsd a bot of its own, or set buttons = false"
    )
