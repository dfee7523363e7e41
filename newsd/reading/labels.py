"""A reading as a signal's type, and as a sentence."""

from newsd.core.lanes import SignalType
from newsd.core.reading import EventKind, Frame, Reading, Role, Stage, Theme
from newsd.core.signal import Signal
from newsd.core.urgency import DIGEST_FROM
from newsd.reading.language import LANGUAGES_READ

_KINDS = {
    EventKind.RESULTS: (SignalType.EARNINGS, "results"),
    EventKind.GUIDANCE: (SignalType.GUIDANCE, "a forecast"),
    EventKind.DEAL: (SignalType.MERGER, "a deal"),
    EventKind.MANAGEMENT: (SignalType.MANAGEMENT, "management"),
    EventKind.ACTIVIST: (SignalType.MANAGEMENT, "an activist or a short seller"),
    EventKind.LEGAL: (SignalType.LEGAL, "a legal matter"),
    EventKind.REGULATORY: (SignalType.PRODUCT, "a regulator's decision"),
    EventKind.TRIAL: (SignalType.PRODUCT, "a clinical trial"),
    EventKind.INCIDENT: (SignalType.PRODUCT, "an incident"),
    EventKind.RESTRUCTURING: (SignalType.MANAGEMENT, "a restructuring"),
    EventKind.CONTRACT: (SignalType.PRODUCT, "a contract or partnership"),
    EventKind.PRODUCT: (SignalType.PRODUCT, "its products or business"),
    EventKind.CAPITAL: (SignalType.CAPITAL, "its capital"),
    EventKind.POLICY: (SignalType.POLICY_CHANGE, "government policy"),
    EventKind.ECONOMY: (SignalType.MACRO_EVENT, "the economy"),
    EventKind.MOVE: (SignalType.OTHER, "a move in the shares"),
    EventKind.RATING: (SignalType.ANALYST_RATING, "a broker's call"),
    EventKind.INSIDER: (SignalType.INSIDER, "a holder's trade"),
    EventKind.OTHER: (SignalType.OTHER, "no particular event"),
}
# No type describes these, so each is filed under the nearest.
_LOOSELY_TYPED = (
    EventKind.ACTIVIST,
    EventKind.REGULATORY,
    EventKind.TRIAL,
    EventKind.INCIDENT,
    EventKind.RESTRUCTURING,
    EventKind.CONTRACT,
    EventKind.PRODUCT,
    EventKind.MOVE,
    EventKind.OTHER,
)
SHOCKS = {
    Theme.FALL: "a fall in share prices",
    Theme.RALLY: "a rise in share prices",
    Theme.RATES: "interest rates",
    Theme.JOBS: "jobs",
    Theme.INFLATION: "inflation",
    Theme.GROWTH: "economic growth",
    Theme.OIL_UP: "a rise in the price of oil",
    Theme.OIL_DOWN: "a fall in the price of oil",
    Theme.OIL_SUPPLY: "the supply of oil",
    Theme.COMMODITY: "the price of a commodity or a coin",
    Theme.TRADE: "barriers to trade",
    Theme.TRUCE: "an easing of barriers to trade",
    Theme.WAR: "a war or the threat of one",
    Theme.PEACE: "a ceasefire or peace",
    Theme.DISASTER: "a disaster",
    Theme.CRISIS: "a financial crisis",
}
_COMMENTARY = {
    Frame.PREVIEW: "a preview",
    Frame.OPINION: "opinion",
    Frame.RECAP: "a recap of earlier news",
    Frame.ROUNDUP: "a list or round-up",
    Frame.ADVERT: "an advert",
}
_ROLES = {
    Role.PARTY: " The company is the other party to someone else's news.",
    Role.MENTIONED: " The company is only mentioned.",
    Role.SPEAKER: " The company is commenting on something else.",
}
_STAGES = {Stage.RUMOURED: ", not yet certain", Stage.UNDONE: ", denied or undone"}


def signal_type_of(reading: Reading) -> SignalType:
    """An article that only talks about a takeover is not filed as one."""
    if reading.grave_type:
        return reading.grave_type
    kind = _KINDS[reading.kind][0]
    is_slight = reading.weight < DIGEST_FROM
    is_routine = is_slight and (not reading.is_fact or kind is SignalType.OTHER)
    return SignalType.ROUTINE_NEWS if is_routine else kind


def type_in_words(signal: Signal) -> str:
    """Its type, to be shown. Empty if that is only the local analyst's nearest guess."""
    if is_unread(signal):
        return "language not read"
    reading = signal.item.reading
    if reading and not signal.item.facts.move and signal.is_scored_locally:
        is_sure = reading.is_certain and reading.is_fact and reading.kind not in _LOOSELY_TYPED
        if not is_sure:
            return ""
    return signal.signal_type.replace("_", " ")


def is_unread(signal: Signal) -> bool:
    """Whether it is in a language that the local analyst cannot read, and no model scored it."""
    is_foreign = signal.item.reading is not None and signal.item.reading.unread is not None
    return is_foreign and signal.is_scored_locally


def in_words(reading: Reading) -> str:
    """What was read, claiming no more than is sure, and what else changed its weight."""
    return " ".join(filter(None, (_what_was_read(reading), reading.context)))


def _what_was_read(reading: Reading) -> str:
    if reading.unread:
        return (
            f"Could not read it: the headline is in {reading.unread}, "
            f"and the local analyst reads only {LANGUAGES_READ}."
        )
    if not reading.is_fact:
        return f"Reads as {_COMMENTARY[reading.frame]}, not as a new fact."
    if reading.event:
        return f"{reading.event}."
    if reading.shock:
        verb = "Reports" if reading.is_certain else "Seems to report"
        return f"{verb} news for the whole market: {SHOCKS[reading.shock.theme]}."
    news = "Reads as a report of fact, of no certain kind."
    if reading.is_certain and reading.kind is not EventKind.OTHER:
        news = f"Reports news of {_KINDS[reading.kind][1]}{_STAGES.get(reading.stage, '')}."
    return news + _ROLES.get(reading.role, "")
