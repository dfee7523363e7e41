"""Reading goals out of a statement: a sum to save, or a share of the portfolio."""

import re
from collections.abc import Iterator

from newsd.research.views.changes import Change, Retraction, by_subject, view_of
from newsd.research.views.investor import EACH_HOLDING
from newsd.research.views.portfolio import Portfolio
from newsd.research.views.sectors import MARKET
from newsd.research.views.sentence import Sentence
from newsd.research.views.wording import pattern, phrase, wording
from newsd.store.views import ViewKind

_SMALLEST_GOAL = 1000


def savings_goal(sentence: Sentence, this_year: int) -> Iterator[Change]:
    name = purpose_of(sentence)
    if not (sentence.says("wish") and (sentence.says("saves") or name)) or sentence.says("risk"):
        return
    if set(sentence.subjects) - {"cash"} or sentence.says("company_figure"):
        return
    amount, year = goal_amount(sentence), goal_year(sentence, this_year)
    if sentence.says("negation"):
        yield from [Retraction(ViewKind.GOAL, name=name)] if name else []
    elif amount or name:
        terms = {"amount": amount, "currency": sentence.currency, "year": year, "name": name}
        yield view_of(sentence, ViewKind.GOAL, None, **terms)


def weight_goals(
    sentence: Sentence, subjects: list[str], portfolio: Portfolio, this_year: int
) -> Iterator[Change]:
    if not subjects and sentence.finds(
        "(any|no) (single|1), per (stock|position), 单[只一个], 任何"
    ):
        subjects = [MARKET]
    is_about_else = any(map(sentence.says, ("company_figure", "not_a_position")))
    is_forecast = sentence.says("believes") and not sentence.says("weight")
    if not subjects or is_about_else or is_forecast or not sentence.says("wish"):
        return
    if sentence.finds("^(?!.*(my|our|我)).*@ (will|is going to|should|needs?)(?! .*%)"):
        return
    for subject, part in by_subject(sentence, subjects):
        now = portfolio.share(subject).percent
        stance, is_limit = _direction(part) if _direction(part)[0] else _direction(sentence)
        percent = _target(part, stance, now) if stance else part.number("(#)%")
        if not stance and percent is not None and sentence.says("weight"):
            stance = "reduce" if now > percent else "increase"
        if stance and not is_limit and _is_denied(sentence):
            yield Retraction(ViewKind.GOAL, subject, stance)
        elif stance and (is_limit or _direction(part)[0] or not part.says("negation")):
            year = goal_year(sentence, this_year)
            name = EACH_HOLDING if subject == MARKET and not sentence.subjects else None
            terms = {"stance": stance, "percent": percent, "year": year, "name": name}
            yield view_of(sentence, ViewKind.GOAL, subject, **terms)


def plain_goal(sentence: Sentence) -> Iterator[Change]:
    said = "(my|our) (\\w+ ){0,2}(goal|aim|objective) is, ^goal ?:, to diversify, 目标[是:], 分散"
    is_on_the_mix = sentence.says("weight") or sentence.finds("stocks, 股票")
    has_a_way = _direction(sentence)[0] or sentence.finds("not want any, 不想要")
    is_wish = (
        is_on_the_mix and has_a_way and sentence.finds("want, plan, aim, intend, 想, 打算, 希望")
    )
    is_denied = sentence.says("negation") and not sentence.finds("any, 不想要")
    if (sentence.finds(said) or is_wish) and not is_denied and not sentence.says("not_a_position"):
        yield view_of(sentence, ViewKind.GOAL)


def purpose_of(sentence: Sentence) -> str | None:
    named = (
        name for name in wording()["purposes"] if phrase(name, "purposes").search(sentence.text)
    )
    return next(named, None)


def rates_in(sentence: Sentence) -> dict[str, float]:
    """Inflation and return, paired with the percentages in the order of both."""
    named = sorted(
        (at.start(), name) for name in ("inflation", "return") if (at := sentence.says(name))
    )
    rates = map(float, pattern("(-?#)%").findall(sentence.text))
    return {name: rate for (_, name), rate in zip(named, rates, strict=False)}


def goal_amount(sentence: Sentence) -> float | None:
    """The largest sum, as the others are what is saved already or each month."""
    sums = re.findall(r"(\$?)(\d+(?:\.\d+)?)(?![\d.]*[%年])", sentence.text)
    plausible = (float(n) for sign, n in sums if sign or not 1970 <= float(n) <= 2200)
    return max((amount for amount in plausible if amount >= _SMALLEST_GOAL), default=None)


def goal_year(sentence: Sentence, this_year: int) -> int | None:
    if year := sentence.number(r"(?<![$\d.])(2[01]\d\d)(?![\d%]| shares|股)"):
        return int(year)
    if years := sentence.number(r"(#) ?(?:years?(?! old)|yrs?|年)"):
        return this_year + round(years)
    return this_year + 1 if sentence.finds("next year, (in|within) a year, 明年") else None


def _target(part: Sentence, stance: str, now: float) -> float | None:
    """A share of the portfolio. "By a third" is reckoned from today's share."""
    level = part.number(
        "(?:to|under|below|at|than|most|least|above|over|exceed|of|around|about|[到至在过于]|最多|至少|上限)"
        "(?: (?:about|around|roughly|just))?[是为 ]?(#)%"
        ", (#)% ?(?:max|or less|or more|of (?:my|the|our) portfolio|以[下内上])"
    )
    step = 50 if part.finds("halve") else part.number("(#)%")
    if level is not None or step is None:
        is_exit = part.finds("exit, out of, rid of, sell all, 清仓, 退出, 全部?卖")
        return 0 if level is None and is_exit else level
    return (
        min(now * max(1 + (-step if stance == "reduce" else step) / 100, 0), 100) if now else None
    )


def _direction(part: Sentence) -> tuple[str | None, bool]:
    """The direction of a goal, and whether it is a limit, whose "not" is no retraction."""
    for limit, stance in (("ceiling", "reduce"), ("floor", "increase")):
        if part.says(limit):
            return stance, True
    found = [(at.start(), way) for way in ("reduce", "increase") if (at := part.says(way))]
    return (min(found)[1] if found else None), False


def _is_denied(sentence: Sentence) -> bool:
    """Whether a "not" before the verb retracts the goal. "Cut chips, not banks" does not."""
    negation = sentence.says("negation")
    return bool(negation and not _direction(sentence.part(0, negation.start()))[0])
