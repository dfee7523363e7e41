"""Reads an item: once for each company that it names, or once for the market."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from newsd.core.item import Item
from newsd.core.reading import EventKind, Reading, Role, Stage
from newsd.core.source_kinds import Origin, origin_of
from newsd.core.urgency import ALERT_FROM, DIGEST_FROM, FLASH_FROM, LEAST_ALERT
from newsd.reading.announcements import read_announcement
from newsd.reading.attribution import own_figures
from newsd.reading.companies import Company, company_of
from newsd.reading.figures import figures_in
from newsd.reading.filings import read_filing
from newsd.reading.headline import ReadText, read_text
from newsd.reading.language import unread_language
from newsd.reading.market import read_market, shock_in
from newsd.reading.materiality import SIZED_KINDS, announces_the_amount, largest_amount
from newsd.reading.official import read_bank_title, read_stated_facts
from newsd.reading.patterns import FIRM, NAME, SELF, matches_any
from newsd.reading.periods import period_in
from newsd.reading.rules import rare_events
from newsd.reading.summaries import is_first_hand, lead_sentences
from newsd.reading.titles import headline_of
from newsd.watchlist.chiefs import chief_in
from newsd.watchlist.exposure import follows_a_market

_MAX_COMPANIES = 6
_FORMS_WITH_PROSE = ("8-K", "6-K")
_READ_BY_FILING_RULES = (EventKind.MANAGEMENT, EventKind.DEAL)
"""A filing's own rules tell whose post it is and who buys whom, which the model cannot."""
_WORTH_IN_A_SUMMARY = 0.8
"""Prose wanders, so a sentence needs more than a headline does, unless a rule agrees."""
_LEAST_PUBLIC_CHANCE, _WORTH_WITHOUT_A_NAME = 0.1, 0.75
_SOCIAL_CAP, _ANOTHERS_CAP, _UNDER_A_SHOCK_CAP = 0.45, 0.5, 0.4
_MAY_TELL_OF_SHOCKS = (Origin.PRESS, Origin.AGENCY, Origin.CALENDAR)
_ANOTHER_COMPANY = ("SELF + RELATION|linked",)
_UNREAD_WEIGHT = DIGEST_FROM + 0.01
"""Last in a digest: it may be anything, so it is neither dropped nor worth an interruption."""
_SLIGHT_CAP, _WORTH_IF_MATERIAL = 0.45, 0.6
_RULES_ON_AMOUNTS = ("takeover", "acquisition of a whole company", "very large fine or damages")


def read_item(
    item: Item, names: Mapping[str, str], market_values: Mapping[str, float] | None = None
) -> list[ReadText]:
    """The weightiest reading first. Display names and values in dollars go by ticker."""
    tickers, values = item.named[:_MAX_COMPANIES], market_values or {}
    companies = [company_of(ticker, names.get(ticker), values.get(ticker)) for ticker in tickers]
    found = [_read_for(company, item) for company in companies] or [_read_for(None, item)]
    if market := _as_market_news(found, item):
        found = [market, *(_under_market_news(each) for each in found if each.reading.ticker)]
    return sorted(found, key=lambda each: (-each.reading.weight, each.reading.role != Role.SUBJECT))


def read_market_item(item: Item) -> ReadText | None:
    """The item as news of the whole market. Agencies' releases are read by their own rules."""
    is_press = origin_of(item) is Origin.PRESS
    return read_market(headline_of(item), item.published_at.year) if is_press else None


