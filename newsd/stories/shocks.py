"""Which reports are of one shock to the market. Their wording varies too much to go by."""

from datetime import timedelta

from newsd.core.reading import Shock, Theme
from newsd.core.urgency import ALERT_FROM
from newsd.stories.open_story import FRESH, SAME_NEWS, SAME_RELEASE, OpenStory
from newsd.stories.report import Report
from newsd.text.lexicon import word_set
from newsd.watchlist.exposure import HOME, OIL, countries_in

_ONE_SESSION = timedelta(hours=20)
_RETOLD_FOR, _OIL_PRICE_RETOLD_FOR = timedelta(days=14), timedelta(days=45)
_OF_SHARES = (Theme.FALL, Theme.RALLY)
_OF_ONE_WAR = {Theme.WAR, Theme.OIL_SUPPLY}
_OF_OIL, _OF_TARIFFS = word_set("oil crude opec"), word_set("tariff tariffs trade 税")
_CAUSE_WORDS = {
    Theme.RATES: word_set("fed rate rates 息"),
    Theme.JOBS: word_set("jobs payrolls hiring unemployment"),
    Theme.INFLATION: word_set("inflation cpi"),
    Theme.GROWTH: word_set("gdp"),
    Theme.OIL_UP: _OF_OIL,
    Theme.OIL_DOWN: _OF_OIL,
    Theme.OIL_SUPPLY: word_set("opec output production supply hormuz"),
    Theme.TRADE: _OF_TARIFFS,
    Theme.TRUCE: _OF_TARIFFS,
    Theme.WAR: word_set("war attack attacks strikes invasion invades blockade blockades"),
    Theme.PEACE: word_set("ceasefire cease truce peace"),
}
"""The words by which a report of a move names a shock as its cause."""
_CANNOT_CAUSE = {
    Theme.FALL: (Theme.TRUCE, Theme.PEACE),
    Theme.RALLY: (Theme.TRADE, Theme.WAR),
    Theme.OIL_UP: (Theme.OIL_DOWN, Theme.PEACE),
    Theme.OIL_DOWN: (Theme.OIL_UP, Theme.WAR),
}


def is_the_same_shock(new: Report, ours: Shock, story: OpenStory, theirs: Shock) -> bool:
    age, was_told = abs(new.at - story.developed_at), story.top_weight >= ALERT_FROM
    if {ours.theme, theirs.theme} == _OF_ONE_WAR:
        return age <= _ONE_SESSION and not {*ours.subjects}.isdisjoint(theirs.subjects)
    if ours.theme is not theirs.theme:
        is_reaction = ours.percent and was_told and age <= _ONE_SESSION
        is_reversal = theirs.theme in _CANNOT_CAUSE.get(ours.theme, ())
        names_it = not new.terms.words.isdisjoint(_CAUSE_WORDS.get(theirs.theme, ()))
        return bool(is_reaction and names_it and not is_reversal)
    ours_struck, theirs_struck = ({*each.subjects} - {OIL} for each in (ours, theirs))
    if ours_struck and theirs_struck and ours_struck.isdisjoint(theirs_struck):
        return False
    told = [old.reading.shock for old in story.reports if old.reading.shock]
    highest_passed = max((each.price_passed or 0 for each in told), default=0)
    if ours.price_passed and highest_passed:
        # Oil that is still above $100 is not news.
        return ours.price_passed <= highest_passed and age <= _OIL_PRICE_RETOLD_FOR
    if ours.theme.is_move:
        largest = max(abs(each.percent or 0) for each in told)
        has_doubled = was_told and 0 < 2 * largest <= abs(ours.percent or 0)
        return age <= (_ONE_SESSION if ours.theme in _OF_SHARES else SAME_NEWS) and not has_doubled
    if all(_swaps_countries(new, old) for old in story.reports):
        return False
    # A known war or dispute fills the news for weeks, so only a sure report is a new shock in it.
    if not new.reading.is_certain or any(map(story.has, new.terms.figures)):
        return age <= (_RETOLD_FOR if was_told else FRESH)
    was_sure = any(old.reading.is_certain for old in story.reports)
    return age <= (FRESH if was_sure else SAME_RELEASE)


def is_echo_of_a_shock(new: Report, story: OpenStory) -> bool:
    """A lone, doubtful report about a country whose war or dispute was told lately."""
    is_doubtful = not (new.reading.is_certain or new.is_corroborated)
    is_recent = story.top_weight >= ALERT_FROM and abs(new.at - story.last_at) <= _RETOLD_FOR
    if not (is_doubtful and is_recent and story.weightiest.reading.shock):
        return False
    abroad = {*countries_in(new.title)} - {HOME}
    return any(abroad.intersection(countries_in(old.title)) for old in story.reports)


def _swaps_countries(new: Report, old: Report) -> bool:
    """Whether it is a retaliation: "China taxes US goods" after "US taxes China goods"."""
    ours, theirs = countries_in(new.title), countries_in(old.title)
    is_same_verb = new.terms.shapes[1:2] == old.terms.shapes[1:2]
    is_joint = new.terms.shapes[1:2] in (("and",), (",",))
    return len(ours) == 2 and ours == theirs[::-1] and is_same_verb and not is_joint
