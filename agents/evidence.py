"""What each lane is shown beside the item. Every figure here was worked out by code."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from newsd.agents.case import Case, market_values_of
from newsd.agents.policy import agencies_in, rules_in
from newsd.core.entry import ECONOMY, CalendarEvent, Measurement
from newsd.core.item import Item
from newsd.core.lanes import LaneTopic, lane_of
from newsd.core.signal import PastSignal, Timing
from newsd.core.source_kinds import Origin, origin_of
from newsd.llm.question import Ledger
from newsd.reading.materiality import largest_amount
from newsd.watchlist.companies import known_company

Evidence = dict[str, object]

# These keep a prompt from growing with the watchlist or with a busy week.
MAX_WATCHED = 60
MAX_COMPANIES = 4
MAX_TIES = 12
MAX_EVENTS = 8
MAX_PRINTS = 12
MAX_ACTIONS = 4


@dataclass(frozen=True, kw_only=True)
class Background:
    """What the database knew when the item was published."""

    calendar: Sequence[CalendarEvent] = ()
    measurements: Sequence[Measurement] = ()
    """Newest first."""
    official: Sequence[Item] = ()
    """Recent items from official sources, newest first."""
    price_moves: Mapping[str, Evidence] = field(default_factory=dict)
    scales: Mapping[str, Evidence] = field(default_factory=dict)
    """Each named company's last annual figures."""


@dataclass(frozen=True, kw_only=True)
class ItemContext:
    """Everything that the lanes, the pick and the summary are given about one item."""

    case: Case
    timing: Timing
    ledger: Ledger
    important: bool
    """Whether it may spend the share of the budget kept for big news."""
    rank: float = 0
    """Its place in the inbox, and in the line for the model. Lower goes first."""
    recent: Sequence[PastSignal] = ()
    already_told: Sequence[str] = ()
    """Headlines of other stories that alerted on its companies, as it may only retell one."""
    background: Background = field(default_factory=Background)


def evidence_for(lane: str, case: Case, background: Background) -> Evidence:
    item = case.item
    watched = dict.fromkeys((*item.touches, *case.relevance.watchlist.tickers))
    common: Evidence = {
        **case.session_evidence,
        **_companies(case),
        **_sizes(case),
        "watched": list(watched)[:MAX_WATCHED],
        "reaches_indirectly": item.neighbours[:MAX_WATCHED],
        "story_so_far": case.story_so_far,
        "is_only_a_reminder": item.facts.reminder,
    }
    topic = lane_of(lane).topic
    own = _GATHERERS[topic](case, background) if topic else {}
    return {name: value for name, value in (common | own).items() if value}


def _companies(case: Case) -> Evidence:
    """A bank whose analyst is quoted is set apart, or a lane takes the news for the bank's."""
    speakers = case.speakers
    return {
        "companies_in_item": {t: name for t, name in case.names.items() if t not in speakers},
        "only_quoted_as_broker": speakers,
    }


def _sizes(case: Case) -> Evidence:
    """Each company's market value, and the stated amount against it, as lanes do no arithmetic."""
    values, reading = market_values_of(case.item, case.relevance.watchlist), case.item.reading
    value = values.get(reading.ticker or "") if reading else None
    amount = largest_amount(reading.figures, value) if reading and value else None
    return {
        "rough_market_value_usd_billions": {
            ticker: _to_two_digits(values[ticker] / 1e9) for ticker in islice(values, MAX_COMPANIES)
        },
        "percent_of_market_value": amount and {amount.name: _to_two_digits(amount.share * 100)},
    }


def _to_two_digits(number: float) -> float:
    return float(f"{number:.2g}")


def _facts(case: Case, background: Background) -> Evidence:
    stated = case.item.facts.model_dump(exclude_defaults=True, exclude={"market_wide", "reminder"})
    return {"stated_by_the_source": stated, "company_size": background.scales}


def _macro(case: Case, background: Background) -> Evidence:
    def hours_away(event: CalendarEvent) -> float:
        return round((event.due_at - case.item.published_at).total_seconds() / 3600, 1)

    weighty = (event for event in background.calendar if event.impact in ("high", "medium"))
    nearest = sorted(weighty, key=lambda event: (event.impact != "high", abs(hours_away(event))))
    return {
        "calendar": [
            event.model_dump(exclude={"due_at"}, exclude_none=True)
            | {"hours_from_item": hours_away(event)}
            for event in sorted(nearest[:MAX_EVENTS], key=hours_away)
        ],
        "latest_prints": _latest(background.measurements, ECONOMY),
    }


def _supply_chain(case: Case, background: Background) -> Evidence:
    watchlist = case.relevance.watchlist

    def ties_of(ticker: str) -> list[Evidence]:
        ties = case.relevance.chain.ties_of(ticker)
        return [
            {"ticker": other, "name": watchlist.name_of(other), "is_its": ties[other]}
            | ({"watched": True} if other in watchlist else {})
            for other in sorted(ties, key=lambda other: other not in watchlist)[:MAX_TIES]
        ]

    named = case.item.named[:MAX_COMPANIES]
    return {"supply_chain": {ticker: ties for ticker in named if (ties := ties_of(ticker))}}


def _crowd(case: Case, background: Background) -> Evidence:
    named = case.item.named[:MAX_COMPANIES]
    return {
        "talk": {t: talk for t in named if (talk := _latest(background.measurements, t))},
        "price_move": background.price_moves,
    }


def _policy(case: Case, background: Background) -> Evidence:
    text = _text_of(case.item)
    agencies, rules = agencies_in(text), rules_in(text)
    related = (
        action
        for action in background.official
        if agencies.keys() & agencies_in(_text_of(action)) or rules.keys() & rules_in(action.title)
    )
    companies = filter(None, map(known_company, case.item.touches[:MAX_WATCHED]))
    return {
        "agencies": agencies,
        "rules": rules,
        "industries": sorted({company.industry for company in companies}),
        "recent_official_actions": [
            {"date": action.published_at.date(), "title": action.title}
            for action in islice(related, MAX_ACTIONS)
        ],
    }


def _latest(measurements: Sequence[Measurement], subject: str) -> Evidence:
    latest: Evidence = {}
    for each in measurements:
        if each.subject == subject and len(latest) < MAX_PRINTS:
            latest.setdefault(each.name, {"at": f"{each.at:%Y-%m-%dT%H:%MZ}", **each.figures})
    return latest


def _text_of(item: Item) -> str:
    publisher = item.publisher if origin_of(item) is Origin.AGENCY else None
    return f"{publisher or ''} {item.title} {item.summary[:1000]}"


_GATHERERS: Mapping[LaneTopic, Callable[[Case, Background], Evidence]] = {
    LaneTopic.EVENT: _facts,
    LaneTopic.ECONOMY: _macro,
    LaneTopic.SUPPLY_CHAIN: _supply_chain,
    LaneTopic.CROWD: _crowd,
    LaneTopic.POLICY: _policy,
}
