"""newsd's own words, in each language. Headlines are never translated."""

from typing import NamedTuple

from newsd.config.destinations import Language
from newsd.core.clock import describe_duration
from newsd.core.urgency import Urgency


class Phrase(NamedTuple):
    en: str
    zh: str

    def say(self, language: Language, **values: object) -> str:
        wordings = {"en": [self.en], "zh": [self.zh], "both": [self.en, self.zh]}[language]
        return " / ".join(wording.format(**values) for wording in wordings)


MARKET = Phrase("Market", "整体市场")
SEVERAL = Phrase("{count} alerts", "{count} 条提醒")
UPDATE = Phrase("Update", "更新")
LATE = Phrase("late", "迟到")
DEGRADED = Phrase("degraded", "降级分析")
HARD_RULE = Phrase("official", "官方")
DIGEST = Phrase("Digest", "摘要")
BEFORE_THE_OPEN = Phrase("Digest before the open", "盘前摘要")
AFTER_THE_CLOSE = Phrase("Digest after the close", "盘后摘要")
REPORTS = Phrase("{count} reports", "{count} 篇报道")
MORE = Phrase("and {count} more: newsd signals", "另有 {count} 条：newsd signals")
COMING_UP = Phrase("Coming up", "即将公布")
FORECAST = Phrase("forecast", "预期")
PREVIOUS = Phrase("previous", "前值")
NOTICE = Phrase("newsd service notice", "newsd 服务通知")
TEST = Phrase("This is a test alert from newsd.", "这是来自 newsd 的测试提醒。")
REASONS = {
    "snoozed": Phrase("snoozed", "已暂停提醒"),
    "muted": Phrase("muted by your feedback", "已按你的反馈静音"),
    "raised": Phrase("raised by your feedback", "已按你的反馈提级"),
}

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


def ago(seconds: float, language: Language) -> str:
    amount, unit = describe_duration(seconds).split()
    return f"{amount} {_UNITS_ZH[unit]}前" if language == "zh" else f"{amount} {unit} ago"
