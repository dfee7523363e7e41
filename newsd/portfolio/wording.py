"""Views and results in words, in both languages."""

from newsd.market.listings import quoted_currency
from newsd.portfolio.exposure import (
    Shock,
)
from newsd.portfolio.formatting import count, money, percent, unit_price
from newsd.portfolio.investor import EACH_HOLDING, Investor, SavingsPlan, WeightGap
from newsd.portfolio.sectors import names_of
from newsd.store.portfolio import DEFAULT_ACCOUNT
from newsd.store.views import View, ViewKind
from newsd.text.phrase import Phrase, joined

_CHINESE = {
    "holding": "持仓",
    "goal": "目标",
    "risk": "风险偏好",
    "thesis": "观点",
    "assumption": "假设",
    "reduce": "降低",
    "increase": "提高",
    "bullish": "看多",
    "bearish": "看空",
    "conservative": "保守",
    "moderate": "稳健",
    "aggressive": "进取",
    "retirement": "退休",
    **dict.fromkeys(("home", "house"), "购房"),
    "education": "教育",
    "inflation": "通胀",
    "return": "收益率",
}


def label(subject: str) -> Phrase:
    return Phrase(*names_of(subject))


def kind_of(view: View) -> Phrase:
    return Phrase("risk stance" if view.kind is ViewKind.RISK else view.kind, _CHINESE[view.kind])


def describe(view: View) -> Phrase:
    return _DESCRIBERS[view.kind](view)


def progress(investor: Investor, goal: View) -> Phrase | None:
    """None if it cannot be measured."""
    portfolio = investor.portfolio
    partial = (
        Phrase("The portfolio's total is partial.", "组合总额不完整。")
        if portfolio.is_partial
        else None
    )
    if goal.kind is not ViewKind.GOAL:
        return None
    if gap := investor.weight_gap(goal):
        return joined([_weight_gap(gap, portfolio.currency), partial])
    if plan := investor.savings_plan(goal):
        return joined([plan_in_words(plan, goal.currency or portfolio.currency), partial])
    return None


def plan_in_words(plan: SavingsPlan, currency: str) -> Phrase:
    sums = (plan.goal, plan.goal_then, plan.saved, plan.saved_then, plan.gap, plan.monthly)
    goal, then, saved, grown, gap, monthly = (money(each, currency) for each in sums)
    years, inflation, growth = f"{plan.years:g}", plan.inflation_percent, plan.return_percent
    return Phrase(
        f"{goal} in today's money is {then} in {years} years, at {inflation:g}% inflation. "
        f"At a {growth:g}% return, today's {saved} grows to {grown}. "
        + (f"The gap of {gap} takes {monthly} a month." if plan.gap else "That leaves no gap."),
        f"按 {inflation:g}% 的通胀，今天的 {goal} 相当于 {years} 年后的 {then}。"
        f"按 {growth:g}% 的年收益率，现有的 {saved} 将增至 {grown}。"
        + (f"缺口为 {gap}，每月需存 {monthly}。" if plan.gap else "没有缺口。"),
    )


def shock_in_words(shock: Shock) -> Phrase:
    (en, zh), is_fall = label(shock.subject), shock.move_percent < 0
    move, change = percent(abs(shock.move_percent)), money(abs(shock.change), shock.currency)
    before, after = money(shock.before, shock.currency), money(shock.after, shock.currency)
    share, held = percent(abs(shock.change_percent)), ", ".join(shock.holdings)
    which = "" if held in ("", en) else f" ({held})"
    return Phrase(
        f"A {move} {'fall' if is_fall else 'rise'} in {en}{which} would "
        f"{'cost' if is_fall else 'add'} {change}, or {share} of the portfolio: "
        f"{before} to {after}.",
        f"{zh}{which} {'下跌' if is_fall else '上涨'} {move}，"
        f"组合将{'减少' if is_fall else '增加'} "
        f"{change}（{share}），从 {before} 变为 {after}。",
    )


