"""Reads a headline as news of the whole market: which shock it reports, if any, and how large.

Moves and rate decisions are exact, and are read by rule. The rest is read by a network of its own,
fitted on general news, which the companies' feeds hardly hold.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, lru_cache

from newsd.core.lanes import SignalType
from newsd.core.reading import EventKind, Frame, Reading, Role, Shock, Stage, Theme
from newsd.core.urgency import ALERT_FROM, DIGEST_FROM, FLASH_FROM
from newsd.reading.headline import ReadText, read_text
from newsd.reading.network import Heads, Network
from newsd.reading.rules import all_events
from newsd.reading.stated_shocks import StatedShock, stated_shock
from newsd.text.figures import COUNT, PERCENT, find_figures
from newsd.text.normalize import normalize
from newsd.watchlist.exposure import HOME, OIL, commodities_in, countries_in

MODEL_FILE = "market.json.gz"
NO_THEME = "none"
HEADS: Heads = {"theme": [NO_THEME, *Theme], "level": ["noise", "digest", "regional", "world"]}

_MAX_CHARS = 400
# Only a headline with one of these is read at all, as most news is about something else.
_CUES = re.compile(
    r"\b(?:stocks|equities|markets?|index|wall st|s&p|dow|nasdaq|nikkei|hang seng|kospi|ftse|dax"
    r"|stoxx|sensex|taiex|futures|fed|fomc|ecb|bo[ej]|bank|treasur|yields?|bonds?|gilts?|debt|rates?"
    r"|nifty|topix|composite|i?bovespa|bourse|(?:csi|cac|asx|tsx)\b"
    r"|default|shutdown|government|currenc|dollar|yen|yuan|euro|pound|sterling|lira|peso|r[o]?uble"
    r"|payroll|jobs|jobless|employ|unemploy|hiring|inflation|[cp]pi|pce|prices|gdp|econom|recession"
    r"|oil|crude|brent|wti|opec|barrel|gas|lng|gold|silver|copper|metal|lithium|wheat|cocoa|coffee"
    r"|bitcoin|crypto|tariff|duties|levies|trade|sanction|embargo|export|import|war|invade|invasion"
    r"|blockade|strait|hormuz|canal|missile|strikes|attack|bomb|troops|forces|military|martial|coup"
    r"|nuclear|cease|truce|peace|taiwan|quake|earthquake|tsunami|pandemic|lockdown|blackout|powell)"
    r"|[股指息债汇油金税战震]|通胀|就业|非农|封锁|停火|制裁|央行",
    re.IGNORECASE,
)
_PERCENTS = (1, 2, 3, 4, 5, 7, 10, 20)
_POINTS = (300, 600, 1_000, 1_500, 10_000)
_DOLLARS = (50, 99, 200)

# Chances that a headline reports a shock.
_SHOCK_FROM, _CERTAIN_FROM, _CHANCE_IF_STATED, _RULE_BONUS = 0.6, 0.85, 0.95, 0.15
# What the network must give a headline for a line in the digest, and for a rule to be believed.
_DIGEST_CHANCE, _LEAST_SUPPORT = 0.6, 0.15
_LEAST_SHOCK_WEIGHT, _MOST_SHOCK_WEIGHT, _DIGEST_WEIGHT, _DENIAL_WEIGHT = 0.66, 0.8, 0.45, 0.2
_POLICY = (Theme.TRADE, Theme.TRUCE)
_OF_ONE_COUNTRY = (Theme.FALL, Theme.RALLY, Theme.RATES, Theme.JOBS, Theme.INFLATION, Theme.GROWTH)
_HISTORIC_MOVE_PCT = 10
"""In commentary, a move this large is nearly always one from the past."""
_PEACE_WORDS = re.compile(
    r"cease|truce|peace|armistice|settle|withdr|reopen|\b(?:end|halt|paus|lift|stop|call)s?\b"
    r"(?!$)|surrender|\bover\b|deal|accord|[停和撤]",
    re.IGNORECASE,
)
# A move with no size is a shock only if the headline calls it a record or the like.
_RECORD_MOVE_WORDS = re.compile(
    r"(?:worst|best|biggest|steepest|largest)\b.{0,30}\b(?:since|years|decades?|record|ever)\b"
    r"|bear market|circuit[- ]breaker|熔断|熊市",
    re.IGNORECASE,
)


@lru_cache(maxsize=32)  # many feeds carry one headline at once
def read_market(title: str, year: int) -> ReadText | None:
    """None if it is not worth a line in a digest, unless it denies something that may have been."""
    if not _CUES.search(title[:_MAX_CHARS]):
        return None
    read = read_text(title, None, year)
    themes, levels = _network().predict(market_features(read, title))
    theme = _theme(themes, title)
    # The rules cannot tell the market's news from a company's that quotes it.
    stated = stated_shock(title) if 1 - themes[NO_THEME] >= _LEAST_SUPPORT else None
    is_historic = stated and abs(stated.shock.percent or 0) >= _HISTORIC_MOVE_PCT
    if is_historic and not read.reading.is_fact:
        return None
    if stated and stated.is_large:
        return _as_shock(read, stated.shock, _CHANCE_IF_STATED)
    if theme == NO_THEME:
        return _as_lesser(read, stated.shock, _DIGEST_WEIGHT) if stated else None
    shock = _shock(theme, title, is_regional=levels["regional"] > max(levels["world"], 0.25))
    chance = _chance_of_a_shock(levels, read)
    if chance >= _SHOCK_FROM and not _needs_a_size(theme, title, stated):
        return _as_shock(read, shock, chance)
    if stated or (read.reading.is_fact and 1 - levels["noise"] >= _DIGEST_CHANCE):
        return _as_lesser(read, stated.shock if stated else shock, _DIGEST_WEIGHT)
    return _as_lesser(read, shock, _DENIAL_WEIGHT) if read.parsed.mentions("DENY") else None


def _theme(chances: Mapping[Theme, float], title: str) -> Theme:
    """War and peace are told in much the same words, so peace must be spelt out."""
    theme = max(chances, key=chances.__getitem__)
    return Theme.WAR if theme is Theme.PEACE and not _PEACE_WORDS.search(title) else theme


def _chance_of_a_shock(levels: Mapping[str, float], read: ReadText) -> float:
    """The companies' reader has seen far more commentary, so it says whether this is a report."""
    is_reported = read.chances.frame[Frame.FACT] * float(read.worth**0.3)
    if read.parsed.mentions("?", "MULL"):
        return 0
    by_rule = _RULE_BONUS if read.reading.weight >= ALERT_FROM else 0
    return min((levels["world"] + levels["regional"]) * is_reported + by_rule, 1)