def _read_for(company: Company | None, item: Item) -> ReadText:
    title = read_text(headline_of(item), company, item.published_at.year)
    if (
        stated := read_filing(item)
        or read_announcement(item)
        or read_stated_facts(item, title.parsed)
    ):
        found = _with_stated_reading(title, stated)
        has_prose = (item.facts.form or "").upper().startswith(_FORMS_WITH_PROSE)
        is_only_on_officers = set(item.facts.form_items) - {"9.01"} == {"5.02"}
        return _or_from_summary(found, item) if has_prose and not is_only_on_officers else found
    if statement := read_bank_title(item):
        return _bank_decision(item) or _with_stated_reading(title, statement)
    chief = company and chief_in(headline_of(item), company.ticker)
    if chief and chief.restated:
        title = _as_news_of_its_chief(title, chief.restated, item)
    elif company and not title.parsed.mentions(SELF) and (public := _as_public_news(title, item)):
        title = public
    elif _is_about_another(title, names_its_chief=bool(chief)) and not is_first_hand(item):
        weight = min(title.reading.weight, _ANOTHERS_CAP)
        title = _amended(title, role=Role.MENTIONED, weight=weight, event=None)
    found = _or_from_summary(title, item) if title.reading.is_fact or is_first_hand(item) else title
    if origin_of(item) is Origin.SOCIAL:
        weight = min(found.reading.weight, _SOCIAL_CAP)
        return _amended(found, weight=weight, is_certain=False, event=None)
    return _or_unread(_weighed_by_company_size(_with_figures(found, item)), item)


def _or_unread(found: ReadText, item: Item) -> ReadText:
    """Mark a headline in another language as unread, unless it alerts: the guess may be wrong."""
    if found.reading.weight >= ALERT_FROM or not (language := unread_language(headline_of(item))):
        return found
    unread = Reading(weight=_UNREAD_WEIGHT, unread=language)
    return _with_stated_reading(replace(found, worth=0.0, is_grave=False, rule=None), unread)


def _as_news_of_its_chief(title: ReadText, restated: str, item: Item) -> ReadText:
    """The table of chiefs may be out of date, so only a post in the headline is ever shown."""
    found = read_text(restated, title.parsed.company, item.published_at.year)
    if "ceo" not in title.reading.details:
        found = _amended(found, event=None, context="It names one of the company's leaders.")
    return found


def _as_market_news(found: Sequence[ReadText], item: Item) -> ReadText | None:
    """A shock is one story, whichever companies' feeds carry it. Their own news comes first."""
    origin = origin_of(item)
    facts = item.facts
    if facts.reminder or facts.halt_code or facts.move or origin not in _MAY_TELL_OF_SHOCKS:
        return None
    first, title = found[0], headline_of(item)
    if origin is not Origin.PRESS and first.reading.kind is EventKind.ECONOMY:
        return _amended(first, shock=shock_in(title, first)) if not item.named else None
    named = [each for each in found if names_a_company(each)]
    if any(e.reading.weight >= ALERT_FROM or e.parsed.words[0].shape == SELF for e in named):
        return None
    market = read_market_item(item)
    was_a_shock = item.reading and item.reading.shock
    if market is None or market.is_grave or was_a_shock:
        return market
    is_weightier = not named and market.reading.weight >= max(e.reading.weight for e in found)
    return market if is_weightier else None


def names_a_company(found: ReadText) -> bool:
    ticker = found.reading.ticker
    return ticker is not None and found.parsed.mentions(SELF) and not follows_a_market(ticker)


def _under_market_news(found: ReadText) -> ReadText:
    return _amended(found, weight=min(found.reading.weight, _UNDER_A_SHOCK_CAP))


def _as_public_news(title: ReadText, item: Item) -> ReadText | None:
    """A war or a ban that is filed under a company or a fund bears on it without naming it."""
    chances = title.chances.kind
    if chances[EventKind.POLICY] + chances[EventKind.ECONOMY] < _LEAST_PUBLIC_CHANCE:
        return None
    public = read_text(headline_of(item), None, item.published_at.year)
    is_grave = public.is_grave or public.worth >= _WORTH_WITHOUT_A_NAME
    is_public = is_grave and public.reading.kind.is_public
    return _amended(public, ticker=title.reading.ticker) if is_public else None


def _is_about_another(title: ReadText, *, names_its_chief: bool) -> bool:
    """Whether a feed filed it under the company though it is about another, such as a rival."""
    parsed = title.parsed
    if len(parsed.passage.tags.get(SELF, ())) == 1:
        return matches_any(_ANOTHER_COMPANY, parsed.passage)
    is_unnamed = parsed.company and parsed.company.names and not parsed.mentions(SELF)
    opens_with_a_name = parsed.words and parsed.words[0].shape in (FIRM, NAME)
    # A chief has opinions, and often other companies too.
    return bool(is_unnamed and (opens_with_a_name or names_its_chief))


