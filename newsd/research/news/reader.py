"""Reads a question: its exact parts, then what the network says that it wants. Pure."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from newsd.core.urgency import Urgency
from newsd.research.ask.companies import Directory, Mentions
from newsd.research.ask.parser import parse_question
from newsd.research.ask.words import Words, matches, patterns
from newsd.research.news.intent import Intent, common_words, intent_of, respelt
from newsd.research.news.parts import Parts, take_parts
from newsd.research.news.periods import Period, between_sessions, days_since, preceding
from newsd.research.news.question import (
    OF_PRICES,
    WISHES,
    NewsQuestion,
    Scope,
    Want,
    lexicon,
    subjects,
)
from newsd.stories.tone import Tone

_WHO = ("tickers", "candidates", "besides", "scope", "sectors", "groups", "holdings")
# To take one of these for another of its set does little harm.
_ALIKE = (
    {Want.STORIES, Want.OVERVIEW, Want.TALLY},
    {*OF_PRICES, Want.OVERVIEW},
    {Want.ALERTS, Want.REASON, Want.REPEAT, Want.NOT_TOLD},
)
_SURE = 0.65
_MOST_NEW_WORDS = 0.3
_MAY_BE_PERSONAL = 0.25
_LOOK_AHEAD = (Want.CALENDAR, Want.REMIND, Want.STOP_ALERTS)
_JOINT = re.compile(r"[?？;；，]|[.,!] | (?=(?:and|also|plus) )", re.IGNORECASE)
_PLAIN_JOINT = re.compile(
    r"(?:[?,]? (?:and|also|plus)|\?) (?=(?:wh[a-z']+|how\S*|is|did|any\w*) \S)", re.IGNORECASE
)
_LEAD = re.compile(r"^(?:\W|(?:and|also|plus)\b|还有|另外)+", re.IGNORECASE)
_MOST_JOINTS = 8
_LEAST_AS_TWO = 0.4
_QUARTER_DAYS = 80
_LISTING = frozenset(("and", "or", ",", "和", "或"))
_DAYS_BACK = {"day_before": 1, "week_before": 7}
_EXTREMES = {"worst": Tone.BAD, "best": Tone.GOOD}
_MOVERS = {"fallers": Tone.BAD, "risers": Tone.GOOD}
_TAKEN_FOR_ESTIMATES = (Want.STORIES, Want.ADVICE, Want.DETAIL, Want.CALENDAR)
_OUTSIDE_HOURS = {"before_hours", "after_hours"}


@dataclass(frozen=True)
class Reading:
    text: str
    question: NewsQuestion
    chance: float
    """That it wants what `question` says, or something much like it."""
    may_be_personal: bool
    """The portfolio is to be asked first."""
    is_fragment: bool
    """It cannot be meant as a question of its own, like "And last week?" or "Why?"."""
    is_several: bool
    is_only_names: bool
    is_fiscal: bool
    """It names a filed figure, or a fiscal period."""
    is_yes: bool
    position: int | None
    """In the last answer: "The second one"."""
    extreme: Tone | None
    """Of the last answer's prices: "The worst one"."""
    days_back: int
    """From the last question's period: "And the day before?"."""

    @property
    def is_news(self) -> bool:
        return self.question.want not in (Want.PORTFOLIO, Want.FILED)


