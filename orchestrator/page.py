"""A replay's report as one HTML file that loads nothing and runs nothing."""

from collections.abc import Iterable, Iterator
from html import escape

from newsd.orchestrator import wording
from newsd.orchestrator.plot import trade_off_svg
from newsd.orchestrator.report import ReplayReport
from newsd.orchestrator.wording import TextTable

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


def report_page(report: ReplayReport, notes: Iterable[str] = ()) -> str:
    return "\n".join([_HEAD, *_body(report, notes), "</html>\n"])


def _body(report: ReplayReport, notes: Iterable[str]) -> Iterator[str]:
    outcome = "passed" if report.passed else "failed"
    yield f'<h1 class="{outcome}">{escape(wording.headline(report))}</h1>'
    yield f"<ul>{_each('li', [*wording.findings(report), *notes])}</ul>"
    yield from map(_table, wording.grids(report))
    for suggestion in wording.suggestions(report):
        yield _each("p", [suggestion.text]) + _each("pre", [suggestion.config])
    yield "<h2>Calls saved against alerts lost</h2>"
    yield trade_off_svg(report)
    choices: list[tuple[str, ...]] = [
        (wording.pins_in_words(each.pins), f"{each.calls_saved:,}", f"{each.alerts_lost:,}")
        for each in report.trade_offs[:_MAX_CHOICES]
    ]
    yield _table(TextTable(("extra pins, safest first", "calls saved", "alerts lost"), choices))
    for heading, examples in (
        ("Examples that fell", report.downgrade_examples),
        ("Examples that rose", report.upgrade_examples),
    ):
        if examples:
            yield f"<h2>{heading}</h2><ul>{_each('li', map(wording.example, examples))}</ul>"


def _table(grid: TextTable) -> str:
    rows = [_each("th", grid.headings), *(_each("td", row) for row in grid.rows)]
    return "<table>" + "".join(f"<tr>{row}</tr>\n" for row in rows) + "</table>"


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)
