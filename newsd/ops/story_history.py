"""How an item was read, and the part that it played in its story, in plain words. Pure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property
from typing import Literal

from newsd.alerts.routing import would_interrupt
from newsd.core.clock import describe_moment
from newsd.core.item import Item
from newsd.core.reading import EventKind, Frame, Role, Stage
from newsd.core.signal import Signal, Timing, UrgencyReason
from newsd.core.story import Story
from newsd.core.text import count_of
from newsd.core.urgency import ALERT_FROM
from newsd.reading.labels import SHOCKS, in_words
from newsd.store.outbox import Delivery
from newsd.stories.account import is_fact

Part = Literal["interrupted", "turn", "filled_in", "attached"]

KIND_NAMES = {
    EventKind.RESULTS: "results",
    EventKind.GUIDANCE: "guidance",
    EventKind.DEAL: "a deal",
    EventKind.MANAGEMENT: "a change of management",
    EventKind.ACTIVIST: "an activist investor",
    EventKind.LEGAL: "a legal matter",
    EventKind.REGULATORY: "a regulator's action",
    EventKind.TRIAL: "a clinical trial",
    EventKind.INCIDENT: "an incident",
    EventKind.RESTRUCTURING: "a restructuring",
    EventKind.CONTRACT: "a contract",
    EventKind.PRODUCT: "a product",
    EventKind.CAPITAL: "shares, debt or payouts",
    EventKind.POLICY: "government policy",
    EventKind.ECONOMY: "the economy",
    EventKind.MOVE: "a move in the price",
    EventKind.RATING: "an analyst's rating",
    EventKind.INSIDER: "an insider's trade",
    EventKind.OTHER: "no event that newsd knows",
}
_FRAMES = {
    Frame.FACT: "a report of fact",
    Frame.PREVIEW: "a preview",
    Frame.OPINION: "an opinion",
    Frame.RECAP: "a recap of earlier news",
    Frame.ROUNDUP: "a round-up",
    Frame.ADVERT: "an advert",
}
_STAGES = {
    Stage.RUMOURED: "so far only rumoured",
    Stage.DONE: "announced or done",
    Stage.UNDONE: "denied, blocked or abandoned",
}
_SILENCED = {"muted": "muted by your feedback", "snoozed": "snoozed"}
_ROLES = {
    Role.SUBJECT: "{} is its subject",
    Role.PARTY: "{} is the other party",
    Role.MENTIONED: "{} is only mentioned",
    Role.SPEAKER: "{} only comments on it",
}


def describe_reading(item: Item) -> Iterator[str]:
    if (reading := item.reading) is None:
        return
    if reading.unread:
        yield in_words(reading)
        return
    doubt = "" if reading.is_certain else " That reading is not certain."
    if shock := reading.shock:
        size = f", of {abs(shock.percent):.2g}%" if shock.percent else ""
        whom = "those exposed to it" if shock.is_regional else "the whole market"
        grave = "a shock to" if reading.weight >= ALERT_FROM else "lesser news for"
        yield f"Read as {grave} {whom}: {SHOCKS[shock.theme]}{size}.{doubt}"
        return
    has_stage = reading.is_fact and reading.kind is not EventKind.OTHER
    stage = f" ({_STAGES[reading.stage]})" if has_stage else ""
    whose = reading.ticker or ("The market" if item.facts.market_wide else None)
    role = f" {_ROLES[reading.role].format(whose)}." if whose else ""
    about = f"{KIND_NAMES[reading.kind]}{stage}"
    yield f"Read as {_FRAMES[reading.frame]}, about {about}.{role}{doubt}"


@dataclass(frozen=True)
class StoryHistory:
    story: Story
    signals: Sequence[Signal]
    """In the order in which they were written."""
    alerts: Sequence[Delivery]
    """To any destination, and in any state."""
    has_destinations: bool
    """With none, the console and the dashboard do the telling."""
    zone: tzinfo

    def part_of(self, item: Item) -> Part:
        """Of an item that is finished. One from `analyze` has the part that it would have had."""
        signal = self._by_item.get(item.id)
        if signal is None:
            return "attached"
        if _interrupts(signal):
            return "turn" if signal.story_update else "interrupted"
        return "filled_in" if is_fact(item) and self._follows_an_alert(signal) else "attached"

    def describe_joining(self, item: Item) -> str:
        story = self.story
        verb = "Began" if self._began(item) else "Joined"
        title = "" if story.title == item.title else f' "{story.title}"'
        return f"{verb} the story{title} ({story.id}, {count_of(len(story.items), 'report')})."

    def describe_part(self, item: Item, part: Part) -> Iterator[str]:
        signal = self._by_item.get(item.id)
        if part == "attached" or signal is None:
            what = "does not interrupt" if self._began(item) else "was only attached to the story"
            yield f"It {what}, as {_why_attached(signal)}."
        elif part == "filled_in":
            yield (
                "It adds facts to a story that had already alerted, so it does not interrupt. "
                "They fill in the message, where the channel can edit it."
            )
        else:
            is_held = self._silenced(signal) or not self._was_sent(signal)
            verb = "would interrupt" if is_held else "interrupts"
            if part == "turn":
                update = (signal.story_update or "").rstrip(".")
                yield f"It is a turn in the story, so it {verb} again: {update}."
            else:
                yield f"It {verb}, as the story's first report to reach {signal.urgency}."
        yield self._describe_telling(item)

    def _began(self, item: Item) -> bool:
        return min(self.story.items, key=lambda each: each.first_seen_at).id == item.id

    def _describe_telling(self, item: Item) -> str:
        told_at = self.story.told_at
        first = next((s for s in self.signals if _interrupts(s) and s.created_at == told_at), None)
        if told_at is None:
            return "The story has not been told as an alert."
        silenced = first and self._silenced(first)
        what = (
            "The story was told"
            if not first or self._was_sent(first)
            else "The story reached ALERT"
        )
        what = f"The story's alert was {silenced}" if silenced else what
        told = f"{what} at {describe_moment(told_at, self.zone)}"
        if first is None:
            return f"{told}, on a report that is no longer stored."
        if first.item.id == item.id:
            return f"{told}, on this report."
        return f'{told}, on "{first.item.title}" ({first.item.publisher or first.item.source}).'

    def _was_sent(self, signal: Signal) -> bool:
        if not self.has_destinations:
            return signal.timing is not Timing.OFFLINE
        return any(each.id == signal.id and each.sent_at for each in self.alerts)

    def _silenced(self, signal: Signal) -> str | None:
        return how_silenced([each for each in self.alerts if each.id == signal.id])

    def _follows_an_alert(self, signal: Signal) -> bool:
        return signal.repeat_of_told and any(
            _interrupts(each) and each.created_at <= signal.created_at for each in self.signals
        )

    @cached_property
    def _by_item(self) -> dict[str, Signal]:
        return {signal.item.id: signal for signal in self.signals}


def how_silenced(alerts: Sequence[Delivery]) -> str | None:
    """How they were kept from interrupting, if every one was."""
    ways = [_SILENCED.get(each.reason or "") for each in alerts]
    return ways[0] if ways and all(ways) else None


def _why_attached(signal: Signal | None) -> str:
    if signal is None:
        return "it says nothing new"
    if signal.urgency_reason is UrgencyReason.COMMENTARY:
        return "it is plainly commentary, which is held below ALERT"
    if not signal.urgency.is_alert:
        return "it is below ALERT"
    if signal.timing is Timing.OLD:
        return "it came too late"
    return "its ticker's rule holds it back" if signal.held_to else "the story was already told"


def _interrupts(signal: Signal) -> bool:
    return signal.timing is not Timing.OLD and signal.urgency.is_alert and would_interrupt(signal)