@dataclass(frozen=True)
class Reader:
    directory: Directory
    groups: Collection[str]
    now: datetime

    def read_all(self, text: str) -> list[Reading]:
        """Each question that the text asks. Several are cut where both sides read best."""
        whole = self.read(text)
        joints = list((_JOINT if whole.is_several else _PLAIN_JOINT).finditer(text))[:_MOST_JOINTS]
        sides = ((text[: joint.start()], _LEAD.sub("", text[joint.end() :])) for joint in joints)
        pairs = [(self.read(first), self.read(rest)) for first, rest in sides if first and rest]
        best = max(pairs, key=_as_two, default=None)
        if not best or _as_two(best) < _LEAST_AS_TWO:
            return [whole]
        # A second question that names nobody is about whom the first was.
        later = self.read_all(best[1].text)
        return [
            best[0],
            *(x if x.question.stands_alone else replace(x, is_fragment=True) for x in later),
        ]

    def read(self, text: str) -> Reading:
        parts = take_parts(
            self._respelt(text), self.directory, self.groups, self.now, common_words()
        )
        intent = intent_of(parts)
        want, chance = _want(parts, intent, self.now)
        of_companies = [name for name in parts.subjects if not subjects()[name].is_of_the_market]
        if want is Want.PORTFOLIO and of_companies and not parts.percent:
            want = Want.STORIES  # the portfolio knows nothing of lawsuits or dividends
        query = parse_question(text, self.directory)
        is_dated = any(when.year for when in query.whens)
        if want is not Want.PORTFOLIO and query.metrics and is_dated and not query.unexplained:
            want, chance = Want.FILED, 1  # every word of it is accounted for
        question = _question(parts, intent, want).but(
            period=_period(parts, want, self.now),
            is_unsure=chance < _SURE or _is_strange(parts, intent),
            is_plain_rule=want in WISHES and _has_plain_form(text, want, self.directory),
        )
        is_about_others = question.scope is Scope.OTHERS and not question.besides
        is_only_names = all(t.mark == "company" or t.typed in "?." for t in parts.tokens)
        follows = want in (Want.SAME, Want.MORE, Want.DETAIL) and not is_only_names
        follows |= "pronoun" in parts.phrases and not question.stands_alone
        extreme = next((_EXTREMES[each] for each in parts.phrases & _EXTREMES.keys()), None)
        days_back = max((_DAYS_BACK.get(each, 0) for each in parts.phrases), default=0)
        follows |= is_about_others or parts.position is not None
        follows |= bool(extreme or days_back) and not question.stands_alone
        return Reading(
            text=text,
            question=question,
            chance=chance,
            may_be_personal=not of_companies and intent.wants[Want.PORTFOLIO] > _MAY_BE_PERSONAL,
            is_fragment=intent.is_fragment or follows,
            is_several=intent.is_several,
            is_only_names=is_only_names,
            is_fiscal=bool(query.metrics or query.whens) and not _is_recent(parts),
            is_yes="yes" in parts.phrases,
            position=parts.position,
            extreme=extreme,
            days_back=days_back if want not in _LOOK_AHEAD and not parts.period else 0,
        )

    def _respelt(self, text: str) -> str:
        words = Words(text)
        self.directory.take_likely(words, Mentions())
        self.directory.take_misspelt(words, Mentions())
        others = {word[0] for word in words.remaining()}
        return re.sub(
            r"(?:^[A-Z]|\b[a-z])[a-z]{2,19}\b",  # a capital further on marks a name
            lambda m: m[0] if (w := m[0].lower()) not in others or respelt(w) == w else respelt(w),
            text,
        )


def following(
    reading: Reading,
    before: NewsQuestion,
    shown: Sequence[str],
    priced: Sequence[str],
    now: datetime,
) -> NewsQuestion:
    """A fragment, completed from the question before it and the stories and prices that it got."""
    new, at = reading.question, reading.position
    if new.scope is Scope.OTHERS and not new.besides:
        new = new.but(besides=before.tickers or tuple(priced[:1]))
        if new.want is not Want.SAME:
            return new
    if reading.days_back:
        period = preceding(before.period or days_since(now, now), reading.days_back)
        new = new.but(period=period, want=Want.SAME)
    if reading.extreme and priced[1:] and not before.tickers:
        return before.but(want=Want.MOVE, tone=reading.extreme, limit=1, is_unsure=False)
    is_new = new.names_whom or new.period or new.subjects or new.words or at is not None
    is_of_it = new.want in (Want.DETAIL, Want.SAME) or (new.want is Want.MOVE and not new.tone)
    if new.want is Want.STORIES and new.subjects == before.subjects and not new.words:
        is_new, is_of_it = bool(new.names_whom or new.period), True  # "Has the deal closed?"
    if before.found_none and is_of_it and not is_new:
        return before  # "it" is what was not found, and not the other news that was shown
    before = before.but(found_none=False, hints=(), own_words=(), lacks=())
    is_of_prices = before.want in OF_PRICES and priced
    if at is not None and is_of_prices and (priced[1:] or not shown):
        before = NewsQuestion(
            tickers=(priced[min(at, len(priced) - 1)],), want=Want.MOVE, period=before.period
        )
        new = new.but(want=Want.SAME) if new.want is Want.DETAIL else new
    elif new.want is Want.DETAIL and shown:
        only = (shown[min(at or 0, len(shown) - 1)],)
        return NewsQuestion(want=Want.DETAIL, only=only, subjects=before.subjects)
    elif is_of_prices and not before.tickers and new.want is Want.MOVE:
        return before.but(want=Want.MOVE)
    if new.want is Want.MORE:
        want = before.want if before.want is Want.ALERTS else Want.STORIES
        return before.but(want=want, skip=(*before.skip, *shown), limit=None, is_unsure=False)
    return _merged(new, before)


