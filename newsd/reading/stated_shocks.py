"""The move of an index or a commodity, or the rate decision, that a headline states outright.

These are exact, so they are read by rule: a network cannot tell whose percentage it is.
"""

import re
from typing import NamedTuple

from newsd.core.reading import Shock, Theme
from newsd.text.normalize import normalize
from newsd.watchlist.exposure import HOME, OIL, commodities_in, countries_in

_ROUND_OIL_PRICES = (100, 125, 150, 200)
"""Prices in dollars whose passing is news, whatever the size of the move."""
_MAX_CHARS = 400
# In percent: the least move for the digest, the least for a shock, and the most likely in a day.
_HOME_LIMITS, _ABROAD_LIMITS, _COMMODITY_LIMITS = (2, 3, 23), (3, 4, 30), (4, 7, 35)
_POINTS_IN_A_PERCENT = {"dow": 333, "s&p": 65, "nasdaq": 220}

_INDEX = (
    r"s&p|dow|nasdaq|wall st(?:reet)?|stocks|equities|nikkei|topix|hang seng|kospi|ftse|dax|cac"
    r"|stoxx|sensex|nifty|taiex|asx|tsx|ibovespa|composite|csi|stock market|stock futures|shares"
    r"|index futures|indexes|indices|benchmark|bourse"
)
_COMMODITY = (
    "oil|crude|brent|wti|gold|silver|copper|natural gas|gas (?:prices?|futures)|lithium|uranium"
    "|iron ore|alumini?um|wheat|corn|soybeans?|cocoa|coffee|bitcoin|ether"
)
_UP = (
    r"(?:jump|surg|soar|spik|leap|rall[yi]|gain|ris|rose|climb|rebound|rocket|skyrocket|advanc"
    r"|add|up|higher|shoot|roar|vault|explod|pop|bounc|recover|rip)"
)
_DOWN = (
    r"(?:fall|fell|drop|plung|plumm|tumbl|sink|sank|slump|slid|div|crash|tank|los|shed|down|lower"
    r"|declin|crater|skid|retreat|collaps|slip|sell|sold|nosediv|wip|off|swoon)"
)
_ENDING = "(?:e|es|s|p?ed|p?ing|ets?|eted|t)?"
_BETWEEN = (
    r"(?: (?:\d{2,3}|jones|industrials?|average|composite|index|futures|prices?|crude|oil|is|are"
    r"|closes?|closed|ends?|ended|opens?|settles?|finish(?:es)?|trades?|briefly|just|now|again|each|both|all"
    r"|and|s&p|dow|nasdaq|brent|wti),?|,)*"
)
_ABOUT = r"(?: (?:by|off|out|up|down|more than|over|nearly|almost|about|as much as|another|an?))*"
_SIZE = r"(?P<size>\d[\d,]*(?:\.\d+)?)(?P<unit> ?%| percent| per cent|[- ]points?| pts)"
_WHAT = rf"(?<![\w&-])(?P<what>{_INDEX}|{_COMMODITY})"
_DIRECTION = rf"(?:(?P<up>{_UP})|{_DOWN}){_ENDING}\b"
_MOVES = [
    re.compile(form)
    for form in (
        rf"{_WHAT}{_BETWEEN} {_DIRECTION}{_ABOUT} {_SIZE}",
        rf"{_WHAT}{_BETWEEN}(?: (?:posts?|suffers?|logs?))?{_ABOUT} {_SIZE} {_DIRECTION}",
        rf"{_WHAT}{_BETWEEN}:? (?:(?P<up>\+)|-){_SIZE}",
        r"(?P<what>标普|纳指|道指|美股|沪指|恒指|日经|台股|油价|原油|黄金|金价|白银|铜|比特币)"
        r"[^,，;；跌涨]{0,8}(?:(?P<up>涨|飙升)|跌|重挫)[逾超近幅达]*(?P<size>\d+(?:\.\d+)?)(?P<unit>%)",
    )
]
_OIL_PASSES = re.compile(
    rf"\b(?:oil|crude|brent|wti){_BETWEEN} (?:(?:{_UP}|break|blow|smash){_ENDING}(?: \S+%)? "
    r"(?:above|past|over|through|beyond|to)|tops?|topped|hits?|cross(?:es)?|clears?|breach(?:es)?"
    r"|pass(?:es)?|surpass(?:es)?|touch(?:es)?|reach(?:es)?) \$(?P<price>[12]\d\d)\b(?![,.]\d{3})"
    r"|(?:油价|原油)[^,，;；]{0,6}(?:突破|站上|升破)(?:每桶)?(?P<chinese_price>[12]\d\d)美元"
)
_DECIDES = re.compile(
    r"(?<![\w'])(?P<bank>fed|federal reserve|fomc|ecb|european central bank|bo[ej]"
    r"|bank of (?:england|japan))(?: (?:has|unexpectedly|votes? to|voted to))* "
    r"(?:(?P<hold>holds?|held|keeps?|kept|leaves?|left)|cuts?|slash(?:es|ed)?|lower(?:s|ed)?"
    r"|raise[sd]?|hike[sd]?|lift(?:s|ed)?|reduce[sd]?|increase[sd]?)"
    r"(?: (?:its|the|key|main|benchmark|policy|interest|short-term|us))*"
    r" (?:rates?\b(?! (?:cut|hike|forecast|outlook|path))|by (?:\d|half|a ))"
    r"|(?P<chinese>美联储|欧洲央行|日本央行|英国央行)(?:宣布|紧急|意外)+[降加]息"
)
# A forecast, a longer period, or a story of the past.
_NOT_TODAY = re.compile(
    r"\?|\b(?:could|may|might|would|will|if|should|when|sees?|predicts?|history|again|back"
    r"|(?:this|last|for the|in a|in the|on the) (?:week|month|quarter|year)|weekly|monthly|ytd"
    r"|year[- ]to[- ]date|so far|from (?:\w+ ){0,2}(?:peak|record|highs?|lows?)"
    r"|in (?:19|20)\d\d|\d% since|yesterday|the day|the past|scenario|chance)\b"
    r"|本周|周线|本月|今年|或将|可能"
)
_SUPPOSING = re.compile(r"\b(?:if|when|unless|until|before|whether|will|should|why|what|how)\b")
_OF_THE_WORLD = re.compile(r"(?:^|[:;,-] ?|\b(?:global|world|major|as|and) )$")
# "In India" and "in Tokyo as the yen soars", but not "in China tariff rout".
_PLACE_AFTER = re.compile(r" in (?:the )?((?:hong |south )?\w+)(?:$|[,;:]| (?:as|after|on|amid)\b)")
# `countries_in` lacks these, and cannot gain a word unless the market's network is refitted.
_COUNTRY_OF_INDEX = {"csi": "CN", "台股": "TW"}
_NEVER_OF_HOME = ("benchmark", "bourse")


