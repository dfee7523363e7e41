"""Parses a message whose intent is a statement into changes to the investor's views."""

import re
from collections.abc import Iterator
from typing import Any

from newsd.research.ask.companies import Directory
from newsd.research.views.intent import is_past
from newsd.research.views.investor import EACH_HOLDING, Investor
from newsd.research.views.memory import Change, Retraction
from newsd.research.views.sectors import MARKET, is_sector
from newsd.research.views.sentence import Sentence, read_sentence
from newsd.research.views.trades import sales_in, trades_in
from newsd.research.views.wording import pattern, wording
from newsd.store.views import View, ViewKind

_NEW_CLAUSE = re.compile(
    r"(?<!\bInc)(?<!\bCorp)(?<!U\.S)[.;!]\s+|[。；！]"
    r"|(?:,? (?:and|but|so|plus)|,) (?=(?:now |also )?(?:I|we|my|want|plan|think|believe)\b)"
    r"|[，,](?:但是?|所以|而且|并且|另外|同时)?(?=(?:现在)?(?:我|想|打算|希望|计划|目标|看好|看空))"
    r"|(?<=%)(?:,| and|，) ?(?=\D{0,30}\d+(?:\.\d+)?%)",
    re.IGNORECASE,
)
_PLANNED = "want, plan, going to, will, need, should, have to, 想, 打算, 计划, 希望, 要, 准备"
_PUT_ASIDE = r"sav\w+, invest\w*, put\w*, set, contribut\w+, add, 存, 攒, 投"
_ALL = "all, entire, whole, every, exited, closed, out of, rid of, sold (my|our), 清, 全, 光, 都"
KIND_WORDS = {
    ViewKind.GOAL: "goals?, targets?, plan, 目标, 计划",
    ViewKind.THESIS: "thesis, views?, opinion, 观点, 看法, 判断",
    ViewKind.RISK: "risk, 风险",
    ViewKind.HOLDING: "holdings?, position, shares, 持仓",
}
_SMALLEST_GOAL = 1000


def read_statement(message: str, directory: Directory, investor: Investor) -> list[Change]:
    """For each clause, the changes from the first parser that finds any."""
    changes: list[Change] = []
    subjects: list[str] = []
    for clause in filter(None, map(str.strip, _NEW_CLAUSE.split(message))):
        sentence = read_sentence(clause, directory)
        refers_back = sentence.finds("it, them, that, this, those, 它, 这") or not clause.isascii()
        subjects = sentence.subjects or (subjects if refers_back else [])
        if is_past(clause):
            continue
        readings = (
            _retractions(sentence, subjects),
            _assumptions(sentence),
            _holding_changes(sentence),
            _savings_goal(sentence, investor.today.year),
            _weight_goals(sentence, subjects, investor),
            _risk_stance(sentence),
            _theses(sentence, subjects),
            _plain_goal(sentence),
        )
        changes += next(filter(None, map(list, readings)), [])
    return changes


def _retractions(sentence: Sentence, subjects: list[str]) -> Iterator[Change]:
    if not sentence.says("forget") or sentence.says("negation"):
        return
    kind = next((kind for kind, said in KIND_WORDS.items() if sentence.finds(said)), None)
    name = purpose_of(sentence) or next(filter(sentence.says, ("inflation", "return")), None)
    if subjects:
        yield from (Retraction(kind, subject) for subject in subjects)
    elif name or kind is ViewKind.RISK:
        yield Retraction(kind, name=name)


def _assumptions(sentence: Sentence) -> Iterator[Change]:
    if set(sentence.subjects) - {MARKET} or sentence.says("negation"):
        return
    if rates := rates_in(sentence):
        for name, rate in rates.items() if not goal_amount(sentence) else ():
            yield _view_of(sentence, ViewKind.ASSUMPTION, name=name, percent=rate)
    elif sentence.says("monthly") and sentence.finds(_PUT_ASIDE):
        sums = re.findall(r"\d+(?:\.\d+)?", sentence.text)
        if len(sums) == 1:
            yield _view_of(sentence, ViewKind.ASSUMPTION, name="saving", amount=float(sums[0]))