def left_out(names: list[str]) -> Phrase | None:
    listed = ", ".join(names)
    en = f"This is partial. Left out, for want of a price or an exchange rate: {listed}."
    return Phrase(en, f"结果不完整，缺少价格或汇率，未计入：{listed}。") if names else None


def _weight_gap(gap: WeightGap, currency: str) -> Phrase:
    (en, zh), now = label(gap.subject), percent(gap.now_percent)
    standing = Phrase(f"Now {now} of the portfolio is in {en}.", f"目前{zh}占组合的 {now}。")
    if gap.points is None:
        return standing
    if not gap.points:
        return joined([standing, Phrase("The goal is met.", "已达到目标。")])
    points, value = f"{gap.points:.1f}", money(gap.value or 0, currency)
    en, zh = f"The gap is {points} points, or {value}.", f"相差 {points} 个百分点，即 {value}。"
    return joined([standing, Phrase(en, zh)])


def _holding(view: View) -> Phrase:
    en, zh = label(view.subject or "")
    where = "" if view.account in (None, DEFAULT_ACCOUNT) else f" ({view.account})"
    if not view.shares:
        amount = money(view.amount or 0, view.currency)
        return Phrase(f"{amount} in {en}{where}", f"{zh} {amount}{where}")
    shares, currency = count(view.shares), quoted_currency(en, view.currency)
    price = view.price and unit_price(view.price, currency)
    return Phrase(
        f"{shares} share{'s' * (shares != '1')} of {en}{f' at {price}' if price else ''}{where}",
        f"{zh} {shares} 股" + (f"，每股 {price}" if price else "") + where,
    )


def _goal(view: View) -> Phrase:
    when = Phrase(f" by {view.year}", f"{view.year} 年前") if view.year else Phrase("", "")
    if view.subject and view.stance:
        is_each = view.name == EACH_HOLDING
        en, zh = Phrase("any one holding", "单只持仓") if is_each else label(view.subject)
        en, zh = f"{view.stance} exposure to {en}", f"{_CHINESE[view.stance]}{zh}的比重"
        if view.percent is not None:
            limit, is_cap = percent(view.percent), view.stance == "reduce"
            en += f" to {'at most' if is_cap else 'at least'} {limit}"
            zh += f"，{'不超过' if is_cap else '至少'} {limit}"
        return Phrase(en + when.en, when.zh + zh)
    if not view.amount:
        return Phrase(view.text, view.text)
    amount, name = money(view.amount, view.currency), view.name
    en, zh = (f" for {name}", f"，用于{_CHINESE.get(name, name)}") if name else ("", "")
    return Phrase(f"have {amount}{en}{when.en}", f"{when.zh}攒到 {amount}{zh}")


def _risk(view: View) -> Phrase:
    loss = percent(view.percent or 0)
    limit = Phrase(f"a loss of at most {loss}", f"最多承受 {loss} 的亏损")
    stance = Phrase(view.stance, _CHINESE[view.stance]) if view.stance else None
    return joined([stance, None if view.percent is None else limit], "; ")


def _thesis(view: View) -> Phrase:
    if not view.subject:
        return Phrase(view.text, view.text)
    (en, zh), stance = label(view.subject), view.stance
    return Phrase(
        f"{f'{stance} on ' if stance else ''}{en}: {view.text}",
        f"{_CHINESE[stance] if stance else ''} {zh}：{view.text}".strip(),
    )


def _assumption(view: View) -> Phrase:
    if view.amount:
        amount = money(view.amount, None)
        return Phrase(f"saving {amount} a month", f"每月存 {amount}")
    rate = f"{view.percent:g}%"
    return Phrase(f"{view.name} of {rate} a year", f"每年{_CHINESE[view.name or '']} {rate}")


_DESCRIBERS = {
    ViewKind.HOLDING: _holding,
    ViewKind.GOAL: _goal,
    ViewKind.RISK: _risk,
    ViewKind.THESIS: _thesis,
    ViewKind.ASSUMPTION: _assumption,
}
