"""Questions about the investor's own affairs: exposure, savings and what is remembered."""

from newsd.research.ask.answer import Text, ask_back, not_known
from newsd.research.views import formatting
from newsd.research.views.formatting import joined, money, percent
from newsd.research.views.goals import goal_amount, goal_year, purpose_of, rates_in
from newsd.research.views.investor import Investor
from newsd.research.views.portfolio import PortfolioShare
from newsd.research.views.sectors import CASH, MARKET, is_sector, label
from newsd.research.views.sentence import Sentence
from newsd.research.views.statements import KIND_WORDS
from newsd.research.views.what_if import CalculatedAnswer
from newsd.store.views import ViewKind
from newsd.watchlist.supply_chain import SupplyChain

_MOST_LISTED = 8
_SAVING = (
    r"sav(e|ing|ings), (put|set) (aside|away), retir\w+, on track, wanted \$#, 存, 攒, 退休, 定投"
)
_ALREADY = (
    r"\$(#) (?:saved|already|now|today|to start), (?:already|i) have \$?(#)"
    r", start\w* (?:from|with) \$?(#), (?:已经?|现在?|手上)有\$?(#)"
)


def answer_question(
    sentence: Sentence, investor: Investor, chain: SupplyChain
) -> CalculatedAnswer | None:
    """Answer a question about the investor, or return None if it is about something else."""
    if savings := _savings(sentence, investor):
        return savings
    if not sentence.says("mine") or sentence.says("not_a_position"):
        return None
    if sentence.says("company_figure"):
        return None
    if sentence.says("asks_views") and sentence.finds(
        "my, our, about me, told you, remember, (?<![诉给帮])我(?!想)"
    ):
        return _remembered(sentence, investor)
    is_own_cash = sentence.subjects == [CASH]
    is_own = sentence.says("weight") or sentence.says("asks_exposure") or is_own_cash
    if is_own and sentence.says("owner"):
        return _exposure(sentence, investor, chain)
    return None


def _savings(sentence: Sentence, investor: Investor) -> CalculatedAnswer | None:
    rates = rates_in(sentence)
    if set(sentence.subjects) - {CASH} or not (
        sentence.finds(_SAVING) or rates or sentence.says("monthly")
    ):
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
    found = investor.plan_for(
        amount, year - investor.today.year, saved, rates.get("inflation"), rates.get("return")
    )
    return CalculatedAnswer(
        formatting.plan_in_words(found, currency), round(found.monthly, 2), currency
    )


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
        lines.append(
            joined(
                [line, formatting.progress(investor, view) if view.kind is ViewKind.GOAL else None]
            )
        )
    return CalculatedAnswer(joined(lines, "\n"))


def _exposure(sentence: Sentence, investor: Investor, chain: SupplyChain) -> CalculatedAnswer:
    portfolio, subjects = investor.portfolio, [s for s in sentence.subjects if s != MARKET]
    shares = sum(each.shares or 0 for each in portfolio.held(subjects[0])) if subjects else 0
    if shares and not is_sector(subjects[0]) and sentence.finds("how many, 多少股, 几股"):
        name, held = subjects[0], formatting.count(shares)
        return CalculatedAnswer(
            Text(f"You hold {held} shares of {name}.", f"你持有 {name} {held} 股。"),
            shares,
            "shares",
        )
    if not portfolio.total:
        held = ", ".join(portfolio.left_out)
        if held:
            raise not_known(f"there is no price yet for {held}.", f"还没有 {held} 的价格。")
        raise not_known(
            'no holdings are recorded. Say "I own 100 shares of NVDA", or use newsd watch import.',
            "没有持仓记录。可以说“我持有100股英伟达”，或使用 newsd watch import。",
        )
    total, omitted = (
        money(portfolio.total, portfolio.currency),
        formatting.left_out(portfolio.left_out),
    )
    if not subjects:
        exposure = portfolio.exposure(chain)
        parts = [
            Text(f"Your portfolio is worth {total}.", f"你的组合市值 {total}。"),
            _listed(Text("By holding", "按持仓"), exposure.by_ticker),
            _listed(Text("By sector", "按行业"), exposure.by_sector),
            _listed(Text("By supply chain", "按供应链"), exposure.by_supply_chain[:3]),
        ]
        return CalculatedAnswer(
            joined([*parts, omitted], "\n"), round(portfolio.total, 2), portfolio.currency
        )
    found, texts = [], []
    for subject in subjects:
        direct = portfolio.share(subject)
        tied = direct if is_sector(subject) else portfolio.chain_share(subject, chain)
        found.append(tied if sentence.says("chain") else direct)
        texts.append(_in_words(direct, tied, portfolio.currency))
    if sentence.finds("worth, value, dollars, money, 市值, 多少钱, 值多少"):
        return CalculatedAnswer(
            joined([*texts, omitted]), round(found[0].value, 2), portfolio.currency
        )
    return CalculatedAnswer(joined([*texts, omitted]), round(found[0].percent, 2), "%")


def _in_words(direct: PortfolioShare, tied: PortfolioShare, currency: str) -> Text:
    (en, zh), share, value = (
        label(direct.name),
        percent(direct.percent),
        money(direct.value, currency),
    )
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
    def listed(in_chinese: bool) -> str:
        top = shares[:_MOST_LISTED]
        return ", ".join(f"{label(s.name).said(in_chinese)} {percent(s.percent)}" for s in top)

    return (
        Text(f"{heading.en}: {listed(False)}.", f"{heading.zh}：{listed(True)}。")
        if shares
        else None
    )