def _holding_changes(sentence: Sentence) -> Iterator[Change]:
    """What is held, and what has been bought or sold."""
    if sentence.finds(_PLANNED):
        return
    if sentence.says("negation"):
        if sentence.finds("(not|no longer) (own|hold|have) (any )?@, (不再|不|没有?)(持有)?@"):
            yield from (Retraction(ViewKind.HOLDING, subject) for subject in sentence.subjects)
    elif sale := sentence.says("sold"):
        purchase = sentence.finds("bought, purchased, added, 买")
        cut = purchase.start() if purchase and purchase.start() > sale.start() else None
        sold = sentence.part(0, cut)
        # A sale with no size, as in "I sold some", gets a question back.
        yield from sales_in(sold, else_all=bool(sold.finds(_ALL)))
        yield from trades_in(sentence.part(cut), "buy") if cut else ()
    elif sentence.says("bought"):
        yield from trades_in(sentence, "buy")
    elif sentence.says("holds") and not sentence.says("company_figure", "not_a_position"):
        trades = trades_in(sentence, "hold")
        is_plain = not sentence.says("believes", "wish") and sentence.finds("own, hold, 持有")
        yield from (each for each in trades if each.shares or each.amount or is_plain)


def _risk_stance(sentence: Sentence) -> Iterator[Change]:
    if not sentence.says("risk") or set(sentence.subjects) - {MARKET}:
        return
    stance = next(filter(sentence.says, ("moderate", "conservative", "aggressive")), None)
    limit = sentence.number("(#)%")
    denied = sentence.says("negation") or sentence.finds("不")
    if denied and not sentence.finds("can not, 受不"):
        is_easy = sentence.finds("not mind, not afraid, 不怕, 不介意")
        opposite = {"aggressive": "conservative", None: "conservative"}
        stance = "aggressive" if is_easy else opposite.get(stance)
    is_named = sentence.finds("conservative, moderate, aggressive, 保守, 稳健, 激进")
    if limit is not None and not is_named:
        stance = None
    if (stance or limit is not None) and not sentence.says("not_a_position"):
        yield _view_of(sentence, ViewKind.RISK, stance=stance, percent=limit)


def _theses(sentence: Sentence, subjects: list[str]) -> Iterator[Change]:
    if not sentence.says("believes") or sentence.says("not_a_position"):
        return
    if sentence.says("company_figure") and sentence.finds("was, were, reported, 去年, 是#"):
        return  # a guess at a filed figure
    if sentence.finds("about my"):
        return  # a worry about the portfolio
    tickers = [subject for subject in subjects if not is_sector(subject)]
    for subject, part in _by_subject(sentence, tickers[:3] or subjects[:1]):
        if sentence.finds("no longer, any ?more, 不再"):
            yield Retraction(ViewKind.THESIS, subject)
            continue
        stance = next(iter(part.in_order("bearish", "bullish")), None)
        if part.says("negation"):
            stance = "bearish" if part.finds("not (\\w+ )?(like|bullish), 不太?看好") else None
        yield _view_of(sentence, ViewKind.THESIS, subject, stance=stance)
    if not subjects and sentence.finds("will, thesis, going to, 会, 将, 观点"):
        yield _view_of(sentence, ViewKind.THESIS)


def _savings_goal(sentence: Sentence, this_year: int) -> Iterator[Change]:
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
        yield _view_of(sentence, ViewKind.GOAL, None, **terms)


