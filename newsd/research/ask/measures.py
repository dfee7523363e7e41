"""What a question measures at one company: a named figure, a segment's, or any filed concept."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from newsd.research.ask.answer import Text, ask_back, not_known
from newsd.research.ask.phrasing import dated
from newsd.research.ask.query import Operation, Query
from newsd.research.ask.words import translate_terms
from newsd.research.facts.financials import Figure, Financials
from newsd.research.facts.fiscal import Period
from newsd.research.facts.metrics import Metric, MetricKind, metrics, words_of
from newsd.store import facts
from newsd.text.stemming import stem

# A concept's name may have these although the question does not.
_IMPLIED = frozenset(
    map(stem, "and of for the to in on net expense amount value carrying 1".split())  # noqa: SIM905
)
_SEGMENT_WORDS = frozenset(
    map(stem, ("member", "segment", "division", "business", "region", "and", "of"))
)


@dataclass(frozen=True)
class Measure:
    company: Text
    books: Financials
    metric: Metric
    whole: Financials | None = None
    """For a segment's share, the company's own books."""

    @property
    def name(self) -> Text:
        owner = self.company.en + ("'" if self.company.en.endswith("s") else "'s")
        return Text(f"{owner} {self.metric.en}", f"{self.company.zh}的{self.metric.zh}")

    def when(self, period: Period) -> Text:
        return dated(period, self.books.calendar, at_end=self.metric.is_at_a_date)

    def at(self, period: Period) -> Figure:
        figure = self.books.figure(self.metric, period)
        if figure and self.whole:
            whole = self.whole.figure(self.metric, period)
            figure = figure.over(whole, "%") if whole else None
        if figure:
            return figure
        name, when, why = self.name, self.when(period), Text("", "")
        is_fourth_quarter = period.last % 4 == 3 and period.quarters < 4
        if self.metric.kind is MetricKind.PER_SHARE and (is_fourth_quarter or period.first % 4):
            why = Text(
                " Share figures cannot be added or subtracted across periods.",
                "每股数据不能跨期间加减。",
            )
        elif (currency := self.books.currency) not in (None, self.books.filer.currency):
            why = Text(f" newsd converts nothing into {currency}.", f"newsd不做{currency}换算。")
        raise not_known(
            f"the filings loaded do not give {name.en} {when.en}.{why.en}",
            f"已载入的财报中没有{name.zh}在{when.zh}的数据。{why.zh}",
        )


def measures_of(
    connection: Connection, query: Query, company: Text, books: Financials
) -> list[Measure]:
    named = _combined(query, [metrics()[name] for name in query.metrics])
    if not query.unexplained:
        if not named:
            raise ask_back(
                "Which figure do you mean? For example: revenue, net income or gross margin.",
                "请问是哪项指标？例如营收、净利润或毛利率。",
                is_wording=True,
            )
        return [Measure(company, books, metric) for metric in named]
    ticker, words = books.filer.ticker, " ".join(query.unexplained)
    if len(named) == 1 and (segment := _segment(facts.segments(connection, ticker), query)):
        return [_of_segment(query, Measure(company, books, named[0]), segment)]
    if len(query.metrics) < 2 and (concept := _concept(facts.concepts(connection, ticker), query)):
        return [Measure(company, books, _as_metric(concept, books))]
    raise not_known(
        f"the figures loaded for {company.en} have nothing for “{words}”.",
        f"已载入的{company.zh}数据中没有与“{words}”对应的项目。",
        is_wording=not query.is_qualified,
    )


def _combined(query: Query, named: list[Metric]) -> list[Metric]:
    """Combine the metrics that the question sets against each other into one."""
    names, operation = query.metrics, query.operation
    is_lone = len(names) == len(query.tickers) == len(query.whens) == 1
    if is_lone and operation is Operation.SHARE and metrics()[names[0]].is_expense:
        names, named = (*names, "revenue"), [*named, metrics()["revenue"]]  # as in 研发占比
    if len(names) < 2:
        return named
    first, second = named[:2]
    if len(names) == 2 and (operation is Operation.SHARE or query.is_margin):
        en, zh = f"{first.en} as a share of {second.en}", f"{first.zh}占{second.zh}的比例"
        return [Metric(en=en, zh=zh, kind=MetricKind.PERCENT, ratio=(names[0], names[1]))]
    if len(names) == 2 and operation is Operation.RATIO:
        en, zh = f"ratio of {first.en} to {second.en}", f"{first.zh}与{second.zh}之比"
        return [Metric(en=en, zh=zh, kind=MetricKind.MULTIPLE, ratio=(names[0], names[1]))]
    adds_up = first.kind in (MetricKind.FLOW, MetricKind.BALANCE) and all(
        m.kind is first.kind for m in named
    )
    if operation is Operation.TOTAL and adds_up:
        en, zh = " plus ".join(m.en for m in named), "加".join(m.zh for m in named)
        return [Metric(en=en, zh=zh, kind=first.kind, sum=names)]
    return named


def _segment(segments: Iterable[str], query: Query) -> str | None:
    """The one segment that the question names in full, leaving no word unexplained."""

    def key(words: Iterable[str]) -> str:
        # A stem keeps the "e" of "phone" but not of "iphone", which filers write as "IPhone".
        return "".join(s.removesuffix("e") for s in map(stem, words) if s not in _SEGMENT_WORDS)

    english, rest = translate_terms(" ".join(query.unexplained).lower())
    telling = [*english, *rest.split()]
    said = key([*query.subject, *telling])
    keys = {name: key(words_of(name)) for name in segments}
    found = [
        name
        for name, own in keys.items()
        if key(telling) and own in said and all(key([word]) in own for word in telling)
    ]
    longest = [name for name in found if len(keys[name]) == max(len(keys[n]) for n in found)]
    return longest[0] if len(longest) == 1 else None


def _of_segment(query: Query, whole: Measure, segment: str) -> Measure:
    is_share = query.operation is Operation.SHARE and len(query.metrics) == 1
    metric = metrics()[query.metrics[0]] if is_share else whole.metric
    name = " ".join(query.unexplained)
    en, zh = (f"share of {metric.en}", f"{metric.zh}占比") if is_share else (metric.en, metric.zh)
    metric = metric.model_copy(update={"en": f"{name} {en}", "zh": f"{name}{zh}"})
    books = replace(whole.books, segment=segment)
    return Measure(whole.company, books, metric, whole.books if is_share else None)


def _concept(concepts: Iterable[str], query: Query) -> str | None:
    """The one concept whose name has every telling word of the question, and no other."""
    said = set(map(stem, query.subject))
    if {stem(word.lower()) for word in query.unexplained} <= _IMPLIED:
        return None
    telling = {stem(word.lower()) for word in (*query.unexplained, *query.metric_words)} - _IMPLIED
    found = [
        concept
        for concept in concepts
        if telling <= (name := set(map(stem, words_of(concept)))) and name - _IMPLIED <= said
    ]
    return found[0] if len(found) == 1 else None


def _as_metric(concept: str, books: Financials) -> Metric:
    fact, name = books.facts_of(concept)[0], " ".join(words_of(concept))
    adds_up = len(fact.unit) == 3 and fact.unit.isupper()
    kind = (
        MetricKind.BALANCE
        if fact.start == fact.end
        else MetricKind.FLOW
        if adds_up
        else MetricKind.PER_SHARE
    )
    return Metric(en=name, zh=name, kind=kind, concepts=(concept,))
