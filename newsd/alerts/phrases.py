"""newsd's own words, in each language. Headlines are never translated."""

from newsd.config.destinations import Language
from newsd.core.clock import describe_duration
from newsd.core.urgency import Urgency
from newsd.text.phrase import Phrase

SEVERAL = Phrase("{count} alerts", "{count} 条提醒")
LATE = Phrase("late", "迟到")
DEGRADED = Phrase("degraded", "降级分析")
UNREAD = Phrase("not scored: newsd cannot read this language", "未评分：无法阅读该语言")
LATEST_OF = Phrase("{count} headlines, the latest", "{count} 条标题，最新一条")
OFFICIAL = Phrase("official", "官方")
TOPIC = Phrase("topic: {names}", "主题：{names}")
DIGEST = Phrase("Digest", "摘要")
BEFORE_THE_OPEN = Phrase("Digest before the open", "盘前摘要")
AFTER_THE_CLOSE = Phrase("Digest after the close", "盘后摘要")
REPORTS = Phrase("{count} reports", "{count} 篇报道")
MORE = Phrase("and {count} more: newsd stories", "另有 {count} 条：newsd stories")
COMING_UP = Phrase("Coming up", "即将公布")
RESULTS_DUE = Phrase("results", "财报")
MORE_RESULTS = Phrase("and {count} more: newsd earnings", "另有 {count} 家：newsd earnings")
FORECAST = Phrase("forecast", "预期")
PREVIOUS = Phrase("previous", "前值")
NOTICE = Phrase("newsd service notice", "newsd 服务通知")
TEST = Phrase("This is a test alert from newsd.", "这是来自 newsd 的测试提醒。")
VOTES = Phrase("{count} votes, such as", "{count} 次反馈，如")
VOTE_ON_STORY = Phrase("your vote on", "依据你的反馈：")
REASONS = {
    "snoozed": Phrase("snoozed", "已暂停提醒"),
    "muted": Phrase("muted by your feedback", "已按你的反馈静音"),
    "ticker_rule": Phrase("below this ticker's min_urgency", "低于该标的的 min_urgency"),
    "raised": Phrase("raised by your feedback", "已按你的反馈提级"),
    "requested": Phrase("sent at your request", "应你的要求发送"),
}

VOTED_USEFUL = Phrase("Noted: useful.", "已记录：有用。")
VOTED_NOISE = Phrase("Noted: noise.", "已记录：噪音。")
SNOOZED_UNTIL = Phrase(
    "{tickers} snoozed until {until}. FLASH and official alerts still come.",
    "{tickers} 已暂停提醒至 {until}，快讯和官方消息照常送达。",
)
NOTHING_TO_SNOOZE = Phrase("This alert has no company to snooze.", "这条提醒没有可暂停的公司。")
WHY = Phrase("Why", "原因")
WHY_FOLLOWS = Phrase("The reasons are in a message below.", "原因见下方消息。")
ALERT_UNKNOWN = Phrase("newsd no longer has this alert.", "newsd 已没有这条提醒的记录。")
PRESS_REFUSED = Phrase("You may not answer this alert from here.", "你无权在此回应这条提醒。")
PRESS_FAILED = Phrase("That failed; see newsd's log.", "操作失败，请查看 newsd 的日志。")