def _weight_goals(sentence: Sentence, subjects: list[str], investor: Investor) -> Iterator[Change]:
    is_of_each = sentence.finds("(any|no) (single|1), per (stock|position), 单[只一个], 任何")
    subjects = subjects or ([MARKET] if is_of_each else [])
    is_about_else = sentence.says("company_figure", "not_a_position")
    is_forecast = sentence.says("believes") and not sentence.says("weight")
    if not subjects or is_about_else or is_forecast or not sentence.says("wish"):
        return
    if sentence.finds("^(?!.*(my|our|我)).*@ (will|is going to|should|needs?)(?! .*%)"):
        return
    for subject, part in _by_subject(sentence, subjects):
        now = investor.portfolio.share(subject).percent
        stance, is_limit = _direction(part) if _direction(part)[0] else _direction(sentence)
        percent = _target(part, stance, now) if stance else part.number("(#)%")
        if not stance and percent is not None and sentence.says("weight"):
            stance = "reduce" if now > percent else "increase"
        if stance and not is_limit and _is_denied(sentence):
            yield Retraction(ViewKind.GOAL, subject, stance)
        elif stance and (is_limit or _direction(part)[0] or not part.says("negation")):
            year = goal_year(sentence, investor.today.year)
            name = EACH_HOLDING if subject == MARKET and not sentence.subjects else None
            terms = {"stance": stance, "percent": percent, "year": year, "name": name}
            yield _view_of(sentence, ViewKind.GOAL, subject, **terms)


def _plain_goal(sentence: Sentence) -> Iterator[Change]:
    said = "(my|our) (\\w+ ){0,2}(goal|aim|objective) is, ^goal ?:, to diversify, 目标[是:], 分散"
    is_on_the_mix = sentence.says("weight") or sentence.finds("stocks, 股票")
    has_a_way = _direction(sentence)[0] or sentence.finds("not want any, 不想要")
    wants = sentence.finds("want, plan, aim, intend, 想, 打算, 希望")
    is_wish = is_on_the_mix and has_a_way and wants
    is_denied = sentence.says("negation") and not sentence.finds("any, 不想要")
    if (sentence.finds(said) or is_wish) and not is_denied and not sentence.says("not_a_position"):
        yield _view_of(sentence, ViewKind.GOAL)


def purpose_of(sentence: Sentence) -> str | None:
    purposes = wording()["purposes"]
    return next((name for name, said in purposes.items() if sentence.finds(said)), None)


def rates_in(sentence: Sentence) -> dict[str, float]:
    """Inflation and return, paired with the percentages in the order of both."""
    rates = map(float, pattern("(-?#)%").findall(sentence.text))
    return dict(zip(sentence.in_order("inflation", "return"), rates, strict=False))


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
    factor = max(1 + (-step if stance == "reduce" else step) / 100, 0)
    return min(now * factor, 100) if now else None


def _direction(part: Sentence) -> tuple[str | None, bool]:
    """The direction of a goal, and whether it is a limit, whose "not" is no retraction."""
    for limit, stance in (("ceiling", "reduce"), ("floor", "increase")):
        if part.says(limit):
            return stance, True
    return next(iter(part.in_order("reduce", "increase")), None), False


def _is_denied(sentence: Sentence) -> bool:
    """Whether a "not" before the verb retracts the goal. "Cut chips, not banks" does not."""
    negation = sentence.says("negation")
    return bool(negation and not _direction(sentence.part(0, negation.start()))[0])


def _view_of(sentence: Sentence, kind: ViewKind, subject: str | None = None, **terms: Any) -> View:
    about = {"sector" if is_sector(subject) else "ticker": subject} if subject else {}
    return View(kind=kind, text=sentence.typed, **about, **terms)


def _by_subject(sentence: Sentence, subjects: list[str]) -> Iterator[tuple[str, Sentence]]:
    """Each subject with its own part of the sentence, as in "cut chips and add to banks"."""
    turn = r"(?:,| and| but|并且?|同时|但是?) ?(?!@)(?=.*@)"
    found = sentence.finds(f"(?<=@).*?({turn})") if len(subjects) > 1 else None
    parts = [sentence.part(0, found.start(1)), sentence.part(found.end(1))] if found else []
    swap = sentence.finds("(?<=@).*?((in)?to|for|换成|转向) ?@") if len(subjects) > 1 else None
    for subject in subjects:
        if parts or not swap or subject == subjects[0]:
            yield subject, next((part for part in parts if subject in part.subjects), sentence)