class StatedShock(NamedTuple):
    shock: Shock
    is_large: bool


def stated_shock(title: str) -> StatedShock | None:
    """The stated move or decision, preferring a large one. None if it is too small to list."""
    text = normalize(title[:_MAX_CHARS]).lower()
    decision = _decision(text)
    if (decision and decision.is_large) or _NOT_TODAY.search(text):
        return decision
    found = [_move(each) for form in _MOVES for each in form.finditer(text)]
    if passed := _OIL_PASSES.search(text):
        price = int(passed["price"] or passed["chinese_price"])
        level = max(each for each in _ROUND_OIL_PRICES if each <= price)
        shock = Shock(theme=Theme.OIL_UP, subjects=(OIL,), price_passed=level)
        found.append(StatedShock(shock, is_large=True))
    return max(filter(None, reversed(found)), key=lambda each: each.is_large, default=decision)


def _decision(text: str) -> StatedShock | None:
    """Any decision of the Fed is large, and any change by the others."""
    found = _DECIDES.search(text)
    if not found or "?" in text or _SUPPOSING.search(text, 0, found.start()):
        return None
    country = countries_in(found["bank"] or found["chinese"])[0]
    shock = Shock(theme=Theme.RATES, subjects=(country,))
    return StatedShock(shock, country == HOME or not found["hold"])


def _move(found: re.Match[str]) -> StatedShock | None:
    what, is_up = found["what"], bool(found["up"])
    percent = float(found["size"].replace(",", ""))
    if "p" in found["unit"] and "cent" not in found["unit"]:
        percent /= _POINTS_IN_A_PERCENT.get(what, float("inf"))
    if commodity := next(iter(commodities_in(what)), None):
        theme = Theme.COMMODITY if commodity != OIL else Theme.OIL_UP if is_up else Theme.OIL_DOWN
        subject, is_regional, limits = commodity, commodity != OIL, _COMMODITY_LIMITS
    elif country := _country_of(found):
        theme = Theme.RALLY if is_up else Theme.FALL
        subject, is_regional = country, country != HOME
        limits = _ABROAD_LIMITS if is_regional else _HOME_LIMITS
    else:
        return None
    least, large, most = limits
    signed = percent if is_up else -percent
    shock = Shock(theme=theme, subjects=(subject,), is_regional=is_regional, percent=signed)
    return StatedShock(shock, percent >= large) if least <= percent <= most else None


def _country_of(move: re.Match[str]) -> str | None:
    """Whose stock market moved. None for "chip stocks" and "Acme shares", which are no market."""
    what, before = move["what"], move.string[: move.start()]
    if named := countries_in(what) or countries_in("".join(before.split()[-1:])):
        return named[-1]
    if what == "shares" or not _OF_THE_WORLD.search(before):
        return None
    place = _PLACE_AFTER.match(move.string, move.end())
    named = countries_in(place[1]) if place else []
    if not named and what in _NEVER_OF_HOME:
        return None
    return named[0] if named else _COUNTRY_OF_INDEX.get(what, HOME)
