"""The name of an event, for a headline that states it in a plain form and so cannot be misread.

The rules in events.toml find far more, but on real headlines a quarter of what they find is
another company's event, or its reversal, or talk of it. That is good enough to alert on, with the
headline, and not to put in newsd's own words.
"""

import re

from newsd.reading.companies import is_brand
from newsd.reading.parse import ParsedText
from newsd.reading.patterns import SELF

AGREED_BID = "Agrees to be acquired"

# Each form is matched at the start of `ParsedText.shape_text`.
_DATE = r"(?:on \w+ #\w+ , #year , )?"
_SELF = rf"{_DATE}SELF (?:(?:financial|technologies|systems|industries|brands|company|[,:]) )*"
_WHICH = (
    r"(?:(?:#year|fy|fiscal|full|year|annual|[1-4]q|f?q[1-4]|first|second|third|fourth|quarter"
    r"|quarterly|adj|adjusted|core|net|organic|operating|financial|profit|earnings|eps|revenue"
    r"|revenues|sales|income|growth|cash|common|stock|and|,) )*"
)
_FORECAST = (
    rf"{_WHICH}(?:guidance|forecasts?|outlook|view) (?!(?:for|on|of) (?!#year|fy|fiscal|year))"
)
_TITLES = (
    r"(?:(?:new|next|interim|acting|permanent|chairman|chair|president|evp|svp"
    r"|(?:executive|senior) vice president|and|&|,) )*"
)
_PERSON = r"(?:(?!(?:former|ex|deputy|regional|unit|division|subsidiary|of|for|[;:]|SELF) )\S+ )"
_APPOINTS = "(?:names|appoints|taps|hires|picks|promotes|elects|selects)"
_LEAVES = (
    r"(?:(?:to|will|is|plans to) )?(?:resigns?|quits?|retires?|retiring|departs?|leaves?|leaving"
    r"|exits?|(?:steps?|stepping) (?:down|aside)|ousted|fired|dies) (?!from )"
)
# "Names a new CEO of its cloud unit" and "CEO, Asia" are other posts.
_POST_ENDS = r"(?=[;:] |(?:, )?(?:amid|after|as|effective|succeeding|replacing|following) |$)"
_BUYER = r"(?:(?!(?:SELF|offers|bids|seeks|aims|bid|offer|not|[;:]) )\S+ ){1,6}"
_PRICE = r"(?=(?:for|in|at) (?:about |nearly |over |all )?(?:\$|cash|stock)|; |, creating |$)"


def _change_of(post: str) -> str:
    return (
        rf"{_SELF}(?:{_APPOINTS} (?:{_PERSON}{{1,9}}(?:as|to) |(?:\S+ )?NAME |NAME \S+ )?"
        rf"{_TITLES}{post} {_POST_ENDS}"
        rf"|announces (?:new {post} {_POST_ENDS}|{post} (?:transition|succession|change) )"
        rf"|{_TITLES}{post} {_PERSON}{{0,3}}{_LEAVES}"
        rf"|(?:ousts|fires|replaces|terminates) {post} (?!of ))"
    )


_FORMS = {
    "Files for bankruptcy": (
        rf"{_SELF}files for (?:chapter11|chapter7|bankruptcy) |SELF 申 请 破 产"
    ),
    AGREED_BID: (
        rf"{_SELF}(?:agrees |(?:enters|signs) (?:into )?(?:definitive )?(?:agreement|deal) )?"
        r"to (?:be (?:acquired|bought|sold|taken private)|go private|sell itself) "
        rf"|{_SELF}(?:agrees to|accepts) (?:\$\w+ )?(?:takeover|buyout|sale to) "
        rf"|{_BUYER}(?:to (?:acquire|buy)|acquires|buys) SELF {_PRICE}"
        rf"|{_BUYER}to take SELF private "
    ),
    "Change of chief executive": _change_of("(?:ceo|chief executive(?: officer)?)"),
    "Change of finance chief": _change_of("(?:cfo|finance chief|chief financial officer)"),
    "Forecast withdrawn": rf"{_SELF}(?:withdraws|withdrew|suspends|pulls|scraps) {_FORECAST}",
    "Forecast cut": rf"{_SELF}(?:cuts|lowers|lowered|slashes|reduces|trims) {_FORECAST}",
    "Forecast raised": rf"{_SELF}(?:raises|raised|lifts|boosts|hikes) {_FORECAST}",
    "Dividend cut": rf"{_SELF}(?:cuts|slashes|halves|reduces) {_WHICH}dividend ",
    "Dividend stopped": rf"{_SELF}(?:suspends|suspended|scraps|eliminates|halts) {_WHICH}dividend ",
}
_PATTERNS = {name: re.compile(form) for name, form in _FORMS.items()}
# A forecast given beside the earlier one is named by its figures.
_FORESEES = re.compile(rf"{_SELF}(?:now )?(?:sees|expects) {_WHICH}(?:of |at )?\$")
_REVISIONS = {"REVISED_DOWN": "Forecast cut", "REVISED_UP": "Forecast raised"}
_DOUBTS = ("?", "MAYBE", "MULL", "DENY", "reportedly", "nears", "near", "close", "talks", "board")


def event_stated(parsed: ParsedText) -> str | None:
    if parsed.mentions(*_DOUBTS) or _is_about_a_brand(parsed):
        return None
    shapes = parsed.shape_text
    if _FORESEES.match(shapes):
        return next((name for tag, name in _REVISIONS.items() if parsed.mentions(tag)), None)
    return next((name for name, form in _PATTERNS.items() if form.match(shapes)), None)


def _is_about_a_brand(parsed: ParsedText) -> bool:
    """YouTube's chief executive is not Alphabet's."""
    written = next((word.text for word in parsed.words if word.shape == SELF), "")
    return parsed.company is not None and is_brand(tuple(written.split()), parsed.company.ticker)
