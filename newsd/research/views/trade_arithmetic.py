"""What a trade does to positions. Pure, so a what-if and a real sale share the arithmetic."""

from dataclasses import replace

from newsd.research.ask.answer import ask_back, not_known
from newsd.research.views.portfolio import Portfolio, Position
from newsd.research.views.sectors import CASH, is_sector, label
from newsd.research.views.trades import Trade


def after_trade(portfolio: Portfolio, trade: Trade) -> list[Position]:
    """The positions that it changes, as they would then be."""
    en, zh = label(trade.subject)
    held = portfolio.held(trade.subject)
    if trade.action != "sell" and is_sector(trade.subject) and trade.subject != CASH:
        raise ask_back(f"Which company in {en}?", f"{zh}中的哪家公司？")
    if not trade.has_size or (trade.action == "hold" and trade.percent is not None):
        raise ask_back(f"How much {en}, in shares or money?", f"{zh} 多少股，或多少金额？")
    if trade.action == "sell" or trade.percent is not None:
        if not any(each.shares or each.value for each in held):
            raise not_known(f"no holding in {en} is recorded.", f"没有 {zh} 的持仓记录。")
        factor = _factor(portfolio, trade, held)
        return [each.scaled(factor) for each in held]
    before = next((each for each in held if each.name == trade.subject), Position(trade.subject))
    return [_grown(before, trade)]


def _factor(portfolio: Portfolio, trade: Trade, held: list[Position]) -> float:
    en, zh = label(trade.subject)
    if trade.percent is not None and trade.action == "buy":
        return 1 + trade.percent / 100
    share = portfolio.share(trade.subject)
    if trade.percent is not None:
        part, whole = trade.percent, share.percent if trade.down_to else 100
    elif trade.shares is not None:
        part, whole = trade.shares, sum(each.shares or 0 for each in held)
    else:
        part, whole = trade.amount or 0, share.value
    if not whole:
        raise not_known(f"there is no price for {en}.", f"没有 {zh} 的价格。")
    if part > whole * (1 + 1e-9):
        raise not_known(f"that is more {en} than you hold.", f"这超过了你持有的 {zh}。")
    return part / whole if trade.down_to else max(1 - part / whole, 0)


def _grown(before: Position, trade: Trade) -> Position:
    price = before.price if before.priced_on else trade.price or before.price
    shares, value = trade.shares, trade.amount
    if price:
        shares = (value or 0) / price if shares is None else shares
        value = shares * price
    if trade.action == "buy" and (before.shares or before.value):
        had_shares = before.shares or (before.value / price if before.value and price else None)
        if shares is not None and had_shares:
            shares += had_shares
            value = shares * price if price else None
        elif value is not None and before.value:
            value += before.value
        else:
            en, zh = label(trade.subject)
            raise not_known(f"there is no price for {en}.", f"没有 {zh} 的价格。")
    return replace(before, shares=shares, price=price, value=value)
