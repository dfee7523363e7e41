"""Reads headlines about a move in price, and matches them to the price watch's own alerts."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from newsd.core.item import Item
from newsd.core.move import WHOLE_MARKET, MoveReport, Whose
from newsd.core.reading import EventKind, Reading, Theme
from newsd.core.urgency import ALERT_FROM
from newsd.market.listings import is_stock, listing_of
from newsd.reading.titles import headline_of
from newsd.stories.report import Report
from newsd.watchlist.exposure import HOME

SAME_MOVE = timedelta(hours=20)
"""News and a move this close are one story. It spans results after the close and the next open."""

_RISES_OR_FALLS = (
    r"(?:(?P<down>fall|fell|drop|sink|sank|slid|slump|tumbl|plung|plummet|crash|tank|div(?:e|ing))"
    r"|ris(?:e|ing)|rose|jump|surg(?:e|ing)|soar|rall(?:y|ie)|climb)"
)
_RISES_OR_FALLS_ZH = "(?:(?P<down_zh>跌|跳水)|涨)"
_SAYS_A_DIRECTION = re.compile(rf"\b{_RISES_OR_FALLS}|{_RISES_OR_FALLS_ZH}", re.IGNORECASE)
_SAYS_A_MOVE = re.compile(
    r"\b(?:(?<!market )shares?|stocks?|s&p(?: 500)?|nasdaq|dow|wall street|markets)"
    rf"(?: (?!sales\b)\w+){{0,2}}? {_RISES_OR_FALLS}"
    rf"|(?:股价|股市|美股).{{0,4}}?{_RISES_OR_FALLS_ZH}",
    re.IGNORECASE,
)
_GIVES_A_REASON = re.compile(
    r"\b(?:after(?!.hours| the (?:bell|close))|as(?! (?:its |the )?(?:shares|stock|much))|amid"
    r"|on(?! \w+day\b| (?:heavy|high) volume)|following|over(?! \$?\d)|because)\b|[;；，]|因",
    re.IGNORECASE,
)
# "Loses $250 billion in market value" may be misread as a loss in the accounts.
_OF_MARKET_VALUE = re.compile(
    r"\b(?:in|of|off|from|to) (?:its )?market (?:value|cap)", re.IGNORECASE
)
_NO_OTHER_EVENT = (EventKind.MOVE, EventKind.OTHER, EventKind.ECONOMY)


def reports_a_move(item: Item, reading: Reading) -> bool:
    is_stated = reading.shock is not None and reading.shock.percent is not None
    return is_stated or reading.kind is EventKind.MOVE or bool(_SAYS_A_MOVE.search(item.title))


def only_reports_a_move(item: Item, reading: Reading) -> bool:
    """It says that a price moved, and gives no reason."""
    is_of_value = not reading.is_certain and bool(_OF_MARKET_VALUE.search(item.title))
    has_no_event = reading.kind in _NO_OTHER_EVENT or is_of_value
    is_bare = has_no_event and not _GIVES_A_REASON.search(headline_of(item))
    return is_bare and reports_a_move(item, reading)


def stated_percent(reading: Reading) -> float | None:
    if reading.shock:
        return reading.shock.percent
    return next((each.value for each in reading.figures if each.name == "share_move"), None)


def went_the_other_way(item: Item, reading: Reading, *, is_fall: bool) -> bool:
    """Whether the headline tells of a rise where the move is a fall, or the opposite."""
    if stated := stated_percent(reading):
        return (stated < 0) != is_fall
    said = _SAYS_A_MOVE.search(item.title)
    if said is None and reading.kind is EventKind.MOVE:  # "Bitcoin surges" names no shares
        said = _SAYS_A_DIRECTION.search(item.title)
    return said is not None and bool(said["down"] or said["down_zh"]) != is_fall


def priced_in(item: Item, reading: Reading) -> str | None:
    """The ticker whose price a headline of a move means, or the key of a whole market."""
    shock = reading.shock
    if shock and shock.theme in (Theme.FALL, Theme.RALLY):
        return _market_key(shock.subjects[0] if shock.is_regional else HOME)
    if shock and shock.theme.is_move:
        return next(filter(lambda ticker: not is_stock(ticker), item.tickers), None)
    # Even if it was filed under a fund that follows the market.
    return _market_key(HOME) if _is_of_the_economy(reading) else reading.ticker


def market_of(report: MoveReport) -> str | None:
    """The market that has moved, if a whole one has."""
    country = listing_of(report.lead.ticker).country
    return _market_key(country) if country and report.shared_by == WHOLE_MARKET else None


def _market_key(country: str) -> str:
    return f"{WHOLE_MARKET} {country}"


def _is_of_the_economy(reading: Reading) -> bool:
    return reading.kind is EventKind.ECONOMY or reading.ticker is None


class ToldMove(NamedTuple):
    item_id: str
    story_id: str
    at: datetime
    is_fall: bool
    lacks_a_cause: bool


class ToldMoves:
    """The watch's latest move for each ticker, and for each market."""

    def __init__(self) -> None:
        self._latest: dict[str, ToldMove] = {}

    def add(self, item: Item) -> None:
        if report := item.facts.move:
            is_explained = report.cause is not None and report.cause.whose is Whose.OWN
            lacks_a_cause = len(report.moves) == 1 and not is_explained
            at, is_fall = item.published_at, report.lead.is_fall
            told = ToldMove(item.id, item.story_id, at, is_fall, lacks_a_cause)
            self._latest |= dict.fromkeys(report.tickers, told)
            if market := market_of(report):
                self._latest[market] = told

    def repeated_by(self, item: Item, report: Report) -> ToldMove | None:
        """The move that the headline merely reports."""
        told = self._near(item, report)
        is_subject = report.is_own or _is_of_the_economy(report.reading)
        return told if told and is_subject and only_reports_a_move(item, report.reading) else None

    def explained_by(self, item: Item, report: Report) -> ToldMove | None:
        """The move that this news explains, if the news is not grave enough to alert by itself."""
        told, reading = self._near(item, report), report.reading
        if reading.shock:
            return told if reading.shock.percent else None
        is_own = report.is_own and not _is_of_the_economy(reading)
        if not (told and is_own and reading.is_fact and reading.weight >= ALERT_FROM):
            return None
        # A headline about a move adds nothing grave once that move has been told.
        is_a_move = reading.kind is EventKind.MOVE
        is_grave = report.is_grave or report.posts or (report.must_be_told and not is_a_move)
        if is_grave or reading.kind is EventKind.RESULTS or not (told.lacks_a_cause or is_a_move):
            return None
        return told

    def _near(self, item: Item, report: Report) -> ToldMove | None:
        told = self._latest.get(priced_in(item, report.reading) or "")
        if told is None or abs(report.at - told.at) > SAME_MOVE:
            return None
        return None if went_the_other_way(item, report.reading, is_fall=told.is_fall) else told
