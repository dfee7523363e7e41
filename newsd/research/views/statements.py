"""Parses a message whose intent is a statement into changes to the investor's views."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from newsd.research.ask.companies import Directory
from newsd.research.views.changes import Change, Retraction, by_subject, view_of
from newsd.research.views.goals import (
    goal_amount,
    plain_goal,
    purpose_of,
    rates_in,
    savings_goal,
    weight_goals,
)
from newsd.research.views.intent import is_past
from newsd.research.views.portfolio import Portfolio
from newsd.research.views.sectors import MARKET, is_sector
from newsd.research.views.sentence import Sentence, read_sentence
from newsd.research.views.trades import Trade, sales_in, trades_in
from newsd.store.views import ViewKind

_NEW_CLAUSE = re.compile(
    r"(?<!\bInc)(?<!\bCorp)(?<!U\.S)[.;!]\s+|[。；！]"
    r"|(?:,? (?:and|but|so|plus)|,) (?=(?:now |also )?(?:I|we|my|want|plan|think|believe)\b)"
    r"|[，,](?:但是?|所以|而且|并且|另外|同时)?(?=(?:现在)?(?:我|想|打算|希望|计划|目标|看好|看空))"
    r"|(?<=%)(?:,| and|，) ?(?=\D{0,30}\d+(?:\.\d+)?%)",
    re.IGNORECASE,
)


KIND_WORDS = {
    ViewKind.GOAL: "goals?, targets?, plan, 目标, 计划",
    ViewKind.THESIS: "thesis, views?, opinion, 观点, 看法, 判断",
    ViewKind.RISK: "risk, 风险",
    ViewKind.HOLDING: "holdings?, position, shares, 持仓",
}


@dataclass(frozen=True)
class StatementReader:
    directory: Directory
    portfolio: Portfolio
    this_year: int

    def read(self, message: str) -> list[Change]:
        changes: list[Change] = []
        subjects: list[str] = []
        for clause in filter(None, map(str.strip, _NEW_CLAUSE.split(message))):
            sentence = read_sentence(clause, self.directory)
            refers_back = (
                sentence.finds("it, them, that, this, those, 它, 这") or not clause.isascii()
            )
            subjects = sentence.subjects or (subjects if refers_back else [])
            if not is_past(clause):
                changes += self._changes(sentence, subjects)
        return changes

    def _changes(self, sentence: Sentence, subjects: list[str]) -> list[Change]:
        """The changes from the first parser that finds any."""
        readings = (
            _retractions(sentence, subjects),
            _assumptions(sentence),
            _holding_changes(sentence),
            savings_goal(sentence, self.this_year),
            weight_goals(sentence, subjects, self.portfolio, self.this_year),
            _risk_stance(sentence),
            _theses(sentence, subjects),
            plain_goal(sentence),
        )
        return next(filter(None, map(list, readings)), [])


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
            yield view_of(sentence, ViewKind.ASSUMPTION, name=name, percent=rate)
    elif sentence.says("monthly") and sentence.finds(
        r"sav\w+, invest\w*, put\w*, set, contribut\w+, add, 存, 攒, 投"
    ):
        sums = re.findall(r"\d+(?:\.\d+)?", sentence.text)
        if len(sums) == 1:
            yield view_of(sentence, ViewKind.ASSUMPTION, name="saving", amount=float(sums[0]))


def _holding_changes(sentence: Sentence) -> Iterator[Change]:
    """What is held, and what has been bought or sold."""
    if sentence.finds(
        "want, plan, going to, will, need, should, have to, 想, 打算, 计划, 希望, 要, 准备"
    ):
        return
    if sentence.says("negation"):
        if sentence.finds("(not|no longer) (own|hold|have) (any )?@, (不再|不|没有?)(持有)?@"):
            yield from (Retraction(ViewKind.HOLDING, subject) for subject in sentence.subjects)
    elif sale := sentence.says("sold"):
        purchase = sentence.finds("bought, purchased, added, 买")
        cut = purchase.start() if purchase and purchase.start() > sale.start() else None
        yield from _sized_sales(sentence.part(0, cut))
        yield from trades_in(sentence.part(cut), "buy") if cut else ()
    elif sentence.says("bought"):
        yield from trades_in(sentence, "buy")
    elif sentence.says("holds") and not any(
        map(sentence.says, ("company_figure", "not_a_position"))
    ):
        trades = trades_in(sentence, "hold")
        is_plain = not any(map(sentence.says, ("believes", "wish"))) and sentence.finds(
            "own, hold, 持有"
        )
        yield from (each for each in trades if each.shares or each.amount or is_plain)


def _sized_sales(sentence: Sentence) -> Iterator[Trade]:
    """The sales in a sentence. One with no size, as in "I sold some", gets a question back."""
    is_all = sentence.finds(
        "all, entire, whole, every, exited, closed, out of, rid of, sold (my|our), 清, 全, 光, 都"
    )
    yield from sales_in(sentence, else_all=bool(is_all))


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
    if limit is not None and not sentence.finds(
        "conservative, moderate, aggressive, 保守, 稳健, 激进"
    ):
        stance = None
    if (stance or limit is not None) and not sentence.says("not_a_position"):
        yield view_of(sentence, ViewKind.RISK, stance=stance, percent=limit)


def _theses(sentence: Sentence, subjects: list[str]) -> Iterator[Change]:
    if not sentence.says("believes") or sentence.says("not_a_position"):
        return
    if sentence.says("company_figure") and sentence.finds("was, were, reported, 去年, 是#"):
        return  # a guess at a filed figure
    if sentence.finds("about my"):
        return  # a worry about the portfolio
    tickers = [subject for subject in subjects if not is_sector(subject)]
    for subject, part in by_subject(sentence, tickers[:3] or subjects[:1]):
        if sentence.finds("no longer, any ?more, 不再"):
            yield Retraction(ViewKind.THESIS, subject)
            continue
        sides = [
            (found.start(), side) for side in ("bearish", "bullish") if (found := part.says(side))
        ]
        stance = min(sides)[1] if sides else None
        if part.says("negation"):
            stance = "bearish" if part.finds("not (\\w+ )?(like|bullish), 不太?看好") else None
        yield view_of(sentence, ViewKind.THESIS, subject, stance=stance)
    if not subjects and sentence.finds("will, thesis, going to, 会, 将, 观点"):
        yield view_of(sentence, ViewKind.THESIS)