def _merged(new: NewsQuestion, before: NewsQuestion) -> NewsQuestion:
    given = {name: getattr(new, name) for name in new.model_dump(exclude_defaults=True)}
    kept = before.but(only=(), skip=(), is_unsure=False)
    if new.names_whom:
        kept = kept.but(**{name: getattr(NewsQuestion(), name) for name in _WHO})
        kept = kept.but(tone=None) if kept.want in OF_PRICES and new.tickers else kept
    if new.want in (Want.SAME, Want.DETAIL):
        return kept.but(**given | {"want": kept.want})
    if new.want is Want.MOVE and before.want is Want.ALERTS:  # "Why?"
        return kept.but(want=Want.REASON)
    carried = {name: getattr(kept, name) for name in _WHO}
    if new.want is Want.MOVE:
        carried["period"] = before.period if before.want is not Want.CALENDAR else None
        carried["tone"] = kept.tone if before.want in OF_PRICES else None
    elif new.want is Want.STORIES and new.names_whom and not (new.subjects or new.words):
        carried |= {"subjects": before.subjects, "words": before.words}  # "Does that hit Apple?"
    return NewsQuestion(**carried | given)


def _as_two(pair: tuple[Reading, Reading]) -> float:
    """How well both sides stand as questions."""
    first, second = pair
    is_remark = any(r.question.want in (Want.SAME, Want.HELP) or r.is_only_names for r in pair)
    is_remark |= first.is_yes
    one, other = first.question, second.question
    is_remark |= bool(one.subjects) and one.subjects == other.subjects and not other.names_whom
    if is_remark or first.is_several or not (first.is_news or second.is_news):
        return 0
    return first.chance * (1 if second.is_several else second.chance)


def _want(parts: Parts, intent: Intent, now: datetime) -> tuple[Want, float]:
    """What is to come is for the calendar, and what is past for the stories."""
    period, said = parts.period_ahead, parts.phrases
    if "estimates" in parts.lacks and intent.want in _TAKEN_FOR_ESTIMATES:
        return Want.CALENDAR, 1
    if "forecast" in said and intent.want in (
        *OF_PRICES,
        Want.STORIES,
        Want.OVERVIEW,
        Want.CALENDAR,
    ):
        return Want.ADVICE, 1
    if said & _MOVERS.keys() and intent.want in (Want.STORIES, Want.OVERVIEW, Want.TALLY):
        return Want.CHANGE, 1
    is_due = period and period.since > now and "reports" in said
    if intent.want is Want.STORIES and (is_due or ("date" in said and parts.subjects)):
        return Want.CALENDAR, _chance(intent) + intent.wants[Want.CALENDAR]
    if intent.want is Want.CALENDAR and period and period.until < now:
        return Want.STORIES, _chance(intent) + intent.wants[Want.STORIES]
    return intent.want, _chance(intent)


def _period(parts: Parts, want: Want, now: datetime) -> Period | None:
    if want in _LOOK_AHEAD:
        return parts.period_ahead
    day, hours = parts.period, parts.phrases & _OUTSIDE_HOURS
    day = day or (days_since(now, now) if "today" in parts.phrases else None)
    if len(hours) == 1 and (not day or day.first_day == day.last_day):
        return between_sessions(day, now, is_after="after_hours" in hours)
    return None if day and day.since > now and want is Want.STORIES else day


def _is_recent(parts: Parts) -> bool:
    return bool(parts.period and (parts.period.until - parts.period.since).days < _QUARTER_DAYS)


def _chance(intent: Intent) -> float:
    sets = [alike for alike in _ALIKE if intent.want in alike] or [{intent.want}]
    return max(sum(intent.wants[want] for want in alike) for alike in sets)


def _is_strange(parts: Parts, intent: Intent) -> bool:
    """Whether so many of its words are new that the network's own confidence means little."""
    words = [t.typed for t in parts.tokens if t.typed.isascii() and t.typed.isalpha()]
    new = {t.typed for t in parts.tokens if not t.mark}.intersection(words) - common_words().keys()
    new -= {*intent.topic} if intent.want is Want.STORIES else set()
    return len(new) > max(1, len(words) * _MOST_NEW_WORDS)


