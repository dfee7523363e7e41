"""The name of an event, in English and Chinese."""

from newsd.core.reading import EventKind, Reading, Stage
from newsd.text.phrase import Phrase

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
    return Phrase(reading.event, _KINDS_ZH[reading.kind] + _STAGES_ZH[reading.stage])
