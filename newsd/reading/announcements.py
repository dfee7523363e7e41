"""What a mainland company's announcement says happened, by exact rules on its title.

The exchanges prescribe the titles. One event comes with many papers, and only the main one alerts.
"""

import re

from newsd.core.item import Item
from newsd.core.reading import EventKind, Reading, Stage
from newsd.reading.known_event import KnownEvent
from newsd.reading.periods import period_in
from newsd.text.normalize import normalize

SUSPENDED = "Suspends trading in its shares"
_INVESTIGATED = "Is under formal investigation"
_DELISTING = "Is warned of delisting"
_BANKRUPTCY = "Faces bankruptcy or reorganisation"
_CONTROL = "Control of the company changes"
GRAVE_EVENTS = (_INVESTIGATED, _DELISTING, _BANKRUPTCY, _CONTROL)

_ROUTINE = KnownEvent("Makes a routine filing", EventKind.OTHER, 0.12)
_FOLLOW_UP = KnownEvent("Updates an earlier announcement", EventKind.OTHER, 0.36)
_UNKNOWN = KnownEvent(None, EventKind.OTHER, 0.24)
_REPORT = r"(?:年度|季度)报告|\d年?(?:年报|半年报|[一三]季报)"
_DEAL = r"重大资产(?:重组|购买|出售|置换)|发行.{0,14}购买资产|吸收合并(?!.*子公司)|要约收购"
_CHANGE = r"辞职|辞任|离任|离职|变更|更换|免去|解聘|逝世|代行"
_CEO = r"(?<!副)(?:董事长|总经理|总裁|行长|首席执行官)(?!助理)"
_CFO = r"财务总监|财务负责人|首席财务官|总会计师"
_OWNER = r"控股股东|实际控制人|实控人"
_ITSELF = rf"公司(?:及|、|收到|被)|{_OWNER}|{_CEO}"
_OF_ANOTHER = r"(?<!公司及)(?<!公司及其)(?<!公司及控股)(?<!公司及全资)(?:子|孙|参股)公司"
_PROBE = (
    r"立案(?:告知|调查|侦查|通知)|(?:证监会|委员会|机关|总局)立案|被立案|留置|强制措施|逮捕|拘留"
)

