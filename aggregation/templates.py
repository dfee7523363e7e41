"""The summary when no model writes it. It adds no figure and translates no headline."""

from newsd.core.lanes import SignalType
from newsd.core.signal import Signal, Summary
from newsd.core.text import shorten
from newsd.core.urgency import Urgency

_MAX_TITLE_CHARS = 240
_MAX_TICKERS = 4

_KINDS = {
    SignalType.ROUTINE_NEWS: ("Routine news", "常规消息"),
    SignalType.EARNINGS: ("Earnings news", "业绩消息"),
    SignalType.GUIDANCE: ("Guidance news", "业绩指引"),
    SignalType.POLICY_CHANGE: ("Policy news", "政策变动"),
    SignalType.SUPPLY_CHAIN: ("Supply-chain news", "供应链消息"),
    SignalType.MACRO_EVENT: ("Macro news", "宏观事件"),
    SignalType.MERGER: ("Deal news", "并购消息"),
    SignalType.MANAGEMENT: ("Management news", "管理层变动"),
    SignalType.LEGAL: ("Legal news", "法律事件"),
    SignalType.PRODUCT: ("Product news", "产品消息"),
    SignalType.ANALYST_RATING: ("An analyst's call", "分析师评级"),
    SignalType.CAPITAL: ("Capital news", "资本运作"),
    SignalType.INSIDER: ("Insider or holder activity", "内部人或股东交易"),
    SignalType.SENTIMENT: ("A shift in mood", "市场情绪变化"),
    SignalType.OTHER: ("News", "消息"),
}
_WEIGHTS = {
    Urgency.FLASH: ("likely to matter a great deal", "预计影响重大"),
    Urgency.ALERT: ("likely to matter", "预计影响较大"),
    Urgency.DIGEST: ("worth a look", "值得留意"),
    Urgency.FYI: ("unlikely to matter", "预计影响有限"),
}


def plain_summary(signal: Signal) -> Summary:
    kind_en, kind_zh = _KINDS[signal.signal_type]
    weight_en, weight_zh = _WEIGHTS[signal.urgency]
    tickers = signal.item.touches[:_MAX_TICKERS]
    title = shorten(signal.item.title, _MAX_TITLE_CHARS)
    return Summary(
        en=f"{kind_en} for {', '.join(tickers) or 'the whole market'}, {weight_en}: {title}",
        zh=f"{'、'.join(tickers) or '整体市场'}：{kind_zh}，{weight_zh}。原文标题：{title}",
    )
