"""What an item says, as read once on arrival. Stories, scores and messages all rest on it."""

from enum import StrEnum

from newsd.core.lanes import SignalType
from newsd.core.record import Record


class Role(StrEnum):
    """The company's part in the news."""

    SUBJECT = "subject"
    PARTY = "party"
    """The other party to someone else's news."""
    MENTIONED = "mentioned"
    SPEAKER = "speaker"
    """Its analyst or economist comments on something else."""

    @property
    def takes_part(self) -> bool:
        return self in (Role.SUBJECT, Role.PARTY)


class EventKind(StrEnum):
    RESULTS = "results"
    GUIDANCE = "guidance"
    DEAL = "deal"
    MANAGEMENT = "management"
    ACTIVIST = "activist"
    LEGAL = "legal"
    REGULATORY = "regulatory"
    TRIAL = "trial"
    INCIDENT = "incident"
    RESTRUCTURING = "restructuring"
    CONTRACT = "contract"
    PRODUCT = "product"
    CAPITAL = "capital"
    POLICY = "policy"
    ECONOMY = "economy"
    MOVE = "move"
    RATING = "rating"
    INSIDER = "insider"
    OTHER = "other"

    @property
    def is_two_sided(self) -> bool:
        """Whether it is news of both its parties."""
        return self in (EventKind.DEAL, EventKind.LEGAL, EventKind.CONTRACT)

    @property
    def is_public(self) -> bool:
        """Whether it may concern a company without naming it."""
        return self in (EventKind.POLICY, EventKind.ECONOMY)


class Frame(StrEnum):
    """A report of a new fact, or one of the kinds of commentary."""

    FACT = "fact"
    PREVIEW = "preview"
    OPINION = "opinion"
    RECAP = "recap"
    ROUNDUP = "roundup"
    ADVERT = "advert"


class Stage(StrEnum):
    RUMOURED = "rumoured"
    DONE = "done"
    """Announced, agreed or done."""
    UNDONE = "undone"
    """Denied, blocked, abandoned or overturned."""


class Theme(StrEnum):
    """What a shock to the market is. fitting/labelling-market.md describes each."""

    FALL = "fall"
    RALLY = "rally"
    RATES = "rates"
    JOBS = "jobs"
    INFLATION = "inflation"
    GROWTH = "growth"
    OIL_UP = "oil_up"
    OIL_DOWN = "oil_down"
    OIL_SUPPLY = "oil_supply"
    COMMODITY = "commodity"
    TRADE = "trade"
    TRUCE = "truce"
    WAR = "war"
    PEACE = "peace"
    DISASTER = "disaster"
    CRISIS = "crisis"

    @property
    def is_move(self) -> bool:
        """Whether it is a change in a price, as against an event that may cause one."""
        return self in (Theme.FALL, Theme.RALLY, Theme.OIL_UP, Theme.OIL_DOWN, Theme.COMMODITY)


class Shock(Record):
    theme: Theme
    subjects: tuple[str, ...] = ()
    """The countries that it strikes, by ISO code, or its commodity."""
    is_regional: bool = False
    """It matters only to those exposed to its subjects."""
    percent: float | None = None
    """The size of a move, negative for a fall."""
    price_passed: int | None = None
    """The round price that oil has passed."""


class Figure(Record):
    """A number that the item states, and what it measures."""

    name: str
    """Such as `eps`, `revenue`, `revenue_guidance`, `deal_value` or `share_move`."""
    value: float
    unit: str
    high: float | None = None
    """The top of a range that begins at `value`."""
    period: str | None = None
    expected: float | None = None
    """The consensus, only if the same report gives it."""

    @property
    def is_forecast(self) -> bool:
        return self.name.endswith("_guidance")

    @property
    def is_surprise(self) -> bool:
        """Whether `value` is only the difference from the consensus, as in "beats by $0.11"."""
        return self.name.endswith("_surprise")

    @property
    def measure(self) -> str:
        """Its name without `_guidance` or `_surprise`."""
        return self.name.removesuffix("_guidance").removesuffix("_surprise")


class Reading(Record):
    """What an item says about one company, or about the market if `ticker` is None."""

    ticker: str | None = None
    role: Role = Role.SUBJECT
    kind: EventKind = EventKind.OTHER
    frame: Frame = Frame.FACT
    stage: Stage = Stage.DONE
    weight: float = 0.0
    """How much it matters, on the lanes' scale of impact."""
    is_certain: bool = False
    """The kind and the frame are sure enough to tell the user, and to overrule the lanes."""
    event: str | None = None
    """What happened, in words that may be shown, such as "Chief executive leaves"."""
    grave_type: SignalType | None = None
    """The signal's type, if a rule has found a grave event."""
    shock: Shock | None = None
    """For news of the whole market."""
    context: str | None = None
    """A sentence on what else changed its weight: the company's size, or its other news."""
    period: str | None = None
    """The fiscal period of results: "Q2" or "FY"."""
    details: tuple[str, ...] = ()
    """What tells two events of one kind apart: the other party, the post, the person, the drug."""
    figures: tuple[Figure, ...] = ()
    unread: str | None = None
    """The headline's language, if it could not be read. The other parts then say nothing."""

    @property
    def is_fact(self) -> bool:
        return self.frame is Frame.FACT