# The first that is found in the title decides.
_TITLES = {
    r"(?:无法|不能|未能).{0,12}披露.{0,12}报告": KnownEvent(
        "Says its accounts will be late", EventKind.LEGAL, 0.78
    ),
    r"无法表示意见|否定意见": KnownEvent("Its auditor rejects its accounts", EventKind.LEGAL, 0.78),
    # Meetings, rules, and the papers of boards and advisers, whatever event they name.
    r"会议(?:决议|资料|材料|通知)|股东大?会|说明会|法律意见|(?:核查|独立|审核|审查|专项|确认)意见|的意见"
    r"|的(?:专项)?说明$|制度|规则|细则|章程|管理办法|述职|履职|持续督导|(?:审计|审阅|评估|鉴证|顾问|核查)报告"
    r"|内部控制|社会责任|可持续发展|ESG|投资者关系|月报表|翌日披露|英文|承诺函?$|自查|不存在|未被|最近五年"
    r"|披露(?:的)?提示性|披露(?:时间|日期)|(?:债券?|专项计划).{0,20}年度报告|受托管理|评级报告|H股公告"
    r"|^(?!.*股票.*停牌).*(?:转债|债券|优先股).{0,12}(?:停牌|复牌|转股|付息)": _ROUTINE,
    r"业绩预告.{0,3}(?:修正|更正)": KnownEvent(
        "Revises its results forecast", EventKind.GUIDANCE, 0.74
    ),
    r"撤销.{0,12}风险警示(?!.*(?:继续|被实施))": KnownEvent(
        "Its risk warning is to be lifted", EventKind.REGULATORY, 0.46
    ),
    rf"终止.{{0,12}}(?:{_DEAL}|控制权)": KnownEvent(
        "Deal abandoned", EventKind.DEAL, 0.78, stage=Stage.UNDONE
    ),
    r"进展|继续停牌|延期复牌|第[^一]{1,3}次.{0,4}提示|回复|修订|更正(?!.*追溯)|更新[后版]|补充公告|停牌前"
    r"|实施情况|过户|结果(?:的)?公告|期满": _FOLLOW_UP,
    r"业绩预[告增减亏盈]|预[亏盈]公告|扭亏": KnownEvent(
        "Forecasts its results", EventKind.GUIDANCE, 0.68
    ),
    r"业绩快报": KnownEvent("Reports preliminary results", EventKind.RESULTS, 0.68),
    rf"(?:{_REPORT})(?:全文|正文|摘要|\(.{{1,6}}\))?$": KnownEvent(
        "Reports results", EventKind.RESULTS, 0.68
    ),
    rf"{_OF_ANOTHER}.*(?:{_PROBE}|破产|重整|处罚|{_CHANGE})": KnownEvent(
        "Reports on a subsidiary", EventKind.OTHER, 0.42
    ),
    rf"解除.{{0,4}}(?:{_PROBE})|结案": KnownEvent("An investigation ends", EventKind.LEGAL, 0.50),
    rf"^(?!.*(?:{_ITSELF})).*(?:股东|董事|监事|副总).*(?:{_PROBE})": KnownEvent(
        "A holder or a director is investigated", EventKind.LEGAL, 0.50
    ),
    _PROBE: KnownEvent(_INVESTIGATED, EventKind.LEGAL, 0.84),
    r"行政处罚": KnownEvent("Is penalised by a regulator", EventKind.LEGAL, 0.66),
    r"退市|终止上市|实施.{0,4}风险警示": KnownEvent(_DELISTING, EventKind.REGULATORY, 0.82),
    r"股东.*(?:破产|重整)": KnownEvent("A holder faces bankruptcy", EventKind.CAPITAL, 0.52),
    r"(?:申请|受理|启动|宣告).{0,10}(?:破产|重整)": KnownEvent(
        _BANKRUPTCY, EventKind.CAPITAL, 0.88
    ),
    r"停牌(?!核查(?:结果|完成))": KnownEvent(SUSPENDED, EventKind.OTHER, 0.78),
    rf"(?:{_DEAL}).*(?:预案|草案|报告书)|筹划.{{0,12}}(?:{_DEAL})": KnownEvent(
        "Plans a major deal", EventKind.DEAL, 0.74
    ),
    rf"(?:控制权|{_OWNER})(?:拟|将|可能)?(?:发生)?变更(?!名称|注册|承诺)": KnownEvent(
        _CONTROL, EventKind.DEAL, 0.78
    ),
    r"复牌": KnownEvent("Its shares trade again", EventKind.OTHER, 0.50),
    r"(?:债务|债券|借款|贷款).{0,6}(?:逾期|违约)|未能.{0,4}(?:清偿|兑付|偿还)": KnownEvent(
        "Misses a payment on its debt", EventKind.CAPITAL, 0.74
    ),
    r"会计差错更正": KnownEvent("Corrects earlier accounts", EventKind.LEGAL, 0.56),
    rf"{_CEO}.{{0,16}}(?:{_CHANGE})|(?:{_CHANGE}).{{0,4}}{_CEO}": KnownEvent(
        "Changes its chair or chief executive", EventKind.MANAGEMENT, 0.70, ("ceo",)
    ),
    rf"(?:{_CFO}).{{0,16}}(?:{_CHANGE})|(?:{_CHANGE}).{{0,4}}(?:{_CFO})": KnownEvent(
        "Changes its finance chief", EventKind.MANAGEMENT, 0.62, ("cfo",)
    ),
    r"重大(?:诉讼|仲裁)": KnownEvent("Reports a major lawsuit", EventKind.LEGAL, 0.52),
    r"事故|停产": KnownEvent("Reports an accident or a stoppage", EventKind.INCIDENT, 0.54),
    r"问询函|关注函|警示函|监管(?:函|措施|工作函)": KnownEvent(
        "Is questioned or warned by a regulator", EventKind.LEGAL, 0.42
    ),
    r"回购.{0,8}(?:方案|预案)": KnownEvent("Plans a buyback", EventKind.CAPITAL, 0.46),
    r"(?:利润分配|分红).{0,12}(?:方案|预案)": KnownEvent(
        "Proposes a dividend", EventKind.CAPITAL, 0.38
    ),
    r"(?:发行|配股).{0,14}预案": KnownEvent("Files to offer securities", EventKind.CAPITAL, 0.46),
    r"[增减]持.{0,6}(?:计划|预披露)": KnownEvent("A holder plans a trade", EventKind.INSIDER, 0.40),
    r"重大.{0,4}合同|中标": KnownEvent("Signs a material agreement", EventKind.CONTRACT, 0.42),
    r"收购|出售.{0,12}(?:股权|资产)": KnownEvent("Buys or sells a business", EventKind.DEAL, 0.44),
    r"经营(?:数据|情况)|产销|销售(?:情况|简报)|销量": KnownEvent(
        "Gives operating figures", EventKind.PRODUCT, 0.38
    ),
    r"异常波动": KnownEvent("Comments on a move in its shares", EventKind.OTHER, 0.36),
    r"担保|质押|理财|现金管理|募集资金|激励|限售|关联交易|权益分派|董事|监事|事务所": _ROUTINE,
}
_MAX_TITLE_CHARS = 200


def read_announcement(item: Item) -> Reading | None:
    """None if the item is not one. It is not certain, and has no `event`, if no rule knows it."""
    if not item.facts.announcement:
        return None
    # The short name comes first, and may itself say ST or 退市.
    title = re.sub(r"^[^:]{1,10}:|^退市\w\w", "", normalize(item.title[:_MAX_TITLE_CHARS]).strip())
    event = _event_in(title)
    if event is _FOLLOW_UP:  # 暨 joins a second subject, which may be the news
        event = max(event, _event_in(title.rpartition("暨")[2]), key=lambda each: each.weight)
    period = period_in(title) if event.kind is EventKind.RESULTS else None
    return event.reading().model_copy(update={"period": period})


def _event_in(title: str) -> KnownEvent:
    return next((event for rule, event in _TITLES.items() if re.search(rule, title)), _UNKNOWN)