SOURCE_DOWN = Phrase(
    "Source {name} is down, so its news is not being read: {why}",
    "来源 {name} 已中断，收不到它的消息：{why}",
)
SOURCE_AILING = {
    "stale": Phrase("Source {name} is stale: {why}", "来源 {name} 长时间没有更新：{why}"),
    "partial": Phrase("Source {name} is partly failing: {why}", "来源 {name} 部分失败：{why}"),
}
SOURCE_BACK = Phrase("Source {name} has recovered.", "来源 {name} 已恢复。")
MODEL_DEGRADED = Phrase(
    "The model is failing, so signals are degraded: {why}", "模型出现故障，分析已降级：{why}"
)
MODEL_SILENT = Phrase(
    "The model is failing, so news is not being scored: {why}", "模型出现故障，消息无法评分：{why}"
)
MODEL_BACK = Phrase("The model has recovered.", "模型已恢复。")
BUDGET_SPENT = Phrase(
    "The model budget is spent, so the local analyst stands in until midnight UTC.",
    "模型预算已用完，UTC 零点前改由本地分析器评分。",
)
BUDGET_BACK = Phrase("The model is in use again, within its budget.", "模型已在预算内恢复使用。")
DESTINATION_REFUSING = Phrase(
    "Destination {name} keeps refusing alerts (see: newsd alerts list): {why}",
    "推送目标 {name} 持续拒收提醒（查看：newsd alerts list）：{why}",
)
DESTINATION_BACK = Phrase("Destination {name} has recovered.", "推送目标 {name} 已恢复。")
STRANDED = Phrase(
    "Alerts for {name} ({count}) cannot go, as the config no longer has a destination of that "
    "name. To send them, give one that name again.",
    "发往 {name} 的 {count} 条提醒无法送出：配置中已没有这个推送目标。恢复该名称即可发送。",
)
SOURCE_EMPTY = Phrase(
    "Source {name} answers, but has always been empty. Check its address.",
    "来源 {name} 有响应，但一直没有内容，请检查地址。",
)
PRICES_FAILING = Phrase(
    "The price service is blocked or failing, so prices are out of date: {why}",
    "行情服务被屏蔽或出现故障，价格不再更新：{why}",
)
QUOTES_FAILING = Phrase(
    "The price service is blocked or failing, so moves in price may go unseen: {why}",
    "行情服务被屏蔽或出现故障，可能漏报价格异动：{why}",
)
PRICES_BACK = Phrase("The price service has recovered.", "行情服务已恢复。")
NO_RESULTS = Phrase(
    "No results from {ticker} have been seen, though {service}'s calendar had them due ({when}). "
    "Check the company's own site.",
    "尚未看到 {ticker} 的财报。{service} 日历上的发布时间是 {when}，请查看公司官网。",
)
EARNINGS_FAILING = Phrase(
    "{name}'s earnings calendar is failing, so report dates may be out of date: {why}",
    "{name} 财报日历出现故障，财报日期可能不再更新：{why}",
)
EARNINGS_BACK = Phrase("{name}'s earnings calendar has recovered.", "{name} 财报日历已恢复。")
TASK_FAILING = Phrase(
    "Part of newsd is failing ({task}): {why}", "newsd 的一项任务出错（{task}）：{why}"
)
TASK_BACK = Phrase("This part of newsd works again: {task}.", "newsd 的任务已恢复：{task}。")
SET_ASIDE = Phrase(
    "News was set aside with an error, and may have been worth an alert (see: newsd retry --list): "
    "“{title}”{more}. {why}",
    "有消息因出错被搁置，可能漏掉提醒（查看：newsd retry --list）：“{title}”{more}。{why}",
)
UNHEALTHY = Phrase(
    "newsd is not working, so its silence does not mean no news: {why}",
    "newsd 目前无法工作，没有提醒不代表没有消息：{why}",
)
HEALTHY_AGAIN = Phrase("newsd has recovered, and is catching up.", "newsd 已恢复，正在补处理消息。")

_TIERS_ZH = {
    Urgency.FLASH: "快讯",
    Urgency.ALERT: "提醒",
    Urgency.DIGEST: "摘要",
    Urgency.FYI: "参考",
}
_UNITS_ZH = {"s": "秒", "min": "分钟", "h": "小时", "days": "天"}


def tier(urgency: Urgency, language: Language) -> str:
    """The English name always shows, as the config and the commands use it."""
    return urgency if language == "en" else f"{urgency} {_TIERS_ZH[urgency]}"


def describe_chat_move(chat_id: str) -> str:
    return f"the group has become a supergroup: set chat_id = {chat_id}"


def ago(seconds: float, language: Language) -> str:
    amount, unit = describe_duration(seconds).split()
    return f"{amount} {_UNITS_ZH[unit]}前" if language == "zh" else f"{amount} {unit} ago"