def _question(parts: Parts, intent: Intent, want: Want) -> NewsQuestion:
    said, tickers, besides = parts.phrases, parts.tickers, parts.besides
    is_vague = parts.scope in (Scope.HELD, Scope.MARKET, None)
    scope = (intent.scope or parts.scope) if is_vague else parts.scope
    if want in WISHES and "exception" not in said:  # "I am tired of Tesla alerts"
        tickers, besides = (tickers, besides) if scope else ((*tickers, *besides), ())
    if scope is Scope.OTHERS:
        tickers, besides = (), (*tickers, *besides)
    with_market = "market" in said
    are_indices = all(ticker.startswith("^") for ticker in tickers)
    if scope in (Scope.HELD, Scope.WATCHED) and want in OF_PRICES and are_indices:
        tickers, with_market = (), with_market or bool(tickers)  # "Am I beating the Dow?"
    if tickers or (scope is Scope.MARKET and (parts.sectors or parts.groups)):
        scope = None
    if want is Want.START_ALERTS and parts.products and not parts.percent:
        tickers = ()  # a product is followed as a topic
    is_by_size = scope in (Scope.LARGEST, Scope.SMALLEST)
    are_several = any(token.typed in ("holdings", "positions") for token in parts.tokens)
    about = parts.subjects or tuple(filter(None, [intent.subject]))
    is_of_a_report = want is Want.NOT_TOLD and "reported" in said
    if is_of_a_report or (intent.want is Want.CALENDAR and want is Want.STORIES):
        about = about or ("results",)
    if intent.subject and about == ("rumours",):
        about = (intent.subject,)
    if is_one_thing := _LISTING.isdisjoint(token.typed for token in parts.tokens):
        # "Upgrades after earnings" and "merger rumours" are each about one thing.
        about = tuple(name for name in about if name not in ("results", "rumours")) or about
    tones = [tone for tone in Tone if tone in said]
    plain_tone = None if tones[1:] else next(iter(tones), None)
    if tickers and about == ("results",) and not parts.subjects and _is_recent(parts):
        want, about = Want.OVERVIEW if want is Want.STORIES else want, ()  # "How did it do today?"
    if want is Want.STORIES and tickers and said & _OUTSIDE_HOURS:
        want = Want.OVERVIEW
    # A word that questions have only as a topic, or of some other subject.
    is_open = want is Want.STORIES and tickers and not about
    topic = intent.topic or tuple(x for x in intent.hints if is_open and x in common_words())
    topic = () if "away" in said and not tickers else topic  # "Back from Portugal. Any news?"
    way = next((tone for name, tone in _MOVERS.items() if name in said), None)
    is_general = any(subjects()[name].is_of_the_market for name in about)
    is_of_stories = want in (Want.STORIES, Want.OVERVIEW, Want.SAME)
    is_major = "major" in said and (is_of_stories or want is Want.ONLY_ALERTS)
    least = Urgency.DIGEST if is_major else Urgency.FYI
    return NewsQuestion(
        tickers=tickers,
        candidates=parts.candidates,
        besides=besides,
        scope=scope,
        sectors=parts.sectors,
        groups=parts.groups,
        holdings=(parts.limit or (3 if are_several else 1)) if is_by_size else 1,
        want=want,
        subjects=() if want is Want.CALENDAR and "estimates" in parts.lacks else about,
        needs_all=is_one_thing and ((is_general and len(about) > 1) or len(tickers) == 2),
        not_subjects=parts.not_subjects,
        words=tuple(dict.fromkeys((*map(str.lower, parts.products), *topic))),
        hints=() if "away" in said else intent.hints,
        own_words=tuple(t.typed for t in parts.tokens if t.mark == "subject") or intent.hints,
        lacks=parts.lacks,
        tone=way or intent.tone or (plain_tone if is_of_stories else None),
        min_urgency=Urgency.FLASH if "flash" in said else least,
        percent=parts.percent,
        limit=1 if "one" in said else None if is_by_size else parts.limit,
        order="oldest" if "timeline" in said else "newest" if "newest" in said else "weight",
        asks_count="count" in said,
        with_market=with_market,
        asks_close="closed" in said,
        asks_extended_hours=bool(said & {*_OUTSIDE_HOURS, "session"}),
        asks_record="record" in said,
        names_a_price="price_level" in said,
        names_a_price_alert="price_alert" in said,
        makes_an_exception=want in WISHES and "exception" in said,
    )


def _has_plain_form(text: str, want: Want, directory: Directory) -> bool:
    directory.take_likely(words := Words(text), Mentions())
    forms = patterns(lexicon()["rules"][want])
    return bool(matches(forms, words.whole) or matches(forms, words.rest))
