"""Whether a report is enough to interrupt for, given what else is being said of its company.

Outlets all report a real event within hours, in their own words. Clickbait that reads like news,
and a rewrite that comes days late, stand alone. So reports add up, and in a busy feed, where a
second report is never long in coming, a doubtful one waits for it.
"""

from collections import deque
from datetime import datetime, timedelta

from newsd.core.reading import EventKind
from newsd.core.urgency import ALERT_FROM, LEAST_ALERT, NEARLY_ALERT
from newsd.stories.relation import share_a_figure, share_a_name
from newsd.stories.report import Authority, Report

_BUSY_ITEMS, _BUSY_WITHIN = 20, timedelta(days=5)
_CLOSE_IN_TIME = timedelta(hours=3)
_MAX_REPORTS = 20
_SIMILAR_WORDING = 0.3
# Reports of one event add their worth, and each further report adds a little for being there.
_ENOUGH, _EACH_REPORT = 0.9, 0.1
# These are rewritten for weeks in the words of the day itself, so one report is never enough.
_ENOUGH_BY_KIND = {EventKind.RESULTS: 1.2, EventKind.GUIDANCE: 1.2}
_ENOUGH_WITH_A_RULE, _LEAST_WORTH = 0.35, 0.05
_VAGUE_KINDS = (EventKind.PRODUCT, EventKind.OTHER)
_RESULTS_VERBS = ("reports", "announces", "posts")


class RecentNews:
    """One company's latest items, in the order of arrival."""

    def __init__(self) -> None:
        self._times: deque[datetime] = deque(maxlen=_BUSY_ITEMS)
        self._reports: list[Report] = []

    def add(self, report: Report) -> None:
        if report.is_mainland_filing:
            return  # these come by the dozen in standard words, so they confirm nothing
        self._times.append(report.at)
        kept = [old for old in self._reports if _are_close_in_time(report, old)]
        is_evidence = report.reading.is_fact and report.reading.role.takes_part
        is_copy = any(old.wording == report.wording for old in kept)
        self._reports = [*kept, report][-_MAX_REPORTS:] if is_evidence and not is_copy else kept

    def weigh(self, report: Report) -> None:
        """Raise or lower the report's weight by what came before it, and add it."""
        if report.is_mainland_filing:
            return
        reading, is_full = report.reading, len(self._times) == _BUSY_ITEMS
        report.is_in_busy_feed = is_full and report.at - self._times[0] <= _BUSY_WITHIN
        has_subject = reading.ticker or reading.shock
        if reading.is_fact and has_subject and (report.worth >= _LEAST_WORTH or report.rule):
            others = [old for old in self._reports if _supports(old, report)]
            worth = report.worth + sum(old.worth + _EACH_REPORT for old in others)
            is_results = reading.kind is EventKind.RESULTS
            is_enough = worth >= _ENOUGH_BY_KIND.get(reading.kind, _ENOUGH)
            report.is_corroborated = is_enough and bool(others) and report.is_own and not is_results
            if reading.weight < ALERT_FROM and report.is_corroborated:
                report.reweigh(LEAST_ALERT, "Several reports of it came within hours.")
            elif reading.weight >= ALERT_FROM and not is_enough and _must_wait(report):
                report.reweigh(NEARLY_ALERT, "No other report in a busy feed bears it out yet.")
        self.add(report)


def _are_close_in_time(new: Report, old: Report) -> bool:
    return abs(new.at - old.at) <= _CLOSE_IN_TIME


def _supports(old: Report, new: Report) -> bool:
    if old.wording == new.wording or not _are_close_in_time(new, old):
        return False
    if ours := new.reading.shock:
        return bool(old.worth and (theirs := old.reading.shock) and ours.theme is theirs.theme)
    kind = new.reading.kind
    return (
        (kind is old.reading.kind and kind not in _VAGUE_KINDS)
        or share_a_name(new, old)
        or share_a_figure(new, old)
        or new.terms.overlap(old.terms) >= _SIMILAR_WORDING
    )


def _must_wait(report: Report) -> bool:
    """Whether it needs a second report before it may alert. Only a busy feed's items do.

    First-hand reports, grave events in plain words and results in a wire's wording never wait.
    """
    reading, terms = report.reading, report.terms
    if not report.is_in_busy_feed or report.authority > Authority.PRESS or reading.event:
        return False
    if reading.kind is not EventKind.RESULTS:
        return report.rule is None or report.worth < _ENOUGH_WITH_A_RULE
    is_announced = reading.period is not None and not terms.words.isdisjoint(_RESULTS_VERBS)
    return not is_announced and terms.classes.isdisjoint(("BEAT", "MISS"))
