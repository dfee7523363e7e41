"""Answers about the investor's own affairs: exposure, savings, views and what-ifs.

It works on a copy of the portfolio, with no access to the database.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from newsd.research.ask.answer import Answer, AnswerKind, Text, ask_back, joined, not_known
from newsd.research.views import formatting
from newsd.research.views.formatting import count, money, percent
from newsd.research.views.investor import Investor
from newsd.research.views.portfolio import Portfolio, PortfolioShare, Position
from newsd.research.views.sectors import CASH, MARKET, covers, is_sector, label, sector_of
from newsd.research.views.sentence import Sentence
from newsd.research.views.statements import KIND_WORDS, goal_amount, goal_year, purpose_of, rates_in
from newsd.research.views.trades import PriceMove, Trade, after_trade, no_price
from newsd.store.views import ViewKind
from newsd.watchlist.supply_chain import SupplyChain

_MOST_LISTED = 8
_SAVING = (
    r"sav(e|ing|ings), (put|set) (aside|away), retir\w+, on track, wanted \$#, 存, 攒, 退休, 定投"
)
_ABOUT_ME = "my, our, about me, told you, remember, (?<![诉给帮])我(?!想)"
_ALREADY = (
    r"\$(#) (?:saved|already|now|today|to start), (?:already|i) have \$?(#)"
    r", start\w* (?:from|with) \$?(#), (?:已经?|现在?|手上)有\$?(#)"
)


class CalculatedAnswer(NamedTuple):
    text: Text
    value: float | None = None
    unit: str | None = None

    def answer(self, in_chinese: bool) -> Answer:
        kind = AnswerKind.TEXT if self.value is None else AnswerKind.FIGURE
        said = self.text.said(in_chinese)
        return Answer(answer=said, value=self.value, unit=self.unit, kind=kind)


def answer_question(
    sentence: Sentence, investor: Investor, chain: SupplyChain
) -> CalculatedAnswer | None:
    """Answer a question about the investor, or return None if it is about something else."""
    if savings := _savings(sentence, investor):
        return savings
    if not sentence.says("mine") or sentence.says("not_a_position", "company_figure"):
        return None
    if sentence.says("asks_views") and sentence.finds(_ABOUT_ME):
        return _remembered(sentence, investor)
    is_own = sentence.says("weight", "asks_exposure") or sentence.subjects == [CASH]
    if is_own and sentence.says("owner"):
        return _exposure(sentence, investor, chain)
    return None


def _savings(sentence: Sentence, investor: Investor) -> CalculatedAnswer | None:
    rates = rates_in(sentence)
    is_on_saving = sentence.finds(_SAVING) or rates or sentence.says("monthly")
    if set(sentence.subjects) - {CASH} or not is_on_saving:
        return None
    goals = [each for each in investor.of_kind(ViewKind.GOAL) if each.amount]
    goal = next((g for g in goals if g.name == purpose_of(sentence)), goals[0] if goals else None)
    amount = goal_amount(sentence) or (goal and goal.amount)
    year = goal_year(sentence, investor.today.year) or (goal and goal.year)
    if not amount and not sentence.says("mine"):
        return None
    if not amount or not year:
        raise ask_back(
            "What sum are you saving for, and by when?", "你的目标金额是多少，到哪一年？"
        )
    currency = sentence.currency or (goal and goal.currency) or investor.portfolio.currency
    saved = 0 if sentence.finds("from (scratch|nothing), 从零") else sentence.number(_ALREADY)
    if saved is None or saved == amount:
        saved = investor.saved_in(currency)
    years = year - investor.today.year
    plan = investor.plan_for(amount, years, saved, rates.get("inflation"), rates.get("return"))
    text = formatting.plan_in_words(plan, currency)
    return CalculatedAnswer(text, round(plan.monthly, 2), currency)


def _remembered(sentence: Sentence, investor: Investor) -> CalculatedAnswer:
    kinds = [kind for kind, said in KIND_WORDS.items() if sentence.finds(said)]
    views = [view for view in investor.views if not kinds or view.kind in kinds]
    views = [view for view in views if view.subject in sentence.subjects] or views
    if not views:
        raise not_known("nothing of the kind is remembered.", "没有记住这类内容。")
    lines = []
    for view in views:
        kind, said = formatting.kind_of(view), formatting.describe(view)
        line = Text(f"{kind.en.capitalize()}: {said.en.rstrip('.')}.", f"{kind.zh}：{said.zh}。")
        lines.append(joined([line, formatting.progress(investor, view)]))
    return CalculatedAnswer(joined(lines, "\n"))


def _exposure(sentence: Sentence, investor: Investor, chain: SupplyChain) -> CalculatedAnswer:
    portfolio, subjects = investor.portfolio, [s for s in sentence.subjects if s != MARKET]
    shares = sum(each.shares or 0 for each in portfolio.held(subjects[0])) if subjects else 0
    if shares and not is_sector(subjects[0]) and sentence.finds("how many, 多少股, 几股"):
        name, held = subjects[0], formatting.count(shares)
        text = Text(f"You hold {held} shares of {name}.", f"你持有 {name} {held} 股。")
        return CalculatedAnswer(text, shares, "shares")
    if not portfolio.total:
        held = ", ".join(portfolio.left_out)
        if held:
            raise not_known(f"there is no price yet for {held}.", f"还没有 {held} 的价格。")
        raise not_known(
            'no holdings are recorded. Say "I own 100 shares of NVDA", or use newsd watch import.',
            "没有持仓记录。可以说“我持有100股英伟达”，或使用 newsd watch import。",
        )
    currency, omitted = portfolio.currency, formatting.left_out(portfolio.left_out)
    if not subjects:
        exposure, total = portfolio.exposure(chain), money(portfolio.total, currency)
        parts = [
            Text(f"Your portfolio is worth {total}.", f"你的组合市值 {total}。"),
            _listed(Text("By holding", "按持仓"), exposure.by_ticker),
            _listed(Text("By sector", "按行业"), exposure.by_sector),
            _listed(Text("By supply chain", "按供应链"), exposure.by_supply_chain[:3]),
        ]
        text = joined([*parts, omitted], "\n")
        return CalculatedAnswer(text, round(portfolio.total, 2), currency)
    found, texts = [], []
    for subject in subjects:
        direct = portfolio.share(subject)
        tied = direct if is_sector(subject) else portfolio.chain_share(subject, chain)
        found.append(tied if sentence.says("chain") else direct)
        texts.append(_in_words(direct, tied, currency))
    if sentence.finds("worth, value, dollars, money, 市值, 多少钱, 值多少"):
        return CalculatedAnswer(joined([*texts, omitted]), round(found[0].value, 2), currency)
    return CalculatedAnswer(joined([*texts, omitted]), round(found[0].percent, 2), "%")


def _in_words(direct: PortfolioShare, tied: PortfolioShare, currency: str) -> Text:
    en, zh = label(direct.name)
    share, value = percent(direct.percent), money(direct.value, currency)
    which = f" ({', '.join(direct.holdings)})" if direct.holdings not in ((), (en,)) else ""
    text = Text(
        f"{share} of your portfolio, or {value}, is in {en}{which}.",
        f"{zh}{which} 占你组合的 {share}，即 {value}。",
    )
    if tied.holdings == direct.holdings:
        return text
    share, names = percent(tied.percent), ", ".join(tied.holdings)
    wider = Text(
        f"With its supply chain it is {share} ({names}).", f"连同其供应链为 {share}（{names}）。"
    )
    return joined([text, wider])


def _listed(heading: Text, shares: list[PortfolioShare]) -> Text | None:
    top = [(label(share.name), percent(share.percent)) for share in shares[:_MOST_LISTED]]
    en = ", ".join(f"{name.en} {size}" for name, size in top)
    zh = ", ".join(f"{name.zh} {size}" for name, size in top)
    return Text(f"{heading.en}: {en}.", f"{heading.zh}：{zh}。") if shares else None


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
    before = investor.portfolio
    priced = [name for name in traded if before.share(name).value or portfolio.share(name).value]
    texts += _weights(before, portfolio, priced)
    texts += _goals(replace(investor, portfolio=portfolio), priced)
    held = {each.name for each in portfolio.positions if each.shares or each.value}
    unpriced = [name for name in portfolio.left_out if name in held]
    texts.append(formatting.left_out(unpriced))
    if changes:
        return CalculatedAnswer(joined(texts), round(sum(changes), 2), portfolio.currency)
    if priced:
        return CalculatedAnswer(joined(texts), round(portfolio.share(priced[0]).percent, 2), "%")
    return CalculatedAnswer(joined(texts))


def _move(
    portfolio: Portfolio, move: PriceMove, chain: SupplyChain
) -> tuple[Portfolio, float, Text]:
    (en, zh), held = label(move.subject), portfolio.held(move.subject)
    price = next((each.price for each in held if each.price), None)
    size = move.percent
    if move.to_price is not None and price:
        size = (move.to_price / price - 1) * 100
    is_owned = any(each.shares or each.value for each in held)
    if (is_owned and not portfolio.share(move.subject).value) or (size is None and held):
        raise no_price(move.subject)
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
    in_chain = portfolio.chain_share(subject, chain).holdings
    tied = [name for name in in_chain if not covers(subject, name)]
    names, share = ", ".join(tied), percent(sum(portfolio.share(name).percent for name in tied))
    en = f"Tied to it by the supply chain, and not moved here: {names} ({share})."
    return Text(en, f"供应链相关但未计入变动：{names}（{share}）。") if tied else None


def _trade(portfolio: Portfolio, trade: Trade, proceeds: float) -> tuple[Portfolio, float, Text]:
    """Apply a trade. A sale goes to cash. A purchase is paid from cash, then with new money."""
    if trade.action == "buy" and not trade.has_size and proceeds:
        trade = replace(trade, amount=proceeds)
    price, held = trade.price, portfolio.position(trade.subject)
    if price and held.shares:  # the shares already held are then worth that too
        repriced = replace(held, price=price, value=held.shares * price)
        portfolio = portfolio.with_positions([repriced])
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
    before = portfolio.position(after.name)
    en, zh = label(after.name)
    if after.shares is None:
        had, has = (money(p.value or 0, portfolio.currency) for p in (before, after))
        return Text(f"{en} would go from {had} to {has}.", f"{zh} 将从 {had} 变为 {has}。")
    had, has = count(before.shares or 0), count(after.shares)
    return Text(f"{en} would go from {had} shares to {has}.", f"{zh} 将从 {had} 股变为 {has} 股。")


def _weights(before: Portfolio, after: Portfolio, traded: list[str]) -> Iterator[Text]:
    sectors = [sector_of(name) for name in traded if not is_sector(name)]
    for subject in dict.fromkeys(traded + sectors):
        (en, zh), was, becomes = label(subject), before.share(subject), after.share(subject)
        if subject in traded or (set(was.holdings) - set(traded) and subject != MARKET):
            old, new = percent(was.percent), percent(becomes.percent)
            yield Text(
                f"The share in {en} would go from {old} to {new}.",
                f"{zh} 的比重将从 {old} 变为 {new}。",
            )


def _goals(after: Investor, traded: list[str]) -> Iterator[Text]:
    for goal in after.of_kind(ViewKind.GOAL):
        gap = after.weight_gap(goal)
        is_affected = any(covers(goal.subject or "", t) or t == goal.subject for t in traded)
        if gap and gap.points is not None and is_affected:
            en, zh = formatting.describe(goal)
            state = Text(f"{gap.points:.1f} points away", f"还差 {gap.points:.1f} 个百分点")
            state = state if gap.points else Text("met", "可以达到")
            yield Text(f"Your goal to {en} would be {state.en}.", f"你的目标（{zh}）{state.zh}。")