def _or_from_summary(title: ReadText, item: Item) -> ReadText:
    """The reading of the summary, if that alerts where a bland title does not."""
    if title.reading.weight >= ALERT_FROM or not item.summary:
        return title
    company, first_hand = title.parsed.company, is_first_hand(item)
    # Under a reporter's headline that names the company, results and the like are background.
    may_stand_alone = first_hand or not title.parsed.mentions(SELF)
    settled = _READ_BY_FILING_RULES if item.facts.form else ()
    best = title
    for sentence in lead_sentences(item):
        found = read_text(sentence, company, item.published_at.year)
        reading = found.reading
        is_sure = found.is_grave or (may_stand_alone and found.worth >= _WORTH_IN_A_SUMMARY)
        is_own = reading.role is Role.SUBJECT and (first_hand or found.parsed.mentions(SELF))
        is_background = company is not None and reading.kind is EventKind.ECONOMY
        is_settled = reading.kind is title.reading.kind and reading.kind in settled
        if is_sure and (is_own or not company) and not (is_background or is_settled):
            best = max(best, found, key=lambda each: each.reading.weight)
    if best.reading.weight < ALERT_FROM:
        return title
    return _amended(best, weight=min(best.reading.weight, FLASH_FROM - 0.05))


def _bank_decision(item: Item) -> ReadText | None:
    """What a central bank's statement says that it decided."""
    for sentence in lead_sentences(item):
        found = read_text(sentence, None, item.published_at.year)
        if found.parsed.mentions("decided", "voted"):
            for event in rare_events(found.parsed.passage):
                if event.kinds[0] is EventKind.ECONOMY:
                    decision = Reading(
                        kind=EventKind.ECONOMY,
                        weight=event.impact,
                        is_certain=True,
                        event=event.name.capitalize(),
                    )
                    return _with_stated_reading(found, decision)
    return None


def _with_figures(found: ReadText, item: Item) -> ReadText:
    reading = found.reading
    may_matter = reading.weight >= DIGEST_FROM or reading.kind in SIZED_KINDS
    if not (reading.is_fact and may_matter and reading.role is Role.SUBJECT):
        return found
    # Beside another company's clause, a figure could be either's.
    text = "" if found.parsed.other_words else headline_of(item)
    is_release = is_first_hand(item)
    figures = figures_in(f"{text}\n{item.summary}" if is_release else text, reading.kind)
    # A company's release need not name it in the headline.
    if not is_release or found.parsed.mentions(SELF):
        figures = own_figures(figures, found.parsed)
    period = period_in(item.title) if reading.kind is EventKind.RESULTS else None
    return _amended(found, figures=figures, period=period)


def _weighed_by_company_size(found: ReadText) -> ReadText:
    reading, company = found.reading, found.parsed.company
    value = company.market_value if company else None
    if not value or not (amount := largest_amount(reading.figures, value)):
        return found
    if amount.is_slight and not reading.event and found.rule in (None, *_RULES_ON_AMOUNTS):
        return _amended(
            replace(found, worth=0.0, is_grave=False, rule=None),
            weight=min(reading.weight, _SLIGHT_CAP),
            grave_type=None,
            context="The amount is slight for a company of its size.",
        )
    if amount.is_material and reading.stage is Stage.DONE and announces_the_amount(found.parsed):
        return _amended(
            replace(found, worth=max(found.worth, _WORTH_IF_MATERIAL)),
            weight=max(reading.weight, LEAST_ALERT),
            context="The amount is large for a company of its size.",
        )
    return found


def _with_stated_reading(found: ReadText, reading: Reading) -> ReadText:
    """With a reading that the source states, in place of the model's."""
    stage = {each: float(each is reading.stage) for each in Stage}
    stated = replace(found, reading=reading, chances=found.chances._replace(stage=stage))
    if reading.is_certain and reading.weight >= ALERT_FROM:
        stated = replace(stated, worth=1.0, is_grave=True)
    company = found.parsed.company
    return _amended(stated, ticker=company and company.ticker)


def _amended(found: ReadText, **changes: object) -> ReadText:
    return replace(found, reading=found.reading.model_copy(update=changes))