def _needs_a_size(theme: Theme, title: str, stated: StatedShock | None) -> bool:
    """Whether it is a move that the headline gives as small, or gives no size for."""
    is_sized_small = stated is not None and stated.shock.theme is theme
    return is_sized_small or (theme.is_move and not _RECORD_MOVE_WORDS.search(title))


def _as_shock(read: ReadText, shock: Shock, chance: float) -> ReadText:
    """A FLASH needs a rule for a rare event to agree, as for a company."""
    span = _MOST_SHOCK_WEIGHT - _LEAST_SHOCK_WEIGHT
    weight = _LEAST_SHOCK_WEIGHT + span * (chance - _SHOCK_FROM) / (1 - _SHOCK_FROM)
    by_rule = all_events()[read.rule].impact if read.rule else 0
    is_sure = chance >= _CERTAIN_FROM
    is_all_it_says = not (shock.theme.is_move or read.parsed.mentions(";"))
    if by_rule >= FLASH_FROM and is_sure and is_all_it_says and not shock.is_regional:
        weight = by_rule
    grave_type = SignalType.POLICY_CHANGE if shock.theme in _POLICY else SignalType.MACRO_EVENT
    reading = _reading(shock, weight).model_copy(
        update={"is_certain": is_sure, "grave_type": grave_type}
    )
    return replace(read, reading=reading, worth=chance, is_grave=True, rule=None)


def _as_lesser(read: ReadText, shock: Shock, weight: float) -> ReadText:
    return replace(read, reading=_reading(shock, weight), worth=0, is_grave=False, rule=None)


def _reading(shock: Shock, weight: float) -> Reading:
    return Reading(
        role=Role.SUBJECT,
        kind=EventKind.POLICY if shock.theme in _POLICY else EventKind.ECONOMY,
        frame=Frame.FACT,
        stage=Stage.DONE if weight >= DIGEST_FROM else Stage.UNDONE,
        weight=round(weight, 4),
        shock=shock,
    )


def shock_in(title: str, read: ReadText) -> Shock | None:
    """The shock in an agency's own release, by which press reports join its story."""
    if stated := stated_shock(title):
        return stated.shock
    themes, _ = _network().predict(market_features(read, title))
    theme = _theme(themes, title)
    return None if theme == NO_THEME else _shock(theme, title, is_regional=False)


def market_features(read: ReadText, title: str) -> set[str]:
    """The reader's features, with what is named and each figure's size in finer steps."""
    countries, commodities = countries_in(title), commodities_in(title)
    place = "none" if not countries else "home" if countries[0] == HOME else "abroad"
    subjects = ("", f"{place} ", *(f"{name} " for name in commodities[:1]))
    return {
        *read.features,
        *(f"country:{code}" for code in countries),
        *(f"first:{code}" for code in countries[:1]),
        *(f"subject:{subject}" for subject in subjects),
        *(f"{subject}{size}" for subject in subjects for size in _sizes(title)),
    }


def _sizes(title: str) -> Iterator[str]:
    for figure in find_figures(normalize(title[:_MAX_CHARS])):
        is_in_index_name = figure.unit == COUNT and figure.text in ("500", "100", "225")
        steps = {PERCENT: _PERCENTS, COUNT: _POINTS, "USD": _DOLLARS}.get(figure.unit, ())
        if not (figure.is_year or is_in_index_name):
            yield from (f"{figure.unit}>={step}" for step in steps if abs(figure.value) >= step)
            yield from (f"{figure.unit}<{step}" for step in steps if abs(figure.value) < step)


def _shock(theme: Theme, title: str, *, is_regional: bool) -> Shock:
    countries = countries_in(title)
    # America has a hand in most disputes, so it does not tell one from another.
    abroad = [code for code in countries if code != HOME]
    if theme is Theme.OIL_SUPPLY:
        subjects = [OIL, *abroad[:1]]
    elif theme in (Theme.OIL_UP, Theme.OIL_DOWN):
        subjects = [OIL]
    elif theme is Theme.COMMODITY:
        subjects, is_regional = commodities_in(title)[:1], True
    elif theme in _OF_ONE_COUNTRY:
        subjects = countries[:1] or [HOME]
    else:
        subjects = abroad or countries
    return Shock(theme=theme, subjects=tuple(subjects), is_regional=is_regional)


@cache
def _network() -> Network:
    return Network("newsd.reading", MODEL_FILE, HEADS)
