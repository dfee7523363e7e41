"""A replay's report as one HTML file, chart included, that loads nothing and runs nothing."""

import math
from collections.abc import Iterable, Iterator
from html import escape

from newsd.core.text import count_of
from newsd.orchestrator import wording
from newsd.orchestrator.report import ReplayReport

_MAX_CHOICES = 12
_HEAD = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>newsd replay</title>
<style>
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 50rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.5rem; padding-left: 0.8rem; border-left: 0.4rem solid #e01b24 }
h1.passed { border-color: #26a269 }
h2 { font-size: 1.15rem; margin-top: 2rem }
table { border-collapse: collapse; width: 100%; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { padding: 0.3rem 0.6rem; border-bottom: 1px solid #8884; text-align: right }
th:first-child, td:first-child { text-align: left }
pre { padding: 0.8rem; background: #8882; overflow-x: auto }
</style>"""

# The chart of calls saved against alerts lost, as SVG that needs no script, style sheet or font.
_WIDTH, _HEIGHT = 720, 360
_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 690, 44, 305
# Both can be read on a light page and on a dark one. All else takes the page's text colour.
_BLUE, _ORANGE = "#3584e4", "#e66100"
_DOT = f'r="4.5" fill="{_BLUE}"'
_RING = f'r="9" fill="none" stroke="{_ORANGE}" stroke-width="2.5"'


def report_page(report: ReplayReport, notes: Iterable[str] = ()) -> str:
    return "\n".join([_HEAD, *_body(report, notes), "</html>\n"])


def _body(report: ReplayReport, notes: Iterable[str]) -> Iterator[str]:
    outcome = "passed" if report.passed else "failed"
    yield f'<h1 class="{outcome}">{escape(wording.headline(report))}</h1>'
    yield f"<ul>{_each('li', [*wording.findings(report), *notes])}</ul>"
    yield from map(_table, wording.tables(report))
    for suggestion in wording.suggestions(report):
        yield _each("p", [suggestion.text]) + _each("pre", [suggestion.config])
    yield "<h2>Calls saved against alerts lost</h2>"
    yield trade_off_svg(report)
    choices: list[tuple[str, ...]] = [
        (wording.pins_in_words(each.pins), f"{each.calls_saved:,}", f"{each.alerts_lost:,}")
        for each in report.trade_offs[:_MAX_CHOICES]
    ]
    yield _table(
        wording.TextTable(("extra pins, safest first", "calls saved", "alerts lost"), choices)
    )
    if more := len(report.trade_offs[_MAX_CHOICES:]):
        yield _each("p", [f"And {more} more, in the chart and in: newsd replay --json"])
    for heading, examples in (
        ("Examples that fell", report.downgrade_examples),
        ("Examples that rose", report.upgrade_examples),
    ):
        if examples:
            yield f"<h2>{heading}</h2><ul>{_each('li', map(wording.example, examples))}</ul>"


def _table(table: wording.TextTable) -> str:
    rows = [_each("th", table.headings), *(_each("td", row) for row in table.rows)]
    return "<table>" + "".join(f"<tr>{row}</tr>\n" for row in rows) + "</table>"


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)


class _Axis:
    """From zero to a round number."""

    def __init__(self, most: int, start: int, end: int) -> None:
        power = 10 ** max(math.floor(math.log10(max(most, 1) / 5)), 0)
        step = next(power * times for times in (1, 2, 5, 10) if power * times * 5 >= most)
        self.ticks = range(0, max(most, 1) + step, step)
        self._start, self._scale = start, (end - start) / self.ticks[-1]

    def at(self, value: int) -> float:
        return round(self._start + value * self._scale, 1)


def trade_off_svg(report: ReplayReport) -> str:
    """An element to put inline in any page. Each point names its pins when hovered over."""
    lost = max(report.downgraded, *(each.alerts_lost for each in report.trade_offs), 0)
    x, y = _Axis(report.calls_saved, _LEFT, _RIGHT), _Axis(lost, _BOTTOM, _TOP)
    parts = "\n".join([*_frame(x, y), *_points(report, x, y)])
    return (
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" font-size="13" fill="currentColor" '
        f'aria-label="Calls saved against alerts lost">\n{parts}\n</svg>'
    )


def _frame(x: _Axis, y: _Axis) -> Iterator[str]:
    for tick in y.ticks:
        yield f'<path d="M{_LEFT} {y.at(tick)}H{_RIGHT}" stroke="currentColor" opacity="0.2"/>'
        yield _text(_LEFT - 14, y.at(tick) + 4, f"{tick:,}", "end")
    for tick in x.ticks:
        yield _text(x.at(tick), _BOTTOM + 24, f"{tick:,}", "middle")
    yield _text((_LEFT + _RIGHT) / 2, _HEIGHT - 8, "calls saved", "middle")
    yield _text(8, 18, "alerts lost", "start")
    yield _circle(380, 14, _DOT) + _text(392, 18, "best choices of extra pins", "start")
    yield _circle(590, 14, _RING) + _text(606, 18, "as it stands", "start")


def _points(report: ReplayReport, x: _Axis, y: _Axis) -> Iterator[str]:
    places = [(x.at(each.calls_saved), y.at(each.alerts_lost)) for each in report.trade_offs]
    # Steps, not slopes: nothing between two choices can be had.
    steps = "".join(f"V{up}H{across}" for across, up in places)
    yield f'<path d="M{_LEFT} {_BOTTOM}{steps}" fill="none" stroke="{_BLUE}" stroke-width="2"/>'
    saved, lost = report.calls_saved, report.downgraded
    yield _circle(x.at(saved), y.at(lost), _RING, f"As it stands: {_gains(saved, lost)}")
    for place, each in zip(places, report.trade_offs, strict=True):
        gains = _gains(each.calls_saved, each.alerts_lost)
        yield _circle(*place, _DOT, f"{gains}. Extra pins: {wording.pins_in_words(each.pins)}")


def _gains(calls: int, alerts: int) -> str:
    return f"{count_of(calls, 'call')} saved, {count_of(alerts, 'alert')} lost"


def _circle(x: float, y: float, look: str, title: str = "") -> str:
    tip = f"<title>{escape(title)}</title>" if title else ""
    return f'<circle cx="{x}" cy="{y}" {look}>{tip}</circle>'


def _text(x: float, y: float, words: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'
