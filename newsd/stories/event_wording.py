"""The name of an event or of a turn, in English and Chinese."""

from functools import cache

from newsd.core.reading import EventKind, Reading, Stage
from newsd.core.text import one_line, shorten
from newsd.text.lexicon import load_lexicon
from newsd.text.phrase import Phrase

_MAX_TURN_CHARS = 100
_KINDS_ZH = {
    EventKind.RESULTS: "业绩",
    EventKind.GUIDANCE: "业绩指引",
    EventKind.DEAL: "并购交易",
    EventKind.MANAGEMENT: "管理层变动",
    EventKind.ACTIVIST: "激进投资者",
    EventKind.LEGAL: "法律事件",
    EventKind.REGULATORY: "监管事件",
    EventKind.TRIAL: "临床试验",
    EventKind.INCIDENT: "突发事件",
    EventKind.RESTRUCTURING: "重组",
    EventKind.CONTRACT: "合同",
    EventKind.PRODUCT: "产品消息",
    EventKind.CAPITAL: "资本运作",
    EventKind.POLICY: "政策变动",
    EventKind.ECONOMY: "宏观事件",
    EventKind.MOVE: "股价异动",
    EventKind.RATING: "评级变动",
    EventKind.INSIDER: "内部人或股东交易",
    EventKind.OTHER: "消息",
}
_STAGES_ZH = {Stage.RUMOURED: "（传闻）", Stage.DONE: "", Stage.UNDONE: "（生变）"}


def event_in_words(reading: Reading) -> Phrase | None:
    if not reading.event:
        return None
    by_kind = _KINDS_ZH[reading.kind] + _STAGES_ZH[reading.stage]
    return Phrase(reading.event, _chinese_for(reading.event) or by_kind)


def turn_in_words(change: str) -> Phrase:
    """What changed in a story. It stays in English if there is no Chinese for it."""
    english = shorten(one_line(change), _MAX_TURN_CHARS)
    return Phrase(f"Update: {english}", f"更新：{_chinese_for(english) or english}")


def _chinese_for(english: str) -> str | None:
    words, tables = english.lower(), _translations()
    by_opening = (zh for opening, zh in tables["openings"].items() if words.startswith(opening))
    return tables["events"].get(words) or next(by_opening, None)


@cache
def _translations() -> dict[str, dict[str, str]]:
    return load_lexicon("newsd.stories", "events_zh.toml")
