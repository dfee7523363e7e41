"""The buttons under an alert, and the data by which a press names its action and its alert."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

from sqlalchemy import Connection

from newsd.alerts.message import Button, ButtonRows
from newsd.config.destinations import Language
from newsd.core.item import Item
from newsd.core.signal import Signal
from newsd.core.text import shorten
from newsd.store import feedback
from newsd.text.phrase import Phrase

# News of more tickers than this is about a market or an industry, and gets no snooze button.
_MOST_SNOOZED = 3
_NAME_CHARS = 10
_TICK = "✓ "
_MARKET = Phrase("Market", "市场")


class Action(StrEnum):
    USEFUL = "useful"
    NOISE = "noise"
    SNOOZE = "snooze"
    WHY = "why"


_LABELS = {
    Action.USEFUL: ("👍", Phrase("Useful", "有用")),
    Action.NOISE: ("👎", Phrase("Noise", "噪音")),
    Action.SNOOZE: ("💤", Phrase("Snooze", "暂停")),
    Action.WHY: ("❓", Phrase("Why", "原因")),
}


def button_rows(signals: Sequence[Signal], language: Language) -> ButtonRows:
    """A row for each alert. In a roll-up, the alert's ticker takes the place of the words."""
    language = "zh" if language == "zh" else "en"  # a button has no room for both
    names = _names(signals, language) if len(signals) > 1 else [""]
    return tuple(
        tuple(
            Button(label=f"{mark} {name or words.say(language)}", data=f"{action}:{signal.id}")
            for action, (mark, words) in _LABELS.items()
            if action is not Action.SNOOZE or tickers_to_snooze(signal.item)
        )
        for signal, name in zip(signals, names, strict=True)
    )


def with_votes_ticked(connection: Connection, rows: ButtonRows) -> ButtonRows:
    """Tick the button of each alert's current vote, and no other."""
    named = filter(None, (read_button(button.data) for row in rows for button in row))
    votes = feedback.on_signals(connection, list({signal_id for _, signal_id in named}))
    chosen = {f"{vote.verdict}:{signal_id}" for signal_id, vote in votes.items()}

    def ticked(button: Button) -> Button:
        tick = _TICK if button.data in chosen else ""
        return Button(label=tick + button.label.removeprefix(_TICK), data=button.data)

    return tuple(tuple(map(ticked, row)) for row in rows)


def read_button(data: str) -> tuple[Action, str] | None:
    """The action and the signal's id. None for any other data, as a client can send anything."""
    action, _, signal_id = data.partition(":")
    is_ours = action in _LABELS and signal_id and signal_id.isprintable()
    return (Action(action), signal_id) if is_ours else None


def is_vote(data: str) -> bool:
    return data.partition(":")[0] in (Action.USEFUL, Action.NOISE)


def tickers_to_snooze(item: Item) -> tuple[str, ...]:
    tickers = item.tickers or item.touches
    return tickers if len(tickers) <= _MOST_SNOOZED else ()


def _names(signals: Sequence[Signal], language: Language) -> list[str]:
    """Alerts that would share a name are numbered, in the order of the message."""
    subjects = (each.item.touches or each.item.topics for each in signals)
    names = [shorten(each[0], _NAME_CHARS) if each else _MARKET.say(language) for each in subjects]
    counts = Counter(names)
    return [
        f"{name} {names[:place].count(name)}" if counts[name] > 1 else name
        for place, name in enumerate(names, 1)
    ]
