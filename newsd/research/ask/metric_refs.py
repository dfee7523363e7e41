"""Which figures a question names."""

from collections.abc import Iterator
from typing import NamedTuple

from newsd.research.ask.words import Words, patterns, phrases
from newsd.research.facts.metrics import metrics


class MetricRef(NamedTuple):
    metric: str
    span: tuple[int, int]
    is_hinted: bool = False


def take_figures(words: Words) -> list[MetricRef]:
    found = _take(words, "said")
    # A turning phrase may itself hold a figure's name, as "before tax" and "year-end equity" do.
    for figure, (start, end) in [(f, span) for f in found for span in _turns(words, f.metric)]:
        inside = [each for each in found if start <= each.span[0] < each.span[1] <= end]
        if inside and figure in found and figure not in inside:
            found = [each for each in found if each not in inside]
            words.restore(start, end)
    if not found:
        before = words.rest
        # "How much cash did it make": the noun says more than the verb.
        found = sorted(_take(words, "hinted"), key=lambda f: f.metric in ("net_income", "revenue"))[
            :1
        ]
        words.rest = before
        for figure in found:
            words.cross_out(*figure.span)
    elif len(found) == 1 and (words.has("share") or words.has("ratio")):
        cash = words.take_longest(patterns(metrics()["cash"].hinted))
        found = sorted(
            [*found, *(MetricRef("cash", match.span()) for match in cash)], key=lambda f: f.span
        )
    return [_refined(words, figure) for figure in found]


def _take(words: Words, field: str) -> list[MetricRef]:
    owners = {
        said: name
        for name, metric in metrics().items()
        for said in patterns(getattr(metric, field))
    }
    return [
        MetricRef(owners[match.re], match.span(), field == "hinted")
        for match in words.take_longest(owners)
    ]


def _turns(words: Words, metric: str) -> Iterator[tuple[int, int]]:
    for listed in metrics()[metric].becomes.values():
        yield from (
            match.span() for said in patterns(listed) for match in said.finditer(words.whole)
        )


def _refined(words: Words, figure: MetricRef) -> MetricRef:
    metric, (start, end) = metrics()[figure.metric], figure.span
    if metric.is_expense:
        after = end + words.rest.startswith((" ", "的"), end)
        suffixes = filter(None, (said.match(words.rest, after) for said in phrases("expense")))
        end = max((suffix.end() for suffix in suffixes), default=end)
        words.cross_out(start, end)
    for turned, listed in metric.becomes.items():
        if words.take_longest(patterns(listed)) and turned != figure.metric:
            return _refined(words, MetricRef(turned, (start, end)))
    return figure._replace(span=(start, end))
