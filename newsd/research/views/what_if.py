"""Simulates a what-if on a copy of the portfolio, with no access to the database."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from newsd.research.ask.answer import Text, not_known
from newsd.research.views import formatting
from newsd.research.views.formatting import count, joined, money, percent
from newsd.research.views.investor import Investor
from newsd.research.views.portfolio import Portfolio, Position
from newsd.research.views.sectors import CASH, MARKET, covers, is_sector, label, sector_of
from newsd.research.views.trade_arithmetic import after_trade
from newsd.research.views.trades import PriceMove, Trade
from newsd.store.views import ViewKind
from newsd.watchlist.supply_chain import SupplyChain


class CalculatedAnswer(NamedTuple):
    text: Text
    value: float | None = None
    unit: str | None = None


def simulate(
    investor: Investor, steps: Sequence[Trade | PriceMove], chain: SupplyChain
) -> CalculatedAnswer:
    """Apply the steps in order and describe the result.

    Its value is the gain or loss from price moves, or else the first subject's new share.
    """
    portfolio, proceeds = investor.portfolio, 0.0
    texts: list[Text | None] = []
    changes: list[float] = []
    for step in steps:
        if isinstance(step, PriceMove):
            portfolio, change, text = _move(portfolio, step, chain)
            changes.append(change)
        else:
            portfolio, proceeds, text = _trade(portfolio, step, proceeds)
        texts.append(text)
    if len(changes) > 1:
        total = money(sum(changes), portfolio.currency)
        texts.append(Text(f"In all: {total}.", f"合计：{total}。"))
    traded = [step.subject for step in steps if isinstance(step, Trade) and step.action != "hold"]
    priced = [
        name
        for name in traded
        if investor.portfolio.share(name).value or portfolio.share(name).value
    ]
    texts += _weights(investor.portfolio, portfolio, priced)
    texts += _goals(replace(investor, portfolio=portfolio), priced)
    texts.append(
        formatting.left_out([name for name in portfolio.left_out if name in _held(portfolio)])
    )
    if changes:
        return CalculatedAnswer(joined(texts), round(sum(changes), 2), portfolio.currency)
    if priced:
        return CalculatedAnswer(joined(texts), round(portfolio.share(priced[0]).percent, 2), "%")
    return CalculatedAnswer(joined(texts))


def _held(portfolio: Portfolio) -> set[str]:
    return {each.name for each in portfolio.positions if each.shares or each.value}


def _move(
    portfolio: Portfolio, move: PriceMove, chain: SupplyChain
) -> tuple[Portfolio, float, Text]:
    (en, zh), held = label(move.subject), portfolio.held(move.subject)
    price = next((each.price for each in held if each.price), None)
    size = (
        (move.to_price / price - 1) * 100 if move.to_price is not None and price else move.percent
    )
    is_unpriced = (
        _held(portfolio) & {each.name for each in held} and not portfolio.share(move.subject).value
    )
    if is_unpriced or (size is None and held):
        raise not_known(f"there is no price for {en}.", f"没有 {zh} 的价格。")
    if not portfolio.total:
        raise not_known("no holdings with prices are recorded.", "没有带价格的持仓记录。")
    shock, factor = portfolio.shock(move.subject, size or 0), 1 + (size or 0) / 100
    moved = [
        replace(p, price=(p.price or 0) * factor, value=p.value * factor) for p in held if p.value
    ]
    direct = formatting.shock_in_words(shock)
    if not shock.holdings:
        direct = Text(
            f"You hold no {en}, so nothing moves directly.", f"你未持有 {zh}，没有直接影响。"
        )
    text = joined([direct, _ties(portfolio, move.subject, chain)])
    return portfolio.with_positions(moved), shock.change, text


def _ties(portfolio: Portfolio, subject: str, chain: SupplyChain) -> Text | None:
    if is_sector(subject):
        return None
    tied = [
        name for name in portfolio.chain_share(subject, chain).holdings if not covers(subject, name)
    ]
    names, share = ", ".join(tied), percent(sum(portfolio.share(name).percent for name in tied))
    en = f"Tied to it by the supply chain, and not moved here: {names} ({share})."
    return Text(en, f"供应链相关但未计入变动：{names}（{share}）。") if tied else None


def _trade(portfolio: Portfolio, trade: Trade, proceeds: float) -> tuple[Portfolio, float, Text]:
    """Apply a trade. A sale goes to cash. A purchase is paid from cash, then with new money."""
    if trade.action == "buy" and not trade.has_size and proceeds:
        trade = replace(trade, amount=proceeds)
    if price := trade.price:  # the shares already held are then worth that too
        held = (p for p in portfolio.positions if p.name == trade.subject)
        portfolio = portfolio.with_positions(
            [replace(p, price=price, value=p.shares * price) for p in held if p.shares]
        )
    changed = after_trade(portfolio, trade)
    after = portfolio.with_positions(changed)
    raised, cash = portfolio.total - after.total, portfolio.values.get(CASH, 0)
    texts = [_position(each, portfolio) for each in changed]
    if trade.action != "hold" and trade.subject != CASH and raised:
        after = after.with_positions([Position(CASH, value=max(cash + raised, 0))])
        amount = money(abs(raised), portfolio.currency)
        sale = Text(
            f"The sale would raise {amount}, kept as cash.", f"卖出可得 {amount}，计为现金。"
        )
        cost = Text(
            f"It would cost {amount}, from any cash first and then new money.",
            f"需花费 {amount}，先用现金，不足部分计为新增资金。",
        )
        texts.append(sale if raised > 0 else cost)
    return after, max(proceeds + raised, 0), joined(texts)


def _position(after: Position, portfolio: Portfolio) -> Text:
    before = next((each for each in portfolio.positions if each.name == after.name), None)
    en, zh = label(after.name)
    if after.shares is None:
        had, has = (money((p and p.value) or 0, portfolio.currency) for p in (before, after))
        return Text(f"{en} would go from {had} to {has}.", f"{zh} 将从 {had} 变为 {has}。")
    had, has = count((before and before.shares) or 0), count(after.shares)
    return Text(f"{en} would go from {had} shares to {has}.", f"{zh} 将从 {had} 股变为 {has} 股。")


def _weights(before: Portfolio, after: Portfolio, traded: list[str]) -> Iterator[Text]:
    sectors = [sector_of(name) for name in traded if not is_sector(name)]
    for subject in dict.fromkeys(traded + sectors):
        (en, zh), was, becomes = label(subject), before.share(subject), after.share(subject)
        if subject in traded or (set(was.holdings) - set(traded) and subject != MARKET):
            change = percent(was.percent), percent(becomes.percent)
            yield Text(
                "The share in {} would go from {} to {}.".format(en, *change),
                "{} 的比重将从 {} 变为 {}。".format(zh, *change),
            )


def _goals(after: Investor, traded: list[str]) -> Iterator[Text]:
    for goal in after.of_kind(ViewKind.GOAL):
        gap = after.weight_gap(goal)
        if (
            gap
            and gap.points is not None
            and any(covers(goal.subject or "", t) or t == goal.subject for t in traded)
        ):
            en, zh = formatting.describe(goal)
            state = Text(f"{gap.points:.1f} points away", f"还差 {gap.points:.1f} 个百分点")
            state = state if gap.points else Text("met", "可以达到")
            yield Text(f"Your goal to {en} would be {state.en}.", f"你的目标（{zh}）{state.zh}。")
